#include "engine/dirty/run.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace scoria {
namespace {

using Item = Run::Item;

Item ItemOf(Ref<DirtyRow> row) {
  std::array<uint64_t, 2> start{};
  std::memcpy(start.data(), row->key().data(), std::min(row->key().size(), sizeof(start)));
  const bool was_absent = row->was_absent;
  return {__builtin_bswap64(start[0]), __builtin_bswap64(start[1]), std::move(row), was_absent};
}

// By key, then by age.
bool Precedes(const Item& a, const Item& b) {
  if (a.high != b.high) return a.high < b.high;
  if (a.low != b.low) return a.low < b.low;
  const int order = a.row->key().compare(b.row->key());
  return order != 0 ? order < 0 : a.row->position < b.row->position;
}

bool SameKey(const Item& a, const Item& b) {
  return a.high == b.high && a.low == b.low && a.row->key() == b.row->key();
}

class MergedCursor : public RowCursor {
 public:
  MergedCursor(std::vector<RunRef> runs, std::unique_ptr<RowCursor> stored, std::string end)
      : runs_(std::move(runs)), next_(runs_.size()), stored_(std::move(stored)), end_(std::move(end)) {}

  Status Seek(std::string_view key) override {
    for (size_t run = 0; run < runs_.size(); ++run) {
      const std::vector<Item>& items = runs_[run]->items();
      next_[run] =
          std::partition_point(items.begin(), items.end(), [&](const Item& item) { return item.row->key() < key; }) -
          items.begin();
    }
    SCORIA_TRY(stored_->Seek(key));
    return Settle();
  }
  Status Next() override {
    if (dirty_ == nullptr) SCORIA_TRY(stored_->Next());
    return Settle();
  }
  bool at_end() const override { return dirty_ == nullptr && stored_->at_end(); }
  std::string_view key() const override { return dirty_ != nullptr ? dirty_->key() : stored_->key(); }
  std::string_view value() const override { return dirty_ != nullptr ? dirty_->value->view() : stored_->value(); }

 private:
  const DirtyRow* Head(size_t run) const {
    const std::vector<Item>& items = runs_[run]->items();
    return next_[run] < items.size() ? items[next_[run]].row.get() : nullptr;
  }

  // Stops at the lowest live key. If that is a dirty row, every source has already moved past it.
  Status Settle() {
    do {
      dirty_ = nullptr;
      for (size_t run = 0; run < runs_.size(); ++run) {
        const DirtyRow* head = Head(run);
        if (head != nullptr && (dirty_ == nullptr || head->key() <= dirty_->key())) dirty_ = head;
      }
      if (dirty_ == nullptr) break;
      if (stored_->at_end() ? dirty_->key() >= end_ : dirty_->key() > stored_->key()) {
        dirty_ = nullptr;
        break;
      }
      for (size_t run = 0; run < runs_.size(); ++run) {
        if (Head(run) != nullptr && Head(run)->key() == dirty_->key()) ++next_[run];
      }
      if (!stored_->at_end() && stored_->key() == dirty_->key()) SCORIA_TRY(stored_->Next());
    } while (!dirty_->value);
    return Status::Ok();
  }

  const std::vector<RunRef> runs_;
  std::vector<size_t> next_;
  const std::unique_ptr<RowCursor> stored_;
  const std::string end_;
  const DirtyRow* dirty_ = nullptr;
};

}  // namespace

Run::Run(std::vector<Ref<DirtyRow>> rows) {
  items_.reserve(rows.size());
  for (Ref<DirtyRow>& row : rows) items_.push_back(ItemOf(std::move(row)));
  std::sort(items_.begin(), items_.end(), [](const Item& a, const Item& b) { return Precedes(a, b); });
  KeepLatest();
}

Run::Run(const Run& older, const Run& newer) {
  items_.reserve(older.items_.size() + newer.items_.size());
  std::merge(older.items_.begin(), older.items_.end(), newer.items_.begin(), newer.items_.end(),
             std::back_inserter(items_), [](const Item& a, const Item& b) { return Precedes(a, b); });
  KeepLatest();
}

void Run::KeepLatest() {
  size_t kept = 0;
  for (size_t next = 0; next < items_.size(); ++next) {
    const bool was_absent = items_[next].was_absent;
    while (next + 1 < items_.size() && SameKey(items_[next], items_[next + 1])) {
      dropped_bytes_ += items_[next++].row->memory_bytes();
    }
    if (next + 8 < items_.size()) __builtin_prefetch(items_[next + 8].row.get());
    if (next + 4 < items_.size()) __builtin_prefetch(items_[next + 4].row->value.get());
    if (was_absent && !items_[next].row->value) {
      dropped_bytes_ += items_[next].row->memory_bytes();
      continue;
    }
    if (kept != next) items_[kept] = std::move(items_[next]);
    items_[kept].was_absent = was_absent;
    memory_bytes_ += items_[kept++].row->memory_bytes();
  }
  items_.erase(items_.begin() + static_cast<ptrdiff_t>(kept), items_.end());
}

std::unique_ptr<RowCursor> NewMergedCursor(std::vector<RunRef> runs, std::unique_ptr<RowCursor> stored,
                                           std::string end) {
  return std::make_unique<MergedCursor>(std::move(runs), std::move(stored), std::move(end));
}

}  // namespace scoria
