#include "engine/upkeep/memory_governor.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace scoria {
namespace {

constexpr size_t kMegabyte = 1 << 20;
// What a restart can replay in a few seconds.
constexpr size_t kMaxBacklogBytes = 192 * kMegabyte;

}  // namespace

size_t ResidentBytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * ::sysconf(_SC_PAGESIZE);
}

MemoryGovernor::MemoryGovernor(Core& core)
    : core_(core), memory_bytes_(core.options.memory_bytes), cache_limit_bytes_(core.options.cache_bytes) {
  SetMemoryLimit(memory_bytes_);
}

void MemoryGovernor::SetMemoryLimit(size_t bytes) {
  const std::lock_guard lock(mutex_);
  memory_bytes_ = bytes;
  core_.throttle.set_limit_bytes(std::min(bytes / 4, kMaxBacklogBytes));
  // A journal record's size must fit in 32 bits.
  core_.max_transaction_bytes = std::min(bytes / 8, 2048 * kMegabyte);
  SizeBlockCache();
  SizeHotCache();
}

void MemoryGovernor::SetCacheLimit(size_t bytes) {
  const std::lock_guard lock(mutex_);
  cache_limit_bytes_ = bytes;
  SizeHotCache();
}

void MemoryGovernor::Step() {
  {
    const std::lock_guard lock(mutex_);
    if (sized_at_position_ != core_.stored_position) SizeBlockCache();
    SizeHotCache();
  }
  core_.cache.Trim(64 * kMegabyte);
  if (core_.WantsWriteBack()) core_.write_back_task.Wake();
}

// With all indexes and filters in memory, a cold row costs one read and a new key none.
void MemoryGovernor::SizeBlockCache() {
  sized_at_position_ = core_.stored_position;
  size_t index_bytes = 0;
  for (int family = 0; family < encoding::kFamilyCount; ++family) {
    index_bytes += core_.store->StatsOf(static_cast<encoding::Family>(family)).index_bytes;
  }
  core_.store->SetBlockCacheBytes(std::min(index_bytes * 5 / 4 + memory_bytes_ / 64 + kMegabyte, memory_bytes_ / 4));
}

void MemoryGovernor::SizeHotCache() {
  const size_t target = memory_bytes_ - memory_bytes_ / 20;
  const size_t cached = core_.cache.memory_bytes();
  size_t resident = ResidentBytes();
  if (resident > memory_bytes_) {
    core_.options.release_free_memory();
    resident = ResidentBytes();
  }
  // Evicted memory is soon used again but slow to leave the process, so the way down is taken in small steps.
  size_t budget = resident <= target
                      ? cached + (target - resident) * 3 / 4
                      : cached - std::min(cached, (resident - target) / (resident > memory_bytes_ ? 2 : 8));
  budget = std::max(budget, memory_bytes_ / 16);
  core_.cache.set_budget_bytes(cache_limit_bytes_ == 0 ? budget : std::min(budget, cache_limit_bytes_));
}

}  // namespace scoria
