#pragma once

#include <span>
#include <string_view>

#include "server/command/command.h"
#include "server/config/version.h"

namespace scoria {

struct ServerState;

// The tables of commands about the connection and the server, one for each source file.
std::span<const Command> ConnectionCommands();
std::span<const Command> ClientCommands();
std::span<const Command> TrackingCommands();
std::span<const Command> IntrospectionCommands();
std::span<const Command> AclCommands();
std::span<const Command> ConfigCommands();
std::span<const Command> InfoCommands();
std::span<const Command> ProcessCommands();
std::span<const Command> ClientListCommands();
std::span<const Command> SlowLogCommands();
std::span<const Command> LatencyCommands();
std::span<const Command> MemoryReportCommands();
std::span<const Command> StandaloneCommands();
std::span<const Command> MultiCommands();
std::span<const Command> EvalCommands();
std::span<const Command> FunctionCommands();
std::span<const Command> PubSubCommands();

// Refuses a name that could not be told from its neighbours in a list of clients.
Status CheckClientName(std::string_view name);

// Makes the counters of INFO start again from 0.
void ResetStatistics(ServerState& server);

// Answers HELP for any container, from its subcommands' summaries.
Status ListSubcommands(ArgCursor& args, ControlContext& context, ReplyWriter& reply);

// `name` is "container|help".
constexpr Command HelpCommand(std::string_view name) {
  return {.name = name,
          .arity = 2,
          .flags = kLoading | kStale,
          .control = ListSubcommands,
          .summary = "Lists the subcommands.",
          .cost = "O(1)"};
}

}  // namespace scoria
