#include "server/dispatch/dispatch.h"

#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/error_text.h"

namespace scoria {
namespace {

ArgCursor ArgumentsOf(const Command& command, Args words) { return ArgCursor(words, IsSubcommand(command) ? 2 : 1); }

}  // namespace

Result<const Command*> FindCommand(Args words, const CommandTable& commands, bool needs_password) {
  SCORIA_ASSIGN(const Command* command, commands.Find(words));
  if (needs_password && (command->flags & kNoAuth) == 0)
    return Status(Error::kCoded, "NOAUTH Authentication required.");
  return command;
}

Answer AnswerWithError(const Status& status, std::string_view command_name, ReplyWriter& reply) {
  reply.Discard();
  reply.Error(ErrorText(status, command_name));
  return {.is_error = true};
}

Answer RunControlCommand(const Command& command, Args words, ControlContext context, ReplyWriter& reply) {
  ArgCursor args = ArgumentsOf(command, words);
  const Status status = command.control(args, context, reply);
  return status.ok() ? Answer() : AnswerWithError(status, command.name, reply);
}

Result<Answer> AttemptDataCommand(const Command& command, Args words, int database, Pace pace, Transaction& txn,
                                  ReplyWriter& reply) {
  txn.Begin(database, pace);
  Status status = (command.flags & kWrite) != 0 ? txn.AdmitWrite() : Status::Ok();
  if (status.ok()) {
    ArgCursor args = ArgumentsOf(command, words);
    status = command.run(args, txn, reply);
  }
  if (!reply.status().ok() && !status.is_retry()) status = reply.status();

  // A refusal is an answer like any other: what it shows must be durable, and keys that it found expired stay deleted.
  const Result<uint64_t> position = status.ok() || status.is_refusal() ? txn.Commit() : txn.Abandon(status);
  if (!position.ok()) status = position.status();
  if (status.ok()) return Answer{*position};
  if (status.is_retry()) {
    reply.Discard();
    return status;
  }
  AnswerWithError(status, command.name, reply);
  return Answer{position.ok() ? *position : 0, /*is_error=*/true};
}

}  // namespace scoria
