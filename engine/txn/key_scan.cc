#include "engine/txn/key_scan.h"

#include "engine/txn/core.h"
#include "engine/txn/uniform_pick.h"

namespace scoria {
namespace {

// The headers of the selected database at one instant.
class HeaderWalk {
 public:
  HeaderWalk(Transaction& txn, std::unique_ptr<RowCursor> cursor)
      : txn_(txn), database_id_(txn.DatabaseAt(txn.database()).id), cursor_(std::move(cursor)) {}

  Status Seek(uint64_t position) {
    ++txn_.core().store_reads;
    return cursor_->Seek(encoding::HeaderKey(database_id_, position, {}).Joined());
  }
  Status Next() { return cursor_->Next(); }
  bool is_before(uint64_t position) const { return !cursor_->at_end() && id().number < position; }
  encoding::RowId id() const { return encoding::DecodeHeaderKey(cursor_->key()); }

  // kNone if the key has expired.
  ValueType type() const {
    encoding::Header header;
    encoding::DecodeHeader(cursor_->value(), &header);
    return header.deadline_ms != kNoDeadline && header.deadline_ms < txn_.now_ms() ? ValueType::kNone : header.type;
  }

  // Moves to the first live key at a random position within a range, or else to the first in the range.
  Result<bool> SeekAnywhere(uint64_t first, uint64_t end) {
    for (const uint64_t start : {first + RandomBelow(end - first), first}) {
      SCORIA_TRY(Seek(start));
      while (is_before(end) && type() == ValueType::kNone) SCORIA_TRY(Next());
      if (is_before(end)) return true;
    }
    return false;
  }

 private:
  Transaction& txn_;
  const uint64_t database_id_;
  std::unique_ptr<RowCursor> cursor_;
};

}  // namespace

Result<uint64_t> ScanKeys(Transaction& txn, uint64_t cursor, uint64_t count, KeyVisitor visit) {
  if (cursor >= encoding::kNumberLimit) return uint64_t{0};
  SCORIA_ASSIGN(std::unique_ptr<RowCursor> headers, txn.SnapshotHeaders());
  HeaderWalk walk(txn, std::move(headers));
  SCORIA_TRY(walk.Seek(cursor));
  for (uint64_t seen = 0; walk.is_before(encoding::kNumberLimit); ++seen) {
    const encoding::RowId id = walk.id();
    // A cursor cannot point between two keys of one position.
    if (seen >= count && id.number != cursor) return id.number;
    cursor = id.number;
    if (const ValueType type = walk.type(); type != ValueType::kNone) SCORIA_TRY(visit(id.name, type));
    SCORIA_TRY(walk.Next());
  }
  return uint64_t{0};
}

Result<std::optional<std::string>> RandomKey(Transaction& txn) {
  SCORIA_ASSIGN(const int64_t key_count, txn.KeyCount());
  if (key_count == 0) return std::nullopt;
  SCORIA_ASSIGN(std::unique_ptr<RowCursor> headers, txn.SnapshotHeaders());
  HeaderWalk walk(txn, std::move(headers));
  bool found = false;
  for (int tries = 0; tries < 40 && !found; ++tries) {
    const UniformPick pick(key_count);
    SCORIA_TRY(walk.Seek(pick.first));
    for (uint64_t skipped = 0; skipped < pick.rows_before && walk.is_before(pick.end); ++skipped)
      SCORIA_TRY(walk.Next());
    found = walk.is_before(pick.end) && walk.type() != ValueType::kNone;
  }
  // That fails if most keys have expired, or crowd into a few slots.
  if (!found) {
    SCORIA_ASSIGN(found, walk.SeekAnywhere(0, encoding::kNumberLimit));
  }
  if (!found) return std::nullopt;
  // Keys that share a hash tag overflow their range, so one of them is picked again within their slot.
  if (key_count > int64_t{UniformPick::kPlaces} && encoding::HashTag(walk.id().name).size() != walk.id().name.size()) {
    const uint64_t slot = walk.id().number >> encoding::kKeyHashBits;
    SCORIA_TRY(walk.SeekAnywhere(slot << encoding::kKeyHashBits, (slot + 1) << encoding::kKeyHashBits));
  }
  return std::string(walk.id().name);
}

}  // namespace scoria
