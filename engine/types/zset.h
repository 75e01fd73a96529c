#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/structures/map.h"
#include "engine/structures/tree.h"
#include "engine/txn/transaction.h"
#include "engine/types/ranks.h"

namespace scoria {

struct ScoreBound {
  double score = 0;
  bool is_excluded = false;
};

struct MemberBound {
  enum Kind { kBelowAll, kIncluded, kExcluded, kAboveAll };

  Kind kind = kBelowAll;
  std::string_view member;
};

// ZADD's options.
struct PutRules {
  bool only_new = false;
  bool only_existing = false;
  bool only_higher = false;  // These two do not keep a new member out.
  bool only_lower = false;
  bool increment = false;
};

struct PutOutcome {
  enum Kind { kSkipped, kUnchanged, kUpdated, kAdded };

  Kind kind = kSkipped;
  double score = 0;  // The member's, unless it was skipped.
};

// A Redis sorted set: a tree in the order of scores, and an index from member to score. A small set has no index: it
// lies in the header row, and is searched from end to end. Ranks and ranges given to it lie within the set. Scores are
// not NaN. Invariant: the key exists exactly when it has a member. An index holds the same pairs as the tree.
// Threading: that of its transaction, with which it ends.
// Cost: O(log n) for each member looked up or changed, and O(log n) plus its length for a range.
class ZSet {
 public:
  // Visitors must not change the set.
  using Visitor = absl::FunctionRef<Status(std::string_view member, double score)>;
  // Returns whether to go on.
  using StoppingVisitor = absl::FunctionRef<Result<bool>(std::string_view member, double score)>;

  struct Standing {
    int64_t rank = 0;
    double score = 0;
  };

  static Result<ZSet> Open(Transaction& txn, std::string_view name);
  // An empty set with no name, which may grow to any size. It ends with MoveTo or Clear.
  static ZSet Scratch(Transaction& txn) { return ZSet(txn.Scratch()); }

  // `key` is a sorted set or missing.
  explicit ZSet(Key& key);

  Key& key() const { return key_; }
  bool exists() const { return key_.exists(); }
  int64_t size() const { return static_cast<int64_t>(by_score_.size()); }
  bool is_indexed() const { return !by_member_.is_packed(); }

  Result<std::optional<double>> ScoreOf(std::string_view member);
  Result<std::optional<Standing>> StandingOf(std::string_view member);
  Result<RankRange> RanksOfScores(ScoreBound min, ScoreBound max);
  // Meaningful if the members' own order is that of their ranks. Cost: O(log² n) unless all have one score.
  Result<RankRange> RanksOfMembers(MemberBound min, MemberBound max);

  // Going backward starts at the end of the range.
  Status Visit(RankRange range, Direction direction, Visitor visit);
  Status VisitWhile(RankRange range, Direction direction, StoppingVisitor visit);
  // These three are as Map's. A set with no index is scanned whole.
  Result<uint64_t> Scan(uint64_t cursor, uint64_t count, Visitor visit);
  Status VisitRandom(Visitor visit);
  Status VisitSample(uint64_t count, Visitor visit);

  // Refuses an increment that gives NaN.
  Result<PutOutcome> Put(std::string_view member, double score, PutRules rules = {});
  // Saves Put's search, for a member that is known to be new.
  Status Add(std::string_view member, double score);
  // Returns whether the member was there.
  Result<bool> Erase(std::string_view member);
  // A removal too large for the transaction to stage copies the survivors to a new set instead.
  Status EraseRange(RankRange range) { return Remove(range, Direction::kForward, nullptr); }
  // Visits a range and erases it.
  Status Pop(RankRange range, Direction direction, Visitor visit) { return Remove(range, direction, &visit); }

  // Replaces whatever `target` holds, and its deadline. An empty set deletes it.
  void MoveTo(Key& target) { key_.MoveTo(target); }
  void Clear() { key_.Delete(); }

 private:
  // A search of the tree finds the rank as well.
  struct Found {
    double score = 0;
    std::optional<int64_t> rank;
  };

  Result<std::optional<Found>> Find(std::string_view member);
  Result<std::optional<Found>> Search(std::string_view member);
  Status EraseEntry(std::string_view member, double score);
  Result<double> ScoreAt(int64_t rank);
  Result<int64_t> CountScoresBelow(double score, bool or_equal);
  Result<int64_t> CountMembersBelow(MemberBound bound, bool or_equal, std::optional<double> only_score);
  Status BuildIndex();
  Status Remove(RankRange range, Direction direction, const Visitor* report);
  Result<RankRange> RemoveBatch(RankRange range, Direction direction, const Visitor* report);
  Status RebuildWithout(RankRange range);

  Key& key_;
  Map by_member_;
  Tree by_score_;
};

}  // namespace scoria
