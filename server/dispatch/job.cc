#include "server/dispatch/job.h"

#include <algorithm>

#include "engine/runtime/engine.h"
#include "server/command/command_table.h"

namespace scoria {
namespace {

// Up to this many are locked by the caller. Waiters for a key then all compete from event loops, in turn.
constexpr size_t kFewKeys = 128;
constexpr size_t kMaxPrefetchedKeys = 4096;

}  // namespace

Job::Job(Engine& engine, const Command& command, Args words, const Session& session)
    : engine_(engine),
      command_(command),
      words_(words),
      database_(session.database),
      protocol_(session.protocol),
      txn_(engine.core()) {
  AppendKeys(command, words, keys_);
}

void Job::Advance(std::function<void()> resume) {
  if (keys_.size() <= kFewKeys && txn_.Reserve(database_, keys_).is_retry())
    return txn_.AwaitBusyKey(std::move(resume));
  engine_.RunOnWorker([this, resume = std::move(resume)]() mutable { Run(std::move(resume)); });
}

void Job::Run(std::function<void()> resume) {
  if (!std::exchange(has_prefetched_, true) && keys_.size() > kFewKeys) {
    for (size_t key = 0; key < std::min(keys_.size(), kMaxPrefetchedKeys); ++key) txn_.Prefetch(database_, keys_[key]);
  }
  const std::string folder = engine_.scratch_folder();
  ReplyWriter reply(reply_, protocol_, &folder);
  while (!answer_) {
    Status status = txn_.Reserve(database_, keys_);
    if (status.ok()) {
      const Result<Answer> answer = AttemptDataCommand(command_, words_, database_, Pace::kWorker, txn_, reply);
      if (answer.ok()) answer_ = *answer;
      status = answer.status();
    } else if (!status.is_retry()) {
      answer_ = AnswerWithError(status, command_.name, reply);
    }
    if (status.error() == Error::kKeyBusy) return txn_.AwaitBusyKey(std::move(resume));
  }
  spilled_ = reply.TakeSpilled();
  resume();
}

}  // namespace scoria
