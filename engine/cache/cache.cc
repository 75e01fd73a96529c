#include "engine/cache/cache.h"

#include <absl/container/flat_hash_set.h>

#include <cstdlib>
#include <vector>

namespace scoria {
namespace {

constexpr int kShardBits = 8;
constexpr size_t kShards = size_t{1} << kShardBits;
// Shards report their growth in steps, so that they do not all write to one counter.
constexpr int64_t kReportBytes = 2 << 10;
constexpr size_t kUnitBytes = 16;
// The rows of a key with more than this are evicted one by one.
constexpr size_t kFewRows = 16;
constexpr size_t kMaxVisitBytes = 512 << 10;

size_t BytesOf(const Entry& entry) {
  constexpr size_t kTableSlotBytes = 16;
  return AllocatedBytes(sizeof(Entry) + entry.key().name.size()) + kTableSlotBytes +
         AllocatedBytes(entry.header.value) + (entry.rows ? entry.rows->memory_bytes() : 0);
}

void Destroy(Entry* entry) {
  entry->~Entry();
  ::operator delete(entry);
}

}  // namespace

struct Cache::EntryHash {
  using is_transparent = void;
  size_t operator()(const CacheKey& key) const { return key.hash + key.database * uint64_t{0x9e3779b97f4a7c15}; }
  size_t operator()(const Entry* entry) const { return (*this)(entry->key()); }
};

struct Cache::SameKey {
  using is_transparent = void;
  bool operator()(const Entry* a, const Entry* b) const { return a == b; }
  bool operator()(const Entry* entry, const CacheKey& key) const { return entry->key() == key; }
};

struct alignas(64) Cache::Shard {
  // A trace of a key that was evicted without a second use, so that it skips probation if it soon comes back.
  uint16_t& GhostOf(uint64_t hash) { return ghosts[(hash >> 16) % ghosts.size()]; }

  std::mutex mutex;
  absl::flat_hash_set<Entry*, EntryHash, SameKey> entries;
  size_t bytes = 0;
  int64_t unreported_bytes = 0;
  EntryQueue probation;
  EntryQueue main;
  EntryQueue dirty;  // Due for eviction as soon as they are written back.
  std::vector<uint16_t> ghosts;
  std::vector<std::pair<Entry*, std::function<void()>>> waiters;
  bool is_trimming = false;
};

Cache::Cache(const std::atomic<uint64_t>& stored_position)
    : stored_position_(stored_position), shards_(std::make_unique<Shard[]>(kShards)) {}

Cache::~Cache() {
  for (size_t shard = 0; shard < kShards; ++shard) {
    for (Entry* entry : shards_[shard].entries) Destroy(entry);
  }
}

Cache::Shard& Cache::ShardOf(uint64_t hash) { return shards_[hash >> (64 - kShardBits)]; }

Cache::Attempt Cache::TryLock(const CacheKey& key, Holder holder, bool overrides_promise) {
  Shard& shard = ShardOf(key.hash);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.entries.find(key);
  Entry* entry = found == shard.entries.end() ? Insert(shard, key) : *found;
  if (entry->is_promised_ && !overrides_promise) [[unlikely]]
    return {entry, Holder::kPromise};
  const bool is_reader = holder == Holder::kReaders;
  const bool is_shared = is_reader && entry->is_shareable();
  if (!is_reader)
    entry->is_wanted_whole_ = entry->holder_ == Holder::kReaders || (entry->is_locked() && entry->is_wanted_whole_);
  if (entry->is_locked() && !is_shared) return {entry, entry->holder_, entry->has_waiters_};
  entry->holder_ = is_reader && !is_shared ? Holder::kLoop : holder;
  if (is_shared) ++entry->readers_;
  // The use that brought it in counts as the first.
  if (entry->is_loaded && entry->uses_ < 3) ++entry->uses_;
  if (!entry->is_loaded) entry->uses_ = 1;
  return {.entry = entry, .other_holder = Holder::kNobody, .is_shared = is_shared};
}

Entry* Cache::LockIfMissing(const CacheKey& key) {
  Shard& shard = ShardOf(key.hash);
  const std::lock_guard lock(shard.mutex);
  if (shard.entries.contains(key)) return nullptr;
  Entry* entry = Insert(shard, key);
  entry->holder_ = Holder::kLoader;
  return entry;
}

void Cache::PassToLoader(Entry* entry) {
  const std::lock_guard lock(ShardOf(entry->hash_).mutex);
  entry->holder_ = Holder::kLoader;
  // The attempt that wanted it will come again, and be counted then.
  entry->uses_ = 0;
}

void Cache::Unlock(Entry* entry) {
  Shard& shard = ShardOf(entry->hash_);
  size_t bytes = BytesOf(*entry);
  if (entry->rows) entry->rows->counted_bytes = entry->rows->memory_bytes();
  std::unique_lock lock(shard.mutex);
  if (entry->eviction_debt_kb_ > 0) [[unlikely]] {
    const size_t debt = size_t{std::exchange(entry->eviction_debt_kb_, 0)} << 10;
    lock.unlock();
    if (entry->rows) entry->rows->Evict(debt, stored_position_);
    bytes = BytesOf(*entry);
    lock.lock();
  }
  Charge(shard, *entry, bytes);
  entry->holder_ = Holder::kNobody;
  if (entry->has_waiters_) [[unlikely]]
    Wake(lock, shard, entry);
}

void Cache::UnlockShared(Entry* entry) {
  Shard& shard = ShardOf(entry->hash_);
  std::unique_lock lock(shard.mutex);
  if (--entry->readers_ > 0) return;
  entry->holder_ = Holder::kNobody;
  if (entry->has_waiters_) Wake(lock, shard, entry);
}

// Wakes those who wait for one entry, or for any if `only` is null. It lets go of the shard first.
void Cache::Wake(std::unique_lock<std::mutex>& lock, Shard& shard, const Entry* only) {
  std::vector<std::function<void()>> wakes;
  std::erase_if(shard.waiters, [&](auto& waiter) {
    if (only != nullptr && waiter.first != only) return false;
    waiter.first->has_waiters_ = false;
    wakes.push_back(std::move(waiter.second));
    return true;
  });
  lock.unlock();
  for (const std::function<void()>& wake : wakes) wake();
}

void Cache::WhenUnlocked(const CacheKey& key, Holder met, std::function<void()> wake) {
  Shard& shard = ShardOf(key.hash);
  {
    const std::lock_guard lock(shard.mutex);
    const auto found = shard.entries.find(key);
    if (found != shard.entries.end() && (met == Holder::kPromise ? (*found)->is_promised_ : (*found)->is_locked())) {
      (*found)->has_waiters_ = true;
      shard.waiters.emplace_back(*found, std::move(wake));
      return;
    }
  }
  wake();
}

void Cache::WakeAll() {
  for (size_t shard = 0; shard < kShards; ++shard) {
    std::unique_lock lock(shards_[shard].mutex);
    Wake(lock, shards_[shard], nullptr);
  }
}

void Cache::Promise(Entry* entry) {
  const std::lock_guard lock(ShardOf(entry->hash_).mutex);
  entry->is_promised_ = true;
}

void Cache::EndPromise(Entry* entry) {
  Shard& shard = ShardOf(entry->hash_);
  std::unique_lock lock(shard.mutex);
  entry->is_promised_ = false;
  if (entry->has_waiters_) Wake(lock, shard, entry);
}

Entry* Cache::Insert(Shard& shard, const CacheKey& key) {
  auto* entry = new (::operator new(sizeof(Entry) + key.name.size())) Entry(key);
  std::copy(key.name.begin(), key.name.end(), reinterpret_cast<char*>(entry + 1));
  shard.entries.insert(entry);
  const bool was_here_lately = !shard.ghosts.empty() && shard.GhostOf(key.hash) == static_cast<uint16_t>(key.hash);
  (was_here_lately ? shard.main : shard.probation).Push(entry);
  return entry;
}

void Cache::Charge(Shard& shard, Entry& entry, size_t bytes) {
  const auto units = static_cast<uint32_t>(std::min<size_t>((bytes + kUnitBytes - 1) / kUnitBytes, UINT32_MAX));
  const int64_t growth = (int64_t{units} - entry.charged_units_) * static_cast<int64_t>(kUnitBytes);
  if (growth == 0) return;
  entry.charged_units_ = units;
  shard.bytes += growth;
  shard.unreported_bytes += growth;
  // A small budget needs an exact count.
  if (std::abs(shard.unreported_bytes) >= kReportBytes || budget_bytes() < 16 * kShards * kReportBytes) {
    memory_bytes_ += std::exchange(shard.unreported_bytes, 0);
  }
}

void Cache::Trim(size_t max_bytes) {
  size_t seen_bytes = 0;
  for (size_t visits = 0; seen_bytes < max_bytes && visits < std::max(kShards, max_bytes >> 10) && is_over_budget();
       ++visits) {
    seen_bytes += TrimShard(shards_[next_to_trim_++ % kShards]);
  }
}

// Each visit looks at the same fraction of its shard, so all shards age at one pace whatever their size.
size_t Cache::TrimShard(Shard& shard) {
  std::unique_lock lock(shard.mutex);
  if (shard.is_trimming) return 0;
  shard.is_trimming = true;
  const uint64_t stored = stored_position_;
  const size_t quota = std::clamp<size_t>(shard.bytes / 128, 1, kMaxVisitBytes);
  const auto is_clean = [stored](const Entry* entry) { return !entry->is_locked() && entry->position() <= stored; };
  size_t seen = 0;
  while (seen < quota && !shard.entries.empty()) {
    const bool probation_is_long = shard.probation.size() * 10 > shard.entries.size() || shard.main.size() == 0;
    EntryQueue* queue = shard.probation.size() > 0 && probation_is_long ? &shard.probation : &shard.main;
    if (shard.dirty.size() > 0) {
      // They wait in the order of the write-backs that will clean them, unless they have been used again.
      const Entry* oldest = shard.dirty.front();
      if (queue->size() == 0 || is_clean(oldest) || oldest->is_locked() || oldest->uses_ > 1) queue = &shard.dirty;
    }
    Entry* entry = queue->front();
    const size_t entry_bytes = std::max(kUnitBytes, entry->charged_units_ * kUnitBytes);

    if (entry->is_locked()) {
      if (entry_bytes > 4096) {
        entry->eviction_debt_kb_ =
            static_cast<uint16_t>(std::min<size_t>(entry->eviction_debt_kb_ + quota / 1024 + 1, 4096));
      }
    } else if (entry->rows && entry->rows->row_count() > kFewRows) {
      bool finished = false;
      seen += EvictRows(lock, *entry, quota - seen, &finished);
      // It stays at the front until the hand has been round its rows.
      if (finished) shard.main.Push(queue->Pop());
      continue;
    }

    seen += entry_bytes;
    queue->Pop();
    if (entry->is_locked() || entry->is_promised_ || entry->uses_ > 1) {
      if (entry->uses_ > 1) entry->uses_ = queue == &shard.main ? entry->uses_ - 1 : 1;
      shard.main.Push(entry);
    } else if (!is_clean(entry)) {
      shard.dirty.Push(entry);
    } else {
      if (shard.ghosts.size() < shard.entries.size()) shard.ghosts.assign(shard.entries.size() * 3 / 2, 0);
      if (queue != &shard.main) shard.GhostOf(entry->hash_) = static_cast<uint16_t>(entry->hash_);
      Remove(shard, entry);
    }
  }
  shard.is_trimming = false;
  return seen;
}

// Holds the key's lock instead of the shard's meanwhile, so that other keys do not wait.
size_t Cache::EvictRows(std::unique_lock<std::mutex>& lock, Entry& entry, size_t bytes, bool* finished) {
  entry.holder_ = Holder::kLoop;
  lock.unlock();
  const size_t seen = std::min(bytes, entry.rows->memory_bytes());
  *finished = entry.rows->Evict(bytes, stored_position_);
  Unlock(&entry);
  lock.lock();
  return seen;
}

void Cache::Remove(Shard& shard, Entry* entry) {
  Charge(shard, *entry, 0);
  shard.entries.erase(entry);
  Destroy(entry);
}

}  // namespace scoria
