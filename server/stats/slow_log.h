#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace scoria {

// The latest slow commands. Threading: thread-safe.
class SlowLog {
 public:
  struct Entry {
    uint64_t id = 0;
    int64_t unix_seconds = 0;
    int64_t ended_ns = 0;  // On the steady clock.
    int64_t duration_ns = 0;
    std::vector<std::string> words;
    std::string address;
    std::string client_name;
  };

  void Configure(int64_t threshold_ns, size_t max_entries, size_t max_bytes);
  bool Wants(int64_t duration_ns) const { return duration_ns >= threshold_ns_.load(std::memory_order_relaxed); }

  // Gives it its id and its Unix time.
  void Add(Entry entry);
  // Newest first.
  std::vector<Entry> Latest(size_t count) const;
  size_t size() const;
  void Reset();

 private:
  void Trim();

  std::atomic<int64_t> threshold_ns_ = INT64_MAX;
  mutable std::mutex mutex_;
  size_t max_entries_ = 0;
  size_t max_bytes_ = 0;
  std::deque<Entry> entries_;  // Newest first.
  size_t bytes_ = 0;
  uint64_t next_id_ = 0;
  int64_t reset_ns_ = 0;
};

// For each kind of event, the latest seconds in which one took long. Threading: thread-safe.
class LatencySpikes {
 public:
  struct Sample {
    int64_t unix_seconds;
    int64_t duration_ms;  // The longest in that second.
  };
  struct History {
    std::deque<Sample> samples;  // Oldest first, and never empty.
    int64_t longest_ms = 0;
  };
  using Histories = std::map<std::string, History, std::less<>>;

  void set_threshold_ns(int64_t threshold_ns) { threshold_ns_ = threshold_ns; }
  // Ignores what is under the threshold.
  void Add(std::string_view event, int64_t duration_ns);
  Histories All() const;
  // Returns whether the event had a history.
  bool Forget(std::string_view event);

 private:
  std::atomic<int64_t> threshold_ns_ = INT64_MAX;
  mutable std::mutex mutex_;
  Histories histories_;
};

}  // namespace scoria
