#include "engine/txn/transaction.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <limits>

#include "engine/txn/transaction_state.h"

namespace scoria {
namespace {

// About a tenth of a millisecond.
constexpr int64_t kLoopWork = 256 << 10;
constexpr size_t kWorkForKey = 512;
constexpr size_t kKeysWithoutIndex = 8;
constexpr size_t kKeysKept = 64;
constexpr auto kLongestSpin = std::chrono::microseconds(5);
constexpr auto kDeadlockCheck = std::chrono::milliseconds(2);

}  // namespace

Transaction::Transaction(Core& core) : core_(core), state_(std::make_unique<State>(*this)) { RefreshCatalog(); }

Transaction::~Transaction() { (void)Abandon(Status::Ok()); }

int Transaction::database_count() const { return core_.options.databases; }

int64_t Transaction::now_ms() {
  if (now_ms_ == 0) now_ms_ = core_.options.clock_ms();
  return now_ms_;
}

void Transaction::Begin(int database, Pace pace, uint64_t origin) {
  database_ = database;
  origin_ = origin;
  pace_ = pace;
  work_left_ = pace == Pace::kLoop ? kLoopWork : std::numeric_limits<int64_t>::max();
  now_ms_ = 0;
  tally_ = {};
  state_->is_reserving = false;
  RefreshCatalog();
  DependOn(state_->catalog->position);
}

void Transaction::MarkReadOnly() { state_->is_read_only = true; }
void Transaction::MarkCompound() { state_->is_compound = true; }

Status Transaction::RunAlone() {
  if (state_->runs_alone) return Status::Ok();
  SCORIA_TRY(RequireWorker());
  if (const Transaction* nobody = nullptr; !core_.running_alone.compare_exchange_strong(nobody, this))
    return Error::kExcluded;
  state_->runs_alone = true;
  // Lets the commits that began too early to notice come to an end.
  const DirtyRows::Gate gate(core_.dirty, /*exclusive=*/true);
  return Status::Ok();
}

bool Transaction::AnotherRunsAlone() const { return core_.running_alone != nullptr && !state_->runs_alone; }

Status Transaction::AdmitWrite() {
  if (IsPaused() || state_->hides_expired_keys) [[unlikely]]
    return Error::kExcluded;
  state_->is_writer = true;
  return pace_ == Pace::kLoop ? core_.AdmitWrite() : Status::Ok();
}

// A waiter whose turn it is holds up its key, and takes only what it was owed before the pause.
bool Transaction::IsPaused() const { return core_.write_pause.IsRunning() && !overrides_promises_; }

// While writes are paused, a reader finds an expired key absent and leaves its deletion for later.
bool Transaction::HideIfPaused(Key& key) {
  if (state_->is_writer || !IsPaused()) return false;
  key.header_ = {};
  key.header_size_ = 0;
  key.rows_ = {};
  return state_->hides_expired_keys = true;
}

void Transaction::CountExpiredFields(uint64_t count) { state_->expired_fields += count; }

void Transaction::RefreshCatalog() {
  if (!state_->catalog || !core_.catalog.Is(state_->catalog.get())) state_->catalog = core_.catalog.Get();
}

Result<Key*> Transaction::Open(std::string_view name, ValueType type) {
  SCORIA_ASSIGN(Key * key, OpenIn(database_, name));
  if (key->exists() && key->type() != type) return Error::kWrongType;
  return key;
}

Result<Key*> Transaction::OpenIn(int database_index, std::string_view name) {
  SCORIA_TRY(Spend(kWorkForKey + name.size()));
  Database& database = DatabaseAt(database_index);
  SCORIA_ASSIGN(Key * key, Lock(core_.KeyOf(database.cache_number, name)));
  key->database_index_ = database_index;
  if (key->database_ == nullptr) {
    SCORIA_TRY(Stage(sizeof(Key) + sizeof(Entry) + name.size()));
    if (!key->entry_->is_loaded) SCORIA_TRY(Load(database, *key));
    key->Attach(&database);
    DependOn(key->entry_->position());
    SCORIA_TRY(Spend(key->row().size() / 4));
    if (key->deadline_ms() != kNoDeadline && key->deadline_ms() < now_ms() && !HideIfPaused(*key)) {
      key->Expire();
      ++state_->expired_keys;
    }
  } else {
    // The events of a key that is open already may have passed the limit.
    SCORIA_TRY(Stage(0));
  }
  if (!key->exists() && reports_misses_ && Wants(kMissEvent)) key->Emit(kMissEvent, "keymiss");
  if (reports_misses_) ++(key->exists() ? tally_.hits : tally_.misses);
  return key;
}

Result<Key*> Transaction::Lock(const CacheKey& name) {
  State& state = *state_;
  const bool may_share = state.is_read_only && state.key_count == 0 && pace_ == Pace::kLoop;
  if (state.kept_entry != nullptr) {
    if (state.kept_entry->key() == name && (may_share || !state.is_kept_shared))
      return Adopt(std::exchange(state.kept_entry, nullptr), state.is_kept_shared);
    UnlockKept();
  }
  const Holder self = may_share ? Holder::kReaders : pace_ == Pace::kLoop ? Holder::kLoop : Holder::kWorker;
  const auto try_lock = [&] { return core_.cache.TryLock(name, self, overrides_promises_ || state.runs_alone); };
  Cache::Attempt attempt = try_lock();
  if (!attempt.acquired()) [[unlikely]] {
    if (Key* own = OwnKey(attempt.entry)) return own;
    const auto give_up = std::chrono::steady_clock::now() + kLongestSpin;
    while ((attempt.other_holder == Holder::kLoop || attempt.other_holder == Holder::kReaders) &&
           !attempt.has_waiters && std::chrono::steady_clock::now() < give_up) {
      // Leaves the shard alone for a moment, as the holder needs it to let go.
      const auto look_again = std::chrono::steady_clock::now() + std::chrono::nanoseconds(200);
      while (std::chrono::steady_clock::now() < look_again) {
      }
      attempt = try_lock();
    }
    while (state.runs_alone && !attempt.acquired()) {
      const auto freed = std::make_shared<std::promise<void>>();
      core_.cache.WhenUnlocked(name, attempt.other_holder, [freed] { freed->set_value(); });
      // The holder may be in Reserve, waiting for a key of ours. Once woken, it lets go.
      if (freed->get_future().wait_for(kDeadlockCheck) == std::future_status::timeout) core_.cache.WakeAll();
      attempt = try_lock();
    }
    if (!attempt.acquired()) {
      state.busy_key = {name.database, std::string(name.name)};
      state.busy_holder = attempt.other_holder;
      if (pace_ == Pace::kWorker && !state.is_reserving) state.contended_keys.push_back(state.busy_key);
      return pace_ == Pace::kLoop && attempt.other_holder == Holder::kLoader ? Error::kKeyCold : Error::kKeyBusy;
    }
  }
  return Adopt(attempt.entry, attempt.is_shared);
}

Key* Transaction::Adopt(Entry* locked, bool is_shared) {
  Key& key = NextKey();
  key.entry_ = locked;
  key.is_shared_ = is_shared;
  if (state_->key_count > kKeysWithoutIndex) state_->key_index.emplace(locked, &key);
  return &key;
}

void Transaction::BeginRun() { state_->is_in_run = true; }

void Transaction::EndRun() {
  state_->is_in_run = false;
  if (state_->kept_entry != nullptr) UnlockKept();
}

void Transaction::Unlock(Entry* entry, bool is_shared) {
  is_shared ? core_.cache.UnlockShared(entry) : core_.cache.Unlock(entry);
}

void Transaction::UnlockKept() { Unlock(std::exchange(state_->kept_entry, nullptr), state_->is_kept_shared); }

Key* Transaction::OwnKey(const Entry* entry) const {
  const State& state = *state_;
  for (const auto& key : state.open_keys().first(std::min(state.key_count, kKeysWithoutIndex))) {
    if (key->entry_ == entry) return key.get();
  }
  const auto own = state.key_index.find(entry);
  return own == state.key_index.end() ? nullptr : own->second;
}

Status Transaction::Load(const Database& database, Key& key) {
  if (pace_ == Pace::kWorker) return core_.LoadHeader(database.id, *key.entry_, /*may_wait=*/true);
  // Filters in memory can tell that a key is new. For a key that is on disk, asking them first is wasted, so after
  // some failures only one attempt in 32 is made.
  int& credit = state_->quick_read_credit;
  if (credit < 0) {
    ++credit;
  } else if (Spend(8 * kWorkForKey).ok() && core_.LoadHeader(database.id, *key.entry_, /*may_wait=*/false).ok()) {
    credit = std::min(credit + 4, 32);
    return Status::Ok();
  } else if (--credit < 0) {
    credit = -31;
  }
  const CacheKey name = key.entry_->key();
  state_->busy_key = {name.database, std::string(name.name)};
  state_->busy_holder = Holder::kLoader;
  core_.cache.PassToLoader(key.entry_);
  core_.LoadHeaderLater(database.id, std::exchange(key.entry_, nullptr));
  return Error::kKeyCold;
}

Key& Transaction::Scratch() { return NextKey(); }

Key& Transaction::NextKey() {
  State& state = *state_;
  if (state.key_count == state.keys.size()) state.keys.push_back(std::make_unique<Key>(*this));
  return *state.keys[state.key_count++];
}

uint64_t Transaction::NewId() { return state_->highest_new_id = core_.next_id++; }

Status Transaction::Stage(size_t bytes) {
  state_->staged_bytes += bytes;
  const size_t limit = core_.max_transaction_bytes.load(std::memory_order_relaxed);
  if (state_->staged_bytes <= limit) return Status::Ok();
  return {Error::kTooLarge, "this command would hold more than " + std::to_string(limit) +
                                " bytes of keys and changes at once, the limit that maxmemory sets"};
}

size_t Transaction::StagingRoom() const {
  const size_t limit = core_.max_transaction_bytes.load(std::memory_order_relaxed);
  return limit - std::min(limit, state_->staged_bytes);
}

// The cache can neither count nor evict the rows of a locked key. A long transaction does so in its place, after each
// megabyte that it reads or writes.
void Transaction::ShedRows() {
  constexpr size_t kPassedOverBytes = 8 << 20;
  const auto shed = [this](Collection& rows) {
    if (core_.cache.is_over_budget() || rows.memory_bytes() > rows.counted_bytes + core_.max_transaction_bytes)
      rows.Evict(kPassedOverBytes, core_.stored_position);
  };
  for (const auto& key : state_->open_keys()) {
    if (key->rows_ && !key->is_shared_) shed(*key->rows_);
  }
  for (const Ref<Collection>& rows : state_->dead_collections) shed(*rows);
}

void Transaction::DependOn(uint64_t position) { state_->depends_on = std::max(state_->depends_on, position); }

uint64_t Transaction::awaited_position() const { return state_->depends_on; }

Database& Transaction::DatabaseAt(int index) {
  if (index == kSystemDatabase) [[unlikely]]
    return core_.system_database;
  State& state = *state_;
  for (const State::UsedDatabase& used : state.used_databases) {
    if (used.index == index) return used.replacement ? *used.replacement : *state.catalog->databases[index];
  }
  state.used_databases.push_back({index, nullptr});
  return *state.catalog->databases[index];
}

std::shared_ptr<Database> Transaction::SharedDatabaseAt(int index) {
  for (const State::UsedDatabase& used : state_->used_databases) {
    if (used.index == index && used.replacement) return used.replacement;
  }
  return state_->catalog->databases[index];
}

void Transaction::ReplaceDatabase(int index, std::shared_ptr<Database> database) {
  std::vector<State::UsedDatabase>& used = state_->used_databases;
  DatabaseAt(index);
  std::find_if(used.rbegin(), used.rend(), [index](const auto& one) { return one.index == index; })->replacement =
      std::move(database);
}

// One command sees one instant. Several must all see the same keys.
Status Transaction::BeforeLookingAtAllKeys() { return state_->is_compound ? RunAlone() : Status::Ok(); }

Result<std::unique_ptr<RowCursor>> Transaction::SnapshotHeaders() {
  SCORIA_TRY(RequireWorker());
  SCORIA_TRY(BeforeLookingAtAllKeys());
  const Database& database = DatabaseAt(database_);
  std::string end = encoding::IdPrefix(database.id + 1);
  std::unique_ptr<RowCursor> committed = core_.dirty.Snapshot(encoding::Family::kHeaders, end);
  DependOn(core_.journal.tail());
  std::vector<Ref<DirtyRow>> drafts;
  for (const auto& key : state_->open_keys()) {
    if (key->database_ != &database || !key->draft_.is_active()) continue;
    const CacheKey name = key->entry_->key();
    drafts.push_back(DirtyRow::Make(
        encoding::HeaderKey(database.id, encoding::KeyPosition(name.name, name.hash), name.name).Joined(), {}));
    drafts.back()->value = key->draft_.value();
  }
  if (drafts.empty()) return committed;
  return NewMergedCursor({std::make_shared<const Run>(std::move(drafts))}, std::move(committed), std::move(end));
}

Result<int64_t> Transaction::KeyCount() {
  SCORIA_TRY(BeforeLookingAtAllKeys());
  const Database& database = DatabaseAt(database_);
  int64_t count = database.keys;
  DependOn(core_.journal.tail());
  for (const auto& key : state_->open_keys()) {
    if (key->database_ == &database) count += (key->exists() ? 1 : 0) - (key->entry_->header.value ? 1 : 0);
  }
  return count;
}

void Transaction::FlushDatabase(int database) {
  state_->dead_databases.push_back(SharedDatabaseAt(database));
  ReplaceDatabase(database, std::make_shared<Database>(NewId()));
}

void Transaction::SwapDatabases(int first, int second) {
  std::shared_ptr<Database> was_first = SharedDatabaseAt(first);
  ReplaceDatabase(first, SharedDatabaseAt(second));
  ReplaceDatabase(second, std::move(was_first));
}

bool Transaction::DatabasesUnchanged() const {
  const State& state = *state_;
  if (core_.catalog.Is(state.catalog.get())) [[likely]]
    return true;
  const std::shared_ptr<const Catalog> current = core_.catalog.Get();
  return std::all_of(state.used_databases.begin(), state.used_databases.end(), [&](const State::UsedDatabase& used) {
    return current->databases[used.index] == state.catalog->databases[used.index];
  });
}

Result<uint64_t> Transaction::Commit() {
  if (Status status = state_->committer.Commit(); !status.ok()) return Abandon(std::move(status));
  const uint64_t position = state_->depends_on;
  AnnounceChanges();
  if (!state_->listened_keys.empty()) StartListening();
  if (state_->expired_keys > 0) core_.expired_keys += state_->expired_keys;
  if (state_->expired_fields > 0) core_.expired_fields += state_->expired_fields;
  state_->contended_keys.clear();
  End();
  return position;
}

Status Transaction::Abandon(Status cause) {
  if (!cause.is_retry() && cause.error() != Error::kStopped && !DatabasesUnchanged()) cause = Error::kRestart;
  if (!cause.is_retry()) state_->contended_keys.clear();
  state_->committer.Undo();
  End();
  return cause;
}

void Transaction::End() {
  State& state = *state_;
  if (state.is_in_run && state.key_count == 1 && state.kept_entry == nullptr && !overrides_promises_) {
    Key& key = *state.keys.front();
    // A key that is promised must be busy for the next command too.
    if (key.database_ != nullptr && !core_.wait_queues.MayHave(key.entry_->key().hash)) {
      state.kept_entry = std::exchange(key.entry_, nullptr);
      state.is_kept_shared = key.is_shared_;
    }
  }
  for (const auto& key : state.open_keys()) key->Detach();
  if (state.key_count > kKeysWithoutIndex) state.key_index = {};
  if (state.keys.size() > kKeysKept) {
    state.keys.resize(kKeysKept);
    state.keys.shrink_to_fit();
  }
  state.key_count = 0;
  state.used_databases.clear();
  state.dead_databases.clear();
  state.dead_collections.clear();
  state.highest_new_id = state.staged_bytes = state.expired_keys = state.depends_on = 0;
  state.bytes_filled_by_reads = state.bytes_filled_by_scans = 0;
  state.expired_fields = 0;
  state.is_reserving = state.is_compound = state.is_read_only = state.is_writer = state.hides_expired_keys = false;
  if (std::exchange(state.runs_alone, false)) core_.running_alone = nullptr;
  state.events.clear();
  if (state.events.capacity() > kKeysKept) state.events.shrink_to_fit();
  state.listened_keys.clear();
  state.watch = nullptr;
  state.waiter = nullptr;
}

void Transaction::AwaitBusyKey(std::function<void()> wake) {
  const State::NamedKey& busy = state_->busy_key;
  core_.cache.WhenUnlocked(core_.KeyOf(busy.database, busy.name), state_->busy_holder, std::move(wake));
}

Status Transaction::Reserve(int database, std::span<const std::string_view> names) {
  State& state = *state_;
  std::vector<State::NamedKey>& wanted = state.to_reserve;
  if (!state.is_reserving) {
    state.is_reserving = true;
    pace_ = Pace::kWorker;
    RefreshCatalog();
    wanted = state.contended_keys;
    const uint32_t number = state.catalog->databases[database]->cache_number;
    for (const std::string_view name : names) {
      if (Status status = Stage(sizeof(Key) + sizeof(Entry) + name.size()); !status.ok())
        return Abandon(std::move(status));
      wanted.push_back({number, std::string(name)});
    }
    // Opening the keys counts them again.
    state.staged_bytes = 0;
    std::sort(wanted.begin(), wanted.end(), std::greater<>());
  }
  for (; !wanted.empty(); wanted.pop_back()) {
    const Result<Key*> key = Lock(core_.KeyOf(wanted.back().database, wanted.back().name));
    if (key.ok()) continue;
    // Waiters, and a transaction that runs alone, lock keys in any order. They must not find ours held.
    if (state.busy_holder == Holder::kPromise || AnotherRunsAlone()) End();
    return key.status();
  }
  if (wanted.capacity() > kKeysKept) wanted.shrink_to_fit();
  return Status::Ok();
}

void Transaction::Prefetch(int database, std::string_view name) {
  RefreshCatalog();
  core_.Prefetch(*state_->catalog->databases[database], name);
}

}  // namespace scoria
