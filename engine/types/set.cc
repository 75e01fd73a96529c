#include "engine/types/set.h"

#include <algorithm>
#include <string>

#include "engine/base/random.h"
#include "engine/types/numbers.h"
#include "engine/types/removal_budget.h"

namespace scoria {
namespace {

// Redis keeps the order of insertion no further.
constexpr int64_t kMaxInsertionOrderedSize = 128;
constexpr uint64_t kMembersPerScan = 1024;

// Both are as IntegerText writes them.
bool IsLowerInteger(std::string_view a, std::string_view b) {
  const bool is_negative = a.front() == '-';
  if (is_negative != (b.front() == '-')) return is_negative;
  if (is_negative) std::swap(a, b);
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

auto WithoutValues(Set::Visitor visit) {
  return [visit](std::string_view member, std::string_view /*value*/) { return visit(member); };
}

}  // namespace

Result<Set> Set::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kSet));
  return Set(*key);
}

Result<bool> Set::Contains(std::string_view member) {
  SCORIA_ASSIGN(const std::optional<std::string_view> value, members_.Get(member));
  return value.has_value();
}

Status Set::ForEach(Visitor visit) { return members_.ForEach(WithoutValues(visit)); }

Status Set::VisitWhile(StoppingVisitor visit) {
  bool go_on = true;
  const auto visit_unless_stopped = [&](std::string_view member) -> Status {
    if (!go_on) return Status::Ok();
    SCORIA_ASSIGN(go_on, visit(member));
    return Status::Ok();
  };
  uint64_t cursor = 0;
  // Pages start short, so that an early stop reads little.
  for (uint64_t count = 16; go_on; count = std::min(2 * count, kMembersPerScan)) {
    SCORIA_ASSIGN(cursor, Scan(cursor, count, visit_unless_stopped));
    if (cursor == 0) break;
  }
  return Status::Ok();
}

Result<uint64_t> Set::Scan(uint64_t cursor, uint64_t count, Visitor visit) {
  return members_.Scan(cursor, count, WithoutValues(visit));
}

Status Set::VisitRandom(Visitor visit) { return members_.VisitRandom(WithoutValues(visit)); }

Status Set::VisitSample(uint64_t count, Visitor visit) { return members_.VisitSample(count, WithoutValues(visit)); }

Result<bool> Set::Put(std::string_view member) {
  if (!exists()) {
    key_.Reset(ValueType::kSet);
    if (ParseInteger(member)) AscendingMark().SplicePacked(0, 0, "\x01");
  }
  if (is_ascending()) {
    if (ParseInteger(member)) return members_.PutInOrder(member, {}, IsLowerInteger);
    AscendingMark().SplicePacked(0, 1, {});
  }
  SCORIA_ASSIGN(const bool is_new, members_.Put(member, {}));
  if (is_new && is_packed() && size() > kMaxInsertionOrderedSize) SCORIA_TRY(members_.Unpack());
  return is_new;
}

Status Set::Add(std::string_view member) { return is_packed() ? Put(member).status() : members_.Add(member, {}); }

Result<bool> Set::Erase(std::string_view member) {
  SCORIA_ASSIGN(const bool erased, members_.Erase(member));
  if (erased) SCORIA_TRY(Tidy());
  return erased;
}

Status Set::PopRandom(int64_t count, Visitor visit) {
  if (count == size()) {
    SCORIA_TRY(ForEach(visit));
    Clear();
    return Status::Ok();
  }
  const RemovalBudget budget(key_.txn());
  std::string picked;
  for (; count > 0; --count) {
    if (!is_packed() && !budget.AllowsInPlace(count, size())) return PopByRebuilding(count, visit);
    SCORIA_TRY(VisitRandom([&](std::string_view member) {
      picked = member;
      return visit(member);
    }));
    SCORIA_TRY(members_.Remove(picked));
  }
  return Tidy();
}

// A pick passes over deleted rows. Copying a set that has few others keeps the cost of a pop constant on average.
Status Set::Tidy() {
  if (size() == 0) Clear();
  if (!members_.is_littered()) return Status::Ok();
  return PopByRebuilding(0, [](std::string_view /*member*/) { return Status::Ok(); });
}

Status Set::PopByRebuilding(int64_t count, Visitor visit) {
  Set copy = Scratch(key_.txn());
  uint64_t unseen = size();
  // Page by page, which lets the cache shed this set's rows as the copy grows.
  SCORIA_TRY(VisitWhile([&](std::string_view member) -> Result<bool> {
    const bool is_popped = static_cast<int64_t>(RandomBelow(unseen--)) < count;
    if (is_popped) --count;
    SCORIA_TRY(is_popped ? visit(member) : copy.Add(member));
    return true;
  }));
  copy.key_.SetDeadline(key_.deadline_ms());
  copy.MoveTo(key_);
  return Status::Ok();
}

}  // namespace scoria
