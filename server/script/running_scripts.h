#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/script/script.h"

namespace scoria {

// The scripts that run on workers, which are the only ones that can run for long. Threading: thread-safe.
class RunningScripts {
 public:
  // One attempt at a script, from Enter to its destruction.
  class Entry {
   public:
    // `request` must outlive it.
    Entry(RunningScripts& all, ScriptKind kind, std::span<const std::string_view> request)
        : all_(all), kind_(kind), request_(request) {}
    ~Entry();
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    // kExcluded while scripts occupy their share of the workers.
    Status Enter();
    // The script calls it often, and ends if it fails.
    Status Check();
    int64_t age_ms() const { return (std::chrono::steady_clock::now() - start_) / std::chrono::milliseconds(1); }

   private:
    friend class RunningScripts;

    RunningScripts& all_;
    const ScriptKind kind_;
    const std::span<const std::string_view> request_;
    std::chrono::steady_clock::time_point start_;
    bool has_entered_ = false;
    std::atomic<bool> is_killed_ = false;
    std::atomic<bool> is_busy_ = false;
  };

  struct Report {
    std::vector<std::string> request;
    int64_t age_ms;
  };

  // Whether a script has outrun the threshold, which is 0 for never.
  bool is_any_busy() const { return busy_count_.load(std::memory_order_relaxed) > 0; }
  void set_busy_threshold_ms(int64_t threshold_ms) { busy_threshold_ms_ = threshold_ms; }
  // The BUSY error, if a script is busy.
  Status CheckNoneBusy() const;

  // Stops the slow scripts of one kind. Others may be running, but will soon end by themselves.
  Status Kill(ScriptKind kind);
  // From now on, every script ends once it is slow.
  void ShutDown() { is_shutting_down_ = true; }
  // The FCALL that has run longest, if any.
  std::optional<Report> OldestFunction() const;

 private:
  void SetBusy(Entry& entry, bool is_busy);

  mutable std::mutex mutex_;
  std::vector<Entry*> entries_;  // Oldest first.
  std::atomic<int64_t> busy_threshold_ms_ = 0;
  std::atomic<bool> is_shutting_down_ = false;
  alignas(64) std::atomic<int> busy_count_ = 0;
};

}  // namespace scoria
