#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/txn/transaction.h"

namespace scoria {

// Decides whether members that have a row each are erased one by one, or the survivors copied to a new value. Erasing
// may use half of the room that the transaction had left, so that a copy can still follow.
class RemovalBudget {
 public:
  explicit RemovalBudget(Transaction& txn) : txn_(txn), reserve_bytes_(txn.StagingRoom() / 2) {}

  // Whether to go on erasing, with `count` of `size` members still to go. Ask again after every few: long members
  // use the room up sooner.
  bool AllowsInPlace(int64_t count, int64_t size) const {
    const size_t room = txn_.StagingRoom();
    if (room < reserve_bytes_) return false;
    if (count < kMinRemovedToCopy) return true;
    return count <= size - count && static_cast<size_t>(count) <= (room - reserve_bytes_) / kStagedBytesPerRow;
  }

 private:
  static constexpr int64_t kMinRemovedToCopy = 1024;
  static constexpr size_t kStagedBytesPerRow = 400;

  Transaction& txn_;
  size_t reserve_bytes_;
};

}  // namespace scoria
