#include "server/dispatch/call.h"

#include "engine/runtime/engine.h"
#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/error_text.h"
#include "server/command/permissions.h"

namespace scoria {
namespace {

constexpr size_t kWorkForCommand = 256;
constexpr size_t kMaxDeferredCommands = 10'000;

ArgCursor ArgumentsOf(const Command& command, Args words) { return ArgCursor(words, IsSubcommand(command) ? 2 : 1); }

// A read-only script does not count: the commands that it runs do.
bool OnlyReads(const Command& command) { return (command.flags & (kReadOnly | kNoScript)) == kReadOnly; }

Status RunControlHandler(const Command& command, Args words, Session& session, ReplyWriter& reply) {
  ArgCursor args = ArgumentsOf(command, words);
  ControlContext context{session, session.server};
  return command.control(args, context, reply);
}

}  // namespace

Answer AnswerWithError(const Status& status, std::string_view command_name, ReplyWriter& reply) {
  reply.Discard();
  reply.Error(ErrorText(status, command_name));
  return {.is_error = true};
}

Answer Call::RunControl(const Command& command, Args words, Session& session, ReplyWriter& reply) {
  ledger_.Begin(command);
  const Status status = RunControlHandler(command, words, session, reply);
  const Answer answer = status.ok() ? Answer() : AnswerWithError(status, command.name, reply);
  ledger_.End();
  // One with no name is the second half of a command that has been counted.
  if (!command.name.empty()) ledger_.Post(command, words, session, reply.error_text(), {});
  return answer;
}

Call::Call(ServerState& server) : server_(server), txn_(server.engine.core()) {}

void Call::Serve(Session& session) {
  session_ = &session;
  txn_.set_overrides_promises(session.blocked != nullptr);
}

Status Call::Reserve(Session& session, Args keys) {
  Serve(session);
  return txn_.Reserve(session.database, keys);
}

Result<Answer> Call::Attempt(const Command& command, Args words, Session& session, Pace pace, ReplyWriter& reply,
                             bool runs_alone) {
  Serve(session);
  wants_to_block_ = false;
  if (session.blocked) session.blocked->waiter->TakeTurns();
  ledger_.Begin(command);
  txn_.Begin(session.database, pace, session.id());
  if ((command.flags & kReadOnly) != 0 && command.run != nullptr) txn_.MarkReadOnly();
  Status status = runs_alone ? txn_.RunAlone() : Status::Ok();
  if (status.ok()) status = RunHandler(command, words, reply);

  // A refusal is an answer like any other: what it shows must be durable, and keys that it found expired stay deleted.
  const Result<uint64_t> position = status.ok() || status.is_refusal() ? txn_.Commit() : txn_.Abandon(status);
  ledger_.End();
  if (!position.ok()) {
    status = position.status();
    ledger_.ForgetNested();
  }
  if (status.ok()) [[likely]] {
    session.database = txn_.database();
    if (wants_to_block_) reply.Discard();
    return Answer{.position = *position, .is_blocked = wants_to_block_};
  }
  newly_blocked_.reset();
  deferred_.clear();
  if (status.is_retry()) {
    denials_.reset();
    reply.Discard();
    return status;
  }
  AnswerWithError(status, command.name, reply);
  return Answer{.position = position.ok() ? *position : 0, .is_error = true};
}

Status Call::RunHandler(const Command& command, Args words, ReplyWriter& reply) {
  if (command.control != nullptr) return RunControlHandler(command, words, *session_, reply);
  if ((command.flags & kWrite) != 0) SCORIA_TRY(txn_.AdmitWrite());
  ArgCursor args = ArgumentsOf(command, words);
  txn_.ReportMisses(OnlyReads(command));
  Status status = command.run != nullptr ? command.run(args, txn_, reply) : command.call(args, *this, reply);
  txn_.ReportMisses(false);
  if (session_->tracker && (status.ok() || status.is_refusal())) [[unlikely]]
    SCORIA_TRY(TrackReads(command, words));
  return reply.status().ok() || status.is_retry() ? status : reply.status();
}

Status Call::CheckNested(const Command& command, Args words) {
  if (!session_->login.is_restricted()) [[likely]]
    return Status::Ok();
  Status status =
      CheckNestedPermission(command, words, *session_, /*is_in_script=*/is_nested() || !session_->multi, denials_);
  if (!status.ok()) ledger_.RejectNested(&command, ErrorText(status, command.name));
  return status;
}

Status Call::TrackReads(const Command& command, Args words) {
  if (!OnlyReads(command) || !session_->tracker->wants_reads()) return Status::Ok();
  std::vector<std::string_view> names;
  AppendKeys(command, words, names);
  for (const std::string_view name : names) {
    SCORIA_ASSIGN(Key * key, txn_.Open(name));
    key->NoteRead();
  }
  return Status::Ok();
}

Status Call::Run(const Command& command, Args words, ReplyWriter& reply) {
  SCORIA_TRY(CheckNested(command, words));
  txn_.MarkCompound();
  const uint64_t mark = reply.Mark();
  const int64_t began_ns = ledger_.BeginNested(command, words, *session_, txn_.database(), depth_);
  ++depth_;
  Status status = RunHandler(command, words, reply);
  --depth_;
  if (!status.ok() && !status.is_refusal()) return status;
  ledger_.EndNested(command, words, *session_, began_ns, status);
  SCORIA_TRY(txn_.Spend(kWorkForCommand + (reply.Mark() - mark) / 4));
  return status;
}

Status Call::Defer(const Command& command, Args words, ReplyWriter& reply) {
  SCORIA_TRY(CheckNested(command, words));
  if (deferred_.size() == kMaxDeferredCommands) {
    return {Error::kTooLarge, "a transaction may hold " + std::to_string(kMaxDeferredCommands) +
                                  " commands about the connection or the server at most"};
  }
  deferred_.push_back({&command, {words.begin(), words.end()}, reply.Mark()});
  return Status::Ok();
}

Status Call::Block(Blocking blocking) {
  if (is_nested()) return Status::Ok();
  wants_to_block_ = true;
  if (session_->blocked) return Status::Ok();
  newly_blocked_ = std::make_unique<BlockedCommand>(BlockedCommand{
      std::make_unique<Waiter>(txn_, blocking.options, [client = session_->client.get()] { client->Wake(); }),
      blocking.timeout_ms, std::move(blocking.notes)});
  txn_.ReportMisses(false);
  for (const std::string_view name : blocking.keys) {
    SCORIA_ASSIGN(Key * key, txn_.Open(name));
    txn_.Enqueue(*newly_blocked_->waiter, *key);
  }
  return Status::Ok();
}

void Call::Conclude(const Command& command, Args words, const Answer& answer, ReplyWriter& reply) {
  Session& session = *session_;
  session.position = std::max(session.position, answer.position);
  const KeyTally& tally = txn_.tally();
  Bump(session.counters->key_hits, tally.hits);
  Bump(session.counters->key_misses, tally.misses);
  Bump(session.counters->changes, tally.changes > 0 ? 1 : 0);
  ledger_.Post(command, words, session, reply.error_text(),
               {.is_first = !session.blocked, .is_last = !answer.is_blocked});
  if (command.call == nullptr) [[likely]]
    return;
  if (!answer.is_blocked) {
    session.EndBlocking();
  } else if (newly_blocked_) {
    session.blocked = std::move(newly_blocked_);
    session.client->set_blocked(true);
  } else {
    session.blocked->waiter->EndTurns();
  }
  if (denials_) LogDenials(*std::exchange(denials_, nullptr), session);
  if (!deferred_.empty()) RunDeferred(reply);
  // It may have taken away its own user or channels.
  if (!session.login.has_free_pass()) RefreshLogin(session);
  if ((command.flags & kEndsMulti) != 0 && session.multi) session.EndMulti();
}

void Call::RunDeferred(ReplyWriter& reply) {
  const std::vector<Deferred> deferred = std::exchange(deferred_, {});
  std::vector<std::string> replies(deferred.size());
  for (size_t next = 0; next < deferred.size(); ++next) {
    ReplyWriter writer(replies[next], session_->protocol());
    RunControl(*deferred[next].command, deferred[next].words, *session_, writer);
  }
  for (size_t next = deferred.size(); next-- > 0;) reply.Insert(deferred[next].mark, std::move(replies[next]));
}

}  // namespace scoria
