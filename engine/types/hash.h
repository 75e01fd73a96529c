#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/structures/map.h"
#include "engine/txn/transaction.h"

namespace scoria {

// A Redis hash. A refused call changes nothing. Views and visitors follow Map's rules.
// Invariant: the key exists exactly when it has a field.
// Threading: that of its transaction, with which it ends. Cost: O(1) for each field touched.
class Hash {
 public:
  static Result<Hash> Open(Transaction& txn, std::string_view name);

  // `key` is a hash or missing.
  explicit Hash(Key& key) : key_(key), fields_(key) {}

  bool exists() const { return key_.exists(); }
  int64_t size() const { return static_cast<int64_t>(fields_.size()); }

  Result<std::optional<std::string_view>> Get(std::string_view field) { return fields_.Get(field); }
  Status ForEach(Map::Visitor visit) { return fields_.ForEach(visit); }
  Result<uint64_t> Scan(uint64_t cursor, uint64_t count, Map::Visitor visit) {
    return fields_.Scan(cursor, count, visit);
  }
  // For these two, the hash exists.
  Status VisitRandom(Map::Visitor visit) { return fields_.VisitRandom(visit); }
  Status VisitSample(uint64_t count, Map::Visitor visit) { return fields_.VisitSample(count, visit); }

  // Both return whether the field is new.
  Result<bool> Put(std::string_view field, std::string_view value);
  Result<bool> PutIfAbsent(std::string_view field, std::string_view value);
  // Returns whether the field was there.
  Result<bool> Erase(std::string_view field);

  // Both return the new value. A new field starts at 0.
  Result<int64_t> AddInteger(std::string_view field, int64_t delta);
  Result<std::string> AddLongDouble(std::string_view field, long double delta);

 private:
  Key& key_;
  Map fields_;
};

}  // namespace scoria
