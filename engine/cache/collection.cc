#include "engine/cache/collection.h"

namespace scoria {
namespace {

uint64_t OrderOf(encoding::PartId part, uint64_t number) {
  return (uint64_t{part.index} << 56 | static_cast<uint64_t>(part.family) << 48) + number;
}

}  // namespace

Collection::~Collection() {
  for (const Slot& slot : slots_) Release(slot.row);
}

CachedRow* Collection::Find(encoding::PartId part, encoding::RowId id) const {
  const auto slot = slots_.find(Probe{OrderOf(part, id.number), id.name});
  return slot == slots_.end() ? nullptr : slot->row;
}

Collection::Range Collection::Between(encoding::PartId part, uint64_t first, uint64_t end) const {
  Range range;
  range.next_ = slots_.lower_bound(Probe{OrderOf(part, first), {}});
  range.last_ = slots_.end();
  range.end_ = OrderOf(part, end);
  return range;
}

Collection::Range Collection::After(encoding::PartId part, encoding::RowId id, uint64_t end) const {
  Range range;
  range.next_ = slots_.upper_bound(Probe{OrderOf(part, id.number), id.name});
  range.last_ = slots_.end();
  range.end_ = OrderOf(part, end);
  return range;
}

CachedRow& Collection::AddUnread(encoding::PartId part, encoding::RowId id) {
  auto* row = new (::operator new(sizeof(CachedRow) + id.name.size())) CachedRow;
  row->order = OrderOf(part, id.number);
  row->name_size = static_cast<uint32_t>(id.name.size());
  std::copy(id.name.begin(), id.name.end(), reinterpret_cast<char*>(row + 1));
  slots_.insert({row->order, row});
  ++additions_;
  row_bytes_ += BytesOf(*row);
  return *row;
}

CachedRow& Collection::AddKnown(encoding::PartId part, encoding::RowId id, BlobRef value) {
  CachedRow& row = AddUnread(part, id);
  row_bytes_ += AllocatedBytes(value);
  if (value) ++live_rows_[part.index];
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

void Collection::BeginCommit() {
  for (const CachedRow* row : drafted_) row_bytes_ -= AllocatedBytes(row->cell.value);
}

void Collection::EndCommit(uint64_t position) {
  if (!drafted_.empty()) position_ = position;
  for (CachedRow* row : drafted_) {
    row_bytes_ += AllocatedBytes(row->cell.value);
    row->draft.reset();
    row->is_known = true;
  }
  drafted_.clear();
  if (drafted_.capacity() > 16) drafted_.shrink_to_fit();
  drafted_bytes = 0;
}

void Collection::DiscardDrafts() {
  for (CachedRow* row : std::exchange(drafted_, {})) {
    live_rows_[row->part().index] += (row->cell.value ? 1 : 0) - (row->value() ? 1 : 0);
    row->draft.reset();
    if (row->is_known) continue;
    slots_.erase(Slot{row->order, row});
    Release(row);
  }
  drafted_bytes = 0;
}

bool Collection::Evict(size_t bytes, uint64_t stored_position) {
  auto slot = slots_.lower_bound(Probe{hand_, {}});
  for (size_t passed = 0; slot != slots_.end() && passed < bytes;) {
    CachedRow* row = slot->row;
    passed += BytesOf(*row);
    if (std::exchange(row->was_used, false) || row->draft || row->visits_under_way > 0 ||
        row->cell.position > stored_position) {
      ++slot;
    } else {
      slot = slots_.erase(slot);
      ++evictions_;
      Release(row);
    }
  }
  hand_ = slot == slots_.end() ? 0 : slot->order;
  return slot == slots_.end();
}

size_t Collection::BytesOf(const CachedRow& row) {
  return AllocatedBytes(sizeof(CachedRow) + row.name_size) + sizeof(Slot) * 3 / 2 + AllocatedBytes(row.cell.value);
}

void Collection::Release(CachedRow* row) {
  row_bytes_ -= BytesOf(*row);
  if (row->value()) --live_rows_[row->part().index];
  row->~CachedRow();
  ::operator delete(row);
}

}  // namespace scoria
