#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "encoding/values/field_deadline.h"
#include "engine/structures/map.h"
#include "engine/structures/tree.h"

namespace scoria {

// The deadlines of a hash's fields, by field and in time order, and a mark that says which have expired. Only the mark
// decides that, never the clock, so any number of fields can expire in one small write, and for good.
// Invariants: both indexes hold the same pairs. The key has an inner deadline exactly when they hold any, and it is no
// later than that of any field that has not expired.
// Threading: that of the key's transaction. Cost: O(1) to read a deadline and O(log n) to change one.
class HashDeadlines {
 public:
  explicit HashDeadlines(Key& key);

  // kNoDeadline if the field has none.
  Result<int64_t> Of(std::string_view field);
  // `old_ms` is what Of returned. Either may be kNoDeadline, and IsExpired(new_ms) is false.
  Status Change(std::string_view field, int64_t old_ms, int64_t new_ms);

  uint64_t expired_count() const { return expired().count; }
  bool IsExpired(int64_t deadline_ms) const {
    return deadline_ms != kNoDeadline && deadline_ms <= expired().through_ms;
  }
  // Moves the mark over all deadlines before the transaction's time.
  Status MarkExpired();
  // Removes the deadlines of up to `limit` expired fields, or fewer if their names are long, and returns the names.
  Result<std::vector<std::string>> TakeExpired(uint64_t limit);

  // Gives `target`, which has none, the deadlines that have not expired.
  Status CopyUnexpiredTo(HashDeadlines& target);

 private:
  encoding::ExpiredFields expired() const { return encoding::DecodeExpiredFields(mark_.packed()); }
  void SetExpired(const encoding::ExpiredFields& expired);
  Result<int64_t> DeadlineAt(uint64_t rank);

  Key& key_;
  Map by_field_;
  Tree by_time_;
  Part mark_;
};

}  // namespace scoria
