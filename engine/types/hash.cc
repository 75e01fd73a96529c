#include "engine/types/hash.h"

#include <algorithm>
#include <vector>

#include "engine/structures/sample.h"
#include "engine/types/numbers.h"

namespace scoria {
namespace {

// A command that finds more fields expired than this leaves them all to the sweeper.
constexpr uint64_t kMaxRemovedByCommand = 32;
constexpr uint64_t kRemovedInOneSweep = 512;
constexpr uint64_t kNamesInOneBatch = 64;
// Bounds the tries that a random pick takes. Past it, the expired fields are enough to pay for a rebuild.
constexpr uint64_t kMaxHiddenPerShown = 8;

}  // namespace

Result<Hash> Hash::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kHash));
  return Open(*key);
}

Result<Hash> Hash::Open(Key& key) {
  Hash hash(key);
  if (hash.has_deadlines() && key.inner_deadline_ms() < key.txn().now_ms()) [[unlikely]] {
    SCORIA_TRY(hash.HideExpired());
    if (hash.hidden_count() <= kMaxRemovedByCommand) SCORIA_TRY(hash.RemoveHidden(kMaxRemovedByCommand));
  }
  return hash;
}

Status Hash::SweepExpiredFields(Key& key) {
  Hash hash(key);
  SCORIA_TRY(hash.HideExpired());
  return hash.RemoveHidden(kRemovedInOneSweep);
}

Status Hash::VisitRandom(Map::Visitor visit) {
  if (hidden_count() > kMaxHiddenPerShown * size()) SCORIA_TRY(Rebuild());
  if (hidden_count() == 0) return fields_.VisitRandom(visit);
  for (bool found = false; !found;) {
    std::string picked;
    SCORIA_TRY(fields_.VisitRandom([&](std::string_view field, std::string_view /*value*/) {
      picked = field;
      return Status::Ok();
    }));
    SCORIA_ASSIGN(found, VisitUnlessHidden(picked, visit));
  }
  return Status::Ok();
}

Status Hash::VisitSample(uint64_t count, Map::Visitor visit) { return VisitSampleOf(*this, count, visit); }

Result<bool> Hash::Put(std::string_view field, std::string_view value, OldDeadline old_deadline) {
  if (!exists()) key_.Reset(ValueType::kHash);
  if (!has_deadlines()) return fields_.Put(field, value);
  SCORIA_ASSIGN(const bool was_hidden, ReleaseDeadline(field, old_deadline));
  SCORIA_ASSIGN(const bool is_new, fields_.Put(field, value));
  return is_new || was_hidden;
}

Result<bool> Hash::PutIfAbsent(std::string_view field, std::string_view value) {
  SCORIA_ASSIGN(const std::optional<std::string_view> present, Get(field));
  if (present) return false;
  return Put(field, value);
}

Result<bool> Hash::Erase(std::string_view field) {
  if (!exists()) return false;
  bool was_hidden = false;
  if (has_deadlines()) {
    SCORIA_ASSIGN(was_hidden, ReleaseDeadline(field, OldDeadline::kClear));
  }
  SCORIA_ASSIGN(const bool erased, fields_.Erase(field));
  if (size() == 0) key_.Delete();
  return erased && !was_hidden;
}

Result<int64_t> Hash::AddInteger(std::string_view field, int64_t delta) {
  SCORIA_ASSIGN(const std::optional<std::string_view> text, Get(field));
  const std::optional<int64_t> value = ParseInteger(text.value_or("0"));
  if (!value) return Status::Invalid("hash value is not an integer");
  SCORIA_ASSIGN(const int64_t sum, AddIntegers(*value, delta));
  SCORIA_TRY(Put(field, IntegerText(sum).view(), OldDeadline::kKeep));
  key_.Notify(kHashEvent, "hincrby");
  return sum;
}

Result<std::string> Hash::AddLongDouble(std::string_view field, long double delta) {
  SCORIA_ASSIGN(const std::optional<std::string_view> text, Get(field));
  const std::optional<long double> value = ParseLongDouble(text.value_or("0"));
  if (!value) return Status::Invalid("hash value is not a float");
  SCORIA_ASSIGN(const long double sum, AddLongDoubles(*value, delta));
  std::string sum_text = FormatLongDouble(sum);
  SCORIA_TRY(Put(field, sum_text, OldDeadline::kKeep));
  key_.Notify(kHashEvent, "hincrbyfloat");
  return sum_text;
}

Result<std::optional<int64_t>> Hash::DeadlineOf(std::string_view field) {
  SCORIA_ASSIGN(const int64_t deadline_ms, deadlines().Of(field));
  if (deadlines().IsExpired(deadline_ms)) return std::nullopt;
  if (deadline_ms != kNoDeadline) return deadline_ms;
  SCORIA_ASSIGN(const std::optional<std::string_view> value, fields_.Get(field));
  if (!value) return std::nullopt;
  return kNoDeadline;
}

Result<Hash::DeadlineChange> Hash::ExpireAt(std::string_view field, int64_t deadline_ms, DeadlineCondition condition) {
  SCORIA_ASSIGN(const std::optional<int64_t> old_ms, DeadlineOf(field));
  if (!old_ms) return DeadlineChange::kNoField;
  if (!condition.Allows(*old_ms, deadline_ms)) return DeadlineChange::kUnchanged;
  if (deadline_ms <= key_.txn().now_ms()) {
    SCORIA_TRY(Erase(field));
    return DeadlineChange::kFieldDeleted;
  }
  // The clock has stepped back behind the mark, which would hide this field too.
  if (deadlines().IsExpired(deadline_ms)) SCORIA_TRY(Rebuild());
  SCORIA_TRY(deadlines().Change(field, *old_ms, deadline_ms));
  return DeadlineChange::kChanged;
}

Result<Hash::DeadlineChange> Hash::Persist(std::string_view field) {
  SCORIA_ASSIGN(const std::optional<int64_t> old_ms, DeadlineOf(field));
  if (!old_ms) return DeadlineChange::kNoField;
  if (*old_ms == kNoDeadline) return DeadlineChange::kUnchanged;
  SCORIA_TRY(deadlines().Change(field, *old_ms, kNoDeadline));
  return DeadlineChange::kChanged;
}

Result<std::optional<std::string_view>> Hash::GetUnlessHidden(std::string_view field) {
  SCORIA_ASSIGN(const int64_t deadline_ms, deadlines().Of(field));
  if (deadlines().IsExpired(deadline_ms)) return std::nullopt;
  return fields_.Get(field);
}

// Reading a deadline may add to the key's cached rows, which must not happen during a scan of them. So the names come
// first, a batch at a time.
Result<uint64_t> Hash::ScanPastHidden(uint64_t cursor, uint64_t count, Map::Visitor visit) {
  std::vector<std::string> names;
  const auto gather = [&](std::string_view field, std::string_view /*value*/) {
    names.emplace_back(field);
    return Status::Ok();
  };
  do {
    const uint64_t batch = std::min(count, kNamesInOneBatch);
    count -= batch;
    names.clear();
    SCORIA_ASSIGN(cursor, fields_.Scan(cursor, batch, gather));
    for (const std::string& field : names) SCORIA_TRY(VisitUnlessHidden(field, visit));
  } while (cursor != 0 && count > 0);
  return cursor;
}

Result<bool> Hash::VisitUnlessHidden(std::string_view field, Map::Visitor visit) {
  SCORIA_ASSIGN(const std::optional<std::string_view> value, GetUnlessHidden(field));
  if (value) SCORIA_TRY(visit(field, *value));
  return value.has_value();
}

Result<bool> Hash::ReleaseDeadline(std::string_view field, OldDeadline old_deadline) {
  if (old_deadline == OldDeadline::kKeep && hidden_count() == 0) return false;
  SCORIA_ASSIGN(const int64_t old_ms, deadlines().Of(field));
  const bool was_hidden = deadlines().IsExpired(old_ms);
  if (was_hidden || old_deadline == OldDeadline::kClear) SCORIA_TRY(deadlines().Change(field, old_ms, kNoDeadline));
  return was_hidden;
}

Status Hash::HideExpired() {
  const int64_t old_size = size();
  SCORIA_TRY(deadlines().MarkExpired());
  key_.txn().CountExpiredFields(old_size - size());
  if (size() == 0) key_.Delete();
  if (size() < old_size) key_.NotifyRemoval(kHashEvent, "hexpired");
  return Status::Ok();
}

Status Hash::RemoveHidden(uint64_t limit) {
  if (!exists()) return Status::Ok();
  SCORIA_ASSIGN(const std::vector<std::string> names, deadlines().TakeExpired(limit));
  for (const std::string& field : names) SCORIA_TRY(fields_.Erase(field));
  return Status::Ok();
}

Status Hash::Rebuild() {
  Hash copy(key_.txn().Scratch());
  copy.key_.Reset(ValueType::kHash, key_.deadline_ms());
  SCORIA_TRY(ForEach([&](std::string_view field, std::string_view value) { return copy.Put(field, value).status(); }));
  HashDeadlines copied_deadlines = copy.deadlines();
  SCORIA_TRY(deadlines().CopyUnexpiredTo(copied_deadlines));
  copy.key_.MoveTo(key_);
  return Status::Ok();
}

}  // namespace scoria
