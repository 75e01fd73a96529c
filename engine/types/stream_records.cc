#include "engine/types/stream_records.h"

#include <algorithm>

#include "engine/structures/bytes.h"
#include "engine/txn/transaction.h"

namespace scoria {
namespace {

constexpr int kStatePart = 1;

// Every write copies the header row, which holds the ends and roots of all five trees.
constexpr TreeShape kGroupShape = {.leaf_bytes = 768, .fan_out = 32};

// Enough for the pieces of a rebuild, and for what is staged between two looks at the room.
constexpr size_t kRoomToRebuildBytes = 4 << 20;
constexpr uint64_t kEditsBetweenLooks = 64;
constexpr int64_t kErasedBetweenLooks = 1024;

// Copying the survivors is also the quicker way when a long stream keeps a small share of itself.
constexpr int64_t kMinTrimmedToRebuild = 4096;
constexpr int64_t kTrimmedPerKeptToRebuild = 16;

constexpr StreamRecords::Kind kKinds[] = {StreamRecords::kGroups, StreamRecords::kConsumers, StreamRecords::kPending,
                                          StreamRecords::kOwned, StreamRecords::kEntries};

}  // namespace

Result<encoding::StreamState> StreamRecords::ReadState() {
  encoding::StreamState state;
  Bytes bytes(key_, kStatePart);
  SCORIA_TRY(bytes.Read(0, bytes.size(), [&](std::string_view whole) {
    state = encoding::DecodeStreamState(whole);
    return Status::Ok();
  }));
  return state;
}

Status StreamRecords::WriteState(const encoding::StreamState& state) {
  return Bytes(key_, kStatePart).Write(0, encoding::EncodeStreamState(state));
}

Result<int64_t> StreamRecords::CountBefore(Kind kind, std::string_view key) {
  SCORIA_ASSIGN(const uint64_t count, TreeOf(kind).LowerBound(key));
  return static_cast<int64_t>(count);
}

Result<RankRange> StreamRecords::Between(Kind kind, std::string_view first_key, std::string_view end_key) {
  if (end_key <= first_key) return RankRange();
  SCORIA_ASSIGN(const int64_t first, CountBefore(kind, first_key));
  SCORIA_ASSIGN(const int64_t end, CountBefore(kind, end_key));
  return RankRange{first, end - first};
}

Result<RankRange> StreamRecords::WithIds(Kind kind, const encoding::SmallBytes& prefix, StreamIdRange ids) {
  const std::optional<StreamId> end = ids.last.Next();
  return Between(kind, encoding::StreamIdKey(prefix, ids.first),
                 end ? encoding::StreamIdKey(prefix, *end) : encoding::StreamPrefixEnd(prefix));
}

Result<std::optional<int64_t>> StreamRecords::Find(Kind kind, std::string_view key, Visitor visit) {
  SCORIA_ASSIGN(const int64_t rank, CountBefore(kind, key));
  std::optional<int64_t> found;
  SCORIA_TRY(Read(kind, {rank, rank < Count(kind) ? 1 : 0}, [&](std::string_view record) {
    if (!record.starts_with(key)) return Status::Ok();
    found = rank;
    return visit(record);
  }));
  return found;
}

Status StreamRecords::Read(Kind kind, RankRange range, Visitor visit, Direction direction) {
  const auto visit_all = [&](std::string_view record) -> Result<bool> {
    SCORIA_TRY(visit(record));
    return true;
  };
  return ReadWhile(kind, range, visit_all, direction);
}

Status StreamRecords::ReadWhile(Kind kind, RankRange range, Tree::Visitor visit, Direction direction) {
  if (range.count == 0) return Status::Ok();
  return TreeOf(kind).Visit(direction == Direction::kForward ? range.first : range.end() - 1, range.count, direction,
                            visit);
}

Status StreamRecords::Append(Kind kind, std::string_view record) {
  Tree tree = TreeOf(kind);
  return tree.Insert(tree.size(), record);
}

Status StreamRecords::Insert(Kind kind, std::string_view record) {
  SCORIA_TRY(CountEdit());
  return TreeOf(kind).InsertSorted(record);
}

Status StreamRecords::Replace(Kind kind, int64_t rank, std::string_view record) {
  SCORIA_TRY(CountEdit());
  return TreeOf(kind).Replace(rank, record);
}

Status StreamRecords::Erase(Kind kind, RankRange range) {
  if (kind == kEntries && range.count >= kMinTrimmedToRebuild) {
    int64_t kept = -range.count;
    for (const Kind each : kKinds) kept += Count(each);
    if (range.count / kTrimmedPerKeptToRebuild >= kept) return RebuildWithout(kind, range);
  }
  SCORIA_TRY(CountEdit());
  for (; range.count > kErasedBetweenLooks; range.count -= kErasedBetweenLooks) {
    if (IsShortOfRoom()) return RebuildWithout(kind, range);
    SCORIA_TRY(TreeOf(kind).Erase(range.first, kErasedBetweenLooks));
  }
  return TreeOf(kind).Erase(range.first, range.count);
}

Status StreamRecords::Remove(Kind kind, std::string_view record) {
  SCORIA_TRY(CountEdit());
  return TreeOf(kind).EraseSorted(record).status();
}

Tree StreamRecords::TreeOf(Kind kind) const {
  return Tree(key_, Tree::Order::kSorted, kind, kind == kEntries ? TreeShape() : kGroupShape);
}

// Room that others used up is no reason to copy a stream, so this command must have taken half of what it found.
bool StreamRecords::IsShortOfRoom() {
  const size_t room = key_.txn().StagingRoom();
  if (!room_to_keep_) room_to_keep_ = std::min(room / 2, kRoomToRebuildBytes);
  return room < *room_to_keep_;
}

Status StreamRecords::CountEdit() {
  if (++edits_ % kEditsBetweenLooks != 0 || !IsShortOfRoom()) return Status::Ok();
  return RebuildWithout(kEntries, {});
}

Status StreamRecords::RebuildWithout(Kind kind, RankRange omitted) {
  SCORIA_TRY(key_.txn().RequireWorker());
  StreamRecords copy(key_.txn().Scratch());
  copy.key_.Reset(ValueType::kStream, key_.deadline_ms());
  SCORIA_ASSIGN(const encoding::StreamState state, ReadState());
  SCORIA_TRY(copy.WriteState(state));
  for (const Kind each : kKinds) {
    const RankRange gap = each == kind ? omitted : RankRange();
    const auto append = [&](std::string_view record) { return copy.Append(each, record); };
    SCORIA_TRY(Read(each, {0, gap.first}, append));
    SCORIA_TRY(Read(each, {gap.end(), Count(each) - gap.end()}, append));
  }
  copy.key_.MoveTo(key_);
  room_to_keep_ = 0;
  return Status::Ok();
}

}  // namespace scoria
