#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "engine/store/store.h"

namespace scoria {

// Changes that reach the store together and durably, or not at all. They stream into one table file for each family,
// which RocksDB then adopts, so they pass through neither its log nor its memtables, and may be of any size.
// Within a family, keys must come in ascending order.
class StoreBatch {
 public:
  explicit StoreBatch(Store& store);
  ~StoreBatch();

  Status Put(encoding::Family family, std::string_view key, std::string_view value);
  Status Delete(encoding::Family family, std::string_view key);
  Status Commit();

 private:
  struct Table;

  Result<Table*> TableOf(encoding::Family family);

  RocksState& rocks_;
  std::array<std::unique_ptr<Table>, encoding::kFamilyCount> tables_;
};

}  // namespace scoria
