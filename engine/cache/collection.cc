#include "engine/cache/collection.h"

namespace scoria {
namespace {

void Free(CachedRow* row) {
  row->~CachedRow();
  ::operator delete(row);
}

}  // namespace

Collection::~Collection() {
  // A walk looks at the rows that it has just passed, so none is freed until it is over.
  std::vector<CachedRow*> rows;
  rows.reserve(index_.size());
  for (CachedRow* row = index_.SeekOrder(0); row != nullptr; row = index_.After(*row)) rows.push_back(row);
  std::for_each(rows.begin(), rows.end(), Free);
}

CachedRow& Collection::AddUnread(encoding::PartId part, encoding::RowId id) {
  auto* row = new (::operator new(sizeof(CachedRow) + id.name.size())) CachedRow;
  row->order = CachedRow::OrderOf(part, id.number);
  row->name_size = static_cast<uint32_t>(id.name.size());
  std::copy(id.name.begin(), id.name.end(), reinterpret_cast<char*>(row + 1));
  index_.Insert(row);
  row_bytes_ += BytesOf(*row);
  return *row;
}

CachedRow& Collection::AddKnown(encoding::PartId part, encoding::RowId id, BlobRef value) {
  CachedRow& row = AddUnread(part, id);
  row_bytes_ += AllocatedBytes(value);
  if (value) ++live_rows_[part.index];
  row.is_unstored = !value;
  row.cell.value = std::move(value);
  row.is_known = true;
  return row;
}

void Collection::Assign(CachedRow& row, BlobRef value) {
  live_rows_[row.part().index] += (value ? 1 : 0) - (row.value() ? 1 : 0);
  DraftOf(row).Assign(std::move(value));
}

Draft& Collection::DraftOf(CachedRow& row) {
  if (!row.draft) {
    row.draft = std::make_unique<Draft>();
    drafted_.push_back(&row);
  }
  return *row.draft;
}

void Collection::BeginCommit(uint64_t frozen_position) {
  for (CachedRow* row : drafted_) {
    row_bytes_ -= AllocatedBytes(row->cell.value);
    if (row->cell.position != 0 && row->cell.position <= frozen_position) row->is_unstored = false;
  }
}

void Collection::EndCommit(uint64_t position) {
  if (!drafted_.empty()) position_ = position;
  for (CachedRow* row : drafted_) {
    row_bytes_ += AllocatedBytes(row->cell.value);
    row->draft.reset();
    row->is_known = true;
    // The store will never hear of a row that was born and died between two write-backs, as a queue's are.
    if (row->is_unstored && !row->cell.value) Remove(row);
  }
  drafted_.clear();
  if (drafted_.capacity() > 16) drafted_.shrink_to_fit();
  drafted_bytes = 0;
}

void Collection::DiscardDrafts() {
  for (CachedRow* row : std::exchange(drafted_, {})) {
    live_rows_[row->part().index] += (row->cell.value ? 1 : 0) - (row->value() ? 1 : 0);
    row->draft.reset();
    if (!row->is_known) Remove(row);
  }
  drafted_bytes = 0;
}

bool Collection::Evict(size_t bytes, uint64_t stored_position) {
  CachedRow* next = index_.SeekOrder(hand_);
  for (size_t passed = 0; next != nullptr && passed < bytes;) {
    CachedRow* row = std::exchange(next, index_.After(*next));
    passed += BytesOf(*row);
    const bool is_needed = row->draft || row->visits_under_way > 0 || row->cell.position > stored_position;
    if (std::exchange(row->was_used, false) || is_needed) continue;
    ++evictions_;
    Remove(row);
  }
  hand_ = next == nullptr ? 0 : next->order;
  return next == nullptr;
}

size_t Collection::BytesOf(const CachedRow& row) {
  return AllocatedBytes(sizeof(CachedRow) + row.name_size) + RowIndex::kBytesPerRow + AllocatedBytes(row.cell.value);
}

void Collection::Remove(CachedRow* row) {
  index_.Erase(row);
  row_bytes_ -= BytesOf(*row);
  if (row->value()) --live_rows_[row->part().index];
  Free(row);
}

}  // namespace scoria
