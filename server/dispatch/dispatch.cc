#include "server/dispatch/dispatch.h"

#include <fmt/core.h>

#include "engine/runtime/engine.h"
#include "server/command/command_table.h"
#include "server/command/error_text.h"
#include "server/command/permissions.h"
#include "server/script/function_store.h"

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
  const RunningScripts& scripts = session.server.scripting->running();
  if (scripts.is_any_busy() && (command.flags & kAllowBusy) == 0 && !session.blocked) [[unlikely]]
    return scripts.CheckNoneBusy();
  return Status::Ok();
}

// For a request that does not get to run.
Answer Reject(const Status& cause, Args words, Session& session, ReplyWriter& reply) {
  session.EndBlocking();
  const Command* command = session.server.commands.Resolve(words);
  const auto refuse = [&](const Status& status) {
    const Answer answer = AnswerWithError(status, {}, reply);
    CountRejection(command, session, reply.error_text());
    return answer;
  };
  session.last_command = command;
  if (command == nullptr || (command->flags & kEndsMulti) == 0) {
    if (session.multi) session.multi->is_spoiled = true;
    return refuse(cause);
  }
  session.EndMulti();
  const std::string text = cause.error() == Error::kInvalid ? std::string(cause.message()) : ErrorText(cause, {});
  return refuse({Error::kCoded, "EXECABORT Transaction discarded because of: " + text});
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

Answer GiveUpWaiting(const Command& command, Args words, Session& session, Ledger& ledger, ReplyWriter& reply) {
  ledger.Begin(command);
  Answer answer{.position = session.position};
  if (session.client->unblock() == Unblock::kError) {
    answer = AnswerWithError({Error::kCoded, "UNBLOCKED client unblocked via CLIENT UNBLOCK"}, {}, reply);
  } else if (const auto* prepared = std::any_cast<TimeoutReply>(&session.blocked->notes)) {
    reply.Insert(reply.Mark(), prepared->resp);
  } else {
    reply.NullArray();
  }
  ledger.End();
  ledger.Post(command, words, session, reply.error_text(), {.is_first = false});
  session.EndBlocking();
  return answer;
}

// The flags that the script or function declares, if they can be found without waiting.
std::optional<uint32_t> ScriptFlags(const Command& command, Args words, ServerState& server) {
  if (command.name == "eval") {
    const Result<ScriptHeader> header = ParseScriptHeader(words[1]);
    return header.ok() ? header->flags : std::nullopt;
  }
  if (command.name == "evalsha") {
    const std::shared_ptr<Script> script = server.scripting->scripts().Find(ParseSha(words[1]).value_or(Sha()));
    return script ? script->flags : std::nullopt;
  }
  Transaction txn(server.engine.core());
  txn.Begin(0, Pace::kLoop);
  const Result<CachedFunction> function = FunctionStore::FindWithoutLock(txn, *server.scripting, FoldCase(words[1]));
  return function.ok() ? std::optional(function->flags) : std::nullopt;
}

bool MayWrite(const Command& command, Args words, const Session& session) {
  if (command.name != "eval" && command.name != "evalsha" && command.name != "fcall") return HasEffects(command);
  return (ScriptFlags(command, words, session.server).value_or(0) & kNoWritesFlag) == 0;
}

// Whether `test` holds for the request or, if that is EXEC, for any queued command.
template <typename Test>
bool AnyCommandOf(const Command& command, Args words, const Session& session, Test test) {
  if ((command.flags & kEndsMulti) == 0 || !session.multi) return test(command, words);
  std::vector<std::string_view> queued;
  for (size_t index = 0; index < session.multi->size(); ++index) {
    session.multi->GetWords(index, queued);
    if (test(session.multi->command(index), queued)) return true;
  }
  return false;
}

}  // namespace

Dispatched Dispatch(Args words, Session& session, Call& call, ReplyWriter& reply) {
  const Result<const Command*> found = session.server.commands.Find(words);
  if (!found.ok()) return {nullptr, Reject(found.status(), words, session, reply)};
  const Command& command = **found;
  session.last_command = &command;
  if (const Status allowed = CheckAllowed(command, words, session); !allowed.ok())
    return {nullptr, Reject(allowed, words, session, reply)};
  if (session.server.pause.is_on() && IsHeldByPause(command, words, session)) [[unlikely]]
    return {&command, Answer{.is_paused = true}};
  if (session.multi && (command.flags & kNotQueued) == 0) {
    call.ledger().StopClock();
    return {&command, Enqueue(command, words, session, reply)};
  }
  if (command.control != nullptr) return {&command, call.RunControl(command, words, session, reply)};
  if (session.blocked && session.client->unblock() != Unblock::kNo)
    return {&command, GiveUpWaiting(command, words, session, call.ledger(), reply)};

  Result<Answer> answer = call.Attempt(command, words, session, Pace::kLoop, reply);
  if (answer.ok()) call.Conclude(command, words, *answer, reply);
  return {&command, std::move(answer)};
}

bool HasEffects(const Command& command) {
  return (command.flags & kWrite) != 0 || command.name == "publish" || command.name == "spublish" ||
         command.name == "pfcount";
}

bool IsHeldByPause(const Command& command, Args words, const Session& session) {
  if (session.blocked) return false;
  return session.server.pause.holds_all() || AnyCommandOf(command, words, session, [&](const Command& one, Args own) {
           return MayWrite(one, own, session);
         });
}

void AppendRequestKeys(const Command& command, Args words, const Session& session, std::vector<std::string_view>& out) {
  AnyCommandOf(command, words, session, [&](const Command& one, Args own) {
    AppendKeys(one, own, out);
    return false;
  });
}

}  // namespace scoria
