#include "engine/types/stream.h"

#include <algorithm>
#include <string>

namespace scoria {
namespace {

// The default bounds of a node in Redis, which is what its approximate trimming removes at a time.
constexpr uint64_t kMaxStepEntries = 100;
constexpr uint64_t kMaxStepBytes = 4096;

encoding::SmallBytes KeyOf(StreamId id) { return encoding::StreamIdKey({}, id); }

uint64_t TrimStepFor(size_t entry_bytes) {
  return std::clamp<uint64_t>(kMaxStepBytes / std::max<size_t>(entry_bytes, 1), 1, kMaxStepEntries);
}

}  // namespace

Result<Stream> Stream::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kStream));
  return Open(*key);
}

Result<Stream> Stream::Open(Key& key) {
  Stream stream(key);
  SCORIA_ASSIGN(stream.state_, stream.records_.ReadState());
  return stream;
}

Result<RankRange> Stream::Select(StreamIdRange ids, int64_t max_count, Direction direction) {
  if (ids.first > ids.last || ids.first > state_.last_id) return RankRange();
  int64_t first = 0;
  int64_t end = size();
  if (ids.first != StreamId()) {
    SCORIA_ASSIGN(first, records_.CountBefore(StreamRecords::kEntries, KeyOf(ids.first)));
  }
  if (const std::optional<StreamId> beyond = ids.last.Next(); beyond && *beyond <= state_.last_id) {
    SCORIA_ASSIGN(end, records_.CountBefore(StreamRecords::kEntries, KeyOf(*beyond)));
  }
  const int64_t count = std::min(max_count, end - first);
  return RankRange{direction == Direction::kForward ? first : end - count, count};
}

Status Stream::Read(RankRange range, Visitor visit, Direction direction) {
  const auto decode = [&](std::string_view record) {
    visit(encoding::DecodeStreamEntry(record));
    return Status::Ok();
  };
  return records_.Read(StreamRecords::kEntries, range, decode, direction);
}

Result<bool> Stream::ReadOne(StreamId id, Visitor visit) {
  SCORIA_ASSIGN(const std::optional<int64_t> rank,
                records_.Find(StreamRecords::kEntries, KeyOf(id), [&](std::string_view record) {
                  visit(encoding::DecodeStreamEntry(record));
                  return Status::Ok();
                }));
  return rank.has_value();
}

Result<bool> Stream::Contains(StreamId id) {
  return ReadOne(id, [](const encoding::StreamEntry&) {});
}

void Stream::Create() {
  if (!exists()) records_.key().Reset(ValueType::kStream);
}

Result<StreamId> Stream::Add(WantedId wanted, std::span<const std::string_view> strings) {
  SCORIA_ASSIGN(const StreamId id, ChooseId(wanted));
  size_t bytes = 0;
  for (const std::string_view text : strings) bytes += text.size() + 1;
  SCORIA_TRY(txn().Spend(bytes));
  Create();
  SCORIA_TRY(records_.Append(StreamRecords::kEntries, encoding::EncodeStreamEntry(id, strings)));
  state_.last_id = id;
  ++state_.entries_added;
  records_.key().WakeWaiters();
  key().Notify(kStreamEvent, "xadd");
  state_.trim_step = TrimStepFor(bytes);
  SCORIA_TRY(records_.WriteState(state_));
  return id;
}

Result<bool> Stream::Delete(StreamId id) {
  SCORIA_ASSIGN(const std::optional<int64_t> rank,
                records_.Find(StreamRecords::kEntries, KeyOf(id), [](std::string_view) { return Status::Ok(); }));
  if (!rank) return false;
  SCORIA_TRY(records_.Erase(StreamRecords::kEntries, {*rank, 1}));
  state_.max_deleted_id = std::max(state_.max_deleted_id, id);
  SCORIA_TRY(records_.WriteState(state_));
  return true;
}

Result<int64_t> Stream::Trim(const TrimRule& rule) {
  const int64_t old_size = size();
  int64_t count = old_size - rule.max_size;
  if (rule.min_id) {
    SCORIA_ASSIGN(count, records_.CountBefore(StreamRecords::kEntries, KeyOf(*rule.min_id)));
  }
  count = std::min(count, rule.max_removed);
  if (count > 0 && count < old_size && rule.in_whole_steps) {
    // Steps count from the first entry ever, so one that exact trimming has begun is finished first.
    const uint64_t gone = state_.entries_added - old_size + count;
    count -= static_cast<int64_t>(gone % std::max<uint64_t>(state_.trim_step, 1));
  }
  if (count <= 0) return 0;
  SCORIA_TRY(records_.Erase(StreamRecords::kEntries, {0, count}));
  key().Notify(kStreamEvent, "xtrim");
  return count;
}

Status Stream::SetLastId(StreamId id, std::optional<int64_t> entries_added, StreamId max_deleted_id) {
  if (id < state_.max_deleted_id) {
    return Status::Invalid("The ID specified in XSETID is smaller than current max_deleted_entry_id");
  }
  SCORIA_ASSIGN(const StreamId top, TopId());
  if (id < top) return Status::Invalid("The ID specified in XSETID is smaller than the target stream top item");
  if (entries_added && *entries_added < size()) {
    return Status::Invalid("The entries_added specified in XSETID is smaller than the target stream length");
  }
  state_.last_id = id;
  if (entries_added) state_.entries_added = *entries_added;
  if (max_deleted_id != StreamId()) state_.max_deleted_id = max_deleted_id;
  key().Notify(kStreamEvent, "xsetid");
  return records_.WriteState(state_);
}

Status Stream::LoadEntry(const encoding::StreamEntry& entry) {
  state_.trim_step = TrimStepFor(entry.strings.size());
  return records_.Append(StreamRecords::kEntries, encoding::EncodeStreamEntry(entry));
}

Status Stream::LoadState(StreamId last_id, uint64_t entries_added, StreamId max_deleted_id) {
  state_.last_id = last_id;
  state_.entries_added = entries_added;
  state_.max_deleted_id = max_deleted_id;
  return records_.WriteState(state_);
}

Result<StreamId> Stream::IdAt(int64_t rank) {
  StreamId id;
  SCORIA_TRY(Read({rank, size() > 0 ? 1 : 0}, [&](const encoding::StreamEntry& entry) { id = entry.id; }));
  return id;
}

Result<StreamId> Stream::ChooseId(WantedId wanted) {
  const std::optional<StreamId> least = state_.last_id.Next();
  if (!least) return Status::Invalid("The stream has exhausted the last possible ID, unable to add more items");
  if (!wanted.ms) return std::max(*least, StreamId{static_cast<uint64_t>(txn().now_ms()), 0});
  const StreamId id = {*wanted.ms, wanted.sequence.value_or(*wanted.ms == least->ms ? least->sequence : 0)};
  if (id >= *least) return id;
  return Status::Invalid("The ID specified in XADD is equal or smaller than the target stream top item");
}

Result<uint64_t> Stream::NextNumber() {
  ++state_.last_number;
  SCORIA_TRY(records_.WriteState(state_));
  return state_.last_number;
}

}  // namespace scoria
