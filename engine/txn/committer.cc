#include "engine/txn/committer.h"

#include <limits>
#include <thread>

#include "encoding/rows/meta_rows.h"
#include "engine/txn/transaction_state.h"

namespace scoria {
namespace {

using encoding::EffectKind;
using encoding::Family;
using encoding::RecordWriter;

// A patch to a row that is not dirty costs a read at the next start. Beyond this many, whole rows are journalled.
constexpr uint64_t kMaxReplayReads = 20'000;
// Freeing more cached rows than this is left to a worker.
constexpr size_t kRowsFreedInPlace = 256;

}  // namespace

Status Committer::Commit() {
  Transaction::State& state = *txn_.state_;
  bool writes = !state.dead_collections.empty();
  bool shares = false;
  for (const auto& key : state.open_keys()) {
    if (key->entry_ == nullptr) key->DropRows();
    shares |= key->is_shared_;
    writes |= key->draft_.is_active() || (key->rows_ && !key->rows_->drafted_rows().empty());
  }
  for (const auto& used : state.used_databases) writes |= used.replacement != nullptr;
  if (!writes) return txn_.DatabasesUnchanged() ? Error::kNone : Error::kRestart;
  if (shares) return Error::kNeedsWorker;

  Start();
  RecordWriter record(record_);
  for (const auto& key : state.open_keys()) {
    if (key->database_ != nullptr) AddKey(*key, record);
  }
  for (const CountChange& counts : counts_) {
    if (counts.keys != 0 || counts.volatile_keys != 0)
      record.Counts(counts.database->id, counts.keys, counts.volatile_keys);
  }
  for (const Ref<Collection>& rows : state.dead_collections) {
    if (!rows->is_new || rows->is_unfinished)
      AddDeadId(rows->id(), encoding::kDeadCollection, !rows->is_unfinished, record);
  }
  for (const auto& database : state.dead_databases) AddDeadId(database->id, encoding::kDeadDatabase, true, record);
  for (const auto& used : state.used_databases) {
    if (!used.replacement) continue;
    record.Database(used.replacement->id, used.index);
    changes_catalog_ = true;
  }
  if (changes_.empty() && !changes_catalog_) {
    Undo();
    return txn_.DatabasesUnchanged() ? Error::kNone : Error::kRestart;
  }

  SCORIA_ASSIGN(const uint64_t position, Publish(record, /*is_whole_transaction=*/true));
  txn_.DependOn(position);
  HandOverRows();
  return Status::Ok();
}

Status Committer::CommitPiece(Collection& rows) {
  Start();
  RecordWriter record(record_);
  const size_t drafted_bytes = rows.drafted_bytes;
  AddRows(rows, record);
  if (!rows.is_unfinished) AddDeadId(rows.id(), encoding::kUnfinishedCollection, true, record);
  SCORIA_TRY(Publish(record, /*is_whole_transaction=*/false));
  rows.is_unfinished = true;
  txn_.state_->staged_bytes -= std::min(txn_.state_->staged_bytes, drafted_bytes);
  txn_.ShedRows();
  return Status::Ok();
}

void Committer::Undo() {
  Transaction::State& state = *txn_.state_;
  for (const auto& key : state.open_keys()) key->DropRows();
  if (state.dead_collections.empty()) return;
  Start();
  RecordWriter record(record_);
  for (const Ref<Collection>& rows : state.dead_collections) {
    rows->DiscardDrafts();
    if (rows->is_unfinished) AddDeadId(rows->id(), encoding::kDeadCollection, false, record);
  }
  // If this fails too, the rows are reclaimed after the next start.
  if (!changes_.empty() && Publish(record, /*is_whole_transaction=*/false).ok()) txn_.core().journal.Flush();
}

void Committer::Start() {
  changes_.clear();
  counts_.clear();
  collections_.clear();
  changes_catalog_ = changes_key_list_ = false;
}

void Committer::AddKey(Key& key, RecordWriter& record) {
  Entry& entry = *key.entry_;
  const bool existed = static_cast<bool>(entry.header.value);
  const bool header_changes = key.draft_.is_active() && (existed || key.exists());
  if (!header_changes && (!key.rows_ || key.rows_->drafted_rows().empty())) return;

  const CacheKey name = entry.key();
  const encoding::RowKey row_key =
      encoding::HeaderKey(key.database_->id, encoding::KeyPosition(name.name, name.hash), name.name);
  if (header_changes) {
    Add({Family::kHeaders, row_key, &entry.header, &key.draft_, {}, !existed}, record);
    changes_key_list_ |= key.committed_.type != key.type() || key.committed_.deadline_ms != key.deadline_ms();
    if (existed != key.exists()) CountsOf(key.database_).keys += existed ? -1 : 1;
    const bool was_volatile = key.committed_.deadline_ms != kNoDeadline;
    if (was_volatile != (key.deadline_ms() != kNoDeadline))
      CountsOf(key.database_).volatile_keys += was_volatile ? -1 : 1;
    if (key.header_.filed_ms != key.committed_.filed_ms) AddExpiry(key, record);
  } else {
    record.Row(EffectKind::kOwner, Family::kHeaders, row_key);
  }
  if (!key.rows_) return;
  AddRows(*key.rows_, record);
  if (key.rows_->is_unfinished)
    Add({Family::kMeta, encoding::DeadIdKey(key.rows_->id()), nullptr, nullptr, {}, false}, record);
}

void Committer::AddExpiry(Key& key, RecordWriter& record) {
  const std::string_view name = key.entry_->key().name;
  if (const int64_t filed_ms = key.committed_.filed_ms; filed_ms != kNoDeadline) {
    Add({Family::kExpiry, encoding::ExpiryKey(key.database_->id, filed_ms, name), nullptr, nullptr, {}, false}, record);
  }
  if (const int64_t filed_ms = key.header_.filed_ms; filed_ms != kNoDeadline) {
    Add({Family::kExpiry, encoding::ExpiryKey(key.database_->id, filed_ms, name), nullptr, nullptr, Blob::Copy({}),
         true},
        record);
    CountChange& counts = CountsOf(key.database_);
    counts.earliest_filed_ms = std::min(counts.earliest_filed_ms, filed_ms);
  }
}

void Committer::AddRows(Collection& rows, RecordWriter& record) {
  collections_.push_back(&rows);
  for (CachedRow* row : rows.drafted_rows()) {
    const bool was_absent = row->is_known && !row->cell.value;
    if (was_absent && !row->value()) continue;
    Add({row->part().family,
         encoding::ElementKey(rows.id(), row->part().index, row->id()),
         &row->cell,
         row->draft.get(),
         {},
         was_absent},
        record);
  }
}

void Committer::AddDeadId(uint64_t id, std::string_view kind, bool was_absent, RecordWriter& record) {
  Add({Family::kMeta, encoding::DeadIdKey(id), nullptr, nullptr, Blob::Copy(kind), was_absent}, record);
}

void Committer::Add(Change change, RecordWriter& record) {
  const BlobRef& value = change.draft != nullptr ? change.draft->value() : change.value;
  if (!value) {
    record.Row(EffectKind::kDelete, change.family, change.key);
  } else if (ShouldPatch(change)) {
    record.Row(EffectKind::kPatch, change.family, change.key, change.draft->patch());
  } else {
    record.Row(EffectKind::kPut, change.family, change.key, value->view());
  }
  changes_.push_back(std::move(change));
}

bool Committer::ShouldPatch(const Change& change) {
  if (change.draft == nullptr || change.draft->patch().empty()) return false;
  if (change.draft->patch().size() >= change.draft->value()->size()) return false;
  Core& core = txn_.core();
  if (change.cell->position > core.frozen_position.load(std::memory_order_relaxed)) return true;
  return core.replay_reads.load(std::memory_order_relaxed) < kMaxReplayReads && ++core.replay_reads > 0;
}

Committer::CountChange& Committer::CountsOf(Database* database) {
  for (CountChange& counts : counts_) {
    if (counts.database == database) return counts;
  }
  return counts_.emplace_back(CountChange{database, 0, 0, std::numeric_limits<int64_t>::max()});
}

Result<uint64_t> Committer::Publish(RecordWriter& record, bool is_whole_transaction) {
  Core& core = txn_.core();
  if (txn_.state_->highest_new_id != 0) record.IdsUsed(txn_.state_->highest_new_id);
  record.Finish();
  // An event loop asks the throttle before it starts a write, and cannot wait here.
  if (txn_.pace() == Pace::kLoop) return TryPublish(is_whole_transaction);
  while (true) {
    SCORIA_TRY(core.journal.WaitForRoom(record_.size()));
    const Status admitted = core.AdmitWrite();
    Result<uint64_t> position = admitted.ok() ? TryPublish(is_whole_transaction) : admitted;
    if (position.status().error() != Error::kThrottled) {
      core.journal.Flush();
      return position;
    }
    core.write_back_task.Wake();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Result<uint64_t> Committer::TryPublish(bool is_whole_transaction) {
  Core& core = txn_.core();
  const auto record_bytes = static_cast<int64_t>(record_.size());
  int64_t dirty_growth = 0;
  uint64_t position = 0;
  {
    DirtyRows::Gate gate(core.dirty, changes_catalog_);
    if (is_whole_transaction && !txn_.DatabasesUnchanged()) return Error::kRestart;
    if (changes_key_list_ && txn_.AnotherRunsAlone()) return Error::kExcluded;
    if (txn_.IsPaused() && is_whole_transaction && (txn_.state_->is_writer || txn_.state_->expired_keys > 0))
      return Error::kExcluded;
    SCORIA_ASSIGN(position, core.journal.Append(record_));

    for (Collection* rows : collections_) rows->BeginCommit(core.frozen_position);
    for (Change& change : changes_) {
      BlobRef value = change.draft != nullptr ? change.draft->Take() : std::move(change.value);
      dirty_growth += gate.Add(change.family, change.key, std::move(value), change.was_absent, position, change.cell);
    }
    for (const CountChange& counts : counts_) {
      if (counts.keys != 0) counts.database->keys += counts.keys;
      if (counts.volatile_keys != 0) counts.database->volatile_keys += counts.volatile_keys;
      counts.database->NoteDeadline(counts.earliest_filed_ms);
    }
    if (changes_catalog_) PublishCatalog(position);
  }
  for (Collection* rows : collections_) rows->EndCommit(position);
  if (record_.capacity() > (64 << 10)) {
    record_ = std::string();
    record_.shrink_to_fit();
    changes_ = std::vector<Change>();
  }
  core.throttle.Charge(core.backlog_bytes(), std::max(dirty_growth, record_bytes));
  if (core.WantsWriteBack()) core.write_back_task.Wake();
  return position;
}

void Committer::PublishCatalog(uint64_t position) {
  Core& core = txn_.core();
  auto catalog = std::make_shared<Catalog>(*core.catalog.Get());
  catalog->position = position;
  for (const auto& used : txn_.state_->used_databases) {
    if (!used.replacement) continue;
    catalog->databases[used.index] = used.replacement;
    catalog->replaced_at[used.index] = position;
  }
  core.catalog.Replace(std::move(catalog));
}

void Committer::HandOverRows() {
  Transaction::State& state = *txn_.state_;
  for (const auto& key : state.open_keys()) {
    // An expired key that was only hidden keeps its rows.
    if (key->database_ == nullptr || (!key->exists() && key->entry_->header.value)) continue;
    if (key->rows_) key->rows_->is_new = key->rows_->is_unfinished = false;
    key->entry_->rows = std::move(key->rows_);
  }
  for (Ref<Collection>& rows : state.dead_collections) {
    if (rows->row_count() > kRowsFreedInPlace) txn_.core().workers.Submit([doomed = std::move(rows)] {});
  }
}

}  // namespace scoria
