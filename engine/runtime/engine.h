#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/base/options.h"
#include "engine/base/status.h"
#include "engine/txn/event.h"

namespace scoria {

struct Core;

struct EngineStats {
  struct Keyspace {
    int database = 0;
    int64_t keys = 0;
    int64_t volatile_keys = 0;
  };
  std::vector<Keyspace> keyspaces;  // Only those that have keys.
  uint64_t expired_keys = 0;
  uint64_t expired_fields = 0;
  uint64_t watched_keys = 0;
  uint64_t awaited_keys = 0;
  uint64_t keys_awaited_for_deletion = 0;

  uint64_t resident_bytes = 0;  // Of the whole process.
  uint64_t cache_bytes = 0;
  uint64_t cache_budget_bytes = 0;
  uint64_t block_cache_bytes = 0;
  uint64_t dirty_bytes = 0;
  uint64_t store_reads = 0;  // Point reads and seeks for what the hot cache lacked.

  uint64_t journal_position = 0;
  uint64_t journal_syncs = 0;
  uint64_t write_backs = 0;
  uint64_t throttled_writes = 0;
  bool write_back_failing = false;
  bool compaction_pending = false;
  uint64_t table_bytes = 0;
};

// A data directory, opened: recovery on the way in, and the threads that look after it. Data is reached through a
// Transaction. Threading: all methods are thread-safe, and only those that say so wait for the disk.
class Engine {
 public:
  // Creates the directory, or recovers it. Refuses one that is in use, damaged or of a newer format.
  static Result<std::unique_ptr<Engine>> Open(EngineOptions options);
  // Leaves the directory as a crash would, unless Checkpoint came just before. No transaction may be open.
  ~Engine();

  Core& core() { return *core_; }
  EngineStats Stats() const;

  // Runs a task on a thread that may wait for the disk.
  void RunOnWorker(std::function<void()> task);
  // An event loop calls this after a run of transactions: the journal writes them, and the cache makes room.
  void EndBatch();
  // For temporary files.
  std::string scratch_folder() const;

  void SetSyncPolicy(SyncPolicy policy);
  void SetMemoryLimit(size_t bytes);
  void SetCacheLimit(size_t bytes);
  // Once it has returned, no writer commits and no key is swept until `last_ms` of SteadyMs has passed. 0 ends that.
  void PauseWrites(int64_t last_ms);
  // Puts the journal up to `position` on disk, whatever the policy. Waits for the disk.
  Status SyncThrough(uint64_t position);

  // It waits for calls of the old sink to end. Null drops all events.
  void SetEventSink(EventSink sink);
  // Starts or stops the making of some kinds of event.
  void WantEvents(uint32_t kinds, bool wanted);

  // Writes back all that is committed, so that the next start replays nothing. Waits for the disk.
  Status Checkpoint();
  // Does now what the upkeep threads would do soon: expiry, write-back and reclaiming. Waits for the disk.
  Status RunUpkeep();

 private:
  struct Upkeep;

  explicit Engine(std::unique_ptr<Core> core);

  std::unique_ptr<Core> core_;
  std::unique_ptr<Upkeep> upkeep_;
};

}  // namespace scoria
