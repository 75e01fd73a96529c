#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <vector>

namespace scoria {

// A set of keys. FLUSHDB puts a new one in its place, and SWAPDB exchanges two.
struct Database {
  explicit Database(uint64_t durable_id) : id(durable_id) {
    static std::atomic<uint32_t> made{0};
    cache_number = made++;
  }

  void NoteDeadline(int64_t deadline_ms) {
    int64_t known = next_sweep_ms.load();
    while (deadline_ms < known && !next_sweep_ms.compare_exchange_weak(known, deadline_ms)) {
    }
  }

  const uint64_t id;
  uint32_t cache_number;
  // They change only under the commit gate.
  alignas(64) std::atomic<int64_t> keys{0};
  std::atomic<int64_t> volatile_keys{0};
  // No expiry row that is still to be swept is earlier than this.
  std::atomic<int64_t> next_sweep_ms{0};
};

// Which database has which index. It never changes; a new one replaces it.
struct Catalog {
  std::vector<std::shared_ptr<Database>> databases;
  std::vector<uint64_t> replaced_at;  // For each index, the position of its last flush or swap in this process.
  uint64_t position = 0;              // Of the commit that made it.
};

// Threading: thread-safe. Replace is called under the exclusive commit gate.
class CurrentCatalog {
 public:
  std::shared_ptr<const Catalog> Get() const {
    const std::lock_guard lock(mutex_);
    return catalog_;
  }
  // Cheaper than Get. The caller keeps `catalog` alive, so its address cannot have been used again.
  bool Is(const Catalog* catalog) const { return address_.load(std::memory_order_acquire) == catalog; }
  void Replace(std::shared_ptr<const Catalog> catalog) {
    const std::lock_guard lock(mutex_);
    catalog_.swap(catalog);
    address_ = catalog_.get();
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Catalog> catalog_;
  std::atomic<const Catalog*> address_{nullptr};
};

}  // namespace scoria
