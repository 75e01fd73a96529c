#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

#include "engine/structures/map.h"
#include "engine/txn/transaction.h"

namespace scoria {

// A Redis set: a Map whose values are empty. A small one is packed in Redis's order, which is ascending as long as it
// has held nothing but integers, and that of insertion from then on.
// Invariant: the key exists exactly when it has a member.
// Threading: that of its transaction, with which it ends. Cost: O(1) for each member touched.
class Set {
 public:
  // Visitors must not change the set.
  using Visitor = absl::FunctionRef<Status(std::string_view member)>;
  // Returns whether to go on.
  using StoppingVisitor = absl::FunctionRef<Result<bool>(std::string_view member)>;

  // No larger set has an order.
  static constexpr int64_t kMaxOrderedSize = 512;

  static Result<Set> Open(Transaction& txn, std::string_view name);
  // An empty set with no name, which may grow to any size. It ends with MoveTo or Clear.
  static Set Scratch(Transaction& txn) { return Set(txn.Scratch()); }

  // `key` is a set or missing.
  explicit Set(Key& key) : key_(key), members_(key) {}

  Key& key() const { return key_; }
  bool exists() const { return key_.exists(); }
  int64_t size() const { return static_cast<int64_t>(members_.size()); }
  bool is_packed() const { return members_.is_packed(); }
  // Whether it is what Redis calls an intset.
  bool is_ascending() const { return is_packed() && !AscendingMark().packed().empty(); }

  Result<bool> Contains(std::string_view member);
  Status ForEach(Visitor visit);
  Status VisitWhile(StoppingVisitor visit);
  // These three are as Map's.
  Result<uint64_t> Scan(uint64_t cursor, uint64_t count, Visitor visit);
  Status VisitRandom(Visitor visit);
  Status VisitSample(uint64_t count, Visitor visit);

  // Returns whether the member is new.
  Result<bool> Put(std::string_view member);
  // Saves Put's search, for a member that is known to be new.
  Status Add(std::string_view member);
  // Returns whether the member was there.
  Result<bool> Erase(std::string_view member);
  // Visits and erases `count` members, each such choice as likely as any other. The set has that many. A removal too
  // large for the transaction to stage copies the survivors to a new set instead.
  Status PopRandom(int64_t count, Visitor visit);

  // Replaces whatever `target` holds, and its deadline. An empty set deletes it.
  void MoveTo(Key& target) { key_.MoveTo(target); }
  void Clear() { key_.Delete(); }

 private:
  // One byte while the set is ascending, and otherwise none.
  Part AscendingMark() const { return {key_, encoding::Family::kMaps, 1}; }
  Status PopByRebuilding(int64_t count, Visitor visit);
  Status Tidy();

  Key& key_;
  Map members_;
};

}  // namespace scoria
