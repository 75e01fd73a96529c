#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace scoria {

// On the clock that never steps.
inline int64_t SteadyNs() { return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1); }
inline int64_t SteadyMs() { return SteadyNs() / 1'000'000; }

// A state that ends by itself. While it is off, asking costs one load. Threading: thread-safe.
class Countdown {
 public:
  // Through that millisecond of SteadyMs. 0 ends it now.
  void Set(int64_t last_ms) { last_ms_ = last_ms; }
  int64_t last_ms() const { return last_ms_; }

  bool IsRunning() const {
    int64_t last_ms = last_ms_.load(std::memory_order_acquire);
    if (last_ms == 0) [[likely]]
      return false;
    // A failed exchange has found a new time.
    while (last_ms != 0 && last_ms < SteadyMs()) {
      if (last_ms_.compare_exchange_weak(last_ms, 0)) return false;
    }
    return last_ms != 0;
  }

 private:
  mutable std::atomic<int64_t> last_ms_ = 0;
};

}  // namespace scoria
