#include <fmt/core.h>

#include <chrono>
#include <string>

#include "engine/base/log.h"
#include "server/command/arg_cursor.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

// TIME
Status Time(ArgCursor& /*args*/, ControlContext& /*context*/, ReplyWriter& reply) {
  const int64_t now_us = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  reply.Array(2);
  reply.Bulk(std::to_string(now_us / 1'000'000));
  reply.Bulk(std::to_string(now_us % 1'000'000));
  return Status::Ok();
}

// LOLWUT [VERSION version] [argument ...]
Status Lolwut(ArgCursor& args, ControlContext& /*context*/, ReplyWriter& reply) {
  if (args.remaining() >= 2 && args.Take("version")) args.Integer();
  SCORIA_TRY(args.status());
  reply.Verbatim(fmt::format("Scoria, answering as Redis ver. {}\n", kRedisVersion));
  return Status::Ok();
}

// SHUTDOWN [NOSAVE | SAVE] [NOW] [FORCE] [ABORT]
// Every write is in the journal and no replica is waited for, so all ways of stopping are the same, and none lasts long
// enough to be aborted.
Status Shutdown(ArgCursor& args, ControlContext& context, ReplyWriter& /*reply*/) {
  bool save = false;
  bool no_save = false;
  bool hurry = false;
  bool abort = false;
  while (!args.done()) {
    if (args.Take("save")) {
      save = true;
    } else if (args.Take("nosave")) {
      no_save = true;
    } else if (args.Take("now") || args.Take("force")) {
      hurry = true;
    } else if (args.Take("abort")) {
      abort = true;
    } else {
      return Error::kSyntax;
    }
  }
  if ((save && no_save) || (abort && (save || no_save || hurry))) return Error::kSyntax;
  if (abort) return Status::Invalid("No shutdown in progress.");
  Log(LogLevel::kNotice, fmt::format("Client {} sent SHUTDOWN", context.session.id()));
  context.session.close_after_reply = true;
  context.server.request_shutdown();
  return Status::Ok();
}

constexpr Command kProcessCommands[] = {
    {.name = "time",
     .arity = 1,
     .flags = kLoading | kStale | kFast,
     .control = Time,
     .summary = "Gives the server's Unix time, as seconds and microseconds.",
     .cost = "O(1)"},
    {.name = "lolwut",
     .arity = -1,
     .flags = kReadOnly | kFast,
     .control = Lolwut,
     .summary = "Names the server and the version of Redis that it answers as.",
     .cost = "O(1)",
     .difference = "It draws nothing."},
    {.name = "shutdown",
     .arity = -1,
     .flags = kAdmin | kNoScript | kLoading | kStale | kNoMulti | kAllowBusy,
     .control = Shutdown,
     .summary = "Stops the server, keeping every write, and sends no reply.",
     .cost = "O(n) for n bytes not yet written back",
     .difference = "Every option stops it in the same way, and ABORT never finds a shutdown to cancel."},
};

}  // namespace

std::span<const Command> ProcessCommands() { return kProcessCommands; }

}  // namespace scoria
