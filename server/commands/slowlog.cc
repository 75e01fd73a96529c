#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

// SLOWLOG GET [count]
Status SlowLogGet(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  if (args.remaining() > 1) return UnknownSubcommandOrArity(args.words());
  const int64_t count = args.done() ? 10 : args.IntegerIn(-1, INT64_MAX, "count should be greater than or equal to -1");
  SCORIA_TRY(args.Finish());
  const std::vector<SlowLog::Entry> entries = context.server.stats.slow_log.Latest(count < 0 ? SIZE_MAX : count);
  reply.Array(entries.size());
  for (const SlowLog::Entry& entry : entries) {
    reply.Array(6);
    reply.Integer(static_cast<int64_t>(entry.id));
    reply.Integer(entry.unix_seconds);
    reply.Integer(entry.duration_ns / 1000);
    reply.Array(entry.words.size());
    for (const std::string& word : entry.words) reply.Bulk(word);
    reply.Bulk(entry.address);
    reply.Bulk(entry.client_name);
  }
  return Status::Ok();
}

// SLOWLOG LEN
Status SlowLogLength(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  reply.Integer(static_cast<int64_t>(context.server.stats.slow_log.size()));
  return Status::Ok();
}

// SLOWLOG RESET
Status SlowLogReset(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  context.server.stats.slow_log.Reset();
  reply.Ok();
  return Status::Ok();
}

// MONITOR
Status Monitor(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  Session& session = context.session;
  if (session.multi) return Status::Invalid("MONITOR isn't allowed for DENY BLOCKING client");
  if (session.is_monitor) return Status::Ok();
  session.SetMonitor(true);
  reply.Ok();
  return Status::Ok();
}

constexpr uint32_t kSlowlogFlags = kAdmin | kLoading | kStale;

constexpr Command kSlowlogCommands[] = {
    {.name = "slowlog",
     .arity = -2,
     .summary = "Groups the commands about the log of slow commands.",
     .cost = "That of the subcommand"},
    {.name = "slowlog|get",
     .arity = -2,
     .flags = kSlowlogFlags,
     .control = SlowLogGet,
     .summary = "Gives the latest slow commands: ten, as many as asked for, or all for -1.",
     .cost = "O(n) for n entries"},
    {.name = "slowlog|len",
     .arity = 2,
     .flags = kSlowlogFlags,
     .control = SlowLogLength,
     .summary = "Counts the entries of the slow log.",
     .cost = "O(1)"},
    {.name = "slowlog|reset",
     .arity = 2,
     .flags = kSlowlogFlags,
     .control = SlowLogReset,
     .summary = "Empties the slow log.",
     .cost = "O(n) for n entries"},
    HelpCommand("slowlog|help"),
    {.name = "monitor",
     .arity = 1,
     .flags = kSlowlogFlags | kNoScript,
     .control = Monitor,
     .summary = "Streams the commands of all clients to this connection, until RESET.",
     .cost = "O(1), and then a copy of each command",
     .difference = "Very large requests are cut short, and commands that run at the same moment may show in either "
                   "order."},
};

}  // namespace

std::span<const Command> SlowLogCommands() { return kSlowlogCommands; }

}  // namespace scoria
