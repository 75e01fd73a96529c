#include "engine/types/zset.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

#include "encoding/structures/tree_page.h"
#include "encoding/values/score_entry.h"
#include "engine/base/random.h"
#include "engine/types/removal_budget.h"

namespace scoria {
namespace {

using encoding::MemberOfEntry;
using encoding::ScoreEntry;
using encoding::ScoreOfEntry;

// Up to here, a search of the tree costs less than keeping an index. All that Redis keeps in a listpack fits.
constexpr int64_t kMaxUnindexedSize = 256;
constexpr size_t kMaxUnindexedBytes = 10 << 10;

constexpr int kIndexPart = 1;

constexpr int64_t kMaxBatchSize = 256;
constexpr size_t kMaxBatchBytes = 64 << 10;

// A larger sample is drawn in one pass, which needs no memory.
constexpr uint64_t kMaxPickedOneByOne = 100'000;
constexpr uint64_t kPassedOverPerPick = 32;

Status IndexDisagrees() { return {Error::kDamaged, "a sorted set's index and tree do not agree"}; }

// Members tend to share their beginnings, so their last bytes settle most comparisons, with no call.
bool EndsWith(std::string_view entry, std::string_view member) {
  constexpr size_t kLastBytes = 4;
  const auto last = [](std::string_view bytes) { return bytes.data() + bytes.size() - kLastBytes; };
  if (member.size() < kLastBytes) return std::equal(member.rbegin(), member.rend(), entry.rbegin());
  return std::memcmp(last(entry), last(member), kLastBytes) == 0 && entry.ends_with(member);
}

RankRange RanksBetween(int64_t first, int64_t end) { return first < end ? RankRange{first, end - first} : RankRange{}; }

template <typename VisitEntry>
Status Walk(Tree& tree, RankRange range, Direction direction, const VisitEntry& visit) {
  if (range.count == 0) return Status::Ok();
  return tree.Visit(direction == Direction::kForward ? range.first : range.end() - 1, range.count, direction, visit);
}

}  // namespace

ZSet::ZSet(Key& key)
    : key_(key),
      by_member_(key, kIndexPart),
      by_score_(key, Tree::Order::kSorted, 0, {.short_bytes = is_indexed() ? 0 : kMaxUnindexedBytes}) {}

Result<ZSet> ZSet::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kSortedSet));
  return ZSet(*key);
}

Result<std::optional<double>> ZSet::ScoreOf(std::string_view member) {
  SCORIA_ASSIGN(const std::optional<Found> found, Find(member));
  if (!found) return std::nullopt;
  return found->score;
}

Result<std::optional<ZSet::Standing>> ZSet::StandingOf(std::string_view member) {
  SCORIA_ASSIGN(const std::optional<Found> found, Find(member));
  if (!found) return std::nullopt;
  if (found->rank) return Standing{*found->rank, found->score};
  SCORIA_ASSIGN(const uint64_t rank, by_score_.LowerBound(ScoreEntry(found->score, member)));
  return Standing{static_cast<int64_t>(rank), found->score};
}

Result<RankRange> ZSet::RanksOfScores(ScoreBound min, ScoreBound max) {
  if (!exists()) return RankRange{};
  SCORIA_ASSIGN(const int64_t first, CountScoresBelow(min.score, min.is_excluded));
  SCORIA_ASSIGN(const int64_t end, CountScoresBelow(max.score, !max.is_excluded));
  return RanksBetween(first, end);
}

Result<RankRange> ZSet::RanksOfMembers(MemberBound min, MemberBound max) {
  if (!exists()) return RankRange{};
  SCORIA_ASSIGN(const double lowest, ScoreAt(0));
  SCORIA_ASSIGN(const double highest, ScoreAt(size() - 1));
  const std::optional<double> only_score = lowest == highest ? std::optional(lowest) : std::nullopt;
  SCORIA_ASSIGN(const int64_t first, CountMembersBelow(min, min.kind == MemberBound::kExcluded, only_score));
  SCORIA_ASSIGN(const int64_t end, CountMembersBelow(max, max.kind == MemberBound::kIncluded, only_score));
  return RanksBetween(first, end);
}

Status ZSet::Visit(RankRange range, Direction direction, Visitor visit) {
  return Walk(by_score_, range, direction, [&](std::string_view entry) -> Result<bool> {
    SCORIA_TRY(visit(MemberOfEntry(entry), ScoreOfEntry(entry)));
    return true;
  });
}

Status ZSet::VisitWhile(RankRange range, Direction direction, StoppingVisitor visit) {
  return Walk(by_score_, range, direction,
              [&](std::string_view entry) { return visit(MemberOfEntry(entry), ScoreOfEntry(entry)); });
}

Result<uint64_t> ZSet::Scan(uint64_t cursor, uint64_t count, Visitor visit) {
  if (is_indexed()) {
    return by_member_.Scan(cursor, count, [&](std::string_view member, std::string_view score) {
      return visit(member, ScoreOfEntry(score));
    });
  }
  SCORIA_TRY(Visit({0, size()}, Direction::kForward, visit));
  return uint64_t{0};
}

Status ZSet::VisitRandom(Visitor visit) {
  return Visit({static_cast<int64_t>(RandomBelow(size())), 1}, Direction::kForward, visit);
}

Status ZSet::VisitSample(uint64_t count, Visitor visit) {
  uint64_t unseen = size();
  if (count > kMaxPickedOneByOne || count > unseen / kPassedOverPerPick) {
    // Redis answers from the highest score down when it is asked for all.
    return VisitWhile({0, size()}, Direction::kBackward, [&](std::string_view member, double score) -> Result<bool> {
      if (RandomBelow(unseen--) >= count) return true;
      SCORIA_TRY(visit(member, score));
      return --count > 0;
    });
  }
  absl::flat_hash_set<int64_t> picked;
  while (picked.size() < count) {
    const auto rank = static_cast<int64_t>(RandomBelow(unseen));
    if (picked.insert(rank).second) SCORIA_TRY(Visit({rank, 1}, Direction::kForward, visit));
  }
  return Status::Ok();
}

Result<PutOutcome> ZSet::Put(std::string_view member, double score, PutRules rules) {
  SCORIA_ASSIGN(const std::optional<Found> old, Find(member));
  if (old ? rules.only_new : rules.only_existing) return PutOutcome{};
  if (!old) {
    SCORIA_TRY(Add(member, score));
    return PutOutcome{PutOutcome::kAdded, score};
  }
  if (rules.increment) score += old->score;
  if (std::isnan(score)) return Status::Invalid("resulting score is not a number (NaN)");
  if ((rules.only_higher && score <= old->score) || (rules.only_lower && score >= old->score)) return PutOutcome{};
  if (score == old->score) return PutOutcome{PutOutcome::kUnchanged, score};

  SCORIA_TRY(EraseEntry(member, old->score));
  SCORIA_TRY(by_score_.InsertSorted(ScoreEntry(score, member)));
  if (is_indexed()) SCORIA_TRY(by_member_.Replace(member, ScoreEntry(score)));
  return PutOutcome{PutOutcome::kUpdated, score};
}

Status ZSet::Add(std::string_view member, double score) {
  if (!exists()) key_.Reset(ValueType::kSortedSet);
  SCORIA_TRY(by_score_.InsertSorted(ScoreEntry(score, member)));
  if (is_indexed()) return by_member_.Add(member, ScoreEntry(score));
  return size() > kMaxUnindexedSize || !by_score_.short_elements() ? BuildIndex() : Status::Ok();
}

Result<bool> ZSet::Erase(std::string_view member) {
  SCORIA_ASSIGN(const std::optional<Found> found, Find(member));
  if (!found) return false;
  if (size() == 1) {
    Clear();
    return true;
  }
  SCORIA_TRY(EraseEntry(member, found->score));
  if (is_indexed()) SCORIA_TRY(by_member_.Remove(member));
  return true;
}

Result<std::optional<ZSet::Found>> ZSet::Find(std::string_view member) {
  if (!is_indexed()) return Search(member);
  SCORIA_ASSIGN(const std::optional<std::string_view> score, by_member_.Get(member));
  if (!score) return std::nullopt;
  return Found{.score = ScoreOfEntry(*score)};
}

Result<std::optional<ZSet::Found>> ZSet::Search(std::string_view member) {
  const std::optional<std::string_view> entries = by_score_.short_elements();
  if (!entries) return IndexDisagrees();
  SCORIA_TRY(key_.txn().Spend(32 + entries->size() / 4));
  const size_t entry_size = encoding::kScoreBytes + member.size();
  int64_t rank = 0;
  for (std::string_view rest = *entries; !rest.empty(); ++rank) {
    const std::string_view entry = encoding::TakeElement(rest);
    if (entry.size() == entry_size && EndsWith(entry, member)) return Found{ScoreOfEntry(entry), rank};
  }
  return std::nullopt;
}

Status ZSet::EraseEntry(std::string_view member, double score) {
  SCORIA_ASSIGN(const bool erased, by_score_.EraseSorted(ScoreEntry(score, member)));
  return erased ? Status::Ok() : IndexDisagrees();
}

Result<double> ZSet::ScoreAt(int64_t rank) {
  double found = 0;
  SCORIA_TRY(Visit({rank, 1}, Direction::kForward, [&](std::string_view /*member*/, double score) {
    found = score;
    return Status::Ok();
  }));
  return found;
}

Result<int64_t> ZSet::CountScoresBelow(double score, bool or_equal) {
  if (score == (or_equal ? HUGE_VAL : -HUGE_VAL)) return or_equal ? size() : 0;
  SCORIA_ASSIGN(const uint64_t count, by_score_.LowerBound(or_equal ? ScoreEntry::After(score) : ScoreEntry(score)));
  return static_cast<int64_t>(count);
}

Result<int64_t> ZSet::CountMembersBelow(MemberBound bound, bool or_equal, std::optional<double> only_score) {
  if (bound.kind == MemberBound::kBelowAll) return 0;
  if (bound.kind == MemberBound::kAboveAll) return size();
  std::string limit(bound.member);
  if (or_equal) limit.push_back('\0');
  if (only_score) {
    SCORIA_ASSIGN(const uint64_t count, by_score_.LowerBound(ScoreEntry(*only_score, limit)));
    return static_cast<int64_t>(count);
  }
  int64_t low = 0;
  for (int64_t high = size(); low < high;) {
    const int64_t middle = low + (high - low) / 2;
    SCORIA_ASSIGN(const std::string entry, by_score_.At(middle));
    if (MemberOfEntry(entry) < limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// The index is never packed: that would lengthen the header, which every write copies.
Status ZSet::BuildIndex() {
  std::string entries;
  SCORIA_TRY(Walk(by_score_, {0, size()}, Direction::kForward, [&](std::string_view entry) -> Result<bool> {
    encoding::PutSized(entries, entry);
    return true;
  }));
  SCORIA_TRY(by_member_.Unpack());
  by_score_ = Tree(key_, Tree::Order::kSorted);
  for (std::string_view rest = entries; !rest.empty();) {
    const std::string_view entry = encoding::TakeSized(rest);
    SCORIA_TRY(by_member_.Add(MemberOfEntry(entry), entry.substr(0, encoding::kScoreBytes)));
  }
  return Status::Ok();
}

Status ZSet::Remove(RankRange range, Direction direction, const Visitor* report) {
  if (range.count == 0) return Status::Ok();
  const bool is_all = range.count == size();
  if (is_indexed() && !is_all) {
    const RemovalBudget budget(key_.txn());
    while (range.count > 0 && budget.AllowsInPlace(range.count, size())) {
      SCORIA_ASSIGN(range, RemoveBatch(range, direction, report));
    }
    if (range.count == 0) return Status::Ok();
  }
  if (report != nullptr) SCORIA_TRY(Visit(range, direction, *report));
  if (!is_all) return is_indexed() ? RebuildWithout(range) : by_score_.Erase(range.first, range.count);
  Clear();
  return Status::Ok();
}

// Returns what is left of the range.
Result<RankRange> ZSet::RemoveBatch(RankRange range, Direction direction, const Visitor* report) {
  std::string members;
  int64_t count = 0;
  SCORIA_TRY(Walk(by_score_, range, direction, [&](std::string_view entry) -> Result<bool> {
    if (report != nullptr) SCORIA_TRY((*report)(MemberOfEntry(entry), ScoreOfEntry(entry)));
    encoding::PutSized(members, MemberOfEntry(entry));
    return ++count < kMaxBatchSize && members.size() < kMaxBatchBytes;
  }));
  SCORIA_TRY(by_score_.Erase(direction == Direction::kForward ? range.first : range.end() - count, count));
  for (std::string_view rest = members; !rest.empty();) SCORIA_TRY(by_member_.Remove(encoding::TakeSized(rest)));
  return RankRange{range.first, range.count - count};
}

Status ZSet::RebuildWithout(RankRange range) {
  ZSet copy = Scratch(key_.txn());
  copy.key_.Reset(ValueType::kSortedSet, key_.deadline_ms());
  for (const RankRange kept : {RanksBetween(0, range.first), RanksBetween(range.end(), size())}) {
    SCORIA_TRY(Visit(kept, Direction::kForward,
                     [&](std::string_view member, double score) { return copy.Add(member, score); }));
  }
  copy.MoveTo(key_);
  return Status::Ok();
}

}  // namespace scoria
