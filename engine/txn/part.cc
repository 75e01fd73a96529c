#include "engine/txn/part.h"

#include <atomic>
#include <tuple>

#include "encoding/bytes/hash.h"
#include "encoding/bytes/integers.h"
#include "engine/txn/transaction_state.h"
#include "engine/txn/uniform_pick.h"

namespace scoria {
namespace {

using encoding::RowId;

constexpr size_t kWorkForRow = 192;
// What a drafted row takes besides its name and value, on the way to the journal.
constexpr size_t kStagedRowBytes = 320;
constexpr size_t kPieceBytes = 1 << 20;
// One transaction brings no more than this into the cache by scanning, so a walk over a huge value evicts little.
constexpr size_t kMaxFillBytes = 1 << 20;
constexpr uint64_t kMaxCachedPerLiveRow = 4;

bool Precedes(RowId a, RowId b) { return std::tie(a.number, a.name) < std::tie(b.number, b.name); }

// Readers who share a key may all do this at once.
void MarkUsed(CachedRow& row) {
  const std::atomic_ref<bool> was_used(row.was_used);
  if (!was_used.load(std::memory_order_relaxed)) was_used.store(true, std::memory_order_relaxed);
}

// Nothing is evicted from a key that is shared.
template <typename Visit>
auto VisitCached(CachedRow& row, bool is_shared, const Visit& visit) {
  MarkUsed(row);
  if (!is_shared) ++row.visits_under_way;
  auto result = visit(row.id(), row.value()->view());
  if (!is_shared) --row.visits_under_way;
  return result;
}

}  // namespace

Part::Part(Key& key, encoding::Family family, int index) : key_(&key), id_{family, static_cast<uint8_t>(index)} {}

uint64_t Part::Hash(std::string_view name) const {
  return encoding::Hash(name, txn().core().directory.hash_seed()) % encoding::kNumberLimit;
}

std::string_view Part::packed() const {
  const std::string_view body = key_->body();
  if (key_->header_.has_part_table) return encoding::FindPart(body, id_.index);
  return id_.index == 0 ? body : body.substr(0, 0);
}

void Part::SplicePacked(size_t offset, size_t removed, std::string_view inserted) {
  // All of a tree's elements pass through its packed ends, so what leaves them must stop counting.
  size_t& staged = txn().state_->staged_bytes;
  staged += inserted.size();
  staged -= std::min(staged, removed);
  if (id_.index != 0) return SpliceInTable(offset, removed, inserted);
  key_->SpliceBody(packed().data() - key_->body().data() + offset, removed, inserted);
}

void Part::SpliceInTable(size_t offset, size_t removed, std::string_view inserted) {
  const size_t size = packed().size() + inserted.size() - removed;
  if (!key_->header_.has_part_table) {
    encoding::Header header = key_->header_;
    header.has_part_table = true;
    key_->RewriteHeader(header);
    key_->SpliceBody(0, 0, std::string(1, '\0'));
  }
  if (const int count = static_cast<uint8_t>(key_->body().front()); count < id_.index) {
    key_->SpliceBody(encoding::PartSizeOffset(count + 1), 0,
                     std::string((id_.index - count) * encoding::kPartSizeBytes, '\0'));
    key_->SpliceBody(0, 1, std::string(1, static_cast<char>(id_.index)));
  }
  key_->SpliceBody(packed().data() - key_->body().data() + offset, removed, inserted);
  if (inserted.size() == removed) return;
  encoding::SmallBytes encoded;
  encoding::PutFixed(encoded, size, encoding::kPartSizeBytes);
  key_->SpliceBody(encoding::PartSizeOffset(id_.index), encoding::kPartSizeBytes, encoded);
}

bool Part::AllRowsCached(std::optional<uint64_t> row_count) const {
  const Collection& rows = *key_->rows_;
  return rows.live_rows(id_) == row_count || rows.id() >= txn().core().first_unstored_id;
}

Result<BlobRef> Part::Read(RowId id, std::optional<uint64_t> row_count) {
  if (!key_->rows_) return BlobRef();
  Collection& rows = *key_->rows_;
  BlobRef value;
  if (CachedRow* row = rows.Find(id_, id)) {
    MarkUsed(*row);
    value = row->value();
  } else if (!AllRowsCached(row_count)) {
    SCORIA_ASSIGN(value, ReadStored(id));
    if (!key_->is_shared_) rows.AddKnown(id_, id, value);
    size_t& filled = txn().state_->bytes_filled_by_reads;
    if (filled += kWorkForRow + id.name.size() + (value ? value->size() : 0); filled > kPieceBytes) {
      filled = 0;
      txn().ShedRows();
    }
  }
  SCORIA_TRY(txn().Spend(kWorkForRow + id.name.size() + (value ? value->size() / 4 : 0)));
  return value;
}

Result<BlobRef> Part::ReadStored(RowId id) {
  Store& store = *txn().core().store;
  const std::string row_key = encoding::ElementKey(key_->rows_->id(), id_.index, id).Joined();
  if (txn().pace() == Pace::kWorker) {
    ++txn().core().store_reads;
    return store.Get(id_.family, row_key);
  }
  SCORIA_TRY(txn().Spend(16 * kWorkForRow));
  std::optional<BlobRef> value = store.GetWithoutWaiting(id_.family, row_key);
  if (!value) return Error::kNeedsWorker;
  ++txn().core().store_reads;
  return std::move(*value);
}

Result<std::unique_ptr<RowCursor>> Part::SeekStored(RowId first, uint64_t end) {
  SCORIA_TRY(txn().RequireWorker());
  const uint64_t collection = key_->rows_->id();
  // The number after the last belongs to the next part.
  const bool to_the_end = end == encoding::kNumberLimit;
  std::unique_ptr<RowCursor> cursor = txn().core().store->NewCursor(
      id_.family, encoding::ElementKey(collection, id_.index + (to_the_end ? 1 : 0), {to_the_end ? 0 : end}).Joined());
  ++txn().core().store_reads;
  SCORIA_TRY(cursor->Seek(encoding::ElementKey(collection, id_.index, first).Joined()));
  return cursor;
}

// Merges the cached rows, which are the truth, with the stored ones. A visitor may add cached rows and evict them.
Status Part::Scan(uint64_t first, uint64_t end, std::optional<uint64_t> row_count, RowVisitor visit) {
  if (!key_->rows_) return Status::Ok();
  Collection& rows = *key_->rows_;
  std::unique_ptr<RowCursor> stored;
  if (!AllRowsCached(row_count)) {
    SCORIA_ASSIGN(stored, SeekStored({first}, end));
  }
  CachedRow* cached = rows.index().Seek(id_, {first}, /*is_after=*/false, end);
  for (bool go_on = true; go_on;) {
    const bool has_stored = stored && !stored->at_end();
    if (!has_stored && cached == nullptr) break;
    const uint32_t evictions = rows.evictions();
    const RowId stored_id = has_stored ? encoding::DecodeElementKey(stored->key()) : RowId();
    RowId id = stored_id;
    if (has_stored && (cached == nullptr || Precedes(stored_id, cached->id()))) {
      size_t& filled = txn().state_->bytes_filled_by_scans;
      filled += kWorkForRow + id.name.size() + stored->value().size();
      if (filled <= kMaxFillBytes && rows.Find(id_, id) == nullptr) rows.AddKnown(id_, id, Blob::Copy(stored->value()));
      SCORIA_ASSIGN(go_on, visit(id, stored->value()));
    } else {
      CachedRow& row = *cached;
      id = row.id();
      SCORIA_TRY(txn().Spend(kWorkForRow / 2 + row.name_size + (row.value() ? row.value()->size() : 0)));
      if (row.value()) {
        SCORIA_ASSIGN(go_on, VisitCached(row, key_->is_shared_, visit));
      }
    }
    if (!go_on) break;
    // A long stretch of stored rows must not look for the same cached one each time.
    const bool has_passed_cached = cached != nullptr && (rows.evictions() != evictions || !Precedes(id, cached->id()));
    if (has_passed_cached) cached = rows.index().Seek(id_, id, /*is_after=*/true, end);
    if (rows.evictions() != evictions) {
      // What was evicted may have reached the store after the cursor was made.
      const std::string next_name = std::string(id.name) + '\0';
      SCORIA_ASSIGN(stored, SeekStored({id.number, next_name}, end));
    } else if (has_stored && !Precedes(id, stored_id)) {
      SCORIA_TRY(stored->Next());
    }
  }
  return Status::Ok();
}

Result<bool> Part::TryRandom(uint64_t row_count, absl::FunctionRef<Status(RowId, std::string_view)> visit) {
  if (!key_->rows_) return false;
  if (AllRowsCached(row_count) && cached_rows() <= kMaxCachedPerLiveRow * row_count) {
    SCORIA_TRY(txn().Spend(kWorkForRow));
    CachedRow& row = *key_->rows_->index().Random(id_);
    if (!row.value()) return false;
    SCORIA_TRY(txn().Spend(row.name_size + row.value()->size()));
    SCORIA_TRY(VisitCached(row, key_->is_shared_, visit));
    return true;
  }
  UniformPick pick(row_count);
  bool found = false;
  SCORIA_TRY(Scan(pick.first, pick.end, row_count, [&](RowId id, std::string_view value) -> Result<bool> {
    found = pick.rows_before-- == 0;
    if (found) SCORIA_TRY(visit(id, value));
    return !found;
  }));
  return found;
}

uint64_t Part::cached_rows() const { return key_->rows_ ? key_->rows_->row_count() : 0; }

Status Part::Add(RowId id, std::string_view value) { return Assign(id, value, /*known_absent=*/true); }
Status Part::Replace(RowId id, std::string_view value) { return Assign(id, value, /*known_absent=*/false); }
Status Part::Erase(RowId id) { return Assign(id, std::nullopt, /*known_absent=*/false); }

Status Part::Assign(RowId id, std::optional<std::string_view> value, bool known_absent) {
  if (key_->is_shared_) return Error::kNeedsWorker;
  const size_t bytes = id.name.size() + (value ? value->size() : 0);
  SCORIA_TRY(txn().Spend(2 * kWorkForRow + bytes));
  // Rows may rewrite the header, of which `value` may be a view.
  BlobRef blob = value ? Blob::Copy(*value) : BlobRef();
  Collection& rows = key_->Rows();
  CachedRow* row = rows.Find(id_, id);
  if (row == nullptr) row = known_absent ? &rows.AddKnown(id_, id, {}) : &rows.AddUnread(id_, id);
  const size_t growth = bytes + (row->draft ? 0 : kStagedRowBytes);
  rows.Assign(*row, std::move(blob));
  return Staged(growth);
}

Status Part::Splice(RowId id, size_t offset, size_t removed, std::string_view inserted) {
  if (key_->is_shared_) return Error::kNeedsWorker;
  Collection& rows = *key_->rows_;
  CachedRow* row = rows.Find(id_, id);
  if (row == nullptr) {
    SCORIA_ASSIGN(BlobRef value, ReadStored(id));
    if (!value) return Status(Error::kDamaged, "a row of collection " + std::to_string(rows.id()) + " is missing");
    row = &rows.AddKnown(id_, id, std::move(value));
  }
  const size_t growth = inserted.size() + (row->draft ? 0 : kStagedRowBytes + row->value()->size());
  SCORIA_TRY(txn().Spend(kWorkForRow + inserted.size() + row->value()->size() / 4));
  rows.DraftOf(*row).Splice(row->cell.value, offset, removed, inserted);
  return Staged(growth);
}

Status Part::Staged(size_t bytes) {
  Collection& rows = *key_->rows_;
  key_->is_changed_ = true;
  rows.drafted_bytes += bytes;
  SCORIA_TRY(txn().Stage(bytes));
  if (!rows.is_new || rows.drafted_bytes < kPieceBytes) return Status::Ok();
  SCORIA_TRY(txn().RequireWorker());
  return txn().state_->committer.CommitPiece(rows);
}

}  // namespace scoria
