#include "engine/types/algebra.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "encoding/values/score_entry.h"
#include "engine/types/set.h"

namespace scoria {
namespace {

using Operands = std::span<const Operand>;

// Noting a member in a Tally costs about as much as this many lookups.
constexpr int64_t kLookupsPerNote = 3;

double ZeroIfNan(double score) { return std::isnan(score) ? 0 : score; }

double Combine(Aggregate aggregate, double so_far, double score) {
  if (aggregate == Aggregate::kSum) return ZeroIfNan(so_far + score);
  return aggregate == Aggregate::kMin ? std::min(so_far, score) : std::max(so_far, score);
}

std::vector<Operand> WithoutEmpty(Operands operands) {
  std::vector<Operand> kept;
  std::copy_if(operands.begin(), operands.end(), std::back_inserter(kept),
               [](const Operand& operand) { return operand.size() > 0; });
  return kept;
}

Status ForEach(const Operand& operand, ZSet::Visitor visit) {
  return operand.VisitWhile([&](std::string_view member, double score) -> Result<bool> {
    SCORIA_TRY(visit(member, score));
    return true;
  });
}

Result<bool> IsInAny(Operands operands, std::string_view member) {
  for (const Operand& operand : operands) {
    SCORIA_ASSIGN(const std::optional<double> score, operand.ScoreOf(member));
    if (score) return true;
  }
  return false;
}

// The union of many operands, gathered in a scratch key so that none need be looked up in all the others.
class Tally {
 public:
  explicit Tally(Transaction& txn) : key_(txn.Scratch()), scores_(key_) { key_.Reset(ValueType::kHash); }
  ~Tally() { key_.Delete(); }
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;

  Status Gather(Operands operands, Aggregate aggregate) {
    for (const Operand& operand : operands) {
      SCORIA_TRY(ForEach(
          operand, [&](std::string_view member, double score) { return Note(member, ZeroIfNan(score), aggregate); }));
    }
    return Status::Ok();
  }

  Result<bool> Contains(std::string_view member) {
    SCORIA_ASSIGN(const std::optional<std::string_view> score, scores_.Get(member));
    return score.has_value();
  }

  Status Visit(ZSet::Visitor visit) {
    return scores_.ForEach(
        [&](std::string_view member, std::string_view score) { return visit(member, encoding::ScoreOfEntry(score)); });
  }

 private:
  Status Note(std::string_view member, double score, Aggregate aggregate) {
    SCORIA_ASSIGN(const std::optional<std::string_view> noted, scores_.Get(member));
    if (!noted) return scores_.Add(member, encoding::ScoreEntry(score));
    const double so_far = encoding::ScoreOfEntry(*noted);
    score = Combine(aggregate, so_far, score);
    return score == so_far ? Status::Ok() : scores_.Replace(member, encoding::ScoreEntry(score));
  }

  Key& key_;
  Map scores_;
};

// A member is visited with the first operand that has it.
Status UniteByLookups(Operands operands, Aggregate aggregate, ZSet::Visitor visit) {
  for (size_t i = 0; i < operands.size(); ++i) {
    SCORIA_TRY(ForEach(operands[i], [&](std::string_view member, double score) -> Status {
      SCORIA_ASSIGN(const bool was_visited, IsInAny(operands.first(i), member));
      if (was_visited) return Status::Ok();
      score = ZeroIfNan(score);
      for (const Operand& later : operands.subspan(i + 1)) {
        SCORIA_ASSIGN(const std::optional<double> other, later.ScoreOf(member));
        if (other) score = Combine(aggregate, score, ZeroIfNan(*other));
      }
      return visit(member, score);
    }));
  }
  return Status::Ok();
}

}  // namespace

int64_t Operand::SizeOf(Key& key) { return key.type() == ValueType::kSet ? Set(key).size() : ZSet(key).size(); }

Result<std::optional<double>> Operand::ScoreOf(std::string_view member) const {
  if (key_->type() == ValueType::kSet) {
    SCORIA_ASSIGN(const bool is_there, Set(*key_).Contains(member));
    return is_there ? std::optional(weight_) : std::nullopt;
  }
  SCORIA_ASSIGN(const std::optional<double> score, ZSet(*key_).ScoreOf(member));
  return score ? std::optional(*score * weight_) : std::nullopt;
}

Status Operand::VisitWhile(ZSet::StoppingVisitor visit) const {
  if (key_->type() == ValueType::kSet) {
    return Set(*key_).VisitWhile([&](std::string_view member) { return visit(member, weight_); });
  }
  return ZSet(*key_).VisitWhile({0, size_}, Direction::kForward,
                                [&](std::string_view member, double score) { return visit(member, score * weight_); });
}

void SortBySize(std::span<Operand> operands) {
  std::stable_sort(operands.begin(), operands.end(),
                   [](const Operand& a, const Operand& b) { return a.size() < b.size(); });
}

Status Unite(Operands operands, Aggregate aggregate, ZSet::Visitor visit) {
  const std::vector<Operand> filled = WithoutEmpty(operands);
  if (std::ssize(filled) - 1 <= kLookupsPerNote) return UniteByLookups(filled, aggregate, visit);
  Tally tally(filled.front().txn());
  SCORIA_TRY(tally.Gather(filled, aggregate));
  return tally.Visit(visit);
}

Status Intersect(std::span<Operand> operands, Aggregate aggregate, ZSet::StoppingVisitor visit) {
  SortBySize(operands);
  return operands.front().VisitWhile([&](std::string_view member, double score) -> Result<bool> {
    score = ZeroIfNan(score);
    for (const Operand& larger : operands.subspan(1)) {
      SCORIA_ASSIGN(const std::optional<double> other, larger.ScoreOf(member));
      if (!other) return true;
      score = Combine(aggregate, score, *other);
    }
    return visit(member, score);
  });
}

Result<int64_t> CountIntersection(std::span<Operand> operands, int64_t limit) {
  int64_t count = 0;
  SCORIA_TRY(Intersect(operands, Aggregate::kMax, [&](std::string_view /*member*/, double /*score*/) -> Result<bool> {
    return ++count != limit;
  }));
  return count;
}

Status Subtract(Operands operands, ZSet::Visitor visit) {
  const Operand& first = operands.front();
  const auto visit_unless = [&](absl::FunctionRef<Result<bool>(std::string_view)> is_removed) {
    return ForEach(first, [&](std::string_view member, double score) -> Status {
      SCORIA_ASSIGN(const bool removed, is_removed(member));
      return removed ? Status::Ok() : visit(member, score);
    });
  };
  const std::vector<Operand> others = WithoutEmpty(operands.subspan(1));
  int64_t lookups_saved = -first.size();
  for (const Operand& other : others) lookups_saved += first.size() - kLookupsPerNote * other.size();
  if (lookups_saved <= 0) return visit_unless([&](std::string_view member) { return IsInAny(others, member); });

  Tally tally(first.txn());
  SCORIA_TRY(tally.Gather(others, Aggregate::kMax));
  return visit_unless([&](std::string_view member) { return tally.Contains(member); });
}

}  // namespace scoria
