#pragma once

#include <absl/container/btree_set.h>

#include <array>
#include <cstdint>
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

  Cell cell;
  std::unique_ptr<Draft> draft;
  uint64_t order = 0;  // Part, family and number.
  uint32_t name_size = 0;
  bool is_known = false;  // False if the row was overwritten or erased without being read.
  bool was_used = false;
  uint8_t visits_under_way = 0;  // It is not evicted meanwhile.
};

// The cached rows of one value, in the store's order. Threading: whoever holds the value's key.
class Collection : public RefCounted {
  struct Slot {
    uint64_t order;
    CachedRow* row;
  };
  struct Probe {
    uint64_t order;
    std::string_view name;
  };
  struct SlotOrder {
    using is_transparent = void;
    static std::string_view Name(const Slot& slot) { return slot.row->id().name; }
    static std::string_view Name(const Probe& probe) { return probe.name; }
    template <typename A, typename B>
    bool operator()(const A& a, const B& b) const {
      return a.order != b.order ? a.order < b.order : Name(a) < Name(b);
    }
  };
  using Slots = absl::btree_set<Slot, SlotOrder>;

 public:
  // The cached rows of one part within a range of numbers. Adding or removing a row ends its life.
  class Range {
   public:
    bool empty() const { return next_ == last_ || next_->order >= end_; }
    CachedRow& front() const { return *next_->row; }
    void pop_front() { ++next_; }

   private:
    friend class Collection;

    Slots::const_iterator next_;
    Slots::const_iterator last_;
    uint64_t end_ = 0;
  };

  explicit Collection(uint64_t id) : id_(id) {}
  ~Collection();
  static void Destroy(Collection* collection) { delete collection; }

  uint64_t id() const { return id_; }
  size_t memory_bytes() const { return sizeof(Collection) + row_bytes_; }
  size_t row_count() const { return slots_.size(); }
  // How many of a part's cached rows exist, drafts included.
  uint64_t live_rows(encoding::PartId part) const { return live_rows_[part.index]; }
  // Of the last committed change to any row.
  uint64_t position() const { return position_; }

  CachedRow* Find(encoding::PartId part, encoding::RowId id) const;
  Range Between(encoding::PartId part, uint64_t first, uint64_t end) const;
  Range After(encoding::PartId part, encoding::RowId id, uint64_t end) const;
  // Both only grow. They tell a walk that its Range has ended, and that rows may have left for the store.
  uint32_t additions() const { return additions_; }
  uint32_t evictions() const { return evictions_; }
  // Both add a row that is not cached: with its value in the store, or for a draft to replace unread.
  CachedRow& AddKnown(encoding::PartId part, encoding::RowId id, BlobRef value);
  CachedRow& AddUnread(encoding::PartId part, encoding::RowId id);

  // Only an assignment may change whether a row exists.
  void Assign(CachedRow& row, BlobRef value);
  Draft& DraftOf(CachedRow& row);
  const std::vector<CachedRow*>& drafted_rows() const { return drafted_; }
  // Call the first before the drafts' values move to their cells, and the second after.
  void BeginCommit();
  void EndCommit(uint64_t position);
  void DiscardDrafts();

  // Moves the clock hand over about `bytes` of rows, evicting those that are clean and have not been used since its
  // last pass. Returns whether it has come to the end.
  bool Evict(size_t bytes, uint64_t stored_position);

  // The open transaction made it, and whether it has committed some of its rows ahead of the rest.
  bool is_new = false;
  bool is_unfinished = false;
  size_t counted_bytes = 0;  // What the cache last took its memory to be.
  size_t drafted_bytes = 0;

 private:
  static size_t BytesOf(const CachedRow& row);
  void Release(CachedRow* row);

  const uint64_t id_;
  uint64_t position_ = 0;
  size_t row_bytes_ = 0;
  uint64_t hand_ = 0;
  uint32_t additions_ = 0;
  uint32_t evictions_ = 0;
  Slots slots_;
  std::vector<CachedRow*> drafted_;
  std::array<uint32_t, encoding::kMaxParts> live_rows_{};
};

}  // namespace scoria
