#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "server/script/script_cache.h"

namespace scoria {

struct CachedFunction {
  std::string name;
  uint32_t flags = 0;
  std::shared_ptr<Script> library;
  uint64_t position = 0;  // In the journal, from which on the library is durable.
};

// The functions that have been called since a library was last replaced or deleted, so that a call locks no key.
// It is filled and cleared only by a transaction that holds the libraries' key. Threading: thread-safe.
class FunctionCache {
 public:
  // Both take a name that FoldCase has made.
  std::optional<CachedFunction> Find(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = functions_.find(name);
    return found == functions_.end() ? std::nullopt : std::optional(found->second);
  }
  void Add(std::map<std::string, CachedFunction> functions_of_library) {
    size_t bytes = MemoryFor(*functions_of_library.begin()->second.library);
    for (const auto& [name, function] : functions_of_library) bytes += 2 * (sizeof(function) + name.size());
    if (bytes_ + bytes > max_bytes_) Clear();
    const std::lock_guard lock(mutex_);
    functions_.merge(functions_of_library);
    bytes_ += bytes;
  }
  void Clear() {
    const std::lock_guard lock(mutex_);
    functions_.clear();
    bytes_ = 0;
    ++generation_;
  }

  // What was found after this was read is still current if it is unchanged.
  uint64_t generation() const { return generation_; }
  size_t bytes() const { return bytes_; }
  void set_max_bytes(size_t bytes) { max_bytes_ = bytes; }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, CachedFunction> functions_;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<size_t> max_bytes_ = 0;
  std::atomic<uint64_t> generation_ = 0;
};

}  // namespace scoria
