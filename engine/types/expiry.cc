#include "engine/types/expiry.h"

#include "engine/txn/transaction.h"

namespace scoria {

bool DeadlineCondition::Allows(int64_t present_ms, int64_t proposed_ms) const {
  if (present_ms == kNoDeadline) return !if_present && !if_later;
  if (if_later && proposed_ms <= present_ms) return false;
  if (if_sooner && proposed_ms >= present_ms) return false;
  return !if_absent;
}

void ExpireAt(Key& key, int64_t deadline_ms) {
  if (deadline_ms <= key.txn().now_ms()) {
    key.Delete();
    key.Notify(kGenericEvent, "del");
  } else {
    key.SetDeadline(deadline_ms);
    key.Notify(kGenericEvent, "expire");
  }
}

bool RemoveDeadline(Key& key) {
  if (!key.exists() || key.deadline_ms() == kNoDeadline) return false;
  key.SetDeadline(kNoDeadline);
  key.Notify(kGenericEvent, "persist");
  return true;
}

}  // namespace scoria
