#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/structures/tree.h"
#include "engine/txn/transaction.h"
#include "engine/types/ranks.h"

namespace scoria {

// A Redis list. Ranks and ranges given to it lie within the list.
// Invariant: the key exists exactly when it has an element.
// Threading: that of its transaction, with which it ends.
// Cost: O(log n) plus the elements that a call covers. A removal too large for one transaction to stage copies the
// survivors to a new list instead.
class List {
 public:
  enum class End { kLeft, kRight };
  enum class Side { kBefore, kAfter };
  // Visitors must not change the list.
  using Visitor = absl::FunctionRef<void(std::string_view element)>;
  // Returns whether to go on.
  using MatchVisitor = absl::FunctionRef<bool(int64_t rank)>;

  static Result<List> Open(Transaction& txn, std::string_view name);

  // `key` is a list or missing.
  explicit List(Key& key) : key_(key), elements_(key) {}

  Key& key() const { return key_; }
  bool exists() const { return key_.exists(); }
  int64_t size() const { return static_cast<int64_t>(elements_.size()); }

  Status Read(RankRange range, Visitor visit) { return ReadFrom(End::kLeft, range, visit); }
  // Starts at either end of the range, and may stop early.
  Status Walk(End from, RankRange range, Tree::Visitor visit);
  // Compares at most `max_compared` elements with `wanted`, starting at one end.
  Status Find(std::string_view wanted, End from, int64_t max_compared, MatchVisitor visit);

  // Of the calls that change it, Push and Trim leave the notification to their callers.
  Status Push(End end, std::string_view element);
  void NotifyPush(End end) { key_.Notify(kListEvent, end == End::kLeft ? "lpush" : "rpush"); }
  // Visits `count` elements, the outermost first, and removes them. The list has that many.
  Status Pop(End end, int64_t count, Visitor visit);
  // Pops an element, pushes it onto `target`, which may be the same list, and returns it. This list exists.
  Result<std::string> MoveOne(End from, List& target, End to);

  Status Replace(int64_t rank, std::string_view element);
  // Inserts next to the leftmost `pivot`. Returns whether there is one.
  Result<bool> InsertBeside(std::string_view pivot, Side side, std::string_view element);
  // Removes all that lies outside `kept`.
  Status Trim(RankRange kept);
  // Removes the first `limit` elements that equal `unwanted`, counted from one end. Returns how many it found.
  Result<int64_t> Remove(std::string_view unwanted, End from, int64_t limit);

 private:
  using Filter = absl::FunctionRef<bool(std::string_view element)>;

  RankRange Outermost(End end, int64_t count) const;
  Status ReadFrom(End from, RankRange range, Visitor visit);
  Status Drop(End end, int64_t count);

  Result<bool> ShouldRebuildToKeep(RankRange kept);
  Result<int64_t> EstimatePages(RankRange range);
  Result<int64_t> RemoveByRebuilding(std::string_view unwanted, End from, int64_t limit);
  // Replaces the list with those elements of `range` that `keep` passes, which sees them starting at one end.
  Status Rebuild(End from, RankRange range, Filter keep);

  Key& key_;
  Tree elements_;
};

}  // namespace scoria
