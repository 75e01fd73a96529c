#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "encoding/rows/header_row.h"
#include "encoding/rows/row_key.h"
#include "engine/cache/draft.h"
#include "engine/dirty/dirty_row.h"

namespace scoria {

// One row of a structure in the cache. Its name follows it in memory.
struct CachedRow {
  encoding::PartId part() const {
    return {static_cast<encoding::Family>(order >> 48 & 0xff), static_cast<uint8_t>(order >> 56)};
  }
  encoding::RowId id() const {
    return {order % encoding::kNumberLimit, {reinterpret_cast<const char*>(this + 1), name_size}};
  }
  // As the transaction that holds the key sees it.
  const BlobRef& value() const { return draft ? draft->value() : cell.value; }

  static uint64_t OrderOf(encoding::PartId part, uint64_t number) {
    return (uint64_t{part.index} << 56 | static_cast<uint64_t>(part.family) << 48) + number;
  }

  Cell cell;
  std::unique_ptr<Draft> draft;
  uint64_t order = 0;  // Part, family and number.
  uint32_t name_size = 0;
  bool is_known = false;     // False if the row was overwritten or erased without being read.
  bool is_unstored = false;  // The store lacks it, and no write-back had taken it by its last commit.
  bool was_used = false;
  uint8_t visits_under_way = 0;  // It is not evicted meanwhile.
};

// The rows of one map. Their numbers are hashes, so the leading bits pick a bucket of a few sorted rows: a lookup takes
// O(1), and the buckets are still in the store's order. They are split one at a time, so growing never takes long.
class HashedRows {
 public:
  explicit HashedRows(uint8_t part_index) : part_index_(part_index), buckets_(NewBuckets(0)) {}
  HashedRows(HashedRows&&) = default;
  HashedRows& operator=(HashedRows&&) = delete;
  ~HashedRows();

  uint8_t part_index() const { return part_index_; }
  CachedRow* Find(encoding::RowId id) const;
  CachedRow* Seek(encoding::RowId id, bool is_after, uint64_t end) const;
  // Each row is as likely as any other. There is one.
  CachedRow* Random() const;
  void Insert(CachedRow* row);
  void Erase(const CachedRow* row);

 private:
  struct Slot {
    uint64_t number;
    CachedRow* row;
  };
  struct Bucket {
    Slot* begin() const { return slots; }
    Slot* end() const { return slots + size; }
    void Insert(uint32_t index, Slot slot);

    Slot* slots;
    uint32_t size;
    uint32_t capacity;
  };
  struct Free {
    void operator()(Bucket* buckets) const { std::free(buckets); }
  };
  using Buckets = std::unique_ptr<Bucket[], Free>;

  static Buckets NewBuckets(int bits);
  size_t bucket_count() const { return (size_t{1} << bits_) + split_; }
  Bucket& BucketAt(size_t index) const { return index < 2 * split_ ? halves_[index] : buckets_[index - split_]; }
  size_t IndexOf(uint64_t number) const;
  void SplitNext();
  void Shrink();

  uint8_t part_index_;
  int bits_ = 0;
  uint32_t largest_bucket_size_ = 0;  // Since the last Shrink.
  size_t size_ = 0;
  size_t split_ = 0;  // This many of `buckets_` have each moved to two of `halves_`.
  Buckets buckets_;
  Buckets halves_;
};

// Finds the cached rows of one value, which it does not own.
class RowIndex {
 public:
  // What it takes for each row, roughly.
  static constexpr size_t kBytesPerRow = 28;

  size_t size() const { return size_; }
  CachedRow* Find(encoding::PartId part, encoding::RowId id) const;
  // A part's first row from `id` on, or after it, that is numbered below `end`. Null if there is none.
  CachedRow* Seek(encoding::PartId part, encoding::RowId id, bool is_after, uint64_t end) const;
  // The same among all parts, from a CachedRow::order on, or after a row.
  CachedRow* SeekOrder(uint64_t order) const;
  CachedRow* After(const CachedRow& row) const;
  // One of a map's rows, of which there is one at least.
  CachedRow* Random(encoding::PartId part) const { return MapOf(part.index)->Random(); }
  void Insert(CachedRow* row);
  void Erase(const CachedRow* row);

 private:
  const HashedRows* MapOf(uint8_t part_index) const;
  HashedRows& MapFor(uint8_t part_index);

  size_t size_ = 0;
  std::vector<HashedRows> maps_;
  absl::btree_map<uint64_t, CachedRow*> numbered_;  // Pages and chunks, which have no names.
};

}  // namespace scoria
