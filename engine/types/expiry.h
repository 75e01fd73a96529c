#pragma once

#include <cstdint>

#include "engine/txn/key.h"

namespace scoria {

// What must hold of the present deadline for a new one to replace it. No deadline counts as infinitely late.
struct DeadlineCondition {
  bool if_absent = false;
  bool if_present = false;
  bool if_later = false;
  bool if_sooner = false;

  bool Allows(int64_t present_ms, int64_t proposed_ms) const;
};

// Gives a key that exists a deadline, or deletes it if that time has come.
void ExpireAt(Key& key, int64_t deadline_ms);
// Returns whether the key had a deadline.
bool RemoveDeadline(Key& key);

}  // namespace scoria
