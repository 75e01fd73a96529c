#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/db.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "encoding/rows/row_key.h"
#include "engine/base/status.h"

namespace scoria {

// What the files of this folder share. Nothing outside it sees RocksDB.
struct RocksState {
  rocksdb::ColumnFamilyHandle* Handle(encoding::Family family) const { return families[static_cast<int>(family)]; }

  rocksdb::Options options;
  std::shared_ptr<rocksdb::Cache> block_cache;
  std::unique_ptr<rocksdb::DB> db;
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  std::string scratch_folder;
  std::atomic<uint64_t> next_scratch_file{0};
};

inline Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return Status::Ok();
  return {status.IsCorruption() ? Error::kDamaged : Error::kIo, status.ToString()};
}

}  // namespace scoria
