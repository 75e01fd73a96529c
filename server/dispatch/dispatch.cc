#include "server/dispatch/dispatch.h"

#include <fmt/core.h>

#include "server/command/command_table.h"
#include "server/command/error_text.h"
#include "server/command/permissions.h"

namespace scoria {
namespace {

Status CheckAllowed(const Command& command, Args words, Session& session) {
  const auto is_barred_by_multi = [&] { return session.multi && (command.flags & kNoMulti) != 0; };
  if (!session.login.has_free_pass()) [[unlikely]] {
    RefreshLogin(session);
    if ((command.flags & kNoAuth) == 0 && session.login.needs_password())
      return {Error::kCoded, "NOAUTH Authentication required."};
    if (!is_barred_by_multi()) SCORIA_TRY(CheckPermission(command, words, session));
  }
  if (is_barred_by_multi()) return Status::Invalid("Command not allowed inside a transaction");
  if (!session.subscriptions.empty() && session.protocol() == 2 && (command.flags & kWhileSubscribed) == 0) {
    return Status::Invalid(fmt::format(
        "Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context",
        command.name));
  }
  return Status::Ok();
}

// For a request that does not get to run.
Answer Reject(const Status& cause, Args words, Session& session, ReplyWriter& reply) {
  session.EndBlocking();
  const Command* command = session.server.commands.Resolve(words);
  if (command == nullptr || (command->flags & kEndsMulti) == 0) {
    if (session.multi) session.multi->is_spoiled = true;
    return AnswerWithError(cause, {}, reply);
  }
  session.EndMulti();
  const std::string text = cause.error() == Error::kInvalid ? std::string(cause.message()) : ErrorText(cause, {});
  return AnswerWithError({Error::kCoded, "EXECABORT Transaction discarded because of: " + text}, {}, reply);
}

Answer Enqueue(const Command& command, Args words, Session& session, ReplyWriter& reply) {
  if (!session.multi->is_spoiled) {
    size_t bytes = 0;
    for (const std::string_view word : words) bytes += word.size() + sizeof(size_t);
    if (const Status room = session.MakeRoom(bytes); !room.ok()) return Reject(room, words, session, reply);
    session.multi->Add(command, words);
  }
  reply.Simple("QUEUED");
  return {};
}

Answer GiveUpWaiting(Unblock why, Session& session, ReplyWriter& reply) {
  session.EndBlocking();
  if (why == Unblock::kError)
    return AnswerWithError({Error::kCoded, "UNBLOCKED client unblocked via CLIENT UNBLOCK"}, {}, reply);
  reply.NullArray();
  return {.position = session.position};
}

}  // namespace

Dispatched Dispatch(Args words, Session& session, Call& call, ReplyWriter& reply) {
  const Result<const Command*> found = session.server.commands.Find(words);
  if (!found.ok()) return {nullptr, Reject(found.status(), words, session, reply)};
  const Command& command = **found;
  if (const Status allowed = CheckAllowed(command, words, session); !allowed.ok())
    return {nullptr, Reject(allowed, words, session, reply)};
  if (session.multi && (command.flags & kNotQueued) == 0) return {&command, Enqueue(command, words, session, reply)};
  if (command.control != nullptr) return {&command, RunControlCommand(command, words, session, reply)};
  if (session.blocked && session.client->unblock() != Unblock::kNo)
    return {&command, GiveUpWaiting(session.client->unblock(), session, reply)};

  Result<Answer> answer = call.Attempt(command, words, session, Pace::kLoop, reply);
  if (answer.ok()) call.Conclude(command, *answer, reply);
  return {&command, std::move(answer)};
}

void AppendRequestKeys(const Command& command, Args words, const Session& session, std::vector<std::string_view>& out) {
  if ((command.flags & kEndsMulti) == 0 || !session.multi) return AppendKeys(command, words, out);
  std::vector<std::string_view> queued;
  for (size_t index = 0; index < session.multi->size(); ++index) {
    session.multi->GetWords(index, queued);
    AppendKeys(session.multi->command(index), queued, out);
  }
}

}  // namespace scoria
