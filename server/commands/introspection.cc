#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <string>
#include <vector>

#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/server_state.h"
#include "server/commands/command_description.h"
#include "server/commands/control_commands.h"
#include "server/config/glob.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

using TableEntry = CommandTable::Entry;

// The commands that the arguments name, with null for an unknown one. No names mean every command.
std::vector<const TableEntry*> ReadEntries(ArgCursor& args, const CommandTable& table) {
  std::vector<const TableEntry*> entries;
  if (args.done()) {
    for (const TableEntry& entry : table.entries()) entries.push_back(&entry);
  }
  for (const std::string_view name : args.Rest()) entries.push_back(table.FindByName(name));
  return entries;
}

// COMMAND, and COMMAND INFO [name ...]
Status CommandInfo(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const std::vector<const TableEntry*> entries = ReadEntries(args, context.server.commands);
  reply.Array(entries.size());
  for (const TableEntry* entry : entries) {
    if (entry == nullptr) {
      reply.Null();
    } else {
      WriteCommandInfo(*entry, reply);
    }
  }
  return Status::Ok();
}

// COMMAND DOCS [name ...]
Status CommandDocs(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  std::vector<const TableEntry*> entries = ReadEntries(args, context.server.commands);
  std::erase(entries, nullptr);
  reply.Map(entries.size());
  for (const TableEntry* entry : entries) WriteCommandDocs(*entry, reply);
  return Status::Ok();
}

// COMMAND COUNT
Status CommandCount(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  reply.Integer(std::ssize(context.server.commands.entries()));
  return Status::Ok();
}

Result<EntryFilter> ReadFilter(ArgCursor& args) {
  if (args.done()) return [](const TableEntry&) { return true; };
  if (args.remaining() != 3 || !args.Take("filterby")) return Error::kSyntax;
  const std::string_view kind = args.String();
  const std::string_view wanted = args.String();
  if (IsKeyword(kind, "module")) return [](const TableEntry&) { return false; };
  if (IsKeyword(kind, "pattern")) {
    return [wanted](const TableEntry& entry) { return GlobMatch(wanted, entry.command->name, /*ignore_case=*/true); };
  }
  if (!IsKeyword(kind, "aclcat")) return Error::kSyntax;
  return [category = CategoryNamed(absl::AsciiStrToLower(std::string(wanted)))](const TableEntry& entry) {
    return (entry.traits.categories & category) != 0;
  };
}

// COMMAND LIST [FILTERBY <MODULE name | ACLCAT category | PATTERN pattern>]
Status CommandList(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  SCORIA_ASSIGN(const EntryFilter filter, ReadFilter(args));
  WriteCommandNames(context.server.commands, filter, reply);
  return Status::Ok();
}

// COMMAND GETKEYS | GETKEYSANDFLAGS command [arg ...]
template <bool WithFlags>
Status CommandGetKeys(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const Args words = args.Rest();
  const Command* command = context.server.commands.Resolve(words);
  if (command == nullptr) return Status::Invalid("Invalid command specified");
  const KeySpec& spec = command->keys;
  if (spec.first == 0 && !spec.is_movable()) return Status::Invalid("The command has no key arguments");
  if (!AcceptsWordCount(*command, words.size()))
    return Status::Invalid("Invalid number of arguments specified for command");
  const CommandTraits& traits = context.server.commands.FindByName(command->name)->traits;
  std::vector<std::string_view> keys;
  AppendKeys(*command, words, keys);
  // A destination alone means that the count of sources is bad.
  const size_t least = traits.runs_script ? 0 : spec.first != 0 && spec.count_at != 0 ? 2 : 1;
  if (keys.size() < least) return Status::Invalid("Invalid arguments specified for command");
  reply.Array(keys.size());
  for (size_t index = 0; index < keys.size(); ++index) {
    if (WithFlags) reply.Array(2);
    reply.Bulk(keys[index]);
    if (WithFlags) WriteKeyUse(KeyUseOf(*command, traits, words, index), reply);
  }
  return Status::Ok();
}

constexpr uint32_t kIntrospectionFlags = kLoading | kStale;
constexpr std::string_view kPerCommand = "O(n) for n commands";

constexpr Command kIntrospectionCommands[] = {
    {.name = "command",
     .arity = -1,
     .flags = kIntrospectionFlags,
     .control = CommandInfo,
     .summary = "Gives the arity, flags and key positions of every command.",
     .cost = kPerCommand},
    {.name = "command|count",
     .arity = 2,
     .flags = kIntrospectionFlags,
     .control = CommandCount,
     .summary = "Counts the commands, leaving subcommands out.",
     .cost = "O(1)"},
    {.name = "command|info",
     .arity = -2,
     .flags = kIntrospectionFlags,
     .control = CommandInfo,
     .summary = "Gives the arity, flags and key positions of the commands named, or of all.",
     .cost = kPerCommand,
     .difference = "It gives no tips, and no notes on keys."},
    {.name = "command|docs",
     .arity = -2,
     .flags = kIntrospectionFlags,
     .control = CommandDocs,
     .summary = "Gives the summary, group and cost of the commands named, or of all.",
     .cost = kPerCommand,
     .difference = "It does not describe arguments or history."},
    {.name = "command|list",
     .arity = -2,
     .flags = kIntrospectionFlags,
     .control = CommandList,
     .summary = "Names all commands, or those chosen by FILTERBY PATTERN, ACLCAT or MODULE and a value.",
     .cost = kPerCommand},
    {.name = "command|getkeys",
     .arity = -3,
     .flags = kIntrospectionFlags,
     .control = CommandGetKeys<false>,
     .summary = "Picks the keys out of the command that follows, without running it.",
     .cost = "O(n) for n arguments"},
    {.name = "command|getkeysandflags",
     .arity = -3,
     .flags = kIntrospectionFlags,
     .control = CommandGetKeys<true>,
     .summary = "Picks the keys out of the command that follows, and says what it would do to each.",
     .cost = "O(n) for n arguments"},
    HelpCommand("command|help"),
};

}  // namespace

Status ListSubcommands(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const auto upper = [](std::string_view name) { return absl::AsciiStrToUpper(std::string(name)); };
  const TableEntry& container = *context.server.commands.FindByName(args.words().front());
  const std::string_view name = container.command->name;
  reply.Array(1 + 2 * container.subcommands.size());
  reply.Simple(fmt::format("{} <subcommand> [<argument> ...], with one of these:", upper(name)));
  for (const TableEntry& entry : container.subcommands) {
    reply.Simple(upper(entry.command->name.substr(name.size() + 1)));
    reply.Simple(fmt::format("    {}", entry.command->summary));
  }
  return Status::Ok();
}

std::span<const Command> IntrospectionCommands() { return kIntrospectionCommands; }

}  // namespace scoria
