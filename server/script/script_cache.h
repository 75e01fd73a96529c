#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "server/script/script.h"

namespace scoria {

// The scripts that EVALSHA can name. Those that only EVAL has sent are evicted, least recently used first.
// Threading: thread-safe.
class ScriptCache {
 public:
  // Null if it is not there.
  std::shared_ptr<Script> Find(const Sha& sha) const;
  // Returns the cached script, which may be an earlier copy. Fails if evicting cannot make room.
  Result<std::shared_ptr<Script>> Add(std::shared_ptr<Script> script, bool is_evictable);
  void NoteUse(Script& script) {
    if (script.is_evictable && script.last_use != clock_) script.last_use = ++clock_;
  }
  void Clear();

  void set_max_bytes(size_t bytes) { max_bytes_ = bytes; }
  size_t max_bytes() const { return max_bytes_; }
  size_t bytes() const { return bytes_; }
  size_t size() const;
  uint64_t evictions() const { return evictions_; }

 private:
  void EvictOne();

  mutable std::mutex mutex_;
  std::map<Sha, std::shared_ptr<Script>> scripts_;
  std::vector<Script*> evictable_;
  size_t lasting_bytes_ = 0;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<size_t> max_bytes_ = 0;
  std::atomic<uint64_t> evictions_ = 0;
  alignas(64) std::atomic<uint64_t> clock_ = 1;
};

// The memory that a cache spends on a script.
inline size_t MemoryFor(const Script& script) { return 2 * sizeof(Script) + script.bytecode.capacity(); }

}  // namespace scoria
