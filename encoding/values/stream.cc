#include "encoding/values/stream.h"

#include "encoding/bytes/integers.h"

namespace scoria::encoding {
namespace {

constexpr size_t kMaxIdBytes = 18;
constexpr size_t kMaxVarintBytes = 10;

template <typename Out>
void PutId(Out& out, StreamId id) {
  PutOrdered(out, id.ms);
  PutOrdered(out, id.sequence);
}

StreamId TakeId(std::string_view& in) { return {TakeOrdered(in), TakeOrdered(in)}; }

std::string TakeName(std::string_view& in) {
  std::string name;
  while (true) {
    name += TakeBytes(in, in.find('\0'));
    if (TakeFixed(in, 2) == 0) return name;
    name += '\0';
  }
}

std::string StartEntry(StreamId id, uint64_t string_count, size_t strings_bytes) {
  std::string out;
  out.reserve(kMaxIdBytes + kMaxVarintBytes + strings_bytes);
  PutId(out, id);
  PutVarint(out, string_count);
  return out;
}

}  // namespace

SmallBytes StreamPrefix(uint64_t group) {
  SmallBytes out;
  PutOrdered(out, group);
  return out;
}

SmallBytes StreamPrefix(uint64_t group, uint64_t consumer) {
  SmallBytes out = StreamPrefix(group);
  PutOrdered(out, consumer);
  return out;
}

SmallBytes StreamIdKey(const SmallBytes& prefix, StreamId id) {
  SmallBytes out = prefix;
  PutId(out, id);
  return out;
}

std::string StreamNameKey(std::string_view prefix, std::string_view name) {
  std::string out(prefix);
  for (const char byte : name) {
    out += byte;
    if (byte == '\0') out += '\xff';
  }
  out.append(2, '\0');
  return out;
}

SmallBytes StreamPrefixEnd(const SmallBytes& prefix) {
  SmallBytes out = prefix;
  out.push_back('\xff');
  return out;
}

SmallBytes EncodeStreamState(const StreamState& state) {
  SmallBytes out;
  PutFixed(out, state.last_id.ms, 8);
  PutFixed(out, state.last_id.sequence, 8);
  PutFixed(out, state.entries_added, 8);
  PutFixed(out, state.max_deleted_id.ms, 8);
  PutFixed(out, state.max_deleted_id.sequence, 8);
  PutFixed(out, state.last_number, 6);
  PutFixed(out, state.trim_step, 1);
  return out;
}

StreamState DecodeStreamState(std::string_view bytes) {
  return {.last_id = {TakeFixed(bytes, 8), TakeFixed(bytes, 8)},
          .entries_added = TakeFixed(bytes, 8),
          .max_deleted_id = {TakeFixed(bytes, 8), TakeFixed(bytes, 8)},
          .last_number = TakeFixed(bytes, 6),
          .trim_step = TakeFixed(bytes, 1)};
}

std::string EncodeStreamEntry(StreamId id, std::span<const std::string_view> strings) {
  size_t size = 0;
  for (const std::string_view text : strings) size += VarintSize(text.size()) + text.size();
  std::string out = StartEntry(id, strings.size(), size);
  for (const std::string_view text : strings) PutSized(out, text);
  return out;
}

std::string EncodeStreamEntry(const StreamEntry& entry) {
  std::string out = StartEntry(entry.id, entry.string_count, entry.strings.size());
  out.append(entry.strings);
  return out;
}

StreamEntry DecodeStreamEntry(std::string_view record) {
  return {.id = TakeId(record), .string_count = TakeVarint(record), .strings = record};
}

std::string EncodeGroup(const GroupRecord& group) {
  std::string out = StreamNameKey({}, group.name);
  PutVarint(out, group.number);
  PutId(out, group.last_id);
  PutSigned(out, group.entries_read);
  return out;
}

GroupRecord DecodeGroup(std::string_view record) {
  return {.name = TakeName(record),
          .number = TakeVarint(record),
          .last_id = TakeId(record),
          .entries_read = TakeSigned(record)};
}

std::string EncodeConsumer(uint64_t group, const ConsumerRecord& consumer) {
  std::string out = StreamNameKey(StreamPrefix(group), consumer.name);
  PutVarint(out, consumer.number);
  PutSigned(out, consumer.seen_ms);
  PutSigned(out, consumer.active_ms);
  return out;
}

ConsumerRecord DecodeConsumer(std::string_view record) {
  TakeOrdered(record);
  return {.name = TakeName(record),
          .number = TakeVarint(record),
          .seen_ms = TakeSigned(record),
          .active_ms = TakeSigned(record)};
}

std::string EncodePending(uint64_t group, const PendingRecord& pending, std::string_view owner_name) {
  const SmallBytes key = StreamIdKey(StreamPrefix(group), pending.id);
  std::string out;
  out.reserve(key.size() + 3 * kMaxVarintBytes + owner_name.size());
  out.append(key);
  PutVarint(out, pending.delivered_ms);
  PutVarint(out, pending.deliveries);
  PutVarint(out, pending.owner);
  out.append(owner_name);
  return out;
}

PendingRecord TakePending(std::string_view& record) {
  TakeOrdered(record);
  return {.id = TakeId(record),
          .delivered_ms = static_cast<int64_t>(TakeVarint(record)),
          .deliveries = TakeVarint(record),
          .owner = TakeVarint(record)};
}

StreamId DecodeOwnedId(std::string_view record) {
  TakeOrdered(record);
  TakeOrdered(record);
  return TakeId(record);
}

}  // namespace scoria::encoding
