#include "engine/types/hash_deadlines.h"

#include <algorithm>

#include "engine/txn/transaction.h"

namespace scoria {
namespace {

using encoding::DecodeFieldDeadline;
using encoding::EncodeFieldDeadline;

// Part 0 holds the fields themselves.
constexpr int kByFieldPart = 1;
constexpr int kByTimePart = 2;
constexpr int kMarkPart = 3;

constexpr size_t kMaxTakenBytes = 256 << 10;

}  // namespace

HashDeadlines::HashDeadlines(Key& key)
    : key_(key),
      by_field_(key, kByFieldPart),
      by_time_(key, Tree::Order::kSorted, kByTimePart),
      mark_(key, encoding::Family::kBytes, kMarkPart) {}

Result<int64_t> HashDeadlines::Of(std::string_view field) {
  SCORIA_ASSIGN(const std::optional<std::string_view> stored, by_field_.Get(field));
  return stored ? DecodeFieldDeadline(*stored).deadline_ms : kNoDeadline;
}

Status HashDeadlines::Change(std::string_view field, int64_t old_ms, int64_t new_ms) {
  if (old_ms == new_ms) return Status::Ok();
  if (old_ms != kNoDeadline) {
    SCORIA_ASSIGN(const uint64_t rank, by_time_.LowerBound(EncodeFieldDeadline(old_ms, field)));
    if (rank == by_time_.size()) return {Error::kDamaged, "the indexes of a hash's deadlines disagree"};
    SCORIA_TRY(by_time_.Erase(rank, 1));
    if (IsExpired(old_ms)) SetExpired({expired().count - 1, expired().through_ms});
  }
  if (new_ms == kNoDeadline) {
    SCORIA_TRY(by_field_.Erase(field));
    if (by_field_.size() == 0) key_.SetInnerDeadline(kNoDeadline);
    return Status::Ok();
  }
  SCORIA_TRY(by_field_.Put(field, EncodeFieldDeadline(new_ms)));
  SCORIA_TRY(by_time_.InsertSorted(EncodeFieldDeadline(new_ms, field)));
  // It is not moved later here, which would take a look at the earliest deadline for each change.
  if (key_.inner_deadline_ms() == kNoDeadline || new_ms < key_.inner_deadline_ms()) key_.SetInnerDeadline(new_ms);
  return Status::Ok();
}

Status HashDeadlines::MarkExpired() {
  SCORIA_ASSIGN(const uint64_t count, by_time_.LowerBound(EncodeFieldDeadline(key_.txn().now_ms())));
  if (count <= expired_count()) return Status::Ok();
  SCORIA_ASSIGN(const int64_t through_ms, DeadlineAt(count - 1));
  SetExpired({count, through_ms});
  return Status::Ok();
}

Result<std::vector<std::string>> HashDeadlines::TakeExpired(uint64_t limit) {
  const encoding::ExpiredFields before = expired();
  std::vector<std::string> fields;
  size_t bytes = 0;
  SCORIA_TRY(by_time_.Visit(0, std::min(limit, before.count), Direction::kForward,
                            [&](std::string_view entry) -> Result<bool> {
                              bytes += fields.emplace_back(DecodeFieldDeadline(entry).field).size();
                              return bytes < kMaxTakenBytes;
                            }));
  SCORIA_TRY(by_time_.Erase(0, fields.size()));
  for (const std::string& field : fields) SCORIA_TRY(by_field_.Erase(field));
  SetExpired({before.count - fields.size(), before.through_ms});

  if (fields.size() < before.count) {
    // Still due, but behind every other key that is.
    key_.SetInnerDeadline(key_.txn().now_ms() - 1);
  } else if (by_time_.size() == 0) {
    key_.SetInnerDeadline(kNoDeadline);
  } else {
    SCORIA_ASSIGN(const int64_t earliest_ms, DeadlineAt(0));
    key_.SetInnerDeadline(earliest_ms);
  }
  return fields;
}

Status HashDeadlines::CopyUnexpiredTo(HashDeadlines& target) {
  const uint64_t first = expired_count();
  return by_time_.Visit(first, by_time_.size() - first, Direction::kForward,
                        [&](std::string_view entry) -> Result<bool> {
                          const auto [deadline_ms, field] = DecodeFieldDeadline(entry);
                          SCORIA_TRY(target.Change(field, kNoDeadline, deadline_ms));
                          return true;
                        });
}

void HashDeadlines::SetExpired(const encoding::ExpiredFields& expired) {
  const size_t old_size = mark_.packed().size();
  if (old_size > 0 || expired.count > 0) mark_.SplicePacked(0, old_size, encoding::EncodeExpiredFields(expired));
}

Result<int64_t> HashDeadlines::DeadlineAt(uint64_t rank) {
  SCORIA_ASSIGN(const std::string entry, by_time_.At(rank));
  return DecodeFieldDeadline(entry).deadline_ms;
}

}  // namespace scoria
