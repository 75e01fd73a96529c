#include "engine/txn/watch.h"

#include "engine/txn/transaction_state.h"

namespace scoria {

void WatchedKeys::Trip(const IndexedKey& key) {
  const std::lock_guard lock(mutex_);
  if (const std::set<Watch*>* watches = table_.Find(key)) {
    for (Watch* watch : *watches) watch->is_tripped_ = true;
  }
}

Watch::Watch(const Transaction& txn) : all_(txn.core().watched_keys) {}

Watch::~Watch() {
  const std::lock_guard lock(all_.mutex_);
  for (const Watched& key : keys_) {
    key.slot->second.erase(this);
    if (key.slot->second.empty()) all_.table_.Erase(key.slot);
  }
}

void Watch::Add(const IndexedKey& key, uint64_t database_replaced_at, bool exists) {
  const std::lock_guard lock(all_.mutex_);
  const auto slot = all_.table_.FindOrAdd(key);
  if (!slot->second.insert(this).second) return;
  keys_.push_back({slot, database_replaced_at, exists});
  memory_bytes_ += MemoryFor(key.name);
}

Result<bool> Watch::Holds(Transaction& txn) const {
  for (const Watched& watched : keys_) {
    const IndexedKey name = WatchedKeys::Table::KeyOf(watched.slot);
    SCORIA_ASSIGN(const Key* key, txn.OpenIn(name.database, name.name));
    // A flush or a swap takes no key's lock, so it is found here instead of tripping the watch.
    const bool was_replaced = txn.state_->catalog->replaced_at[name.database] != watched.database_replaced_at;
    if (is_tripped_ || key->is_changed() || (was_replaced && (watched.existed || key->exists()))) {
      // The change may have been to a key that it has not opened.
      txn.DependOn(txn.core().journal.tail());
      return false;
    }
  }
  return true;
}

}  // namespace scoria
