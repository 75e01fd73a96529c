#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "engine/cache/entry.h"

namespace scoria {

// The hot keys, and the lock of every key in use. It is the truth for what it holds: an entry stays while it is locked
// or dirty. Eviction follows S3-FIFO, so keys that are read once do not push out the rest. Threading: thread-safe.
class Cache {
 public:
  struct Attempt {
    Entry* entry;  // If it was not acquired, it may be gone already: only compare it.
    Holder other_holder;
    bool has_waiters = false;
    bool is_shared = false;

    bool acquired() const { return other_holder == Holder::kNobody; }
  };

  // The store holds all changes up to `stored_position`.
  explicit Cache(const std::atomic<uint64_t>& stored_position);
  ~Cache();

  // A key that is not cached gets an entry that is not loaded. One who asks as kReaders may get it as kLoop.
  Attempt TryLock(const CacheKey& key, Holder holder, bool overrides_promise = false);
  // Locks a new entry for a loader, or returns null if the key has one.
  Entry* LockIfMissing(const CacheKey& key);
  void PassToLoader(Entry* entry);
  void Unlock(Entry* entry);
  void UnlockShared(Entry* entry);
  // Calls `wake` once the key may be free of the holder that TryLock met: at once, or on the thread that frees it.
  void WhenUnlocked(const CacheKey& key, Holder met, std::function<void()> wake);
  // Makes all those calls now.
  void WakeAll();

  // In between, the entry stays, and TryLock fails unless it overrides that. The caller of the first holds the lock.
  void Promise(Entry* entry);
  void EndPromise(Entry* entry);

  size_t memory_bytes() const { return std::max<int64_t>(0, memory_bytes_.load(std::memory_order_relaxed)); }
  size_t budget_bytes() const { return budget_bytes_.load(std::memory_order_relaxed); }
  bool is_over_budget() const { return memory_bytes() > budget_bytes(); }
  void set_budget_bytes(size_t bytes) { budget_bytes_ = bytes; }

  // Evicts towards the budget, looking at about `max_bytes` of entries and rows.
  void Trim(size_t max_bytes);

 private:
  struct Shard;
  struct EntryHash;
  struct SameKey;

  Shard& ShardOf(uint64_t hash);
  Entry* Insert(Shard& shard, const CacheKey& key);
  static void Wake(std::unique_lock<std::mutex>& lock, Shard& shard, const Entry* only);
  void Charge(Shard& shard, Entry& entry, size_t bytes);
  size_t TrimShard(Shard& shard);
  size_t EvictRows(std::unique_lock<std::mutex>& lock, Entry& entry, size_t bytes, bool* finished);
  void Remove(Shard& shard, Entry* entry);

  const std::atomic<uint64_t>& stored_position_;
  const std::unique_ptr<Shard[]> shards_;
  std::atomic<size_t> budget_bytes_{0};
  alignas(64) std::atomic<int64_t> memory_bytes_{0};
  std::atomic<size_t> next_to_trim_{0};
};

}  // namespace scoria
