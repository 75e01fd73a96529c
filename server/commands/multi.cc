#include "engine/txn/watch.h"
#include "server/command/arg_cursor.h"
#include "server/command/error_text.h"
#include "server/commands/control_commands.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

// MULTI
Status Multi(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  if (context.session.multi) return Status::Invalid("MULTI calls can not be nested");
  context.session.multi = std::make_unique<CommandQueue>();
  reply.Ok();
  return Status::Ok();
}

// DISCARD
Status Discard(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  if (!context.session.multi) return Status::Invalid("DISCARD without MULTI");
  context.session.EndMulti();
  reply.Ok();
  return Status::Ok();
}

// EXEC
Status Exec(ArgCursor& /*args*/, Call& call, ReplyWriter& reply) {
  const Session& session = call.session();
  if (!session.multi) return Status::Invalid("EXEC without MULTI");
  const CommandQueue& queue = *session.multi;
  if (queue.is_spoiled) return {Error::kCoded, "EXECABORT Transaction discarded because of previous errors."};
  if (session.watch) {
    SCORIA_ASSIGN(const bool holds, session.watch->Holds(call.txn()));
    if (!holds) {
      reply.NullArray();
      return Status::Ok();
    }
  }
  if (session.tracker) session.tracker->has_queued_caching_choice = false;
  reply.Array(queue.size());
  std::vector<std::string_view> words;
  for (size_t index = 0; index < queue.size(); ++index) {
    const Command& command = queue.command(index);
    queue.GetWords(index, words);
    const uint64_t mark = reply.Mark();
    Status status = Call::MustDefer(command) ? call.Defer(command, words, reply) : call.Run(command, words, reply);
    if (status.ok()) continue;
    if (!status.is_refusal()) return status;
    reply.Rewind(mark);
    reply.Error(ErrorText(status, command.name));
  }
  return Status::Ok();
}

// WATCH key [key ...]
Status WatchKeys(ArgCursor& args, Call& call, ReplyWriter& reply) {
  Session& session = call.session();
  if (session.multi) return Status::Invalid("WATCH inside MULTI is not allowed");
  const Args names = args.Rest();
  size_t bytes = 0;
  for (const std::string_view name : names) bytes += Watch::MemoryFor(name);
  // Neither of these does harm if it is done again.
  SCORIA_TRY(session.MakeRoom(bytes));
  if (!session.watch) session.watch = std::make_unique<Watch>(call.txn());
  for (const std::string_view name : names) {
    SCORIA_ASSIGN(Key * key, call.txn().Open(name));
    call.txn().AddToWatch(*session.watch, *key);
  }
  reply.Ok();
  return Status::Ok();
}

// UNWATCH
Status Unwatch(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  context.session.EndWatch();
  reply.Ok();
  return Status::Ok();
}

constexpr uint32_t kMultiFlags = kNoScript | kLoading | kStale | kFast | kAllowBusy;

constexpr Command kMultiCommands[] = {
    {.name = "multi",
     .arity = 1,
     .flags = kMultiFlags | kNotQueued,
     .control = Multi,
     .summary = "Starts to queue commands for EXEC.",
     .cost = "O(1)"},
    {.name = "exec",
     .arity = 1,
     .flags = kNoScript | kLoading | kStale | kNotQueued | kEndsMulti,
     .call = Exec,
     .summary = "Runs the queued commands as one transaction, unless a watched key has changed.",
     .cost = "That of the commands",
     .difference = "Commands that change the connection or the server, SELECT aside, run after the others. A failure "
                   "of the disk or a memory limit undoes the whole transaction."},
    {.name = "discard",
     .arity = 1,
     .flags = kMultiFlags | kNotQueued,
     .control = Discard,
     .summary = "Drops the queued commands and all watches.",
     .cost = "O(n) for n commands"},
    {.name = "watch",
     .arity = -2,
     .flags = kMultiFlags | kNotQueued,
     .keys = KeysFrom(1),
     .call = WatchKeys,
     .summary = "Makes the next EXEC fail if any of the keys changes or expires before it.",
     .cost = "O(1) for each key"},
    {.name = "unwatch",
     .arity = 1,
     .flags = kMultiFlags,
     .control = Unwatch,
     .summary = "Drops all watches.",
     .cost = "O(n) for n keys"},
};

}  // namespace

std::span<const Command> MultiCommands() { return kMultiCommands; }

}  // namespace scoria
