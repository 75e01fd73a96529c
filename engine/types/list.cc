#include "engine/types/list.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace scoria {
namespace {

constexpr auto kPageBytes = static_cast<int64_t>(TreeShape{}.leaf_bytes);

// Estimates of what a removal stages. They err on the high side, and the budget is half of what is sure to fit.
constexpr int64_t kStagingBudgetBytes = 4 << 20;
constexpr int64_t kStagedBytesPerEdit = 320;
constexpr int64_t kMaxErasedPages = kStagingBudgetBytes / kStagedBytesPerEdit;

// Copying the survivors is also the quicker way when a long list keeps a small share of itself.
constexpr int64_t kMinRemovedToRebuild = 4096;
constexpr int64_t kRemovedPerKeptToRebuild = 16;

List::End Opposite(List::End end) { return end == List::End::kLeft ? List::End::kRight : List::End::kLeft; }

// The ranks that a walk has chosen to remove, as runs of neighbours, and about how much erasing them would stage.
class RemovalPlan {
 public:
  int64_t count() const { return count_; }
  bool fits_budget() const { return staged_bytes_ <= kStagingBudgetBytes; }

  void Keep(std::string_view element) { gap_bytes_ += static_cast<int64_t>(element.size()) + 1; }

  void Remove(int64_t rank, std::string_view element) {
    ++count_;
    staged_bytes_ += std::min(static_cast<int64_t>(element.size()) + 1, kStagedBytesPerEdit);
    if (!runs_.empty() && gap_bytes_ == 0) {
      runs_.back() = {std::min(runs_.back().first, rank), runs_.back().count + 1};
      return;
    }
    // A run edits a leaf and the counts above it. Runs that lie close together share those pages.
    staged_bytes_ += 4 * kStagedBytesPerEdit + std::min(2 * gap_bytes_, 4 * kPageBytes);
    gap_bytes_ = 0;
    runs_.push_back({rank, 1});
  }

  Status EraseFrom(Tree& elements) {
    // From the right, so that no erasure shifts the ranks of those to come.
    if (runs_.size() > 1 && runs_[0].first < runs_[1].first) std::reverse(runs_.begin(), runs_.end());
    for (const RankRange& run : runs_) SCORIA_TRY(elements.Erase(run.first, run.count));
    return Status::Ok();
  }

 private:
  std::vector<RankRange> runs_;
  int64_t count_ = 0;
  int64_t gap_bytes_ = 0;  // Kept since the last run.
  int64_t staged_bytes_ = 0;
};

}  // namespace

Result<List> List::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kList));
  return List(*key);
}

Status List::Find(std::string_view wanted, End from, int64_t max_compared, MatchVisitor visit) {
  const int64_t step = from == End::kLeft ? 1 : -1;
  int64_t rank = from == End::kLeft ? -1 : size();
  return Walk(from, Outermost(from, std::min(max_compared, size())), [&](std::string_view element) -> Result<bool> {
    rank += step;
    return element != wanted || visit(rank);
  });
}

Status List::Push(End end, std::string_view element) {
  if (!exists()) key_.Reset(ValueType::kList);
  return elements_.Insert(end == End::kLeft ? 0 : elements_.size(), element);
}

Status List::Pop(End end, int64_t count, Visitor visit) {
  if (count == 0) return Status::Ok();
  SCORIA_TRY(ReadFrom(end, Outermost(end, count), visit));
  return Drop(end, count);
}

Result<std::string> List::MoveOne(End from, List& target, End to) {
  SCORIA_ASSIGN(std::string element, elements_.At(Outermost(from, 1).first));
  // Pushing first keeps a list that rotates its only element from being deleted, and losing its deadline.
  SCORIA_TRY(target.Push(to, element));
  target.NotifyPush(to);
  SCORIA_TRY(Drop(from, 1));
  return element;
}

Status List::Replace(int64_t rank, std::string_view element) {
  key_.Notify(kListEvent, "lset");
  return elements_.Replace(rank, element);
}

Result<bool> List::InsertBeside(std::string_view pivot, Side side, std::string_view element) {
  std::optional<int64_t> pivot_rank;
  SCORIA_TRY(Find(pivot, End::kLeft, size(), [&](int64_t rank) {
    pivot_rank = rank;
    return false;
  }));
  if (!pivot_rank) return false;
  SCORIA_TRY(elements_.Insert(side == Side::kBefore ? *pivot_rank : *pivot_rank + 1, element));
  key_.Notify(kListEvent, "linsert");
  return true;
}

Status List::Trim(RankRange kept) {
  const int64_t old_size = size();
  if (kept.count == old_size) return Status::Ok();
  if (kept.count == 0) {
    key_.Delete();
    return Status::Ok();
  }
  if (old_size - kept.count >= kMinRemovedToRebuild) {
    SCORIA_ASSIGN(const bool rebuild, ShouldRebuildToKeep(kept));
    if (rebuild) return Rebuild(End::kLeft, kept, [](std::string_view) { return true; });
  }
  if (kept.end() < old_size) SCORIA_TRY(elements_.Erase(kept.end(), old_size - kept.end()));
  if (kept.first > 0) SCORIA_TRY(elements_.Erase(0, kept.first));
  return Status::Ok();
}

Result<int64_t> List::Remove(std::string_view unwanted, End from, int64_t limit) {
  RemovalPlan plan;
  const int64_t step = from == End::kLeft ? 1 : -1;
  int64_t rank = from == End::kLeft ? -1 : size();
  SCORIA_TRY(Walk(from, {0, size()}, [&](std::string_view element) -> Result<bool> {
    rank += step;
    if (element == unwanted) {
      plan.Remove(rank, element);
    } else {
      plan.Keep(element);
    }
    return plan.count() < limit && plan.fits_budget();
  }));
  int64_t removed = plan.count();
  if (removed == size()) {
    SCORIA_TRY(Trim({}));
  } else if (plan.fits_budget()) {
    SCORIA_TRY(plan.EraseFrom(elements_));
  } else {
    SCORIA_ASSIGN(removed, RemoveByRebuilding(unwanted, from, limit));
  }
  if (removed > 0) key_.NotifyRemoval(kListEvent, "lrem");
  return removed;
}

RankRange List::Outermost(End end, int64_t count) const { return {end == End::kLeft ? 0 : size() - count, count}; }

Status List::Walk(End from, RankRange range, Tree::Visitor visit) {
  if (range.count == 0) return Status::Ok();
  if (from == End::kLeft) return elements_.Visit(range.first, range.count, Direction::kForward, visit);
  return elements_.Visit(range.end() - 1, range.count, Direction::kBackward, visit);
}

Status List::ReadFrom(End from, RankRange range, Visitor visit) {
  return Walk(from, range, [&](std::string_view element) -> Result<bool> {
    visit(element);
    return true;
  });
}

Status List::Drop(End end, int64_t count) {
  SCORIA_TRY(Trim(Outermost(Opposite(end), size() - count)));
  key_.NotifyRemoval(kListEvent, end == End::kLeft ? "lpop" : "rpop");
  return Status::Ok();
}

Result<bool> List::ShouldRebuildToKeep(RankRange kept) {
  const int64_t removed = size() - kept.count;
  if (removed / kRemovedPerKeptToRebuild >= kept.count) return true;
  if (removed <= kMaxErasedPages) return false;
  SCORIA_ASSIGN(const int64_t left_pages, EstimatePages({0, kept.first}));
  SCORIA_ASSIGN(const int64_t right_pages, EstimatePages({kept.end(), size() - kept.end()}));
  return left_pages + right_pages > kMaxErasedPages;
}

// Judges by a few evenly spaced elements, and takes pages to be half full.
Result<int64_t> List::EstimatePages(RankRange range) {
  constexpr int64_t kSamples = 16;
  constexpr int64_t kFilledBytes = kPageBytes / 2;
  if (range.count < kSamples) return range.count;
  const int64_t stride = range.count / kSamples;
  int64_t sampled_bytes = 0;
  for (int64_t i = 0; i < kSamples; ++i) {
    SCORIA_TRY(Read({range.first + i * stride, 1}, [&](std::string_view element) {
      sampled_bytes += std::min(static_cast<int64_t>(element.size()) + 1, kFilledBytes);
    }));
  }
  return stride * sampled_bytes / kFilledBytes;
}

Result<int64_t> List::RemoveByRebuilding(std::string_view unwanted, End from, int64_t limit) {
  int64_t removed = 0;
  SCORIA_TRY(Rebuild(from, {0, size()}, [&](std::string_view element) {
    if (removed == limit || element != unwanted) return true;
    ++removed;
    return false;
  }));
  return removed;
}

Status List::Rebuild(End from, RankRange range, Filter keep) {
  List copy(key_.txn().Scratch());
  copy.key_.Reset(ValueType::kList, key_.deadline_ms());
  SCORIA_TRY(Walk(from, range, [&](std::string_view element) -> Result<bool> {
    if (keep(element)) SCORIA_TRY(copy.Push(Opposite(from), element));
    return true;
  }));
  if (copy.size() == 0) {
    copy.key_.Delete();
    key_.Delete();
  } else {
    copy.key_.MoveTo(key_);
  }
  return Status::Ok();
}

}  // namespace scoria
