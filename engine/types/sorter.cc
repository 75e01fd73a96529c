#include "engine/types/sorter.h"

#include <algorithm>
#include <bit>
#include <deque>

#include "encoding/bytes/integers.h"

// A record is | varint size | key | payload |. None outlives its transaction.

namespace scoria {
namespace {

constexpr size_t kMaxMergedRuns = 32;
constexpr size_t kWorkForComparison = 16;
// When few records are wanted, the rest are weeded out each time that about this many have gathered.
constexpr int64_t kMinSurplus = 256;

// Allows for the spare room of a vector and of an allocation.
size_t HeldBytes(std::string_view record) { return 2 * sizeof(std::string) + record.size(); }

// Reads a run in batches, so that its tree may be changed between calls.
class RunReader {
 public:
  RunReader(Tree& tree, RankRange run, size_t batch_bytes) : tree_(tree), unread_(run), batch_bytes_(batch_bytes) {}

  bool at_end() const { return batch_.empty(); }
  std::string_view record() const { return batch_.front(); }

  // The first call finds the first record.
  Status Advance() {
    if (!batch_.empty()) batch_.pop_front();
    if (!batch_.empty()) return Status::Ok();
    size_t bytes = 0;
    return tree_.Visit(unread_.first, unread_.count, Direction::kForward, [&](std::string_view next) -> Result<bool> {
      batch_.emplace_back(next);
      unread_ = {unread_.first + 1, unread_.count - 1};
      bytes += HeldBytes(next);
      return bytes < batch_bytes_;
    });
  }

 private:
  Tree& tree_;
  RankRange unread_;
  size_t batch_bytes_;
  std::deque<std::string> batch_;
};

}  // namespace

Status Sorter::Add(std::string_view key, std::string_view payload) {
  std::string& record = held_.emplace_back();
  record.reserve(encoding::VarintSize(key.size()) + key.size() + payload.size());
  encoding::PutSized(record, key);
  record.append(payload);
  held_bytes_ += HeldBytes(record);
  SCORIA_TRY(txn_.Spend(HeldBytes(record)));

  const int64_t surplus = std::ssize(held_) - wanted_.end();
  if (held_bytes_ < memory_bytes_ && surplus < std::max(wanted_.end(), kMinSurplus)) return Status::Ok();
  SCORIA_TRY(SortHeld());
  return held_bytes_ > memory_bytes_ / 2 ? SpillHeld() : Status::Ok();
}

Status Sorter::Finish(Visitor visit) {
  int64_t rank = 0;
  const auto visit_if_wanted = [&](std::string_view record) {
    if (rank++ < wanted_.first) return Status::Ok();
    const std::string_view key = encoding::TakeSized(record);
    return visit(key, record);
  };
  SCORIA_TRY(SortHeld());
  if (runs_.empty()) {
    for (const std::string& record : held_) SCORIA_TRY(visit_if_wanted(record));
    return Status::Ok();
  }
  SCORIA_TRY(SpillHeld());
  held_.shrink_to_fit();
  SCORIA_TRY(ReduceRuns());
  return Merge(runs_, visit_if_wanted);
}

bool Sorter::Precedes(std::string_view record, std::string_view other) const {
  const int comparison = encoding::TakeSized(record).compare(encoding::TakeSized(other));
  return order_ == Order::kAscending ? comparison < 0 : comparison > 0;
}

Status Sorter::SortHeld() {
  SCORIA_TRY(txn_.Spend(kWorkForComparison * held_.size() * std::bit_width(held_.size())));
  std::stable_sort(held_.begin(), held_.end(), [this](const auto& a, const auto& b) { return Precedes(a, b); });
  for (; std::ssize(held_) > wanted_.end(); held_.pop_back()) held_bytes_ -= HeldBytes(held_.back());
  return Status::Ok();
}

Status Sorter::SpillHeld() {
  runs_.push_back({SpilledCount(), std::ssize(held_)});
  for (const std::string& record : held_) SCORIA_TRY(Append(record));
  held_.clear();
  held_bytes_ = 0;
  return Status::Ok();
}

Status Sorter::Append(std::string_view record) {
  if (!spilled_) {
    Key& scratch = txn_.Scratch();
    scratch.Reset(ValueType::kList);
    spilled_.emplace(scratch);
  }
  return spilled_->Insert(spilled_->size(), record);
}

Status Sorter::ReduceRuns() {
  while (runs_.size() > kMaxMergedRuns) {
    std::vector<RankRange> merged;
    for (std::span<const RankRange> rest = runs_; !rest.empty();) {
      const auto group = rest.first(std::min(rest.size(), kMaxMergedRuns));
      const int64_t first = SpilledCount();
      SCORIA_TRY(Merge(group, [this](std::string_view record) { return Append(record); }));
      merged.push_back({first, SpilledCount() - first});
      rest = rest.subspan(group.size());
    }
    runs_ = std::move(merged);
  }
  return Status::Ok();
}

Status Sorter::Merge(std::span<const RankRange> runs, RecordVisitor visit) {
  std::vector<RunReader> readers;
  readers.reserve(runs.size());
  std::vector<RunReader*> heap;
  for (const RankRange run : runs) {
    RunReader& reader = readers.emplace_back(*spilled_, run, memory_bytes_ / kMaxMergedRuns);
    SCORIA_TRY(reader.Advance());
    if (!reader.at_end()) heap.push_back(&reader);
  }
  // Of equal records, the earlier run's comes first.
  const auto comes_later = [this](const RunReader* a, const RunReader* b) {
    return a <= b ? Precedes(b->record(), a->record()) : !Precedes(a->record(), b->record());
  };
  std::make_heap(heap.begin(), heap.end(), comes_later);
  for (int64_t rank = 0; rank < wanted_.end() && !heap.empty(); ++rank) {
    std::pop_heap(heap.begin(), heap.end(), comes_later);
    RunReader& next = *heap.back();
    SCORIA_TRY(visit(next.record()));
    SCORIA_TRY(next.Advance());
    if (next.at_end()) {
      heap.pop_back();
    } else {
      std::push_heap(heap.begin(), heap.end(), comes_later);
    }
  }
  return Status::Ok();
}

}  // namespace scoria
