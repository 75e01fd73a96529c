#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/types/filter.h"

namespace scoria {

// A Cuckoo filter of one-byte fingerprints, which gains a layer when an item finds no room.
// Invariant: for each time that an item was added and not deleted, one of its two buckets in some layer holds its
// fingerprint. Cost: two buckets in each layer; an item that finds all full looks into up to max_iterations more.
class Cuckoo : public Filter<encoding::CuckooShape> {
 public:
  struct Settings {
    int64_t capacity = 1024;  // At least two buckets' worth.
    int64_t bucket_size = 2;
    int64_t max_iterations = 20;
    int64_t expansion = 1;  // 0 if the filter may not grow.
  };

  using Filter::Filter;
  static Result<Cuckoo> Open(Transaction& txn, std::string_view name) { return OpenAs<Cuckoo>(txn, name); }

  // The key is missing, and the settings lie within the limits of encoding/values/filters.h.
  Status Create(const Settings& settings);

  Result<bool> Contains(std::string_view item);
  // Never less than the true count.
  Result<int64_t> Count(std::string_view item);
  // The key exists. Returns false, having changed nothing, if the filter is full.
  Result<bool> Add(std::string_view item);
  // Takes away one copy, and returns whether there was one.
  Result<bool> Remove(std::string_view item);

 private:
  Result<encoding::CuckooItem> HashItem(std::string_view item);
  // The offset of a slot of the item's buckets that holds `wanted`, in the newest layer that has one.
  Result<std::optional<uint64_t>> FindSlot(encoding::CuckooItem item, char wanted);
  Result<std::optional<uint64_t>> MakeRoom(encoding::CuckooItem item);
  Result<std::optional<uint64_t>> Grow(encoding::CuckooItem item);
};

}  // namespace scoria
