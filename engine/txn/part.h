#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "encoding/rows/row_key.h"
#include "engine/base/blob.h"
#include "engine/base/status.h"
#include "engine/txn/key.h"

namespace scoria {

class RowCursor;

// The storage of one structure within a key: some bytes packed into the header row, and any number of rows of its
// own. Every change is staged in the key's transaction. Cache, journal and disk end here.
class Part {
 public:
  // Returns whether to go on. It must not change the key that is being scanned.
  using RowVisitor = absl::FunctionRef<Result<bool>(encoding::RowId id, std::string_view value)>;

  Part(Key& key, encoding::Family family, int index);

  Transaction& txn() const { return key_->txn(); }
  // A hash of 48 bits that stays the same for the life of the data.
  uint64_t Hash(std::string_view name) const;

  // Any change to the key ends the life of this view.
  std::string_view packed() const;
  // `inserted` is no view of the packed bytes.
  void SplicePacked(size_t offset, size_t removed, std::string_view inserted);

  // A part that knows how many rows it has passes `row_count`; when all are cached, the disk is not asked.
  Result<BlobRef> Read(encoding::RowId id, std::optional<uint64_t> row_count = std::nullopt);
  // Visits, in order, the rows numbered from `first` up to but not including `end`.
  Status Scan(uint64_t first, uint64_t end, std::optional<uint64_t> row_count, RowVisitor visit);
  // For rows whose numbers are hashes. Either visits one, each as likely as any other, or returns false: try again.
  Result<bool> TryRandom(uint64_t row_count, absl::FunctionRef<Status(encoding::RowId, std::string_view)> visit);
  // How many rows of the whole value the cache holds, deleted ones included.
  uint64_t cached_rows() const;

  // Adds a row that is known not to exist.
  Status Add(encoding::RowId id, std::string_view value);
  Status Replace(encoding::RowId id, std::string_view value);
  // The row exists.
  Status Splice(encoding::RowId id, size_t offset, size_t removed, std::string_view inserted);
  Status Erase(encoding::RowId id);

 private:
  void SpliceInTable(size_t offset, size_t removed, std::string_view inserted);
  bool AllRowsCached(std::optional<uint64_t> row_count) const;
  Result<std::unique_ptr<RowCursor>> SeekStored(encoding::RowId first, uint64_t end);
  Result<BlobRef> ReadStored(encoding::RowId id);
  Status Assign(encoding::RowId id, std::optional<std::string_view> value, bool known_absent);
  Status Staged(size_t bytes);

  Key* key_;
  encoding::PartId id_;
};

}  // namespace scoria
