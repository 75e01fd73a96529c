#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/structures/map.h"
#include "engine/txn/transaction.h"
#include "engine/types/expiry.h"
#include "engine/types/hash_deadlines.h"

namespace scoria {

// A Redis hash. A refused call changes nothing. Views and visitors follow Map's rules.
// Opening it expires the fields whose time has passed. A few are removed there and then; more stay stored, hidden from
// every call, until the sweeper has worked through them.
// Invariant: once it is open, the key exists exactly when it has a field.
// Threading: that of its transaction, with which it ends.
// Cost: O(1) for each field touched, and O(log n) for each deadline changed.
class Hash {
 public:
  enum class OldDeadline { kClear, kKeep };
  enum class DeadlineChange { kNoField, kUnchanged, kChanged, kFieldDeleted };

  static Result<Hash> Open(Transaction& txn, std::string_view name);
  // `key` is a hash or missing.
  static Result<Hash> Open(Key& key);
  // The sweeper's share of the work, for a hash whose inner deadline has passed.
  static Status SweepExpiredFields(Key& key);

  Key& key() const { return key_; }
  bool exists() const { return key_.exists(); }
  int64_t size() const { return static_cast<int64_t>(fields_.size() - hidden_count()); }
  bool is_packed() const { return fields_.is_packed(); }
  bool has_deadlines() const { return key_.inner_deadline_ms() != kNoDeadline; }

  Result<std::optional<std::string_view>> Get(std::string_view field) {
    return hidden_count() == 0 ? fields_.Get(field) : GetUnlessHidden(field);
  }
  Status ForEach(Map::Visitor visit) { return Scan(0, UINT64_MAX, visit).status(); }
  Result<uint64_t> Scan(uint64_t cursor, uint64_t count, Map::Visitor visit) {
    return hidden_count() == 0 ? fields_.Scan(cursor, count, visit) : ScanPastHidden(cursor, count, visit);
  }
  // For these two, the hash exists.
  Status VisitRandom(Map::Visitor visit);
  Status VisitSample(uint64_t count, Map::Visitor visit);

  // Both return whether the field is new.
  Result<bool> Put(std::string_view field, std::string_view value, OldDeadline old_deadline = OldDeadline::kClear);
  Result<bool> PutIfAbsent(std::string_view field, std::string_view value);
  // Returns whether the field was there.
  Result<bool> Erase(std::string_view field);

  // Both return the new value. A new field starts at 0, and any other keeps its deadline.
  Result<int64_t> AddInteger(std::string_view field, int64_t delta);
  Result<std::string> AddLongDouble(std::string_view field, long double delta);

  // Nothing for a missing field, and kNoDeadline for one that never expires.
  Result<std::optional<int64_t>> DeadlineOf(std::string_view field);
  // Deletes the field if that time has come. `deadline_ms` is below 2^48.
  Result<DeadlineChange> ExpireAt(std::string_view field, int64_t deadline_ms, DeadlineCondition condition = {});
  Result<DeadlineChange> Persist(std::string_view field);

 private:
  explicit Hash(Key& key) : key_(key), fields_(key) {}

  HashDeadlines deadlines() const { return HashDeadlines(key_); }
  uint64_t hidden_count() const { return has_deadlines() ? deadlines().expired_count() : 0; }

  Result<std::optional<std::string_view>> GetUnlessHidden(std::string_view field);
  Result<uint64_t> ScanPastHidden(uint64_t cursor, uint64_t count, Map::Visitor visit);
  // Returns whether the field was there to be visited.
  Result<bool> VisitUnlessHidden(std::string_view field, Map::Visitor visit);

  // For a field that is about to be written or erased. Returns whether it was hidden, in which case nothing is kept.
  Result<bool> ReleaseDeadline(std::string_view field, OldDeadline old_deadline);
  Status HideExpired();
  Status RemoveHidden(uint64_t limit);
  // Removes all hidden fields, however many, by copying the others. Cost: O(n).
  Status Rebuild();

  Key& key_;
  Map fields_;
};

}  // namespace scoria
