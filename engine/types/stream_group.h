#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/types/stream.h"

namespace scoria {

// A consumer group, with its consumers and the entries that they have yet to acknowledge. It ends with its Stream, or
// when another group of that stream is created or destroyed. Visitors must not change the stream.
// Invariant: the index by owner holds exactly the pending entries, and each owner is a consumer of the group.
// Cost: O(log n) for each entry or consumer touched. Counts are differences of ranks, so none is stored.
class StreamGroup {
 public:
  using Consumer = encoding::ConsumerRecord;
  using Pending = encoding::PendingRecord;
  // Returns whether to go on.
  using PendingVisitor = absl::FunctionRef<bool(const Pending& pending, std::string_view owner_name)>;
  using IdVisitor = absl::FunctionRef<void(StreamId id)>;

  // Which pending entries may change hands, and what becomes of them.
  struct ClaimRule {
    int64_t min_idle_ms = 0;
    int64_t delivered_ms = 0;
    std::optional<uint64_t> deliveries;  // In place of the old count.
    bool counts_as_delivery = true;
    bool takes_any_entry = false;  // Even one that is not pending.
  };

  struct Sweep {
    int64_t claimed = 0;
    int64_t lost = 0;  // Pending, but no longer in the stream.
    StreamId first_lost;
    StreamId next;  // Where to go on, or 0-0 at the end.
  };

  static int64_t Count(const Stream& stream) { return stream.records_.Count(StreamRecords::kGroups); }
  static Result<std::optional<StreamGroup>> Find(Stream& stream, std::string_view name);
  // In the order of their names, as for consumers.
  static Status ForEach(Stream& stream, absl::FunctionRef<Status(StreamGroup& group)> visit);
  // Returns whether the name is new. Creates the stream if need be.
  static Result<bool> Create(Stream& stream, std::string_view name, StreamId last_id, int64_t entries_read);

  const encoding::GroupRecord& record() const { return record_; }
  // How many entries have yet to be delivered, if Redis could tell.
  Result<std::optional<int64_t>> Lag();
  Status MoveTo(StreamId last_id, int64_t entries_read);
  Status Destroy();

  Result<int64_t> CountConsumers();
  Status ForEachConsumer(absl::FunctionRef<Status(const Consumer& consumer)> visit);
  Result<std::optional<Consumer>> FindConsumer(std::string_view name);
  // Notes that a consumer was heard from, and creates it if need be.
  Result<Consumer> Greet(std::string_view name);
  // Drops its pending entries too, and returns how many it had.
  Result<int64_t> DeleteConsumer(std::string_view name);

  // These two cover the whole group if `owner` is null.
  Result<int64_t> CountPending(const Consumer* owner);
  Status ReadPending(const Consumer* owner, StreamIdRange ids, PendingVisitor visit);
  // Some entry is pending.
  Result<StreamIdRange> PendingBounds();
  // Returns whether the entry was pending.
  Result<bool> Acknowledge(StreamId id);

  // Visits entries that follow the last delivered one, and moves past them. With an `owner`, they become pending.
  Status Deliver(RankRange entries, Consumer* owner, Stream::Visitor visit);
  // Delivers again what `owner` has pending from `first` on, and returns how many entries that was.
  Result<int64_t> Redeliver(const Consumer& owner, StreamId first, int64_t max_count, Stream::Visitor visit,
                            IdVisitor visit_lost);
  // Visits the entry if it goes to `owner`. One that has left the stream stops being pending.
  Status Claim(StreamId id, Consumer& owner, const ClaimRule& rule, Stream::Visitor visit);
  // Claims pending entries from `first` on, until `max_count` are claimed or lost, or ten times as many looked at.
  // The lost stay pending until DropLost, so that no list of them need be kept.
  Result<Sweep> ClaimFrom(StreamId first, int64_t max_count, Consumer& owner, const ClaimRule& rule,
                          Stream::Visitor visit);
  Status DropLost(const Sweep& sweep, IdVisitor visit);

  // For filling a new group from a dump. Each returns false for what is there already. A pending entry has no owner
  // until LoadOwner, which must follow for each, and which also returns false for an entry that is not pending.
  Result<bool> LoadPending(const Pending& pending);
  Result<bool> LoadNewConsumer(Consumer& consumer);  // It gives the consumer its number.
  Result<bool> LoadOwner(StreamId id, const Consumer& owner);
  // How many entries a group at `last_id` has read, if Redis could tell.
  static Result<int64_t> EstimateEntriesRead(Stream& stream, StreamId last_id);

 private:
  struct Ranked {
    int64_t rank = 0;
    Pending pending;
  };

  StreamGroup(Stream& stream, int64_t rank, encoding::GroupRecord record)
      : stream_(&stream), rank_(rank), record_(std::move(record)) {}

  StreamRecords& records() const { return stream_->records_; }
  Result<RankRange> ConsumerRanks();
  Result<std::optional<int64_t>> LoadConsumer(std::string_view name, Consumer& consumer);
  Status AddConsumer(Consumer& consumer);
  Status NoteActive(Consumer& consumer);

  Result<RankRange> PendingRanks(const Consumer* owner, StreamIdRange ids = {});
  Result<Ranked> PendingAt(int64_t rank);
  Result<std::optional<Ranked>> FindPending(StreamId id);
  Result<Ranked> RequirePending(StreamId id);
  // `visit` may change anything but the index by owner.
  Status ForEachOwned(RankRange owned, absl::FunctionRef<Status(const Ranked& ranked)> visit);
  encoding::SmallBytes PendingKey(StreamId id) const;
  encoding::SmallBytes OwnedKey(uint64_t owner, StreamId id) const;
  // `old` is what was pending under that ID.
  Status Assign(const std::optional<Ranked>& old, const Consumer& owner, Pending pending);
  Status Drop(const Ranked& ranked);
  bool IsIdleEnough(const Pending& pending, const ClaimRule& rule) const;
  Status HandOver(StreamId id, const std::optional<Ranked>& old, Consumer& owner, const ClaimRule& rule);

  Stream* stream_;
  int64_t rank_;
  encoding::GroupRecord record_;
};

}  // namespace scoria
