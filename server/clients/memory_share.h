#pragma once

#include <atomic>
#include <cstddef>

namespace scoria {

// Memory that all clients together hold for one purpose. Threading: thread-safe.
struct MemoryPool {
  std::atomic<size_t> bytes = 0;
  std::atomic<size_t> holders = 0;
};

// One client's part of a pool. Up to `free_bytes` it counts for nothing, so ordinary use touches no shared counter.
class MemoryShare {
 public:
  MemoryShare(MemoryPool& pool, size_t free_bytes) : pool_(pool), free_bytes_(free_bytes) {}
  ~MemoryShare() { Set(0); }
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;

  const MemoryPool& pool() const { return pool_; }
  size_t bytes() const { return bytes_; }
  bool is_charged() const { return bytes_ > free_bytes_; }
  // Whether holding `bytes` would keep the pool within `max_pool_bytes`.
  bool Fits(size_t bytes, size_t max_pool_bytes) const {
    return bytes <= free_bytes_ || pool_.bytes - ChargeFor(bytes_) + bytes <= max_pool_bytes;
  }

  void Set(size_t bytes) {
    const size_t before = ChargeFor(bytes_);
    const size_t after = ChargeFor(bytes_ = bytes);
    if (before == after) return;
    pool_.bytes += after - before;
    if (before == 0) ++pool_.holders;
    if (after == 0) --pool_.holders;
  }

 private:
  size_t ChargeFor(size_t bytes) const { return bytes > free_bytes_ ? bytes : 0; }

  MemoryPool& pool_;
  const size_t free_bytes_;
  size_t bytes_ = 0;
};

}  // namespace scoria
