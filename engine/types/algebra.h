#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/types/zset.h"

namespace scoria {

// Union, intersection and difference of sets and sorted sets. Each visits every member of its result once.
// Visitors may change any key but the operands'. Memory does not grow with the operands' sizes.
// Threading: that of the operands' transaction.

// A set, whose members all score 1, a sorted set, or a missing key.
class Operand {
 public:
  explicit Operand(Key& key) : key_(&key), size_(SizeOf(key)) {}

  int64_t size() const { return size_; }
  Transaction& txn() const { return key_->txn(); }

  // Both give scores times the weight, which may be NaN.
  Result<std::optional<double>> ScoreOf(std::string_view member) const;
  Status VisitWhile(ZSet::StoppingVisitor visit) const;

  void set_weight(double weight) { weight_ = weight; }

 private:
  static int64_t SizeOf(Key& key);

  Key* key_;
  int64_t size_;
  double weight_ = 1;
};

// How the scores that several operands give a member become one.
enum class Aggregate { kSum, kMin, kMax };

// The order in which Redis adds scores up, which decides how a sum is rounded.
void SortBySize(std::span<Operand> operands);

// In all three there is at least one operand.

// Cost: O(1) lookups for each member of each operand.
Status Unite(std::span<const Operand> operands, Aggregate aggregate, ZSet::Visitor visit);
// Sorts the operands by size. Cost: a lookup in each other operand for each member of the smallest.
Status Intersect(std::span<Operand> operands, Aggregate aggregate, ZSet::StoppingVisitor visit);
// Stops counting at `limit`, unless that is 0.
Result<int64_t> CountIntersection(std::span<Operand> operands, int64_t limit);
// The members that only the first operand has. Cost: a lookup in each other operand for each member of the first, or
// about that of a union if it is less.
Status Subtract(std::span<const Operand> operands, ZSet::Visitor visit);

}  // namespace scoria
