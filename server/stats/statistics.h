#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "server/stats/counters.h"
#include "server/stats/monitors.h"
#include "server/stats/slow_log.h"

namespace scoria {

struct Config;

// The word that an error reply starts with, fit to be part of a name in INFO.
std::string ErrorCodeOf(std::string_view error_text);

// What the server has counted and noted about its commands. A reset leaves the loops' counters alone, and only notes
// where they stood. Threading: thread-safe.
class Statistics {
 public:
  using Counts = std::map<std::string, uint64_t, std::less<>>;
  // Scripts can make codes up. Those beyond this many count as OTHER.
  static constexpr size_t kMaxErrorCodes = 128;

  explicit Statistics(int loop_count) : loops_(loop_count) {}

  void Apply(const Config& config);

  LoopCounters& loop(int index) { return loops_[index]; }
  uint64_t Sum(std::atomic<uint64_t> LoopCounters::*counter) const;
  // Only the commands that have been counted since the last reset.
  TotalsByCommand Commands() const;

  static void AddError(Counts& errors, std::string_view code, uint64_t count);
  void CountErrors(std::string_view code, uint64_t count = 1);
  Counts Errors() const;

  // `baselines` has the present value of every other counter that is to start again from 0.
  void Reset(Counts baselines);
  Counts Baselines() const;

  // A command that takes less is of no interest to the slow log or the spikes.
  int64_t notable_ns() const { return notable_ns_.load(std::memory_order_relaxed); }

  SlowLog slow_log;
  LatencySpikes spikes;
  Monitors monitors;

 private:
  TotalsByCommand SumCommands() const;

  std::vector<LoopCounters> loops_;
  std::atomic<int64_t> notable_ns_ = INT64_MAX;

  alignas(64) mutable std::mutex errors_mutex_;
  Counts errors_;
  mutable std::mutex baselines_mutex_;
  Counts baselines_;
  TotalsByCommand command_baselines_;
};

}  // namespace scoria
