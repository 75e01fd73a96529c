#pragma once

#include <cstdint>
#include <string_view>

#include "encoding/rows/header_row.h"
#include "encoding/rows/value_type.h"
#include "engine/base/status.h"
#include "engine/cache/draft.h"
#include "engine/txn/event.h"

namespace scoria {

class Collection;
class Entry;
class Transaction;
struct Database;
struct IndexedKey;

// A Redis key as one transaction sees it: locked, loaded, and with that transaction's own changes.
// Its value is read and written through a structure (Map, Tree or Bytes). It lives until the transaction ends.
class Key {
 public:
  explicit Key(Transaction& txn);
  ~Key();
  Key(const Key&) = delete;
  Key& operator=(const Key&) = delete;

  Transaction& txn() const { return txn_; }
  bool exists() const { return header_.type != ValueType::kNone; }
  ValueType type() const { return header_.type; }
  // Unix time in milliseconds after which the key is gone, or kNoDeadline.
  int64_t deadline_ms() const { return header_.deadline_ms; }
  // After this time the sweeper has the value's type remove what has expired inside it. It belongs to the value.
  int64_t inner_deadline_ms() const { return header_.inner_deadline_ms; }
  // The size of the header row, which stays in memory while the key is locked.
  size_t header_bytes() const { return row().size(); }

  // For both, the key exists, and `deadline_ms` is positive or kNoDeadline.
  void SetDeadline(int64_t deadline_ms);
  void SetInnerDeadline(int64_t deadline_ms);
  // Replaces any value with an empty one of `type`. Cost: O(1), as for Delete and MoveTo.
  void Reset(ValueType type, int64_t deadline_ms = kNoDeadline);
  void Delete();
  // Both give `target`, another key, this key's value and deadline in place of its own.
  void MoveTo(Key& target);
  Status CopyTo(Key& target);

  // Files the key's expiry row under the earlier of its two deadlines, which may have been extended since.
  // Returns that time, or kNoDeadline.
  int64_t Refile();

  // Whether this transaction has changed it.
  bool is_changed() const { return is_changed_ || has_emitted_change_; }
  // Emits a keyspace notification, if that kind is wanted. A scratch key emits none. As in Redis, the key then counts
  // as changed, even if it holds what it held.
  void Notify(EventKind kind, std::string_view event);
  // The same after elements were removed, and then "del" if they were the last.
  void NotifyRemoval(EventKind kind, std::string_view event);
  // MoveTo for a command's result: it notifies `event`, or "del" if an empty result removes `target`.
  void StoreIn(Key& target, EventKind kind, std::string_view event);
  // Emits a kKeyReadEvent, behind the kKeyChangeEvent for what has been changed so far.
  void NoteRead();
  // Gives its waiters a turn at commit. A key that is created, replaced or deleted does so without being asked.
  void WakeWaiters() { has_news_ = true; }

 private:
  friend class Committer;
  friend class Part;
  friend class Transaction;

  void Attach(Database* database);
  void Detach();
  void Expire();
  void Emit(EventKind kind, std::string_view event);
  void EmitChange(std::string_view cause = {});

  IndexedKey indexed_name() const;
  std::string_view row() const;
  std::string_view body() const { return row().substr(header_size_); }
  void SpliceBody(size_t offset, size_t removed, std::string_view inserted);
  void ReplaceRow(const encoding::Header& header, std::string_view body);
  void RewriteHeader(const encoding::Header& header);
  int64_t FiledFor(int64_t due_ms) const;
  // The value's rows. The first call for a value that was packed gives it a collection id.
  Collection& Rows();
  void DropRows();

  Transaction& txn_;
  Database* database_ = nullptr;  // Null while the key is only locked, and for a scratch key.
  Entry* entry_ = nullptr;        // Null for a scratch key.
  encoding::Header committed_;
  encoding::Header header_;
  size_t header_size_ = 0;
  Draft draft_;
  Ref<Collection> rows_;
  int database_index_ = 0;
  bool is_shared_ = false;   // Other readers hold the lock too, so nothing in the cache may change.
  bool is_changed_ = false;  // Since its last kKeyChangeEvent.
  bool has_emitted_change_ = false;
  bool has_news_ = false;
};

}  // namespace scoria
