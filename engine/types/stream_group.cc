#include "engine/types/stream_group.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <string>

namespace scoria {
namespace {

using encoding::StreamEntry;
using encoding::StreamPrefix;
using enum StreamRecords::Kind;

constexpr int64_t kUnknown = encoding::GroupRecord::kUnknown;
// A walk may not change the stream, so IDs are collected and then acted on, this many at a time.
constexpr int64_t kBatchSize = 128;
constexpr int64_t kLookedAtPerClaimed = 10;

// Where an ID stands among all the entries that a stream ever had. Deletions can make that unknowable. Clients see
// when it is, so this goes by the few figures that Redis goes by, although ranks could often tell more.
struct History {
  const encoding::StreamState& state;
  int64_t size;
  StreamId first_id;

  int64_t added() const { return static_cast<int64_t>(state.entries_added); }
  bool HasHolesFrom(StreamId id) const {
    return size > 0 && state.max_deleted_id != StreamId() && state.max_deleted_id >= id;
  }

  int64_t AddedUpTo(StreamId id) const {
    if (added() == 0 || id == state.last_id || (size == 0 && id < state.last_id)) return added();
    if (id > state.last_id || id > first_id || HasHolesFrom(first_id)) return kUnknown;
    if (id != StreamId() && id < state.max_deleted_id) return kUnknown;
    return added() - size + (id == first_id ? 1 : 0);
  }
};

// Counters that clients have set may lie at the edge of the range.
int64_t WrappingSum(uint64_t a, uint64_t b) { return static_cast<int64_t>(a + b); }

}  // namespace

Result<std::optional<StreamGroup>> StreamGroup::Find(Stream& stream, std::string_view name) {
  encoding::GroupRecord group;
  SCORIA_ASSIGN(const std::optional<int64_t> rank,
                stream.records_.Find(kGroups, encoding::StreamNameKey({}, name), [&](std::string_view record) {
                  group = encoding::DecodeGroup(record);
                  return Status::Ok();
                }));
  if (!rank) return std::nullopt;
  return StreamGroup(stream, *rank, std::move(group));
}

Status StreamGroup::ForEach(Stream& stream, absl::FunctionRef<Status(StreamGroup& group)> visit) {
  int64_t rank = 0;
  return stream.records_.Read(kGroups, {0, Count(stream)}, [&](std::string_view record) {
    StreamGroup group(stream, rank++, encoding::DecodeGroup(record));
    return visit(group);
  });
}

Result<bool> StreamGroup::Create(Stream& stream, std::string_view name, StreamId last_id, int64_t entries_read) {
  SCORIA_ASSIGN(const std::optional<StreamGroup> old, Find(stream, name));
  if (old) return false;
  stream.Create();
  SCORIA_ASSIGN(const uint64_t number, stream.NextNumber());
  SCORIA_TRY(
      stream.records_.Insert(kGroups, encoding::EncodeGroup({std::string(name), number, last_id, entries_read})));
  stream.key().Notify(kStreamEvent, "xgroup-create");
  return true;
}

Result<std::optional<int64_t>> StreamGroup::Lag() {
  SCORIA_ASSIGN(const StreamId first_id, stream_->FirstId());
  const History history = {stream_->state(), stream_->size(), first_id};
  if (history.added() == 0 || history.size == 0) return 0;
  if (record_.last_id < first_id && !history.HasHolesFrom(first_id)) return history.size;
  const bool counter_holds = record_.entries_read != kUnknown && !history.HasHolesFrom(record_.last_id);
  const int64_t read = counter_holds ? record_.entries_read : history.AddedUpTo(record_.last_id);
  if (read == kUnknown) return std::nullopt;
  return WrappingSum(history.added(), 0 - static_cast<uint64_t>(read));
}

Status StreamGroup::MoveTo(StreamId last_id, int64_t entries_read) {
  record_.last_id = last_id;
  record_.entries_read = entries_read;
  return records().Replace(kGroups, rank_, encoding::EncodeGroup(record_));
}

Status StreamGroup::Destroy() {
  for (const StreamRecords::Kind kind : {kPending, kOwned, kConsumers}) {
    SCORIA_ASSIGN(const RankRange range,
                  records().Between(kind, StreamPrefix(record_.number), StreamPrefix(record_.number + 1)));
    SCORIA_TRY(records().Erase(kind, range));
  }
  records().key().WakeWaiters();
  stream_->key().Notify(kStreamEvent, "xgroup-destroy");
  return records().Erase(kGroups, {rank_, 1});
}

Result<int64_t> StreamGroup::CountConsumers() {
  SCORIA_ASSIGN(const RankRange range, ConsumerRanks());
  return range.count;
}

Status StreamGroup::ForEachConsumer(absl::FunctionRef<Status(const Consumer& consumer)> visit) {
  SCORIA_ASSIGN(const RankRange range, ConsumerRanks());
  return records().Read(kConsumers, range,
                        [&](std::string_view record) { return visit(encoding::DecodeConsumer(record)); });
}

Result<std::optional<StreamGroup::Consumer>> StreamGroup::FindConsumer(std::string_view name) {
  Consumer consumer;
  SCORIA_ASSIGN(const std::optional<int64_t> rank, LoadConsumer(name, consumer));
  if (!rank) return std::nullopt;
  return consumer;
}

Result<StreamGroup::Consumer> StreamGroup::Greet(std::string_view name) {
  Consumer consumer;
  SCORIA_ASSIGN(const std::optional<int64_t> rank, LoadConsumer(name, consumer));
  const int64_t now_ms = stream_->txn().now_ms();
  if (rank && consumer.seen_ms == now_ms) return consumer;
  consumer.seen_ms = now_ms;
  if (rank) {
    SCORIA_TRY(records().Replace(kConsumers, *rank, encoding::EncodeConsumer(record_.number, consumer)));
    return consumer;
  }
  consumer.name = name;
  SCORIA_TRY(AddConsumer(consumer));
  stream_->key().Notify(kStreamEvent, "xgroup-createconsumer");
  return consumer;
}

Result<int64_t> StreamGroup::DeleteConsumer(std::string_view name) {
  Consumer consumer;
  SCORIA_ASSIGN(const std::optional<int64_t> rank, LoadConsumer(name, consumer));
  if (!rank) return 0;
  SCORIA_ASSIGN(const RankRange owned, PendingRanks(&consumer));
  SCORIA_ASSIGN(const RankRange all, PendingRanks(nullptr));
  if (owned.count == all.count) {
    SCORIA_TRY(records().Erase(kPending, all));
  } else {
    SCORIA_TRY(ForEachOwned(owned, [&](const Ranked& found) { return records().Erase(kPending, {found.rank, 1}); }));
  }
  SCORIA_TRY(records().Erase(kOwned, owned));
  SCORIA_TRY(records().Erase(kConsumers, {*rank, 1}));
  stream_->key().Notify(kStreamEvent, "xgroup-delconsumer");
  return owned.count;
}

Result<int64_t> StreamGroup::CountPending(const Consumer* owner) {
  SCORIA_ASSIGN(const RankRange range, PendingRanks(owner));
  return range.count;
}

Status StreamGroup::ReadPending(const Consumer* owner, StreamIdRange ids, PendingVisitor visit) {
  SCORIA_ASSIGN(const RankRange range, PendingRanks(owner, ids));
  if (owner == nullptr) {
    return records().ReadWhile(kPending, range, [&](std::string_view record) -> Result<bool> {
      const Pending pending = encoding::TakePending(record);
      return visit(pending, record);
    });
  }
  return records().ReadWhile(kOwned, range, [&](std::string_view record) -> Result<bool> {
    SCORIA_ASSIGN(const Ranked found, RequirePending(encoding::DecodeOwnedId(record)));
    return visit(found.pending, owner->name);
  });
}

Result<StreamIdRange> StreamGroup::PendingBounds() {
  SCORIA_ASSIGN(const RankRange range, PendingRanks(nullptr));
  SCORIA_ASSIGN(const Ranked first, PendingAt(range.first));
  SCORIA_ASSIGN(const Ranked last, PendingAt(range.end() - 1));
  return StreamIdRange{first.pending.id, last.pending.id};
}

Result<bool> StreamGroup::Acknowledge(StreamId id) {
  SCORIA_ASSIGN(const std::optional<Ranked> found, FindPending(id));
  if (found) SCORIA_TRY(Drop(*found));
  return found.has_value();
}

Status StreamGroup::Deliver(RankRange entries, Consumer* owner, Stream::Visitor visit) {
  History history = {stream_->state(), stream_->size(), {}};
  // The oldest entry may be far away on disk, and usually does not matter.
  if (entries.first == 0 || record_.entries_read == kUnknown || history.HasHolesFrom(record_.last_id)) {
    SCORIA_ASSIGN(history.first_id, stream_->FirstId());
  }
  StreamId last_id = record_.last_id;
  int64_t read = record_.entries_read;
  for (int64_t rank = entries.first; rank < entries.end(); rank += kBatchSize) {
    absl::InlinedVector<StreamId, kBatchSize> ids;
    SCORIA_TRY(stream_->Read({rank, std::min(kBatchSize, entries.end() - rank)}, [&](const StreamEntry& entry) {
      visit(entry);
      ids.push_back(entry.id);
    }));
    for (const StreamId id : ids) {
      const bool counter_holds = read != kUnknown && last_id >= history.first_id && !history.HasHolesFrom(last_id);
      read = counter_holds ? WrappingSum(read, 1) : history.AddedUpTo(id);
      last_id = id;
      if (owner == nullptr) continue;
      // It may be pending still, if the group was moved back.
      SCORIA_ASSIGN(const std::optional<Ranked> old, FindPending(id));
      SCORIA_TRY(Assign(old, *owner, {.id = id, .delivered_ms = stream_->txn().now_ms(), .deliveries = 1}));
    }
  }
  if (owner != nullptr) SCORIA_TRY(NoteActive(*owner));
  return MoveTo(last_id, read);
}

Result<int64_t> StreamGroup::Redeliver(const Consumer& owner, StreamId first, int64_t max_count, Stream::Visitor visit,
                                       IdVisitor visit_lost) {
  SCORIA_ASSIGN(RankRange owned, PendingRanks(&owner, {first}));
  owned.count = std::min(owned.count, max_count);
  SCORIA_TRY(ForEachOwned(owned, [&](const Ranked& old) {
    const StreamId id = old.pending.id;
    SCORIA_ASSIGN(const bool is_there, stream_->ReadOne(id, visit));
    if (is_there) return Assign(old, owner, {id, stream_->txn().now_ms(), old.pending.deliveries + 1});
    visit_lost(id);
    return Status::Ok();
  }));
  return owned.count;
}

Status StreamGroup::Claim(StreamId id, Consumer& owner, const ClaimRule& rule, Stream::Visitor visit) {
  SCORIA_ASSIGN(const std::optional<Ranked> old, FindPending(id));
  const bool is_wanted = old ? IsIdleEnough(old->pending, rule) : rule.takes_any_entry;
  SCORIA_ASSIGN(const bool is_there, is_wanted ? stream_->ReadOne(id, visit) : stream_->Contains(id));
  if (!is_there) return old ? Drop(*old) : Status::Ok();
  return is_wanted ? HandOver(id, old, owner, rule) : Status::Ok();
}

Result<StreamGroup::Sweep> StreamGroup::ClaimFrom(StreamId first, int64_t max_count, Consumer& owner,
                                                  const ClaimRule& rule, Stream::Visitor visit) {
  SCORIA_ASSIGN(const RankRange range, PendingRanks(nullptr, {first}));
  Sweep sweep;
  for (int64_t seen = 0; seen < range.count; ++seen) {
    SCORIA_ASSIGN(const Ranked old, PendingAt(range.first + seen));
    const StreamId id = old.pending.id;
    if (sweep.claimed + sweep.lost == max_count || seen / kLookedAtPerClaimed == max_count) {
      sweep.next = id;
      break;
    }
    const bool is_wanted = IsIdleEnough(old.pending, rule);
    SCORIA_ASSIGN(const bool is_there, is_wanted ? stream_->ReadOne(id, visit) : stream_->Contains(id));
    if (!is_there) {
      if (sweep.lost++ == 0) sweep.first_lost = id;
    } else if (is_wanted) {
      SCORIA_TRY(HandOver(id, old, owner, rule));
      ++sweep.claimed;
    }
  }
  return sweep;
}

Status StreamGroup::DropLost(const Sweep& sweep, IdVisitor visit) {
  if (sweep.lost == 0) return Status::Ok();
  SCORIA_ASSIGN(int64_t rank, records().CountBefore(kPending, PendingKey(sweep.first_lost)));
  for (int64_t left = sweep.lost; left > 0;) {
    SCORIA_ASSIGN(const Ranked old, PendingAt(rank));
    SCORIA_ASSIGN(const bool is_there, stream_->Contains(old.pending.id));
    if (is_there) {
      ++rank;
      continue;
    }
    visit(old.pending.id);
    SCORIA_TRY(Drop(old));
    --left;
  }
  return Status::Ok();
}

Result<bool> StreamGroup::LoadPending(const Pending& pending) {
  SCORIA_ASSIGN(const std::optional<Ranked> old, FindPending(pending.id));
  if (!old) SCORIA_TRY(records().Insert(kPending, encoding::EncodePending(record_.number, pending, {})));
  return !old;
}

Result<bool> StreamGroup::LoadNewConsumer(Consumer& consumer) {
  SCORIA_ASSIGN(const std::optional<Consumer> old, FindConsumer(consumer.name));
  if (!old) SCORIA_TRY(AddConsumer(consumer));
  return !old;
}

// Numbers start at 1, so 0 is nobody.
Result<bool> StreamGroup::LoadOwner(StreamId id, const Consumer& owner) {
  SCORIA_ASSIGN(const std::optional<Ranked> old, FindPending(id));
  if (!old || old->pending.owner != 0) return false;
  SCORIA_TRY(Assign(old, owner, old->pending));
  return true;
}

Result<int64_t> StreamGroup::EstimateEntriesRead(Stream& stream, StreamId last_id) {
  SCORIA_ASSIGN(const StreamId first_id, stream.FirstId());
  return History{stream.state(), stream.size(), first_id}.AddedUpTo(last_id);
}

Result<RankRange> StreamGroup::ConsumerRanks() {
  return records().Between(kConsumers, StreamPrefix(record_.number), StreamPrefix(record_.number + 1));
}

Result<std::optional<int64_t>> StreamGroup::LoadConsumer(std::string_view name, Consumer& consumer) {
  return records().Find(kConsumers, encoding::StreamNameKey(StreamPrefix(record_.number), name),
                        [&](std::string_view record) {
                          consumer = encoding::DecodeConsumer(record);
                          return Status::Ok();
                        });
}

Status StreamGroup::AddConsumer(Consumer& consumer) {
  SCORIA_ASSIGN(consumer.number, stream_->NextNumber());
  return records().Insert(kConsumers, encoding::EncodeConsumer(record_.number, consumer));
}

Status StreamGroup::NoteActive(Consumer& consumer) {
  const int64_t now_ms = stream_->txn().now_ms();
  if (std::exchange(consumer.active_ms, now_ms) == now_ms) return Status::Ok();
  SCORIA_ASSIGN(
      const int64_t rank,
      records().CountBefore(kConsumers, encoding::StreamNameKey(StreamPrefix(record_.number), consumer.name)));
  return records().Replace(kConsumers, rank, encoding::EncodeConsumer(record_.number, consumer));
}

// In the index by owner, if there is an owner.
Result<RankRange> StreamGroup::PendingRanks(const Consumer* owner, StreamIdRange ids) {
  if (owner == nullptr) return records().WithIds(kPending, StreamPrefix(record_.number), ids);
  return records().WithIds(kOwned, StreamPrefix(record_.number, owner->number), ids);
}

Result<StreamGroup::Ranked> StreamGroup::PendingAt(int64_t rank) {
  Ranked found = {.rank = rank};
  SCORIA_TRY(records().Read(kPending, {rank, 1}, [&](std::string_view record) {
    found.pending = encoding::TakePending(record);
    return Status::Ok();
  }));
  return found;
}

Result<std::optional<StreamGroup::Ranked>> StreamGroup::FindPending(StreamId id) {
  Pending pending;
  SCORIA_ASSIGN(const std::optional<int64_t> rank,
                records().Find(kPending, PendingKey(id), [&](std::string_view record) {
                  pending = encoding::TakePending(record);
                  return Status::Ok();
                }));
  if (!rank) return std::nullopt;
  return Ranked{*rank, pending};
}

Result<StreamGroup::Ranked> StreamGroup::RequirePending(StreamId id) {
  SCORIA_ASSIGN(const std::optional<Ranked> found, FindPending(id));
  if (!found) return Status(Error::kDamaged, "a consumer owns an entry that is not pending");
  return *found;
}

Status StreamGroup::ForEachOwned(RankRange owned, absl::FunctionRef<Status(const Ranked& ranked)> visit) {
  for (int64_t rank = owned.first; rank < owned.end(); rank += kBatchSize) {
    absl::InlinedVector<StreamId, kBatchSize> ids;
    SCORIA_TRY(records().Read(kOwned, {rank, std::min(kBatchSize, owned.end() - rank)}, [&](std::string_view record) {
      ids.push_back(encoding::DecodeOwnedId(record));
      return Status::Ok();
    }));
    for (const StreamId id : ids) {
      SCORIA_ASSIGN(const Ranked found, RequirePending(id));
      SCORIA_TRY(visit(found));
    }
  }
  return Status::Ok();
}

encoding::SmallBytes StreamGroup::PendingKey(StreamId id) const {
  return encoding::StreamIdKey(StreamPrefix(record_.number), id);
}

encoding::SmallBytes StreamGroup::OwnedKey(uint64_t owner, StreamId id) const {
  return encoding::StreamIdKey(StreamPrefix(record_.number, owner), id);
}

Status StreamGroup::Assign(const std::optional<Ranked>& old, const Consumer& owner, Pending pending) {
  pending.owner = owner.number;
  const std::string record = encoding::EncodePending(record_.number, pending, owner.name);
  SCORIA_TRY(old ? records().Replace(kPending, old->rank, record) : records().Insert(kPending, record));
  if (old && old->pending.owner == owner.number) return Status::Ok();
  if (old) SCORIA_TRY(records().Remove(kOwned, OwnedKey(old->pending.owner, pending.id)));
  return records().Insert(kOwned, OwnedKey(owner.number, pending.id));
}

Status StreamGroup::Drop(const Ranked& ranked) {
  SCORIA_TRY(records().Erase(kPending, {ranked.rank, 1}));
  return records().Remove(kOwned, OwnedKey(ranked.pending.owner, ranked.pending.id));
}

// After the clock was set back, an entry can have been delivered in the future.
bool StreamGroup::IsIdleEnough(const Pending& pending, const ClaimRule& rule) const {
  return rule.min_idle_ms <= 0 || stream_->txn().now_ms() - pending.delivered_ms >= rule.min_idle_ms;
}

Status StreamGroup::HandOver(StreamId id, const std::optional<Ranked>& old, Consumer& owner, const ClaimRule& rule) {
  const uint64_t deliveries = (old ? old->pending.deliveries : 1) + (rule.counts_as_delivery ? 1 : 0);
  SCORIA_TRY(Assign(old, owner, {id, rule.delivered_ms, rule.deliveries.value_or(deliveries)}));
  return NoteActive(owner);
}

}  // namespace scoria
