#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "server/acl/user.h"

namespace scoria {

// The latest refusals, for ACL LOG. Threading: thread-safe.
class DenialLog {
 public:
  struct Entry {
    Denial::Reason reason = Denial::kCommand;
    std::string_view context;  // A literal.
    std::string object;
    std::string user;
    std::string client;
    // Add sets the rest.
    int64_t count = 1;
    int64_t id = 0;
    int64_t created_ms = 0;
    int64_t updated_ms = 0;
  };

  // Longer objects and descriptions of clients are cut.
  static constexpr size_t kMaxTextBytes = 1024;

  static int64_t NowMs();

  // One that repeats a recent entry is counted there.
  void Add(Entry entry);
  // The newest first.
  std::vector<Entry> Latest(size_t count) const;
  void Clear();
  // It takes effect with the next Add.
  void set_capacity(size_t entries) { capacity_ = entries; }

  uint64_t total(Denial::Reason reason) const { return totals_[reason]; }

 private:
  std::atomic<size_t> capacity_ = 0;
  std::array<std::atomic<uint64_t>, Denial::kChannel + 1> totals_{};
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  int64_t next_id_ = 0;
};

}  // namespace scoria
