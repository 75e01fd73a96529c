#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/dirty/dirty_row.h"
#include "engine/store/store.h"

namespace scoria {

// Dirty rows of one family in key order, each key once. A run never changes, so any thread may read it.
class Run {
 public:
  struct Item {
    // The first 16 bytes of the key, which settle most comparisons without a visit to the row.
    uint64_t high;
    uint64_t low;
    Ref<DirtyRow> row;
    bool was_absent;
  };

  // Keeps the latest change to each key.
  explicit Run(std::vector<Ref<DirtyRow>> rows);
  Run(const Run& older, const Run& newer);

  const std::vector<Item>& items() const { return items_; }
  size_t memory_bytes() const { return memory_bytes_; }
  // The memory of the rows that went into it and were superseded.
  size_t dropped_bytes() const { return dropped_bytes_; }

 private:
  void KeepLatest();

  std::vector<Item> items_;
  size_t memory_bytes_ = 0;
  size_t dropped_bytes_ = 0;
};

using RunRef = std::shared_ptr<const Run>;

// The rows below `end` of `runs`, oldest first, laid over those of `stored`.
std::unique_ptr<RowCursor> NewMergedCursor(std::vector<RunRef> runs, std::unique_ptr<RowCursor> stored,
                                           std::string end);

}  // namespace scoria
