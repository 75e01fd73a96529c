#include "engine/runtime/engine.h"

#include "engine/base/log.h"
#include "engine/types/hash.h"
#include "engine/upkeep/memory_governor.h"
#include "engine/upkeep/reclaimer.h"
#include "engine/upkeep/recovery.h"
#include "engine/upkeep/sweeper.h"
#include "engine/upkeep/write_back.h"

namespace scoria {

using namespace std::chrono_literals;

struct Engine::Upkeep {
  explicit Upkeep(Core& core)
      : governor(core), write_back(core), sweeper(core, Hash::SweepExpiredFields), reclaimer(core) {}

  MemoryGovernor governor;
  WriteBack write_back;
  Sweeper sweeper;
  Reclaimer reclaimer;
  BackgroundTask governor_task;
  BackgroundTask sweeper_task;
  BackgroundTask reclaimer_task;
};

namespace {

// Runs a worker's steps until it has no more to do. After a failure it rests, so that the log is not flooded.
template <typename Worker>
void StartSteps(BackgroundTask& task, const char* name, std::chrono::milliseconds period, Worker& worker) {
  task.Start(name, period, [&task, name, &worker] {
    const Result<bool> more = worker.Step();
    if (more.ok()) {
      if (*more) task.Wake();
    } else if (!task.stopping()) {
      Log(LogLevel::kWarning,
          std::string("The ") + name + " failed, and will try again: " + std::string(more.status().message()));
      std::this_thread::sleep_for(1s);
    }
  });
}

template <typename Worker>
Status RunSteps(Worker& worker) {
  for (bool more = true; more;) {
    SCORIA_ASSIGN(more, worker.Step());
  }
  return Status::Ok();
}

}  // namespace

Result<std::unique_ptr<Engine>> Engine::Open(EngineOptions options) {
  SCORIA_ASSIGN(DataDirectory directory, DataDirectory::Open(options.folder));
  SCORIA_ASSIGN(std::unique_ptr<Store> store, Store::Open(directory, options.on_failure));
  auto core = std::make_unique<Core>(std::move(options), std::move(directory), std::move(store));
  SCORIA_TRY(Recover(*core));
  SCORIA_TRY(core->journal.WaitForRoom(0));
  return std::unique_ptr<Engine>(new Engine(std::move(core)));
}

Engine::Engine(std::unique_ptr<Core> core) : core_(std::move(core)), upkeep_(std::make_unique<Upkeep>(*core_)) {
  core_->write_back_task.Start("write-back", 1s, [this] { upkeep_->write_back.Step(); });
  upkeep_->governor_task.Start("memory", 25ms, [this] { upkeep_->governor.Step(); });
  StartSteps(upkeep_->sweeper_task, "sweeper", 100ms, upkeep_->sweeper);
  StartSteps(upkeep_->reclaimer_task, "reclaimer", 1s, upkeep_->reclaimer);
}

Engine::~Engine() {
  // The sweeper and the workers may be waiting for write-back.
  upkeep_->sweeper_task.Stop();
  core_->workers.Drain();
  core_->store->StopCompacting();
  upkeep_->reclaimer_task.Stop();
  upkeep_->governor_task.Stop();
  core_->write_back_task.Stop();
}

EngineStats Engine::Stats() const {
  EngineStats stats;
  const std::shared_ptr<const Catalog> catalog = core_->catalog.Get();
  for (size_t index = 0; index < catalog->databases.size(); ++index) {
    const Database& database = *catalog->databases[index];
    if (const int64_t keys = database.keys; keys > 0)
      stats.keyspaces.push_back({static_cast<int>(index), keys, database.volatile_keys});
  }
  const StoreStats store = core_->store->Stats();
  stats.expired_keys = core_->expired_keys;
  stats.expired_fields = core_->expired_fields;
  stats.watched_keys = core_->watched_keys.Count();
  stats.awaited_keys = core_->wait_queues.CountKeys();
  stats.keys_awaited_for_deletion = core_->wait_queues.deletion_key_count();
  stats.resident_bytes = ResidentBytes();
  stats.cache_bytes = core_->cache.memory_bytes();
  stats.cache_budget_bytes = core_->cache.budget_bytes();
  stats.block_cache_bytes = store.block_cache_bytes;
  stats.dirty_bytes = core_->dirty.memory_bytes();
  stats.store_reads = core_->store_reads;
  stats.journal_position = core_->journal.tail();
  stats.journal_syncs = core_->journal.sync_count();
  stats.write_backs = upkeep_->write_back.count();
  stats.throttled_writes = core_->throttle.refusals();
  stats.write_back_failing = core_->throttle.write_back_failing();
  stats.compaction_pending = store.compaction_pending;
  stats.table_bytes = store.table_bytes;
  return stats;
}

void Engine::RunOnWorker(std::function<void()> task) {
  core_->workers.Submit([this, task = std::move(task)] {
    task();
    core_->TrimCache();
  });
}

void Engine::EndBatch() {
  core_->journal.Flush();
  core_->TrimCache();
}

std::string Engine::scratch_folder() const { return core_->directory.scratch_folder(); }

void Engine::SetSyncPolicy(SyncPolicy policy) { core_->journal.SetSyncPolicy(policy); }
void Engine::SetMemoryLimit(size_t bytes) { upkeep_->governor.SetMemoryLimit(bytes); }
void Engine::SetCacheLimit(size_t bytes) { upkeep_->governor.SetCacheLimit(bytes); }

void Engine::PauseWrites(int64_t last_ms) {
  const DirtyRows::Gate between_commits(core_->dirty, /*exclusive=*/true);
  core_->write_pause.Set(last_ms);
}

Status Engine::SyncThrough(uint64_t position) { return core_->journal.SyncThrough(position).status(); }

void Engine::SetEventSink(EventSink sink) {
  const std::lock_guard lock(core_->event_sink_mutex);
  core_->event_sink = std::move(sink);
}

void Engine::WantEvents(uint32_t kinds, bool wanted) {
  wanted ? core_->wanted_events |= kinds : core_->wanted_events &= ~kinds;
}

Status Engine::Checkpoint() { return upkeep_->write_back.Run(); }

Status Engine::RunUpkeep() {
  SCORIA_TRY(RunSteps(upkeep_->sweeper));
  SCORIA_TRY(Checkpoint());
  SCORIA_TRY(RunSteps(upkeep_->reclaimer));
  upkeep_->governor.Step();
  return Status::Ok();
}

}  // namespace scoria
