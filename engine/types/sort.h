#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/txn/transaction.h"
#include "engine/types/sorter.h"

namespace scoria {

// What SORT does with a list, a set or a sorted set. A pattern leads from an element to a value: "#" to the element,
// "a*z" to the string whose key has the element in place of the star, and "a*z->f" to a field of such a hash.
// Cost: O(n log k) where k is offset + count, in bounded memory. Each key that a pattern leads to stays locked, and
// counts towards the transaction's limit.
struct SortQuery {
  // A pattern that leads nowhere gives nothing.
  using Visitor = absl::FunctionRef<Status(std::optional<std::string_view> value)>;

  // Both return the number of values in the result.
  Result<int64_t> Visit(Transaction& txn, std::string_view source, Visitor visit) const;
  // Replaces `target` with the result as a list, in which missing values are empty.
  Result<int64_t> Store(Transaction& txn, std::string_view source, std::string_view target) const;

  // A pattern with no star turns sorting off for good.
  void SortBy(std::string_view pattern);
  // Sorts a set even so, as Redis does for a result that is stored or goes to a script.
  void AvoidAccidentalOrder(const Key& source);

  bool is_sorted = true;
  std::string_view by = "#";
  bool as_text = false;
  Sorter::Order order = Sorter::Order::kAscending;
  int64_t offset = 0;
  int64_t count = -1;                  // Negative for all.
  std::vector<std::string_view> gets;  // With none, the result is the elements.
};

}  // namespace scoria
