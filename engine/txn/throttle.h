#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "engine/base/status.h"

namespace scoria {

// Slows writers as the backlog of write-back nears its limit. The rate that it allows is the room that is left divided
// by the time that a write-back takes, so the room shrinks ever more slowly and writes never stop dead.
// Threading: thread-safe.
class Throttle {
 public:
  size_t limit_bytes() const { return limit_bytes_.load(std::memory_order_relaxed); }
  void set_limit_bytes(size_t bytes) { limit_bytes_ = bytes; }
  // The backlog at which a write-back should start.
  size_t trigger_bytes() const { return limit_bytes() * 2 / 5; }

  // kThrottled, or the reason why write-back is failing, if a write must not go ahead now.
  Status Admit(size_t backlog_bytes);
  void Charge(size_t backlog_bytes, size_t written_bytes);

  void NoteWriteBack(std::chrono::nanoseconds duration, const Status& outcome);
  bool write_back_failing() const;
  uint64_t refusals() const { return refusals_; }

 private:
  bool Applies(size_t backlog_bytes) const { return backlog_bytes > limit_bytes() * 3 / 5; }

  std::atomic<size_t> limit_bytes_{0};
  alignas(64) mutable std::mutex mutex_;
  std::chrono::nanoseconds write_back_time_ = std::chrono::milliseconds(200);
  std::chrono::steady_clock::time_point paid_until_;
  Status write_back_failure_;
  std::atomic<uint64_t> refusals_{0};
};

}  // namespace scoria
