#include "engine/txn/core.h"

#include "encoding/bytes/hash.h"

namespace scoria {
namespace {

// Enough to fill the queue of a solid-state disk while some run long commands.
constexpr size_t kMaxWorkers = 48;

}  // namespace

Core::Core(EngineOptions engine_options, DataDirectory opened_directory, std::unique_ptr<Store> opened_store)
    : options(std::move(engine_options)),
      directory(std::move(opened_directory)),
      store(std::move(opened_store)),
      journal(directory.journal_folder(), directory.history_id(), options),
      dirty(*store),
      cache(stored_position),
      workers(kMaxWorkers) {}

CacheKey Core::KeyOf(uint32_t cache_number, std::string_view name) const {
  return {cache_number, encoding::Hash(name, directory.hash_seed()), name};
}

Status Core::LoadHeader(uint64_t database_id, Entry& entry, bool may_wait) {
  const CacheKey key = entry.key();
  const std::string row_key =
      encoding::HeaderKey(database_id, encoding::KeyPosition(key.name, key.hash), key.name).Joined();
  if (may_wait) {
    SCORIA_ASSIGN(entry.header.value, store->Get(encoding::Family::kHeaders, row_key));
  } else if (std::optional<BlobRef> row = store->GetWithoutWaiting(encoding::Family::kHeaders, row_key)) {
    entry.header.value = std::move(*row);
  } else {
    return Error::kKeyCold;
  }
  ++store_reads;
  entry.is_loaded = true;
  return Status::Ok();
}

void Core::LoadHeaderLater(uint64_t database_id, Entry* entry) {
  workers.Submit([this, database_id, entry] {
    // After a failure the entry stays unloaded, and whoever wants it meets the error for itself.
    (void)LoadHeader(database_id, *entry, /*may_wait=*/true);
    cache.Unlock(entry);
  });
}

void Core::Prefetch(const Database& database, std::string_view name) {
  if (Entry* entry = cache.LockIfMissing(KeyOf(database.cache_number, name))) LoadHeaderLater(database.id, entry);
}

size_t Core::backlog_bytes() const {
  const uint64_t stored = stored_position.load(std::memory_order_acquire);
  return std::max<size_t>(dirty.memory_bytes(), journal.tail() - stored);
}

bool Core::WantsWriteBack() const {
  return backlog_bytes() > throttle.trigger_bytes() || dirty.memory_bytes() > cache.budget_bytes() / 2;
}

void Core::TrimCache() {
  if (cache.is_over_budget()) cache.Trim(1 << 20);
}

}  // namespace scoria
