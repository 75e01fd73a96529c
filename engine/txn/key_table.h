#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace scoria {

// A key as clients name it: by its database's index, whichever database has that index now.
struct IndexedKey {
  int database;
  uint64_t hash;  // Of the name.
  std::string_view name;
};

// A value for each of the few keys that clients listen to. Threading: only MayHave needs no lock.
template <typename Value>
class KeyTable {
  struct Name {
    operator IndexedKey() const { return {database, hash, name}; }

    int database;
    uint64_t hash;
    std::string name;
  };
  struct Order {
    using is_transparent = void;
    bool operator()(const IndexedKey& a, const IndexedKey& b) const {
      return a.database != b.database ? a.database < b.database : a.hash != b.hash ? a.hash < b.hash : a.name < b.name;
    }
  };
  using Map = std::map<Name, Value, Order>;

 public:
  // It lasts until it is erased.
  using Slot = typename Map::iterator;

  static IndexedKey KeyOf(Slot slot) { return slot->first; }

  // All that most commits pay. A key is added under its lock, so whoever holds that lock cannot miss it.
  bool MayHave(uint64_t hash) const { return counts_[hash % counts_.size()].load(std::memory_order_relaxed) != 0; }

  size_t size() const { return map_.size(); }
  Value* Find(const IndexedKey& key) {
    const Slot slot = map_.find(key);
    return slot == map_.end() ? nullptr : &slot->second;
  }
  Slot FindOrAdd(const IndexedKey& key) {
    const auto [slot, is_new] = map_.try_emplace(Name{key.database, key.hash, std::string(key.name)});
    if (is_new) ++counts_[key.hash % counts_.size()];
    return slot;
  }
  void Erase(Slot slot) {
    --counts_[KeyOf(slot).hash % counts_.size()];
    map_.erase(slot);
  }
  template <typename Visit>
  void ForEachIn(int database, Visit visit) {
    for (Slot slot = map_.lower_bound(IndexedKey{database, 0, {}});
         slot != map_.end() && KeyOf(slot).database == database; ++slot)
      visit(slot->second);
  }

 private:
  Map map_;
  std::array<std::atomic<uint32_t>, 4096> counts_{};
};

}  // namespace scoria
