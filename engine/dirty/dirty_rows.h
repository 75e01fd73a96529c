#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/dirty/run.h"

namespace scoria {

// For each family, what one write-back carries to the store.
using FrozenRows = std::array<RunRef, encoding::kFamilyCount>;

// All that is committed and not yet in the store. Commits add rows, unsorted, to one of several lanes. Holding a lane
// is the shared side of the commit gate, and holding all of them stops commits for an instant. Whoever needs order, a
// scan or a write-back, seals the lanes' rows into a sorted run. Threading: thread-safe.
class DirtyRows {
  struct Lane;

 public:
  // Holds the gate for one commit, from before it takes its journal position until its rows are added.
  class Gate {
   public:
    Gate(DirtyRows& rows, bool exclusive);
    ~Gate();
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;

    // `cell`, if the row is cached, gets the value too. Returns how much dirty memory grew.
    int64_t Add(encoding::Family family, const encoding::RowKey& key, BlobRef value, bool was_absent, uint64_t position,
                Cell* cell);

   private:
    DirtyRows& rows_;
    Lane& lane_;
    const bool exclusive_;
  };

  explicit DirtyRows(Store& store) : store_(store) {}

  size_t memory_bytes() const { return std::max<int64_t>(0, memory_bytes_.load(std::memory_order_relaxed)); }

  // A family as it is now, stored rows included, up to `end`. It may wait for a sort.
  std::unique_ptr<RowCursor> Snapshot(encoding::Family family, const std::string& end);

  // Sets aside everything that is dirty, calling `at_instant` while no commit runs. Scans see it until Thaw.
  FrozenRows Freeze(absl::FunctionRef<void()> at_instant);
  // The store has the frozen rows.
  void Thaw();

 private:
  static constexpr size_t kLanes = 16;

  struct alignas(64) Lane {
    std::mutex mutex;
    std::array<std::vector<Ref<DirtyRow>>, encoding::kFamilyCount> rows;
    uint64_t last_position = 0;
    int64_t unreported_bytes = 0;
  };
  struct Sealed {
    std::mutex mutex;
    RunRef frozen;
    std::vector<RunRef> runs;  // Oldest first.
  };
  using LaneRows = std::array<std::vector<Ref<DirtyRow>>, kLanes>;

  Lane& LaneOfThisThread();
  LaneRows TakeFromLanes(size_t family);
  void AddRun(Sealed& sealed, LaneRows taken);
  void MergeLastTwo(Sealed& sealed);

  Store& store_;
  std::array<Lane, kLanes> lanes_;
  // A cell changed after this position still points to a row in a lane. Guarded by the gate.
  std::array<uint64_t, encoding::kFamilyCount> sealed_through_{};
  std::array<Sealed, encoding::kFamilyCount> sealed_;
  alignas(64) std::atomic<int64_t> memory_bytes_{0};
};

}  // namespace scoria
