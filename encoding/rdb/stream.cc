#include "encoding/rdb/stream.h"

#include <algorithm>
#include <utility>

#include "encoding/rdb/writer.h"

namespace scoria::rdb {
namespace {

using encoding::PutSized;
using encoding::TakeSized;

constexpr int64_t kDeleted = 1;
constexpr int64_t kHasMasterFields = 2;
constexpr size_t kRawIdBytes = 16;

constexpr uint64_t kMaxNodeEntries = 100;
constexpr uint64_t kMaxNodeBytes = 4096;

constexpr std::string_view kBadNode = "a node of a stream is damaged";

std::string Spelled(StreamId id) {
  std::string bytes;
  encoding::PutBigEndian(bytes, id.ms, 8);
  encoding::PutBigEndian(bytes, id.sequence, 8);
  return bytes;
}

// Of an entry in its listpack, the flags and the two halves of the ID included.
uint64_t ItemsOf(uint64_t field_count, bool has_master_fields) {
  return 3 + (has_master_fields ? field_count : 1 + 2 * field_count);
}

std::string FieldsOf(const encoding::StreamEntry& entry) {
  std::string fields;
  for (std::string_view rest = entry.strings; !rest.empty(); TakeSized(rest)) PutSized(fields, TakeSized(rest));
  return fields;
}

}  // namespace

bool IsStream(Type type) {
  return type == Type::kStream1 || type == Type::kStream2 || type == Type::kStream3 || type == Type::kStream4 ||
         type == Type::kStream5;
}

StreamReader::StreamReader(Reader& in, Type type) : in_(in), type_(type), nodes_left_(in.Length()) {}

const encoding::StreamEntry* StreamReader::NextEntry() {
  do {
    while (!cursor_ || cursor_->AtEnd()) {
      if (!OpenNode()) return nullptr;
    }
  } while (!ReadEntry());
  if (entry_.id <= top_id_) in_.Fail("the IDs of a stream do not ascend");
  top_id_ = entry_.id;
  ++length_;
  return in_.ok() ? &entry_ : nullptr;
}

bool StreamReader::OpenNode() {
  if (live_left_ != 0 || deleted_left_ != 0) in_.Fail(kBadNode);
  if (nodes_left_ == 0 || !in_.ok()) return false;
  --nodes_left_;
  std::string_view id = in_.String(node_);
  if (id.size() != kRawIdBytes) return in_.Fail(kBadNode);
  master_id_ = {encoding::TakeBigEndian(id, 8), encoding::TakeBigEndian(id, 8)};

  cursor_.emplace(in_, Packing::kListpack, in_.String(node_));
  live_left_ = cursor_->Integer();
  deleted_left_ = cursor_->Integer();
  master_field_count_ = cursor_->Integer();
  master_fields_ = cursor_;
  master_field_bytes_ = 0;
  has_used_master_ = false;
  for (int64_t i = 0; i < master_field_count_ && in_.ok(); ++i) master_field_bytes_ += cursor_->Text(strings_).size();
  return cursor_->Integer() == 0 ? in_.ok() : in_.Fail(kBadNode);
}

bool StreamReader::ReadEntry() {
  const int64_t flags = cursor_->Integer();
  const bool is_live = (flags & kDeleted) == 0;
  const bool has_master_fields = (flags & kHasMasterFields) != 0;
  entry_.id = {master_id_.ms + cursor_->Integer(), master_id_.sequence + cursor_->Integer()};
  const int64_t field_count = has_master_fields ? master_field_count_ : cursor_->Integer();
  if (field_count <= 0 || (is_live ? live_left_ : deleted_left_)-- == 0) return in_.Fail(kBadNode);
  if (is_live && has_master_fields && std::exchange(has_used_master_, true)) CountRepeat(master_field_bytes_);

  PackedCursor master_fields = *master_fields_;
  PackedCursor& fields = has_master_fields ? master_fields : *cursor_;
  std::string digits;
  strings_.clear();
  for (int64_t i = 0; i < field_count && in_.ok(); ++i) {
    const std::string_view field = fields.Text(digits);
    if (is_live) PutSized(strings_, field);
    PutSized(strings_, cursor_->Text(digits));
  }
  entry_.string_count = 2 * static_cast<uint64_t>(field_count);
  entry_.strings = strings_;
  const auto items = static_cast<uint64_t>(cursor_->Integer());
  return items == ItemsOf(field_count, has_master_fields) ? is_live : in_.Fail(kBadNode);
}

// By default Redis shares no names that are longer than a node.
void StreamReader::CountRepeat(uint64_t name_bytes) {
  repeated_bytes_ += name_bytes - std::min(name_bytes, kMaxNodeBytes);
  if (repeated_bytes_ <= in_.max_string_bytes()) return;
  in_.Fail("the long names that a stream repeats take more than " + std::to_string(in_.max_string_bytes()) + " bytes",
           Reader::Fault::kTooLarge);
}

StreamSummary StreamReader::Summary() {
  StreamSummary summary = {.length = in_.Length(), .last_id = Id(), .entries_added = length_};
  if (type_ >= Type::kStream2) {
    summary.first_id = Id();
    summary.max_deleted_id = Id();
    summary.entries_added = in_.Length();
  }
  if (summary.length != length_ || summary.entries_added < length_ || summary.last_id < top_id_) {
    in_.Fail("the counts or the last ID of a stream disagree with its entries");
  }
  return summary;
}

encoding::GroupRecord StreamReader::Group() {
  encoding::GroupRecord group;
  in_.String(group.name);
  group.last_id = Id();
  if (has_entries_read()) group.entries_read = static_cast<int64_t>(in_.Length());
  return group;
}

encoding::PendingRecord StreamReader::Pending() {
  return {.id = RawId(), .delivered_ms = Time(0), .deliveries = in_.Length()};
}

encoding::ConsumerRecord StreamReader::Consumer() {
  encoding::ConsumerRecord consumer;
  in_.String(consumer.name);
  consumer.seen_ms = Time(0);
  consumer.active_ms = type_ >= Type::kStream3 ? Time(encoding::ConsumerRecord::kNever) : consumer.seen_ms;
  return consumer;
}

StreamId StreamReader::RawId() { return {in_.BigEndian(8), in_.BigEndian(8)}; }

// | duration | most keys | [producer's name, [key, ID]] | keys ever added | duplicates seen |
void StreamReader::SkipIdempotencyKeys() {
  if (type_ < Type::kStream4) return;
  in_.Length();
  in_.Length();
  for (uint64_t producers = in_.Length(); producers > 0 && in_.ok(); --producers) {
    in_.String(strings_);
    for (uint64_t keys = in_.Length(); keys > 0 && in_.ok(); --keys) {
      in_.String(strings_);
      Id();
    }
  }
  in_.Length();
  in_.Length();
}

StreamId StreamReader::Id() { return {in_.Length(), in_.Length()}; }

int64_t StreamReader::Time(int64_t earliest) {
  const auto time_ms = static_cast<int64_t>(in_.LittleEndian(8));
  if (time_ms < earliest) in_.Fail("a time in a consumer group is negative");
  return time_ms;
}

bool NodeCounter::Add(const encoding::StreamEntry& entry) {
  bytes_in_node_ += entry.strings.size();
  if (nodes_ > 0 && ++entries_in_node_ <= kMaxNodeEntries && bytes_in_node_ < kMaxNodeBytes) return false;
  ++nodes_;
  entries_in_node_ = 1;
  bytes_in_node_ = entry.strings.size();
  return true;
}

StreamWriter::StreamWriter(Writer& out, uint64_t nodes) : out_(out) { out.Length(nodes); }

void StreamWriter::Entry(const encoding::StreamEntry& entry) {
  const std::string fields = FieldsOf(entry);
  const auto field_count = static_cast<int64_t>(entry.string_count / 2);
  if (counter_.Add(entry)) {
    EndNode();
    master_id_ = entry.id;
    master_fields_ = fields;
    master_field_count_ = field_count;
  }
  const bool has_master_fields = fields == master_fields_;
  entries_.AddInteger(has_master_fields ? kHasMasterFields : 0);
  entries_.AddInteger(static_cast<int64_t>(entry.id.ms - master_id_.ms));
  entries_.AddInteger(static_cast<int64_t>(entry.id.sequence - master_id_.sequence));
  if (!has_master_fields) entries_.AddInteger(field_count);
  for (std::string_view rest = entry.strings; !rest.empty();) {
    const std::string_view field = TakeSized(rest);
    if (!has_master_fields) entries_.AddText(field);
    entries_.AddText(TakeSized(rest));
  }
  entries_.AddInteger(static_cast<int64_t>(ItemsOf(field_count, has_master_fields)));
  ++entry_count_;
}

void StreamWriter::EndNode() {
  if (entry_count_ == 0) return;
  ListpackBuilder master;
  master.AddInteger(std::exchange(entry_count_, 0));
  master.AddInteger(0);
  master.AddInteger(master_field_count_);
  for (std::string_view rest = master_fields_; !rest.empty();) master.AddText(TakeSized(rest));
  master.AddInteger(0);
  out_.String(Spelled(master_id_));
  out_.String(ListpackBuilder::Joined(master, std::exchange(entries_, {})));
}

void StreamWriter::Summary(const StreamSummary& summary) {
  EndNode();
  out_.Length(summary.length);
  for (const StreamId id : {summary.last_id, summary.first_id, summary.max_deleted_id}) Id(id);
  out_.Length(summary.entries_added);
}

void StreamWriter::Group(const encoding::GroupRecord& group) {
  out_.String(group.name);
  Id(group.last_id);
  out_.Length(group.entries_read);
}

void StreamWriter::Pending(const encoding::PendingRecord& pending) {
  RawId(pending.id);
  out_.LittleEndian(pending.delivered_ms, 8);
  out_.Length(pending.deliveries);
}

void StreamWriter::Consumer(const encoding::ConsumerRecord& consumer) {
  out_.String(consumer.name);
  out_.LittleEndian(consumer.seen_ms, 8);
  out_.LittleEndian(consumer.active_ms, 8);
}

void StreamWriter::RawId(StreamId id) { out_.Raw(Spelled(id)); }

void StreamWriter::Id(StreamId id) {
  out_.Length(id.ms);
  out_.Length(id.sequence);
}

}  // namespace scoria::rdb
