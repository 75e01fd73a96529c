#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "engine/txn/core.h"
#include "engine/txn/transaction.h"

namespace scoria {

// Deletes keys whose time has come, cached or not, by walking the expiry rows. Threading: thread-safe.
class Sweeper {
 public:
  explicit Sweeper(Core& core) : core_(core), txn_(core) {}

  // Sweeps a batch from each database. Returns whether more is due.
  Result<bool> Step();

 private:
  struct DueKey {
    int64_t filed_ms;
    std::string name;
  };

  Result<bool> Sweep(int index, Database& database, int64_t from_ms, int64_t now_ms);
  Status Visit(int index, const Database& database, const DueKey& due);

  Core& core_;
  std::mutex mutex_;
  Transaction txn_;
};

}  // namespace scoria
