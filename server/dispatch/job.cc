#include "server/dispatch/job.h"

#include <algorithm>

#include "engine/runtime/engine.h"
#include "server/dispatch/dispatch.h"

namespace scoria {
namespace {

// Up to this many are locked by the caller. Waiters for a key then all compete from event loops, in turn.
constexpr size_t kFewKeys = 128;
constexpr size_t kMaxPrefetchedKeys = 4096;
// A command that finds its keys as it goes may meet another busy one each time. In the end it runs alone.
constexpr int kAttemptsInCompany = 6;

}  // namespace

Job::Job(const Command& command, Args words, Session& session)
    : command_(command),
      words_(words),
      session_(session),
      call_(session.server),
      spill_folder_(session.server.engine.scratch_folder()),
      reply_(reply_rest_, session.protocol(), &spill_folder_) {
  AppendRequestKeys(command, words, session, keys_);
}

void Job::Advance(std::function<void()> resume) {
  // It holds no key after such an attempt, and another would be wasted.
  if (was_excluded_ && session_.server.pause.is_on() && IsHeldByPause(command_, words_, session_)) {
    wishes_to_pause_ = true;
    return resume();
  }
  was_excluded_ = false;
  if (keys_.size() <= kFewKeys && call_.Reserve(session_, keys_).is_retry())
    return call_.txn().AwaitBusyKey(std::move(resume));
  session_.server.engine.RunOnWorker([this, resume = std::move(resume)]() mutable { Run(std::move(resume)); });
}

void Job::Run(std::function<void()> resume) {
  if (!std::exchange(has_prefetched_, true) && keys_.size() > kFewKeys) {
    for (size_t key = 0; key < std::min(keys_.size(), kMaxPrefetchedKeys); ++key)
      call_.txn().Prefetch(session_.database, keys_[key]);
  }
  while (!answer_ && !wishes_to_pause_) {
    Status status = call_.Reserve(session_, keys_);
    if (status.ok()) {
      call_.ledger().StopClock();
      const Result<Answer> answer =
          call_.Attempt(command_, words_, session_, Pace::kWorker, reply_, failed_attempts_ >= kAttemptsInCompany);
      if (answer.ok()) answer_ = *answer;
      status = answer.status();
      if (status.error() == Error::kKeyBusy) ++failed_attempts_;
    } else if (!status.is_retry()) {
      answer_ = AnswerWithError(status, command_.name, reply_);
    }
    if (status.error() == Error::kKeyBusy) return call_.txn().AwaitBusyKey(std::move(resume));
    wishes_to_pause_ = was_excluded_ = status.error() == Error::kExcluded;
  }
  resume();
}

const Answer& Job::Conclude() {
  call_.Conclude(command_, words_, *answer_, reply_);
  return *answer_;
}

}  // namespace scoria
