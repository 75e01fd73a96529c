#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <map>
#include <string_view>

namespace scoria {

// For a counter that only one thread writes.
inline void Bump(std::atomic<uint64_t>& counter, uint64_t amount) {
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

// Durations fall into buckets: eight for each doubling, from steps of 16 ns up to four minutes.
inline constexpr size_t kDurationBuckets = 256;

constexpr size_t DurationBucket(int64_t duration_ns) {
  const uint64_t steps = static_cast<uint64_t>(duration_ns) >> 4;
  const int shift = static_cast<int>(std::bit_width(steps | 8)) - 4;
  return std::min<size_t>(8 * shift + (steps >> shift), kDurationBuckets - 1);
}

// The first duration beyond a bucket.
constexpr int64_t BucketEndNs(size_t bucket) {
  return static_cast<int64_t>(bucket < 8 ? bucket + 1 : (bucket % 8 + 9) << (bucket / 8 - 1)) << 4;
}

// What one command has done on all event loops.
struct CommandTotals {
  // The end of the bucket that holds a percentile. The buckets are not all empty.
  int64_t PercentileNs(double percentile) const;

  uint64_t calls = 0;
  uint64_t duration_ns = 0;
  uint64_t rejected_calls = 0;  // It did not get to run.
  uint64_t failed_calls = 0;    // It ran, and answered with an error.
  std::array<uint64_t, kDurationBuckets> buckets{};
};
using TotalsByCommand = std::map<std::string_view, CommandTotals>;

struct CommandCounters {
  const std::string_view name;
  std::atomic<uint64_t> duration_ns = 0;
  std::atomic<uint64_t> rejected_calls = 0;
  std::atomic<uint64_t> failed_calls = 0;
  std::array<std::atomic<uint64_t>, kDurationBuckets> buckets{};  // They add up to the calls.
};

// Threading: one event loop writes it, on cache lines of its own, and any thread reads.
class alignas(64) LoopCounters {
 public:
  LoopCounters() = default;
  ~LoopCounters();
  LoopCounters(const LoopCounters&) = delete;
  LoopCounters& operator=(const LoopCounters&) = delete;

  // `name` is that in the command's table entry, whose address finds the counters.
  CommandCounters& Of(std::string_view name) {
    for (size_t slot = (reinterpret_cast<uintptr_t>(name.data()) * 0x9e3779b97f4a7c15) >> 48;; ++slot) {
      CommandCounters* counters = by_command_[slot % kSlots].load(std::memory_order_relaxed);
      if (counters == nullptr) [[unlikely]]
        return Add(name, slot % kSlots);
      if (counters->name.data() == name.data()) [[likely]]
        return *counters;
    }
  }
  void CountCalls(std::string_view name, uint64_t calls, size_t bucket, int64_t duration_ns) {
    CommandCounters& counters = Of(name);
    Bump(counters.buckets[bucket], calls);
    Bump(counters.duration_ns, duration_ns);
    Bump(commands, calls);
  }
  // Sets the rates from what has been counted since the last call.
  void SampleRates(int64_t now_ms);
  void AddTo(TotalsByCommand& totals) const;

  std::atomic<uint64_t> commands = 0;
  std::atomic<uint64_t> net_input_bytes = 0;
  std::atomic<uint64_t> net_output_bytes = 0;
  std::atomic<uint64_t> key_hits = 0;
  std::atomic<uint64_t> key_misses = 0;
  std::atomic<uint64_t> changes = 0;  // Transactions that changed data.

  std::atomic<uint64_t> commands_per_second = 0;
  std::atomic<uint64_t> input_bytes_per_second = 0;
  std::atomic<uint64_t> output_bytes_per_second = 0;

 private:
  // Several times the number of commands.
  static constexpr size_t kSlots = 2048;

  CommandCounters& Add(std::string_view name, size_t slot);

  std::array<std::atomic<CommandCounters*>, kSlots> by_command_{};
  int64_t sampled_ms_ = 0;
  std::array<uint64_t, 3> sampled_{};
};

}  // namespace scoria
