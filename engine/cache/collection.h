#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/cache/row_index.h"

namespace scoria {

// The cached rows of one value. Threading: whoever holds the value's key.
class Collection : public RefCounted {
 public:
  explicit Collection(uint64_t id) : id_(id) {}
  ~Collection();
  static void Destroy(Collection* collection) { delete collection; }

  uint64_t id() const { return id_; }
  size_t memory_bytes() const { return sizeof(Collection) + row_bytes_; }
  size_t row_count() const { return index_.size(); }
  // How many of a part's cached rows exist, drafts included.
  uint64_t live_rows(encoding::PartId part) const { return live_rows_[part.index]; }
  // Of the last committed change to any row.
  uint64_t position() const { return position_; }

  const RowIndex& index() const { return index_; }
  CachedRow* Find(encoding::PartId part, encoding::RowId id) const { return index_.Find(part, id); }
  // It only grows, and tells a walk that rows may have left for the store.
  uint32_t evictions() const { return evictions_; }
  // Both add a row that is not cached: with its value in the store, or for a draft to replace unread.
  CachedRow& AddKnown(encoding::PartId part, encoding::RowId id, BlobRef value);
  CachedRow& AddUnread(encoding::PartId part, encoding::RowId id);

  // Only an assignment may change whether a row exists.
  void Assign(CachedRow& row, BlobRef value);
  Draft& DraftOf(CachedRow& row);
  const std::vector<CachedRow*>& drafted_rows() const { return drafted_; }
  // Call the first under the commit gate, before the drafts' values move to their cells, and the second after.
  void BeginCommit(uint64_t frozen_position);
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
  void Remove(CachedRow* row);

  const uint64_t id_;
  uint64_t position_ = 0;
  size_t row_bytes_ = 0;
  uint64_t hand_ = 0;
  uint32_t evictions_ = 0;
  RowIndex index_;
  std::vector<CachedRow*> drafted_;
  std::array<uint32_t, encoding::kMaxParts> live_rows_{};
};

}  // namespace scoria
