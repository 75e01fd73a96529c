#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "encoding/rows/value_type.h"
#include "engine/base/status.h"
#include "engine/txn/key.h"

namespace scoria {

class RowCursor;
class Waiter;
class Watch;
struct CacheKey;
struct Core;

// The index of a database that clients cannot reach, for what the server itself must keep. Its keys have no deadlines.
inline constexpr int kSystemDatabase = -1;

// Where an attempt runs. On an event loop it gives up, with a retry error, rather than wait or work for long.
enum class Pace { kLoop, kWorker };

// What one attempt has done with keys, for the statistics.
struct KeyTally {
  uint64_t hits = 0;
  uint64_t misses = 0;
  uint64_t changes = 0;
};

// Reads and writes that take effect together at Commit, or not at all. Keys are locked as they are opened and stay
// locked to the end, so transactions are strictly serializable. One object serves many transactions in turn.
// Threading: one thread at a time.
class Transaction {
 public:
  explicit Transaction(Core& core);
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  // For commands.

  int database() const { return database_; }
  void Select(int database) { database_ = database; }
  int database_count() const;
  // Unix time in milliseconds. It stands still for the length of the transaction.
  int64_t now_ms();

  // Locks a key, which need not exist. One that has expired is deleted. Opening it again gives the same Key.
  Result<Key*> Open(std::string_view name) { return OpenIn(database_, name); }
  // As above, but kWrongType if the key exists with another type.
  Result<Key*> Open(std::string_view name, ValueType type);
  Result<Key*> OpenIn(int database_index, std::string_view name);
  // A nameless key, in which to build a value of any size before MoveTo reveals it.
  Key& Scratch();

  // Counts work, in units of about one byte copied. Structures count what they touch; call this for other work that
  // a request can make large.
  Status Spend(size_t work) {
    work_left_ -= static_cast<int64_t>(work);
    return work_left_ < 0 ? Error::kNeedsWorker : Error::kNone;
  }
  Status RequireWorker() const { return pace_ == Pace::kLoop ? Error::kNeedsWorker : Error::kNone; }
  // Counts memory that is held to the end, and refuses more than the limit. Keys and structures count their own.
  Status Stage(size_t bytes);
  // How many more bytes may be staged before the transaction is refused as too large.
  size_t StagingRoom() const;

  // All three take constant time. KeyCount includes keys that have expired and await deletion.
  Result<int64_t> KeyCount();
  void FlushDatabase(int database);
  void SwapDatabases(int first, int second);

  bool Wants(EventKind kind) const;
  Status Emit(Event event);
  // While this is on, each opening of a missing key is a "keymiss". It is on for a command that only reads; one that
  // also writes turns it on for the keys that it reads.
  void ReportMisses(bool reports) { reports_misses_ = reports; }
  // Both take effect at commit, and a transaction does only one of them, for one client.
  void AddToWatch(Watch& watch, Key& key);
  void Enqueue(Waiter& waiter, Key& key);

  // For the dispatcher.

  // `origin` is passed on with its events.
  void Begin(int database, Pace pace, uint64_t origin = 0);
  // It is expected only to read, so on an event loop it may share its first key with others of its kind.
  // If it does write, as when the key has expired, that needs a worker.
  void MarkReadOnly();
  // It will run several commands, so a look at a whole database makes it run alone.
  void MarkCompound();
  // From here on it waits for a busy key instead of giving up, and no other transaction adds or removes a key
  // or changes a deadline.
  // It needs a worker, and is kExcluded while another runs alone.
  Status RunAlone();
  // For the attempts of a waiter whose turn it is. It lasts until it is changed.
  void set_overrides_promises(bool overrides) { overrides_promises_ = overrides; }
  // Before a write: kThrottled on an event loop that must let write-back catch up. A worker waits at Commit instead.
  // While writes are paused it is kExcluded, and so is the Commit of a transaction that has called it.
  Status AdmitWrite();
  // Ends the transaction. Returns the journal position that must be acknowledged before anyone sees its results.
  Result<uint64_t> Commit();
  // Ends the transaction with no trace. Returns kRestart in place of a failure that a flush may have caused.
  Status Abandon(Status cause);

  const KeyTally& tally() const { return tally_; }

  // In between, a transaction of one key leaves it locked for the next, which may well want the same. A pipeline on a
  // hot key then takes the lock once, instead of trading it with other threads for each command. For event loops.
  void BeginRun();
  void EndRun();

  // After an attempt ended in kKeyBusy or kKeyCold: calls `wake`, on any thread, once that key is free.
  void AwaitBusyKey(std::function<void()> wake);
  // Locks keys, in an order that cannot deadlock, for the next Begin. If one is busy, returns kKeyBusy and keeps
  // those that it has, where that is safe; call it again after AwaitBusyKey. Keys that earlier attempts found busy are
  // included.
  Status Reserve(int database, std::span<const std::string_view> names);
  // Starts reading a key's header from disk, unless it is cached. Call it between transactions.
  void Prefetch(int database, std::string_view name);

  // For the rest of the engine.

  Core& core() const { return core_; }
  Pace pace() const { return pace_; }
  Database& DatabaseAt(int index);
  void CountExpiredFields(uint64_t count);
  // Makes the results wait for a journal position.
  void DependOn(uint64_t position);
  uint64_t awaited_position() const;
  // The selected database's header rows at this instant, with this transaction's changes. It needs a worker.
  Result<std::unique_ptr<RowCursor>> SnapshotHeaders();

 private:
  friend class Committer;
  friend class Key;
  friend class Part;
  friend class Watch;
  struct State;

  Result<Key*> Lock(const CacheKey& name);
  Key* Adopt(Entry* locked, bool is_shared);
  void Unlock(Entry* entry, bool is_shared);
  void UnlockKept();
  Key* OwnKey(const Entry* entry) const;
  Status Load(const Database& database, Key& key);
  Key& NextKey();
  void RefreshCatalog();
  uint64_t NewId();
  void ShedRows();
  void ReplaceDatabase(int index, std::shared_ptr<Database> database);
  std::shared_ptr<Database> SharedDatabaseAt(int index);
  bool DatabasesUnchanged() const;
  bool AnotherRunsAlone() const;
  bool IsPaused() const;
  bool HideIfPaused(Key& key);
  Status BeforeLookingAtAllKeys();
  void AnnounceChanges();
  void StartListening();
  void End();

  Core& core_;
  int database_ = 0;
  Pace pace_ = Pace::kWorker;
  int64_t work_left_ = 0;
  int64_t now_ms_ = 0;
  KeyTally tally_;
  uint64_t origin_ = 0;
  bool overrides_promises_ = false;
  bool reports_misses_ = false;
  std::unique_ptr<State> state_;
};

}  // namespace scoria
