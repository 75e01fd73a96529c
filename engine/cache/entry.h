#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "engine/cache/collection.h"
#include "engine/dirty/dirty_row.h"

namespace scoria {

// A Redis key's name in the cache, where a database goes by a number that it keeps while the process runs.
struct CacheKey {
  uint32_t database;
  uint64_t hash;  // Of the name.
  std::string_view name;

  bool operator==(const CacheKey&) const = default;
};

// Who has a key's lock, which says how long it may be held: microseconds, one disk read, or any time.
// kReaders are event loops that share it, and change nothing.
// kPromise holds no lock: the key is kept for the clients that wait on it.
enum class Holder : uint8_t { kNobody, kLoop, kReaders, kLoader, kWorker, kPromise };

// All that the cache holds of one Redis key, which need not exist. The name follows it in memory.
// Threading: the public fields belong to whoever holds the key's lock.
class Entry {
 public:
  CacheKey key() const { return {database_, hash_, {reinterpret_cast<const char*>(this + 1), name_size_}}; }
  // Of the last committed change to the key or its rows.
  uint64_t position() const { return rows ? std::max(header.position, rows->position()) : header.position; }

  Cell header;
  Ref<Collection> rows;

 private:
  friend class Cache;
  friend class EntryQueue;

  explicit Entry(const CacheKey& key)
      : hash_(key.hash), database_(key.database), name_size_(static_cast<uint32_t>(key.name.size())) {}

  bool is_locked() const { return holder_ != Holder::kNobody; }
  // Sharing pays only for a value with rows, as reads of the others are over too soon to collide.
  bool is_shareable() const {
    return !is_wanted_whole_ && eviction_debt_kb_ == 0 && (holder_ == Holder::kReaders || (!is_locked() && rows));
  }

  const uint64_t hash_;
  const uint32_t database_;
  const uint32_t name_size_;
  // The rest is guarded by the entry's shard.
  Entry* next_ = nullptr;
  uint32_t charged_units_ = 0;
  uint8_t uses_ : 2 = 0;
  Holder holder_ : 3 = Holder::kNobody;
  bool has_waiters_ : 1 = false;
  bool is_promised_ : 1 = false;
  bool is_wanted_whole_ : 1 = false;  // Readers have kept a writer out, so they may not share it until one has had it.
  uint8_t readers_ = 0;
  uint16_t eviction_debt_kb_ = 0;  // Eviction of rows that fell due while it was locked.

 public:
  // False until `header` has been read from the store.
  bool is_loaded = false;
};

// First in, first out.
class EntryQueue {
 public:
  Entry* front() const { return front_; }
  void Push(Entry* entry) {
    entry->next_ = nullptr;
    (front_ == nullptr ? front_ : back_->next_) = entry;
    back_ = entry;
    ++size_;
  }
  Entry* Pop() {
    --size_;
    return std::exchange(front_, front_->next_);
  }
  size_t size() const { return size_; }

 private:
  Entry* front_ = nullptr;
  Entry* back_ = nullptr;
  size_t size_ = 0;
};

}  // namespace scoria
