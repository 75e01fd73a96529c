#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "encoding/rdb/format.h"
#include "encoding/rdb/packed.h"
#include "encoding/values/stream.h"

// A stream. All five versions are read, and the third is written. (n) marks what a version added, and [x] is a count
// followed by that many. An ID is two lengths, a raw ID is two big-endian numbers of 8 bytes, and a time is le64.
//   | [node] | length | last ID | (2) first ID, highest deleted ID, entries added | [group] | (4) idempotency keys |
//   node:     | raw master ID, as a string | listpack |
//   listpack: | live entries | deleted entries | [master field] | 0 | entries |
//   entry:    | flags | ID - master ID: two integers | [field, value], or the master fields' values | items so far |
//   group:    | name | last ID | (2) entries read | [raw ID, time, deliveries] | [consumer] | (5) [released raw ID] |
//   consumer: | name | seen time | (3) active time | [raw ID] |
namespace scoria::rdb {

class Writer;

bool IsStream(Type type);

struct StreamSummary {
  uint64_t length = 0;
  StreamId last_id;
  StreamId first_id;
  StreamId max_deleted_id;
  uint64_t entries_added = 0;
};

// Reads what follows the type of a stream, a node at a time. The calls come in the order in which they are drawn, and
// the caller reads the counts of groups and of what they hold with Reader::Length.
class StreamReader {
 public:
  StreamReader(Reader& in, Type type);

  bool has_entries_read() const { return type_ >= Type::kStream2; }
  bool has_released_ids() const { return type_ >= Type::kStream5; }

  // Null at the end, and after a fault. IDs ascend. The entry lasts until the next call.
  const encoding::StreamEntry* NextEntry();
  // It agrees with the entries.
  StreamSummary Summary();
  encoding::GroupRecord Group();
  encoding::PendingRecord Pending();
  encoding::ConsumerRecord Consumer();
  StreamId RawId();
  void SkipIdempotencyKeys();

  // Counts a name that the payload has once and the stream will hold once more. Long ones must not multiply freely.
  void CountRepeat(uint64_t name_bytes);

 private:
  StreamId Id();
  int64_t Time(int64_t earliest);
  bool OpenNode();
  // Returns whether the entry is live.
  bool ReadEntry();

  Reader& in_;
  Type type_;
  uint64_t nodes_left_;
  uint64_t length_ = 0;
  StreamId top_id_;
  uint64_t repeated_bytes_ = 0;

  std::string node_;
  std::optional<PackedCursor> cursor_;
  std::optional<PackedCursor> master_fields_;
  StreamId master_id_;
  int64_t master_field_count_ = 0;
  uint64_t master_field_bytes_ = 0;
  bool has_used_master_ = false;
  uint64_t live_left_ = 0;
  uint64_t deleted_left_ = 0;

  std::string strings_;
  encoding::StreamEntry entry_;
};

// Divides entries into nodes, by Redis's default bounds.
class NodeCounter {
 public:
  // Returns whether the entry starts a node.
  bool Add(const encoding::StreamEntry& entry);
  uint64_t nodes() const { return nodes_; }

 private:
  uint64_t nodes_ = 0;
  uint64_t entries_in_node_ = 0;
  uint64_t bytes_in_node_ = 0;
};

// The mirror of StreamReader, for kStream3.
class StreamWriter {
 public:
  // `nodes` is what a NodeCounter made of the entries to come.
  StreamWriter(Writer& out, uint64_t nodes);

  void Entry(const encoding::StreamEntry& entry);
  void Summary(const StreamSummary& summary);
  void Group(const encoding::GroupRecord& group);
  void Pending(const encoding::PendingRecord& pending);
  void Consumer(const encoding::ConsumerRecord& consumer);
  void RawId(StreamId id);

 private:
  void Id(StreamId id);
  void EndNode();

  Writer& out_;
  NodeCounter counter_;
  StreamId master_id_;
  std::string master_fields_;  // Sized strings.
  int64_t master_field_count_ = 0;
  int64_t entry_count_ = 0;
  ListpackBuilder entries_;
};

}  // namespace scoria::rdb
