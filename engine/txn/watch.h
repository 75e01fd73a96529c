#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <set>
#include <vector>

#include "engine/base/status.h"
#include "engine/txn/key_table.h"

namespace scoria {

class Transaction;
class Watch;

// Every watched key. It lies outside the cache, so eviction does not touch it. Threading: thread-safe.
class WatchedKeys {
 public:
  // The caller holds the key's lock.
  void NoteChange(const IndexedKey& key) {
    if (table_.MayHave(key.hash)) Trip(key);
  }

  size_t Count() {
    const std::lock_guard lock(mutex_);
    return table_.size();
  }

 private:
  friend class Watch;
  using Table = KeyTable<std::set<Watch*>>;

  void Trip(const IndexedKey& key);

  std::mutex mutex_;
  Table table_;
};

// The keys that one client watches; see Transaction::AddToWatch. Threading: one thread at a time.
class Watch {
 public:
  explicit Watch(const Transaction& txn);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  size_t key_count() const { return keys_.size(); }
  size_t memory_bytes() const { return memory_bytes_; }
  static size_t MemoryFor(std::string_view name) { return name.size() + 256; }
  // True once a key is known to have changed. False proves nothing.
  bool is_tripped() const { return is_tripped_; }
  // Whether no key has changed or expired. It locks them all, so the answer holds until `txn` ends.
  Result<bool> Holds(Transaction& txn) const;

 private:
  friend class Transaction;
  friend class WatchedKeys;

  struct Watched {
    WatchedKeys::Table::Slot slot;
    uint64_t database_replaced_at;
    bool existed;
  };

  void Add(const IndexedKey& key, uint64_t database_replaced_at, bool exists);

  WatchedKeys& all_;
  std::vector<Watched> keys_;
  size_t memory_bytes_ = 0;
  std::atomic<bool> is_tripped_{false};
};

}  // namespace scoria
