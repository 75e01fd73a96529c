#pragma once

#include <atomic>
#include <memory>
#include <shared_mutex>

#include "engine/base/background_task.h"
#include "engine/base/countdown.h"
#include "engine/base/options.h"
#include "engine/base/worker_pool.h"
#include "engine/cache/cache.h"
#include "engine/dirty/dirty_rows.h"
#include "engine/journal/journal.h"
#include "engine/store/data_directory.h"
#include "engine/store/store.h"
#include "engine/txn/catalog.h"
#include "engine/txn/event.h"
#include "engine/txn/throttle.h"
#include "engine/txn/waiter.h"
#include "engine/txn/watch.h"

namespace scoria {

// The parts of an open engine that transactions and upkeep share.
struct Core {
  Core(EngineOptions engine_options, DataDirectory opened_directory, std::unique_ptr<Store> opened_store);

  CacheKey KeyOf(uint32_t cache_number, std::string_view name) const;
  // Reads the header of an entry that the caller has locked. Without `may_wait`, kKeyCold if it is not in memory.
  Status LoadHeader(uint64_t database_id, Entry& entry, bool may_wait);
  // Takes over the lock of an entry, and releases it when a worker has read its header.
  void LoadHeaderLater(uint64_t database_id, Entry* entry);
  // Starts reading a key's header unless it is cached.
  void Prefetch(const Database& database, std::string_view name);

  // What write-back has yet to do: it bounds both dirty memory and the journal that a restart replays.
  size_t backlog_bytes() const;
  bool WantsWriteBack() const;
  // kThrottled, or an error, if a write must not start now.
  Status AdmitWrite() { return throttle.Admit(backlog_bytes()); }
  // Does a bounded share of eviction. Every thread that adds to the cache calls this between tasks.
  void TrimCache();

  const EngineOptions options;
  DataDirectory directory;
  const std::unique_ptr<Store> store;
  Journal journal;
  DirtyRows dirty;
  CurrentCatalog catalog;
  // It is in no catalog, and its counts are not kept.
  Database system_database{1};
  Throttle throttle;

  // The store holds the journal up to here, and no rows of ids from `first_unstored_id` on.
  alignas(64) std::atomic<uint64_t> stored_position{0};
  std::atomic<uint64_t> first_unstored_id{0};
  // Where the latest write-back, finished or not, made its cut.
  std::atomic<uint64_t> frozen_position{0};
  std::atomic<size_t> max_transaction_bytes{0};
  std::atomic<uint32_t> wanted_events{0};
  std::atomic<const Transaction*> running_alone{nullptr};
  Countdown write_pause;

  alignas(64) std::atomic<uint64_t> next_id{0};
  // How many rows a replay from `frozen_position` would have to read from the store, to apply patches to them.
  std::atomic<uint64_t> replay_reads{0};
  std::atomic<uint64_t> expired_keys{0};
  std::atomic<uint64_t> expired_fields{0};
  std::atomic<uint64_t> store_reads{0};

  Cache cache;
  WatchedKeys watched_keys;
  WaitQueues wait_queues{cache};
  std::shared_mutex event_sink_mutex;
  EventSink event_sink;
  BackgroundTask write_back_task;
  WorkerPool workers;
};

}  // namespace scoria
