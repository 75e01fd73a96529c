#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "engine/txn/core.h"
#include "engine/txn/transaction.h"

namespace scoria {

// Deletes keys whose time has come, cached or not, by walking the expiry rows, and has values remove what has expired
// inside them. Threading: thread-safe.
class Sweeper {
 public:
  // Called for a key whose inner deadline has passed. It removes a bounded batch of what has expired and sets the inner
  // deadline anew, in the past if more is left.
  using SweepInside = Status (*)(Key& key);

  Sweeper(Core& core, SweepInside sweep_inside) : core_(core), sweep_inside_(sweep_inside), txn_(core) {}

  // Sweeps a batch from each database. Returns whether more is due.
  Result<bool> Step();

 private:
  struct DueKey {
    int64_t filed_ms;
    std::string name;
  };

  Result<bool> Sweep(int index, Database& database, int64_t from_ms, int64_t now_ms);
  // Both return the time under which the key is now filed, or kNoDeadline.
  Result<int64_t> Visit(int index, const Database& database, std::string_view name);
  Result<int64_t> SweepKey(std::string_view name);

  Core& core_;
  const SweepInside sweep_inside_;
  std::mutex mutex_;
  Transaction txn_;
};

}  // namespace scoria
