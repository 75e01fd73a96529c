#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "encoding/bytes/small_bytes.h"

namespace scoria {

struct StreamId {
  uint64_t ms = 0;
  uint64_t sequence = 0;

  static constexpr StreamId Max() { return {UINT64_MAX, UINT64_MAX}; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 in the generated comparison for a pointer.
  std::strong_ordering operator<=>(const StreamId&) const = default;

  std::optional<StreamId> Next() const {
    if (*this == Max()) return std::nullopt;
    return StreamId{ms + (sequence == UINT64_MAX ? 1 : 0), sequence + 1};
  }
  std::optional<StreamId> Previous() const {
    if (*this == StreamId()) return std::nullopt;
    return StreamId{ms - (sequence == 0 ? 1 : 0), sequence - 1};
  }
};

}  // namespace scoria

// Each record of a stream starts with a key that is the start of no other key, and sorts as its key does.
// In a key, a number is `ordered`, an ID is two numbers, and a name has 00 written as 00 ff and ends with 00 00.
namespace scoria::encoding {

// The numbers under which a record is filed: none, a group's, or a group's and a consumer's.
SmallBytes StreamPrefix(uint64_t group);
SmallBytes StreamPrefix(uint64_t group, uint64_t consumer);
SmallBytes StreamIdKey(const SmallBytes& prefix, StreamId id);
std::string StreamNameKey(std::string_view prefix, std::string_view name);
// Sorts after every key of numbers that starts with `prefix`, and before those of any later prefix.
SmallBytes StreamPrefixEnd(const SmallBytes& prefix);

// What a stream knows besides its records. Numbers are little-endian.
//   | last ID: 8 + 8 | entries added: 8 | highest deleted ID: 8 + 8 | last number: 6 | trim step: 1 |
struct StreamState {
  StreamId last_id;
  uint64_t entries_added = 0;
  StreamId max_deleted_id;
  uint64_t last_number = 0;  // Given to a group or a consumer.
  uint64_t trim_step = 0;    // How many entries approximate trimming removes at a time.
};

SmallBytes EncodeStreamState(const StreamState& state);
StreamState DecodeStreamState(std::string_view bytes);

// An entry: | ID | varint count | that many sized strings, fields and values in turn |
// Example: 300-0 with "f" set to "v" is 02 01 2c 00 | 02 | 01 66 01 76.
struct StreamEntry {
  StreamId id;
  uint64_t string_count = 0;
  std::string_view strings;
};

std::string EncodeStreamEntry(StreamId id, std::span<const std::string_view> strings);
std::string EncodeStreamEntry(const StreamEntry& entry);
StreamEntry DecodeStreamEntry(std::string_view record);

// A group: | name | varint number | last delivered ID | signed entries read |
// Example: "g", number 1, at 5-0 with an unknown count is 67 00 00 | 01 | 01 05 00 | 01.
struct GroupRecord {
  static constexpr int64_t kUnknown = -1;

  std::string name;
  uint64_t number = 0;
  StreamId last_id;
  int64_t entries_read = kUnknown;
};

std::string EncodeGroup(const GroupRecord& group);
GroupRecord DecodeGroup(std::string_view record);

// A consumer: | group's number | name | varint number | signed seen time | signed active time |
// Example: "c" of group 1, number 2, seen at 3 and never active is 01 01 | 63 00 00 | 02 | 06 | 01.
struct ConsumerRecord {
  static constexpr int64_t kNever = -1;

  std::string name;
  uint64_t number = 0;
  int64_t seen_ms = 0;
  int64_t active_ms = kNever;
};

std::string EncodeConsumer(uint64_t group, const ConsumerRecord& consumer);
ConsumerRecord DecodeConsumer(std::string_view record);

// A pending entry: | group's number | ID | varint delivery time | varint deliveries | varint owner | owner's name |
// Example: 5-0 in group 1, delivered at 3, once, to "c", number 2 is 01 01 | 01 05 00 | 03 | 01 | 02 | 63.
struct PendingRecord {
  StreamId id;
  int64_t delivered_ms = 0;
  uint64_t deliveries = 0;
  uint64_t owner = 0;  // A consumer's number.
};

std::string EncodePending(uint64_t group, const PendingRecord& pending, std::string_view owner_name);
// Leaves the owner's name in `record`.
PendingRecord TakePending(std::string_view& record);

// The index of pending entries by owner has only keys: | group's number | consumer's number | ID |
StreamId DecodeOwnedId(std::string_view record);

}  // namespace scoria::encoding
