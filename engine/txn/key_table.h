#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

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
  using Name = std::tuple<int, uint64_t, std::string>;
  using Map = std::map<Name, Value, std::less<>>;

 public:
  // It lasts until it is erased.
  using Slot = typename Map::iterator;

  static IndexedKey KeyOf(Slot slot) {
    return {std::get<0>(slot->first), std::get<1>(slot->first), std::get<2>(slot->first)};
  }

  // All that most commits pay. A key is added under its lock, so whoever holds that lock cannot miss it.
  bool MayHave(uint64_t hash) const { return counts_[hash % counts_.size()].load(std::memory_order_relaxed) != 0; }

  size_t size() const { return map_.size(); }
  Value* Find(const IndexedKey& key) {
    const Slot slot = map_.find(std::tie(key.database, key.hash, key.name));
    return slot == map_.end() ? nullptr : &slot->second;
  }
  Slot FindOrAdd(const IndexedKey& key) {
    const auto [slot, is_new] = map_.try_emplace(Name(key.database, key.hash, key.name));
    if (is_new) ++counts_[key.hash % counts_.size()];
    return slot;
  }
  void Erase(Slot slot) {
    --counts_[KeyOf(slot).hash % counts_.size()];
    map_.erase(slot);
  }
  template <typename Visit>
  void ForEachIn(int database, Visit visit) {
    for (Slot slot = map_.lower_bound(Name(database, 0, {})); slot != map_.end() && KeyOf(slot).database == database;
         ++slot)
      visit(slot->second);
  }

 private:
  Map map_;
  std::array<std::atomic<uint32_t>, 4096> counts_{};
};

}  // namespace scoria
