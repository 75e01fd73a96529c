#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>

#include "engine/txn/core.h"

namespace scoria {

size_t ResidentBytes();

// Holds the whole process under its memory limit. Dirty rows and the block cache get fixed shares. The hot cache gets
// what is left, judged by the resident size, so that buffers, stacks and the allocator's waste count too.
// Threading: thread-safe.
class MemoryGovernor {
 public:
  explicit MemoryGovernor(Core& core);

  void SetMemoryLimit(size_t bytes);
  void SetCacheLimit(size_t bytes);
  void Step();

 private:
  void SizeBlockCache();
  void SizeHotCache();

  Core& core_;
  std::mutex mutex_;
  size_t memory_bytes_;
  size_t cache_limit_bytes_;
  uint64_t sized_at_position_ = UINT64_MAX;
};

}  // namespace scoria
