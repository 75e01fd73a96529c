#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/txn/transaction.h"
#include "engine/types/stream_records.h"

namespace scoria {

// A Redis stream's entries. Its groups are in stream_group.h. A missing key reads as an empty stream.
// Invariant: no entry's ID is above the last ID. The key may exist without entries.
// Threading: that of its transaction. It keeps a copy of the state, so only one at a time may be used on a key.
// Cost: that of StreamRecords.
class Stream {
 public:
  // It must not change the stream.
  using Visitor = absl::FunctionRef<void(const encoding::StreamEntry& entry)>;

  // The stream chooses what is left out. There is no sequence without `ms`.
  struct WantedId {
    std::optional<uint64_t> ms;
    std::optional<uint64_t> sequence;
  };

  // Trimming removes the entries below `min_id` if there is one, and otherwise the oldest beyond `max_size`.
  struct TrimRule {
    int64_t max_size = 0;
    std::optional<StreamId> min_id;
    bool in_whole_steps = false;
    int64_t max_removed = INT64_MAX;
  };

  static Result<Stream> Open(Transaction& txn, std::string_view name);
  // `key` is a stream or missing.
  static Result<Stream> Open(Key& key);

  Key& key() const { return records_.key(); }
  bool exists() const { return records_.key().exists(); }
  int64_t size() const { return records_.Count(StreamRecords::kEntries); }
  const encoding::StreamState& state() const { return state_; }
  // Of the oldest and the newest entry, or 0-0.
  Result<StreamId> FirstId() { return IdAt(0); }
  Result<StreamId> TopId() { return IdAt(size() - 1); }

  // The first `max_count` of the entries with `ids`, when they are read in `direction`.
  Result<RankRange> Select(StreamIdRange ids, int64_t max_count, Direction direction = Direction::kForward);
  Status Read(RankRange range, Visitor visit, Direction direction = Direction::kForward);
  // Returns whether there is such an entry.
  Result<bool> ReadOne(StreamId id, Visitor visit);
  Result<bool> Contains(StreamId id);

  // Makes a missing key an empty stream.
  void Create();
  // `strings` are fields and values in turn. Creates the stream if need be. `wanted` is not 0-0.
  Result<StreamId> Add(WantedId wanted, std::span<const std::string_view> strings);
  // Returns whether there was such an entry.
  Result<bool> Delete(StreamId id);
  // Returns how many entries it removed.
  Result<int64_t> Trim(const TrimRule& rule);
  // A `max_deleted_id` of 0-0 leaves that as it is. The stream exists.
  Status SetLastId(StreamId id, std::optional<int64_t> entries_added, StreamId max_deleted_id);

  // For filling a stream that has just been created: entries in ascending order, then a state that agrees with them.
  Status LoadEntry(const encoding::StreamEntry& entry);
  Status LoadState(StreamId last_id, uint64_t entries_added, StreamId max_deleted_id);

 private:
  friend class StreamGroup;

  explicit Stream(Key& key) : records_(key) {}

  Transaction& txn() const { return records_.key().txn(); }
  Result<StreamId> IdAt(int64_t rank);
  Result<StreamId> ChooseId(WantedId wanted);
  // For a new group or consumer.
  Result<uint64_t> NextNumber();

  StreamRecords records_;
  encoding::StreamState state_;
};

}  // namespace scoria
