#include "engine/txn/throttle.h"

#include <algorithm>

namespace scoria {
namespace {

using Clock = std::chrono::steady_clock;

// Parked writers are tried again by a timer, so they may run ahead by a little more than its period.
constexpr auto kSlack = std::chrono::milliseconds(3);
constexpr auto kLongestPause = std::chrono::milliseconds(100);

}  // namespace

Status Throttle::Admit(size_t backlog_bytes) {
  if (!Applies(backlog_bytes)) return Status::Ok();
  const std::lock_guard lock(mutex_);
  const bool is_full = backlog_bytes >= limit_bytes();
  if (is_full) SCORIA_TRY(write_back_failure_);
  if (!is_full && paid_until_ <= Clock::now() + kSlack) return Status::Ok();
  ++refusals_;
  return Error::kThrottled;
}

void Throttle::Charge(size_t backlog_bytes, size_t written_bytes) {
  if (!Applies(backlog_bytes)) return;
  const double room = std::max(1.0, static_cast<double>(limit_bytes()) - static_cast<double>(backlog_bytes));
  const double share = std::min(1.0, static_cast<double>(written_bytes) / room);
  const std::lock_guard lock(mutex_);
  const auto cost = std::chrono::duration_cast<Clock::duration>(write_back_time_ * share / 2);
  const Clock::time_point now = Clock::now();
  paid_until_ = std::min<Clock::time_point>(std::max(paid_until_, now) + cost, now + kLongestPause);
}

void Throttle::NoteWriteBack(std::chrono::nanoseconds duration, const Status& outcome) {
  const std::lock_guard lock(mutex_);
  write_back_time_ = (write_back_time_ + duration) / 2;
  write_back_failure_ = outcome;
}

bool Throttle::write_back_failing() const {
  const std::lock_guard lock(mutex_);
  return !write_back_failure_.ok();
}

}  // namespace scoria
