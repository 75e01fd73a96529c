#include "engine/dirty/dirty_rows.h"

#include <cstdlib>

namespace scoria {
namespace {

// Lanes report their growth in steps, so that commits do not all write to one counter.
constexpr int64_t kReportBytes = 8 << 10;

}  // namespace

DirtyRows::Gate::Gate(DirtyRows& rows, bool exclusive)
    : rows_(rows), lane_(rows.LaneOfThisThread()), exclusive_(exclusive) {
  if (!exclusive_) {
    lane_.mutex.lock();
    return;
  }
  for (Lane& lane : rows_.lanes_) lane.mutex.lock();
}

DirtyRows::Gate::~Gate() {
  if (std::abs(lane_.unreported_bytes) >= kReportBytes) rows_.memory_bytes_ += std::exchange(lane_.unreported_bytes, 0);
  if (!exclusive_) {
    lane_.mutex.unlock();
    return;
  }
  for (Lane& lane : rows_.lanes_) lane.mutex.unlock();
}

int64_t DirtyRows::Gate::Add(encoding::Family family, const encoding::RowKey& key, BlobRef value, bool was_absent,
                             uint64_t position, Cell* cell) {
  const auto index = static_cast<size_t>(family);
  DirtyRow* row = nullptr;
  int64_t growth = 0;
  if (cell != nullptr && cell->position > rows_.sealed_through_[index]) {
    row = cell->dirty;
    growth = -static_cast<int64_t>(row->memory_bytes());
  } else {
    row = lane_.rows[index].emplace_back(DirtyRow::Make(key.prefix, key.name)).get();
    row->was_absent = was_absent;
  }
  row->value = value;
  row->position = position;
  if (cell != nullptr) *cell = {std::move(value), position, row};
  growth += static_cast<int64_t>(row->memory_bytes());
  lane_.unreported_bytes += growth;
  lane_.last_position = position;
  return growth;
}

std::unique_ptr<RowCursor> DirtyRows::Snapshot(encoding::Family family, const std::string& end) {
  Sealed& sealed = sealed_[static_cast<size_t>(family)];
  // While this is held, no later rows can be frozen, so the store is no newer than the runs.
  const std::lock_guard lock(sealed.mutex);
  LaneRows taken;
  {
    const Gate gate(*this, /*exclusive=*/true);
    taken = TakeFromLanes(static_cast<size_t>(family));
  }
  AddRun(sealed, std::move(taken));
  // Each run is kept at least twice as long as the next, so there are few, and a row is merged O(log n) times.
  while (sealed.runs.size() > 1 && sealed.runs.rbegin()[1]->items().size() <= 2 * sealed.runs.back()->items().size()) {
    MergeLastTwo(sealed);
  }
  std::vector<RunRef> runs = sealed.runs;
  if (sealed.frozen) runs.insert(runs.begin(), sealed.frozen);
  return NewMergedCursor(std::move(runs), store_.NewCursor(family, end), end);
}

FrozenRows DirtyRows::Freeze(absl::FunctionRef<void()> at_instant) {
  std::array<std::unique_lock<std::mutex>, encoding::kFamilyCount> locks;
  for (size_t family = 0; family < locks.size(); ++family) locks[family] = std::unique_lock(sealed_[family].mutex);
  std::array<LaneRows, encoding::kFamilyCount> taken;
  {
    const Gate gate(*this, /*exclusive=*/true);
    for (size_t family = 0; family < taken.size(); ++family) taken[family] = TakeFromLanes(family);
    at_instant();
  }
  FrozenRows frozen;
  for (size_t family = 0; family < taken.size(); ++family) {
    Sealed& sealed = sealed_[family];
    AddRun(sealed, std::move(taken[family]));
    while (sealed.runs.size() > 1) MergeLastTwo(sealed);
    if (!sealed.runs.empty()) frozen[family] = sealed.frozen = sealed.runs.front();
    sealed.runs.clear();
    locks[family].unlock();
  }
  return frozen;
}

void DirtyRows::Thaw() {
  for (Sealed& sealed : sealed_) {
    const std::lock_guard lock(sealed.mutex);
    if (sealed.frozen) memory_bytes_ -= static_cast<int64_t>(sealed.frozen->memory_bytes());
    sealed.frozen.reset();
  }
}

DirtyRows::Lane& DirtyRows::LaneOfThisThread() {
  static std::atomic<size_t> threads{0};
  thread_local const size_t lane = threads++ % kLanes;
  return lanes_[lane];
}

DirtyRows::LaneRows DirtyRows::TakeFromLanes(size_t family) {
  LaneRows taken;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    taken[lane].swap(lanes_[lane].rows[family]);
    sealed_through_[family] = std::max(sealed_through_[family], lanes_[lane].last_position);
    memory_bytes_ += std::exchange(lanes_[lane].unreported_bytes, 0);
  }
  return taken;
}

void DirtyRows::AddRun(Sealed& sealed, LaneRows taken) {
  std::vector<Ref<DirtyRow>> rows;
  for (std::vector<Ref<DirtyRow>>& lane : taken) {
    rows.insert(rows.end(), std::make_move_iterator(lane.begin()), std::make_move_iterator(lane.end()));
    lane = {};
  }
  if (rows.empty()) return;
  sealed.runs.push_back(std::make_shared<const Run>(std::move(rows)));
  memory_bytes_ -= static_cast<int64_t>(sealed.runs.back()->dropped_bytes());
}

void DirtyRows::MergeLastTwo(Sealed& sealed) {
  const RunRef newer = std::move(sealed.runs.back());
  sealed.runs.pop_back();
  sealed.runs.back() = std::make_shared<const Run>(*sealed.runs.back(), *newer);
  memory_bytes_ -= static_cast<int64_t>(sealed.runs.back()->dropped_bytes());
}

}  // namespace scoria
