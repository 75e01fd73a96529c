#pragma once

#include <array>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "engine/txn/core.h"

namespace scoria {

// Gives back the disk space of dead collections and databases, and of deleted rows. It knows only of deaths that have
// been written back, after which nothing can reach those rows, so it changes the store directly, past the journal.
// Threading: thread-safe.
class Reclaimer {
 public:
  explicit Reclaimer(Core& core) : core_(core), first_id_of_this_run_(core.next_id) {}

  // Does a bounded amount of work. Returns whether more is left.
  Result<bool> Step();

 private:
  Result<bool> ReclaimIds();
  Status Reclaim(const std::vector<uint64_t>& ids, std::span<const encoding::Family> families);
  Status DropWholeFiles(encoding::Family family, const std::vector<uint64_t>& ids);
  Status CompactDeletions();

  Core& core_;
  const uint64_t first_id_of_this_run_;
  std::mutex mutex_;
  // The store's position when there was last nothing to do.
  uint64_t idle_at_position_ = UINT64_MAX;
  // Where the walk over an id too large for one batch goes on, so that it need not pass its own deletions again.
  std::array<std::string, encoding::kFamilyCount> resume_at_;
};

}  // namespace scoria
