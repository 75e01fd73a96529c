#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/txn/part.h"

namespace scoria {

// Names with values. A small map is packed into the header row in insertion order; a large one has a row for each
// element, in hash order. The key must exist before a write. Cost: O(1) rows for each element touched.
// A view that a Map returns lasts until the next call on it or change to its key. Visitors must not change the key.
class Map {
 public:
  using Visitor = absl::FunctionRef<Status(std::string_view name, std::string_view value)>;
  using Precedes = absl::FunctionRef<bool(std::string_view name, std::string_view other)>;

  explicit Map(Key& key, int part = 0);

  uint64_t size() const;
  bool is_packed() const;
  // Whether the cache holds so many more deleted rows than live ones that scans and picks are slow.
  bool is_littered() const { return part_.cached_rows() > 8 * size() + 1024; }

  Result<std::optional<std::string_view>> Get(std::string_view name);
  // Returns whether the name is new.
  Result<bool> Put(std::string_view name, std::string_view value) { return Put(name, value, nullptr); }
  // As Put, but while the map is packed a new name goes before the first one that it `precedes`.
  Result<bool> PutInOrder(std::string_view name, std::string_view value, Precedes precedes) {
    return Put(name, value, &precedes);
  }
  // Returns whether the name was there.
  Result<bool> Erase(std::string_view name);

  // For a caller who knows whether the name is there, these three save looking. Only Add is for a new name.
  Status Add(std::string_view name, std::string_view value);
  Status Replace(std::string_view name, std::string_view value);
  Status Remove(std::string_view name);

  // Gives each element of a packed map, and each one to come, a row of its own.
  Status Unpack();

  Status ForEach(Visitor visit);
  // Visits about `count` elements from `cursor` on, or all of a packed map. Returns the next cursor, or 0 at the end.
  Result<uint64_t> Scan(uint64_t cursor, uint64_t count, Visitor visit);
  // Visits one element, each as likely as any other. The map is not empty.
  Status VisitRandom(Visitor visit);
  // Visits min(count, size()) distinct elements, each such choice as likely as any other.
  Status VisitSample(uint64_t count, Visitor visit);

 private:
  Result<bool> Put(std::string_view name, std::string_view value, const Precedes* precedes);
  void SetSize(uint64_t size, bool packed);

  Part part_;
  BlobRef last_read_;
};

}  // namespace scoria
