#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/structures/tree.h"
#include "engine/txn/transaction.h"
#include "engine/types/ranks.h"

namespace scoria {

// Sorts any number of records by the bytes of their keys, in bounded memory. Equal keys keep the order of arrival.
// What outgrows memory goes, in sorted runs, to a Tree in a scratch key, and the runs are merged at the end.
// Threading: that of its transaction, with which it ends. Cost: O(n log k), where k is the end of the wanted range.
class Sorter {
 public:
  enum class Order { kAscending, kDescending };
  using Visitor = absl::FunctionRef<Status(std::string_view key, std::string_view payload)>;

  static constexpr size_t kDefaultMemoryBytes = 4 << 20;

  // Only the records that come to stand at the `wanted` ranks are visited.
  Sorter(Transaction& txn, Order order, RankRange wanted, size_t memory_bytes = kDefaultMemoryBytes)
      : txn_(txn), order_(order), wanted_(wanted), memory_bytes_(memory_bytes) {}

  Status Add(std::string_view key, std::string_view payload);
  // Call it once, after the last Add. The visitor may change any key.
  Status Finish(Visitor visit);

 private:
  using RecordVisitor = absl::FunctionRef<Status(std::string_view record)>;

  bool Precedes(std::string_view record, std::string_view other) const;
  // Sorts the records in memory and forgets those that come too late to be wanted.
  Status SortHeld();
  Status SpillHeld();
  int64_t SpilledCount() const { return spilled_ ? static_cast<int64_t>(spilled_->size()) : 0; }
  Status Append(std::string_view record);
  // Merges neighbouring runs until so few are left that they can be read side by side.
  Status ReduceRuns();
  Status Merge(std::span<const RankRange> runs, RecordVisitor visit);

  Transaction& txn_;
  const Order order_;
  const RankRange wanted_;
  const size_t memory_bytes_;
  std::vector<std::string> held_;
  size_t held_bytes_ = 0;
  std::optional<Tree> spilled_;
  std::vector<RankRange> runs_;  // Within `spilled_`, the earliest arrivals first.
};

}  // namespace scoria
