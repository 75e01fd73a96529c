#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "encoding/rows/row_key.h"
#include "engine/base/blob.h"
#include "engine/base/status.h"
#include "engine/store/data_directory.h"

namespace scoria {

struct RocksState;

// Rows of one family in key order, as they were when the cursor was made. Views last until it moves.
class RowCursor {
 public:
  virtual ~RowCursor() = default;

  // Moves to the first row at or after `key`.
  virtual Status Seek(std::string_view key) = 0;
  virtual Status Next() = 0;
  virtual bool at_end() const = 0;
  virtual std::string_view key() const = 0;
  virtual std::string_view value() const = 0;
};

struct FamilyStats {
  uint64_t rows = 0;  // Old versions and deletions included.
  uint64_t deletions = 0;
  uint64_t index_bytes = 0;  // Filters included.
};

struct StoreStats {
  uint64_t block_cache_bytes = 0;
  uint64_t table_bytes = 0;
  bool compaction_pending = false;
};

// The rows on disk, in RocksDB. They change only through a StoreBatch. Threading: thread-safe.
class Store {
 public:
  // `on_failure` is called when RocksDB has met an error after which it must be opened again.
  static Result<std::unique_ptr<Store>> Open(const DataDirectory& directory,
                                             std::function<void(const Status&)> on_failure);
  ~Store();

  Result<BlobRef> Get(encoding::Family family, std::string_view key);
  // Answers from filters and blocks that are in memory, or not at all.
  std::optional<BlobRef> GetWithoutWaiting(encoding::Family family, std::string_view key);
  // The cursor stops before `end`. Making it does not wait for the disk.
  std::unique_ptr<RowCursor> NewCursor(encoding::Family family, std::string end);

  // Removes the files that lie wholly within any of some ranges. Older versions of their rows may come back.
  Status DropFiles(encoding::Family family, const std::vector<std::pair<std::string, std::string>>& ranges);
  Status Compact(encoding::Family family);
  // Ends compactions, for good.
  void StopCompacting();

  void SetBlockCacheBytes(size_t bytes);
  // The most files that a family has in level 0, which says how far compaction is behind.
  int UnmergedFiles() const;
  FamilyStats StatsOf(encoding::Family family) const;
  StoreStats Stats() const;

 private:
  friend class StoreBatch;

  Store();

  std::unique_ptr<RocksState> rocks_;
};

}  // namespace scoria
