#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "encoding/rows/meta_rows.h"
#include "engine/txn/core.h"

namespace scoria {

// Writes dirty rows and the checkpoint that describes them as one atomic batch. The store has no rows of ids from
// `first_unstored_id` on, so such a collection that has died already is left out altogether.
Status StoreRows(Store& store, const FrozenRows& rows, const encoding::Checkpoint& checkpoint,
                 uint64_t first_unstored_id);

// Keeps the store an exact prefix of the journal, and moves that prefix on. Threading: thread-safe.
class WriteBack {
 public:
  explicit WriteBack(Core& core) : core_(core) {}

  // Writes back if enough is dirty, or has been for long. For the write-back thread.
  void Step();
  // Writes back all that is committed now.
  Status Run();
  uint64_t count() const { return count_; }

 private:
  struct Cut {
    FrozenRows rows;
    encoding::Checkpoint checkpoint;
    uint64_t first_unstored_id = 0;
  };

  void LetCompactionCatchUp();
  Cut Freeze();
  Status WriteCut();

  Core& core_;
  std::mutex mutex_;
  std::optional<Cut> cut_;  // Kept after a failure, to be tried again.
  std::chrono::steady_clock::time_point clean_at_ = std::chrono::steady_clock::now();
  std::atomic<uint64_t> count_{0};
};

}  // namespace scoria
