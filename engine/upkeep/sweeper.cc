#include "engine/upkeep/sweeper.h"

#include <future>
#include <limits>

namespace scoria {
namespace {

constexpr size_t kBatchKeys = 1024;
constexpr size_t kBatchBytes = 1 << 20;
// How many headers are on their way from the disk at once.
constexpr size_t kReadAhead = 16;
// How far ahead to look for the next deadline. Rows that were deleted may lie in the way, so it is not far.
constexpr int64_t kHorizonMs = 5000;
// A key that is still locked after this is left for the next round.
constexpr auto kPatience = std::chrono::milliseconds(20);

}  // namespace

Result<bool> Sweeper::Step() {
  if (core_.write_pause.IsRunning()) return false;
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<const Catalog> catalog = core_.catalog.Get();
  const int64_t now_ms = core_.options.clock_ms();
  bool more = false;
  for (size_t index = 0; index < catalog->databases.size(); ++index) {
    Database& database = *catalog->databases[index];
    if (database.keys == 0 || database.next_sweep_ms >= now_ms) continue;
    // A commit that the sweep's snapshot misses lowers this again.
    const int64_t from_ms = database.next_sweep_ms.exchange(std::numeric_limits<int64_t>::max());
    const Result<bool> unfinished = Sweep(static_cast<int>(index), database, from_ms, now_ms);
    if (!unfinished.ok()) {
      database.NoteDeadline(from_ms);
      return unfinished.status();
    }
    more |= *unfinished;
  }
  return more;
}

Result<bool> Sweeper::Sweep(int index, Database& database, int64_t from_ms, int64_t now_ms) {
  std::vector<DueKey> batch;
  int64_t next_ms = now_ms + kHorizonMs;
  {
    const auto rows =
        core_.dirty.Snapshot(encoding::Family::kExpiry, encoding::ExpiryKey(database.id, next_ms, {}).Joined());
    SCORIA_TRY(rows->Seek(encoding::ExpiryKey(database.id, from_ms, {}).Joined()));
    for (size_t bytes = 0; !rows->at_end();) {
      const encoding::RowId row = encoding::DecodeExpiryKey(rows->key());
      const auto filed_ms = static_cast<int64_t>(row.number);
      if (filed_ms >= now_ms || batch.size() == kBatchKeys || bytes > kBatchBytes) {
        next_ms = filed_ms;
        break;
      }
      batch.push_back({filed_ms, std::string(row.name)});
      bytes += row.name.size();
      SCORIA_TRY(rows->Next());
    }
  }
  database.NoteDeadline(next_ms);

  bool more = next_ms < now_ms;
  Status failure;
  for (size_t next = 0, prefetched = 0; next < batch.size(); ++next) {
    for (; prefetched < std::min(batch.size(), next + kReadAhead); ++prefetched)
      core_.Prefetch(database, batch[prefetched].name);
    const Result<int64_t> filed_ms = Visit(index, database, batch[next].name);
    if (!filed_ms.ok()) {
      database.NoteDeadline(batch[next].filed_ms);
      if (!filed_ms.status().is_retry()) failure = filed_ms.status();
    } else if (*filed_ms != kNoDeadline) {
      // The row may not have moved: more is left inside the value, or the clock has stepped back.
      database.NoteDeadline(*filed_ms);
      more |= *filed_ms < core_.options.clock_ms();
    }
    core_.TrimCache();
  }
  SCORIA_TRY(failure);
  return more;
}

Result<int64_t> Sweeper::Visit(int index, const Database& database, std::string_view name) {
  for (bool may_wait = true;; may_wait = false) {
    txn_.Begin(index, Pace::kWorker);
    if (&txn_.DatabaseAt(index) != &database) return txn_.Abandon(Error::kRestart);
    const Result<int64_t> filed_ms = SweepKey(name);
    if (filed_ms.ok()) {
      SCORIA_TRY(txn_.Commit());
      return *filed_ms;
    }
    Status status = txn_.Abandon(filed_ms.status());
    if (status.error() != Error::kKeyBusy || !may_wait) return status;
    const auto freed = std::make_shared<std::promise<void>>();
    txn_.AwaitBusyKey([freed] { freed->set_value(); });
    freed->get_future().wait_for(kPatience);
  }
}

Result<int64_t> Sweeper::SweepKey(std::string_view name) {
  SCORIA_TRY(txn_.AdmitWrite());
  // Opening it deletes a key that has expired.
  SCORIA_ASSIGN(Key* const key, txn_.Open(name));
  if (key->inner_deadline_ms() != kNoDeadline && key->inner_deadline_ms() < txn_.now_ms())
    SCORIA_TRY(sweep_inside_(*key));
  return key->Refile();
}

}  // namespace scoria
