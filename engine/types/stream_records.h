#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "encoding/values/stream.h"
#include "engine/structures/tree.h"
#include "engine/types/ranks.h"

namespace scoria {

// Both ends belong to it.
struct StreamIdRange {
  StreamId first;
  StreamId last = StreamId::Max();
};

// The parts of a stream's key: its state, and five sorted trees of records that are found by the key they start with.
// Cost: O(log n) for each call, plus the records that it covers. When a command changes more than one transaction can
// stage, the stream is copied to a new collection, which is committed in pieces and so takes any number of changes.
class StreamRecords {
 public:
  // The numbers of the parts.
  enum Kind { kEntries = 0, kGroups = 2, kConsumers = 3, kPending = 4, kOwned = 5 };
  // Visitors must not change the stream.
  using Visitor = absl::FunctionRef<Status(std::string_view record)>;

  explicit StreamRecords(Key& key) : key_(key) {}

  Key& key() const { return key_; }
  Result<encoding::StreamState> ReadState();
  Status WriteState(const encoding::StreamState& state);

  int64_t Count(Kind kind) const { return static_cast<int64_t>(TreeOf(kind).size()); }
  Result<int64_t> CountBefore(Kind kind, std::string_view key);
  // The records from `first_key` up to but not including `end_key`.
  Result<RankRange> Between(Kind kind, std::string_view first_key, std::string_view end_key);
  // The records whose key is `prefix` and one of `ids`.
  Result<RankRange> WithIds(Kind kind, const encoding::SmallBytes& prefix, StreamIdRange ids);
  // Visits the record with `key` and returns its rank, if there is one.
  Result<std::optional<int64_t>> Find(Kind kind, std::string_view key, Visitor visit);
  Status Read(Kind kind, RankRange range, Visitor visit, Direction direction = Direction::kForward);
  Status ReadWhile(Kind kind, RankRange range, Tree::Visitor visit, Direction direction = Direction::kForward);

  Status Append(Kind kind, std::string_view record);
  Status Insert(Kind kind, std::string_view record);
  // The record keeps its key.
  Status Replace(Kind kind, int64_t rank, std::string_view record);
  Status Erase(Kind kind, RankRange range);
  Status Remove(Kind kind, std::string_view record);

 private:
  Tree TreeOf(Kind kind) const;
  bool IsShortOfRoom();
  Status CountEdit();
  Status RebuildWithout(Kind kind, RankRange omitted);

  Key& key_;
  uint64_t edits_ = 0;
  std::optional<size_t> room_to_keep_;
};

}  // namespace scoria
