#include <algorithm>

#include "encoding/rdb/collection.h"
#include "encoding/rdb/module.h"
#include "encoding/rdb/stream.h"
#include "engine/rdb/values.h"
#include "engine/types/filter.h"
#include "engine/types/hash.h"
#include "engine/types/list.h"
#include "engine/types/set.h"
#include "engine/types/stream_group.h"
#include "engine/types/zset.h"

namespace scoria::rdb {
namespace {

// Enough for the longest string there is, if it is nearly all zeros.
constexpr size_t kMaxDeflatedBytes = 8 << 20;
// Compressing and summing a byte costs about as much as copying this many.
constexpr size_t kWorkPerByte = 4;

Status Check(const Writer& out) { return out.ok() ? Status::Ok() : Status(Error::kIo, "a dump could not be written"); }

// The compressed length comes first, so a string is compressed only if the result can be held.
Status SaveString(Key& key, Writer& out) {
  Bytes bytes(key);
  SCORIA_TRY(key.txn().Spend(kWorkPerByte * bytes.size()));
  if (const std::optional<std::string_view> whole = bytes.packed()) {
    out.String(*whole);
    return Status::Ok();
  }
  const size_t room = std::min(kMaxDeflatedBytes, key.txn().StagingRoom());
  Deflater deflater;
  while (deflater.plain_size() < bytes.size() && deflater.compressed().size() <= room) {
    const uint64_t done = deflater.plain_size();
    SCORIA_TRY(bytes.Read(done, std::min<uint64_t>(bytes.size() - done, 256 << 10), [&](std::string_view piece) {
      deflater.Add(piece);
      return Status::Ok();
    }));
  }
  if (deflater.plain_size() == bytes.size() && out.Compressed(deflater)) return Status::Ok();
  out.Length(bytes.size());
  return bytes.Read(0, bytes.size(), [&](std::string_view piece) {
    out.Raw(piece);
    return Check(out);
  });
}

// Writes the elements that `for_each` passes to its argument.
template <typename ForEach>
Status SaveElements(Key& key, Type type, Writer& out, int64_t count, ForEach for_each) {
  CollectionWriter elements(out, type, count, key.inner_deadline_ms());
  return for_each([&](const Element& element) {
    SCORIA_TRY(key.txn().Spend(kWorkPerByte * (element.name.size() + element.value.size())));
    elements.Add(element);
    return Check(out);
  });
}

Status SaveList(Key& key, Writer& out) {
  List list(key);
  return SaveElements(key, Type::kList, out, list.size(), [&](auto add) {
    Status added;
    SCORIA_TRY(list.Read({0, list.size()}, [&](std::string_view element) {
      if (added.ok()) added = add(Element{.name = element});
    }));
    return added;
  });
}

Status SaveSet(Key& key, Writer& out) {
  Set set(key);
  return SaveElements(key, Type::kSet, out, set.size(), [&](auto add) {
    return set.ForEach([&](std::string_view member) { return add(Element{.name = member}); });
  });
}

// Redis loads the highest score first fastest.
Status SaveZSet(Key& key, Writer& out) {
  ZSet zset(key);
  return SaveElements(key, Type::kZSet, out, zset.size(), [&](auto add) {
    return zset.Visit({0, zset.size()}, Direction::kBackward, [&](std::string_view member, double score) {
      return add(Element{.name = member, .score = score});
    });
  });
}

Status SaveHash(Key& key, Type type, Writer& out) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(key));
  HashDeadlines deadlines(key);
  return SaveElements(key, type, out, hash.size(), [&](auto add) {
    return hash.ForEach([&](std::string_view field, std::string_view value) -> Status {
      SCORIA_ASSIGN(const int64_t deadline_ms, deadlines.Of(field));
      return add(Element{.name = field, .value = value, .deadline_ms = deadline_ms});
    });
  });
}

Status SaveGroup(StreamGroup& group, StreamWriter& writer, Writer& out) {
  const auto save_pending = [&](const StreamGroup::Consumer* owner) -> Status {
    SCORIA_ASSIGN(const int64_t count, group.CountPending(owner));
    out.Length(count);
    SCORIA_TRY(group.ReadPending(owner, {}, [&](const StreamGroup::Pending& pending, std::string_view /*owner_name*/) {
      owner == nullptr ? writer.Pending(pending) : writer.RawId(pending.id);
      return out.ok();
    }));
    return Check(out);
  };
  writer.Group(group.record());
  SCORIA_TRY(save_pending(nullptr));
  SCORIA_ASSIGN(const int64_t consumers, group.CountConsumers());
  out.Length(consumers);
  return group.ForEachConsumer([&](const StreamGroup::Consumer& consumer) {
    writer.Consumer(consumer);
    return save_pending(&consumer);
  });
}

Status SaveStream(Key& key, Writer& out) {
  SCORIA_ASSIGN(Stream stream, Stream::Open(key));
  const RankRange all = {0, stream.size()};
  NodeCounter counter;
  SCORIA_TRY(stream.Read(all, [&](const encoding::StreamEntry& entry) { counter.Add(entry); }));
  StreamWriter writer(out, counter.nodes());
  SCORIA_TRY(stream.Read(all, [&](const encoding::StreamEntry& entry) { writer.Entry(entry); }));

  SCORIA_ASSIGN(const StreamId first_id, stream.FirstId());
  writer.Summary({.length = static_cast<uint64_t>(stream.size()),
                  .last_id = stream.state().last_id,
                  .first_id = first_id,
                  .max_deleted_id = stream.state().max_deleted_id,
                  .entries_added = stream.state().entries_added});
  out.Length(StreamGroup::Count(stream));
  return StreamGroup::ForEach(stream, [&](StreamGroup& group) { return SaveGroup(group, writer, out); });
}

template <typename Shape>
Status SaveFilter(Key& key, Writer& out) {
  Filter<Shape> filter(key);
  SCORIA_TRY(filter.ReadShape());
  WriteFilterType(out, Shape::kType);
  DumpChunk chunk;
  do {
    SCORIA_ASSIGN(chunk, filter.Dump(chunk.iterator));
    SCORIA_TRY(key.txn().Spend(kWorkPerByte * chunk.bytes.size()));
    WriteFilterChunk(out, chunk.iterator, chunk.bytes);
  } while (chunk.iterator != 0 && out.ok());
  return Status::Ok();
}

Status SaveUnchecked(Key& key, Type type, Writer& out) {
  switch (type) {
    case Type::kString:
      return SaveString(key, out);
    case Type::kList:
      return SaveList(key, out);
    case Type::kSet:
      return SaveSet(key, out);
    case Type::kZSet:
      return SaveZSet(key, out);
    case Type::kStream3:
      return SaveStream(key, out);
    case Type::kModule:
      return key.type() == ValueType::kBloom ? SaveFilter<encoding::BloomShape>(key, out)
                                             : SaveFilter<encoding::CuckooShape>(key, out);
    default:
      return SaveHash(key, type, out);
  }
}

}  // namespace

Result<std::optional<Type>> ChooseType(Key& key) {
  if (key.type() == ValueType::kHash) SCORIA_TRY(Hash::Open(key));
  switch (key.type()) {
    case ValueType::kNone:
      break;
    case ValueType::kString:
      return Type::kString;
    case ValueType::kList:
      return Type::kList;
    case ValueType::kHash:
      return key.inner_deadline_ms() == kNoDeadline ? Type::kHash : Type::kTimedHash;
    case ValueType::kSet:
      return Type::kSet;
    case ValueType::kSortedSet:
      return Type::kZSet;
    case ValueType::kStream:
      return Type::kStream3;
    case ValueType::kBloom:
    case ValueType::kCuckoo:
      return Type::kModule;
  }
  return std::nullopt;
}

Status SaveValue(Key& key, Type type, Writer& out) {
  SCORIA_TRY(SaveUnchecked(key, type, out));
  return Check(out);
}

}  // namespace scoria::rdb
