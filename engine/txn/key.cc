#include "engine/txn/key.h"

#include "engine/txn/part.h"
#include "engine/txn/transaction_state.h"

namespace scoria {

Key::Key(Transaction& txn) : txn_(txn) {}
Key::~Key() = default;

void Key::Attach(Database* database) {
  database_ = database;
  if (!entry_->header.value) return;
  header_size_ = encoding::DecodeHeader(entry_->header.value->view(), &committed_);
  header_ = committed_;
  if (header_.collection_id == 0) return;
  if (!entry_->rows) entry_->rows = Ref<Collection>(new Collection(header_.collection_id));
  rows_ = entry_->rows;
}

void Key::Detach() {
  rows_ = {};
  draft_.Clear();
  if (entry_ != nullptr) txn_.Unlock(std::exchange(entry_, nullptr), is_shared_);
  is_shared_ = false;
  database_ = nullptr;
  header_ = committed_ = {};
  header_size_ = 0;
  is_changed_ = has_emitted_change_ = has_news_ = false;
}

IndexedKey Key::indexed_name() const {
  const CacheKey key = entry_->key();
  return {database_index_, key.hash, key.name};
}

void Key::Notify(EventKind kind, std::string_view event) {
  is_changed_ = true;
  if ((txn_.core().wanted_events.load(std::memory_order_relaxed) & kind) != 0) [[unlikely]]
    Emit(kind, event);
}

void Key::NotifyRemoval(EventKind kind, std::string_view event) {
  Notify(kind, event);
  if (!exists()) Notify(kGenericEvent, "del");
}

void Key::StoreIn(Key& target, EventKind kind, std::string_view event) {
  const bool target_existed = target.exists();
  MoveTo(target);
  if (target.exists()) {
    target.Notify(kind, event);
  } else if (target_existed) {
    target.Notify(kGenericEvent, "del");
  }
}

void Key::NoteRead() {
  EmitChange();
  Emit(kKeyReadEvent, {});
}

void Key::Expire() {
  Delete();
  Notify(kExpiredEvent, "expired");
  EmitChange("expired");
}

void Key::EmitChange(std::string_view cause) {
  if (!is_changed_ || !txn_.Wants(kKeyChangeEvent)) return;
  Emit(kKeyChangeEvent, cause);
  is_changed_ = false;
  has_emitted_change_ = true;
}

void Key::Emit(EventKind kind, std::string_view event) {
  if (entry_ == nullptr || database_index_ == kSystemDatabase) return;
  // If this passes the transaction's limit, the next key that it opens says so.
  (void)txn_.Emit({kind, database_index_, std::string(event), std::string(entry_->key().name)});
}

std::string_view Key::row() const {
  if (!exists()) return {};
  return (draft_.is_active() ? draft_.value() : entry_->header.value)->view();
}

void Key::SpliceBody(size_t offset, size_t removed, std::string_view inserted) {
  is_changed_ = true;
  draft_.Splice(draft_.is_active() ? draft_.value() : entry_->header.value, header_size_ + offset, removed, inserted);
}

void Key::RewriteHeader(const encoding::Header& header) {
  const encoding::SmallBytes encoded = encoding::EncodeHeader(header);
  SpliceBody(0, std::exchange(header_size_, 0), encoded);
  header_ = header;
  header_size_ = encoded.size();
}

void Key::ReplaceRow(const encoding::Header& header, std::string_view body) {
  if (!exists()) Notify(kNewKeyEvent, "new");
  is_changed_ = has_news_ = true;
  const encoding::SmallBytes encoded = encoding::EncodeHeader(header);
  const std::string_view start = encoded;
  BlobRef row = Blob::Allocate(start.size() + body.size());
  std::copy(body.begin(), body.end(), std::copy(start.begin(), start.end(), row->data()));
  draft_.Assign(std::move(row));
  header_ = header;
  header_size_ = start.size();
}

// A deadline that moves later keeps its expiry row, so a rolling session rewrites only its header.
int64_t Key::FiledFor(int64_t due_ms) const {
  return committed_.filed_ms != kNoDeadline && committed_.filed_ms <= due_ms ? committed_.filed_ms : due_ms;
}

void Key::SetDeadline(int64_t deadline_ms) {
  if (deadline_ms == header_.deadline_ms) return;
  encoding::Header header = header_;
  header.deadline_ms = deadline_ms;
  header.filed_ms = FiledFor(header.due_ms());
  RewriteHeader(header);
}

void Key::SetInnerDeadline(int64_t deadline_ms) {
  if (deadline_ms == header_.inner_deadline_ms) return;
  encoding::Header header = header_;
  header.inner_deadline_ms = deadline_ms;
  header.filed_ms = FiledFor(header.due_ms());
  RewriteHeader(header);
}

int64_t Key::Refile() {
  encoding::Header header = header_;
  header.filed_ms = header.due_ms();
  // No client can see the difference.
  const bool was_changed = is_changed_;
  if (header.filed_ms != header_.filed_ms) RewriteHeader(header);
  is_changed_ = was_changed;
  return header.filed_ms;
}

void Key::Reset(ValueType type, int64_t deadline_ms) {
  DropRows();
  ReplaceRow({.type = type, .deadline_ms = deadline_ms, .filed_ms = FiledFor(deadline_ms)}, {});
}

void Key::Delete() {
  if (!exists()) return;
  is_changed_ = has_news_ = true;
  DropRows();
  draft_.Assign({});
  header_ = {};
  header_size_ = 0;
}

void Key::MoveTo(Key& target) {
  if (!exists()) return target.Delete();
  target.DropRows();
  encoding::Header header = header_;
  header.filed_ms = target.FiledFor(header.due_ms());
  target.ReplaceRow(header, body());
  target.rows_ = std::exchange(rows_, {});
  Delete();
}

Status Key::CopyTo(Key& target) {
  if (!exists()) {
    target.Delete();
    return Status::Ok();
  }
  target.DropRows();
  encoding::Header header = header_;
  header.filed_ms = target.FiledFor(header.due_ms());
  header.collection_id = 0;
  target.ReplaceRow(header, body());
  if (!rows_) return Status::Ok();

  const int parts = header_.has_part_table ? 1 + static_cast<uint8_t>(body().front()) : 1;
  for (int index = 0; index < parts; ++index) {
    for (const encoding::Family family : encoding::kElementFamilies) {
      Part copy(target, family, index);
      SCORIA_TRY(Part(*this, family, index)
                     .Scan(0, encoding::kNumberLimit, std::nullopt,
                           [&](encoding::RowId id, std::string_view value) -> Result<bool> {
                             SCORIA_TRY(copy.Add(id, value));
                             return true;
                           }));
    }
  }
  return Status::Ok();
}

Collection& Key::Rows() {
  if (!rows_) {
    rows_ = Ref<Collection>(new Collection(txn_.NewId()));
    rows_->is_new = true;
    encoding::Header header = header_;
    header.collection_id = rows_->id();
    RewriteHeader(header);
  }
  return *rows_;
}

void Key::DropRows() {
  if (rows_ && !is_shared_) txn_.state_->dead_collections.push_back(std::move(rows_));
  rows_ = {};
}

}  // namespace scoria
