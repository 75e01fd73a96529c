#include <string>

#include "encoding/rdb/collection.h"
#include "encoding/rdb/module.h"
#include "encoding/rdb/stream.h"
#include "engine/rdb/values.h"
#include "engine/types/filter.h"
#include "engine/types/hash.h"
#include "engine/types/list.h"
#include "engine/types/set.h"
#include "engine/types/stream_group.h"
#include "engine/types/string.h"
#include "engine/types/zset.h"

// The functions here return only the engine's errors. They leave the data's faults in the reader, which stops them.
namespace scoria::rdb {
namespace {

Status Refuse(Reader& in, std::string_view complaint, Reader::Fault fault = Reader::Fault::kDamaged) {
  in.Fail(complaint, fault);
  return Status::Ok();
}

// Refuses the data unless a step returned true.
Status Expect(Reader& in, const Result<bool>& step, std::string_view complaint) {
  return step.ok() && !*step ? Refuse(in, complaint) : step.status();
}

Status LoadString(Reader& in, Key& key) {
  StringPieces pieces(in);
  if (pieces.size() > String::kMaxBytes) return Refuse(in, "a string is longer than 512 MB");
  if (pieces.size() <= StringPieces::kPieceBytes) return String::Assign(key, pieces.Next());
  SCORIA_TRY(key.txn().RequireWorker());
  key.Reset(ValueType::kString);
  Bytes bytes(key);
  for (std::string_view piece = pieces.Next(); !piece.empty(); piece = pieces.Next()) {
    SCORIA_TRY(bytes.AppendSparsely(bytes.size(), piece));
  }
  return Status::Ok();
}

// `add` returns false for a duplicate.
Status LoadElements(Reader& in, Type type, absl::FunctionRef<Result<bool>(const Element&)> add) {
  CollectionReader elements(in, type);
  while (const Element* element = elements.Next()) SCORIA_TRY(Expect(in, add(*element), "an element occurs twice"));
  return Status::Ok();
}

Status LoadList(Reader& in, Type type, Key& key) {
  List list(key);
  return LoadElements(in, type, [&](const Element& element) -> Result<bool> {
    SCORIA_TRY(list.Push(List::End::kRight, element.name));
    return true;
  });
}

Status LoadSet(Reader& in, Type type, Key& key) {
  Set set(key);
  return LoadElements(in, type, [&](const Element& element) { return set.Put(element.name); });
}

Status LoadZSet(Reader& in, Type type, Key& key) {
  ZSet zset(key);
  return LoadElements(in, type, [&](const Element& element) -> Result<bool> {
    SCORIA_ASSIGN(const PutOutcome outcome, zset.Put(element.name, element.score, {.only_new = true}));
    return outcome.kind == PutOutcome::kAdded;
  });
}

Status LoadHash(Reader& in, Type type, Key& key) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(key));
  return LoadElements(in, type, [&](const Element& element) -> Result<bool> {
    SCORIA_ASSIGN(const bool is_new, hash.Put(element.name, element.value, Hash::OldDeadline::kKeep));
    if (element.deadline_ms != kNoDeadline) SCORIA_TRY(hash.ExpireAt(element.name, element.deadline_ms));
    return is_new;
  });
}

// Reads a count, and calls `load` that often or until a fault.
Status LoadEach(Reader& in, absl::FunctionRef<Status()> load) {
  for (uint64_t left = in.Length(); left > 0 && in.ok(); --left) SCORIA_TRY(load());
  return Status::Ok();
}

Status LoadGroup(Reader& in, StreamReader& reader, Stream& stream) {
  encoding::GroupRecord record = reader.Group();
  if (!reader.has_entries_read()) {
    SCORIA_ASSIGN(record.entries_read, StreamGroup::EstimateEntriesRead(stream, record.last_id));
  }
  SCORIA_TRY(Expect(in, StreamGroup::Create(stream, record.name, record.last_id, record.entries_read),
                    "a consumer group occurs twice"));
  SCORIA_ASSIGN(std::optional<StreamGroup> group, StreamGroup::Find(stream, record.name));
  if (!group) return {Error::kDamaged, "a new consumer group is missing"};

  int64_t ownerless = 0;
  SCORIA_TRY(LoadEach(in, [&] {
    ++ownerless;
    return Expect(in, group->LoadPending(reader.Pending()), "an entry is pending twice");
  }));
  const auto load_owned = [&](const StreamGroup::Consumer& owner) {
    --ownerless;
    return Expect(in, group->LoadOwner(reader.RawId(), owner), "a consumer has an entry that cannot be its own");
  };
  SCORIA_TRY(LoadEach(in, [&]() -> Status {
    StreamGroup::Consumer consumer = reader.Consumer();
    SCORIA_TRY(Expect(in, group->LoadNewConsumer(consumer), "a consumer occurs twice"));
    return LoadEach(in, [&] {
      reader.CountRepeat(consumer.name.size());
      return load_owned(consumer);
    });
  }));
  // XNACK leaves entries with no owner, which Redis shows as the consumer "". Here that consumer holds them.
  const auto load_released = [&]() -> Status {
    SCORIA_ASSIGN(const StreamGroup::Consumer nameless, group->Greet(""));
    return load_owned(nameless);
  };
  if (reader.has_released_ids()) SCORIA_TRY(LoadEach(in, load_released));
  return Expect(in, ownerless == 0, "a pending entry has no consumer");
}

Status LoadStream(Reader& in, Type type, Key& key) {
  SCORIA_ASSIGN(Stream stream, Stream::Open(key));
  stream.Create();
  StreamReader reader(in, type);
  while (const encoding::StreamEntry* entry = reader.NextEntry()) SCORIA_TRY(stream.LoadEntry(*entry));
  const StreamSummary summary = reader.Summary();
  SCORIA_TRY(stream.LoadState(summary.last_id, summary.entries_added, summary.max_deleted_id));
  SCORIA_TRY(LoadEach(in, [&] { return LoadGroup(in, reader, stream); }));
  reader.SkipIdempotencyKeys();
  return Status::Ok();
}

template <typename Shape>
Status LoadFilter(Reader& in, Key& key) {
  constexpr std::string_view kComplaint = "a filter is damaged";
  Filter<Shape> filter(key);
  std::string chunk;
  if (ReadFilterChunk(in, chunk) != DumpChunk::kShapeIterator) return Refuse(in, kComplaint);
  SCORIA_TRY(Expect(in, filter.LoadShape(chunk), kComplaint));
  while (const int64_t iterator = ReadFilterChunk(in, chunk)) {
    SCORIA_TRY(Expect(in, filter.LoadTable(iterator, chunk), kComplaint));
  }
  return Status::Ok();
}

Status LoadUnchecked(Reader& in, Type type, Key& key) {
  if (type == Type::kString) return LoadString(in, key);
  if (IsStream(type)) return LoadStream(in, type, key);
  if (type == Type::kArray) return Refuse(in, "the array type is not supported", Reader::Fault::kUnsupported);
  switch (type == Type::kModule ? ReadFilterType(in) : CollectionTypeOf(type)) {
    case ValueType::kList:
      return LoadList(in, type, key);
    case ValueType::kSet:
      return LoadSet(in, type, key);
    case ValueType::kSortedSet:
      return LoadZSet(in, type, key);
    case ValueType::kHash:
      return LoadHash(in, type, key);
    case ValueType::kBloom:
      return LoadFilter<encoding::BloomShape>(in, key);
    case ValueType::kCuckoo:
      return LoadFilter<encoding::CuckooShape>(in, key);
    default:
      return Refuse(in, "a value has an unknown type");
  }
}

}  // namespace

Status LoadValue(Reader& in, Type type, Key& scratch) {
  SCORIA_TRY(LoadUnchecked(in, type, scratch));
  return in.ok() ? Status::Ok() : Status::Invalid(in.complaint());
}

}  // namespace scoria::rdb
