#include "server/commands/stream_read.h"

#include <fmt/core.h>

#include "server/commands/blocking.h"
#include "server/commands/stream_syntax.h"

namespace scoria {
namespace {

// Stands for ">": whatever the group has yet to deliver.
constexpr StreamId kUndelivered = StreamId::Max();

struct ReadRequest {
  bool for_group = false;
  std::string_view group;
  std::string_view consumer;
  bool needs_acknowledgement = true;
  int64_t max_count = INT64_MAX;
  std::optional<int64_t> block_ms;  // 0 is without end.
  Args keys;
  Args ids;
};

// For each key, the ID after which to read.
using Positions = StreamIds;

Status OnlyForGroups(std::string_view option) {
  return Status::Invalid(
      fmt::format("The {} option is only supported by XREADGROUP. You called XREAD instead.", option));
}

Result<ReadRequest> ReadOptions(ArgCursor& args, Transaction& txn, bool for_group) {
  ReadRequest request = {.for_group = for_group};
  bool has_group = false;
  while (args.remaining() < 2 || !args.Take("streams")) {
    if (args.remaining() >= 2 && args.Take("block")) {
      SCORIA_ASSIGN(request.block_ms, ParseTimeoutInMilliseconds(args.String(), txn.now_ms()));
    } else if (args.remaining() >= 2 && args.Take("count")) {
      const int64_t count = args.Integer();
      request.max_count = count > 0 ? count : INT64_MAX;
    } else if (args.remaining() >= 3 && args.Take("group")) {
      if (!for_group) return OnlyForGroups("GROUP");
      has_group = true;
      request.group = args.String();
      request.consumer = args.String();
    } else if (args.Take("noack")) {
      if (!for_group) return OnlyForGroups("NOACK");
      request.needs_acknowledgement = false;
    } else {
      args.Fail(Error::kSyntax);
      return args.status();
    }
  }
  if (args.remaining() % 2 != 0) {
    return Status::Invalid(
        fmt::format("Unbalanced '{}' list of streams: for each stream key an ID or '{}' must be specified.",
                    for_group ? "xreadgroup" : "xread", for_group ? '>' : '$'));
  }
  if (for_group && !has_group) return Status::Invalid("Missing GROUP option for XREADGROUP");
  request.keys = args.Strings(args.remaining() / 2);
  request.ids = args.Rest();
  return request;
}

Result<StreamGroup> GroupOf(const ReadRequest& request, Stream& stream, std::string_view key) {
  return RequireKeyAndGroup(stream, key, request.group, " in XREADGROUP with GROUP option");
}

Result<StreamId> ResolvePosition(Stream& stream, std::string_view word, bool for_group) {
  if (word == ">") {
    if (for_group) return kUndelivered;
    return Status::Invalid(
        "The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
  }
  if (word != "$" && word != "+") {
    const std::optional<StreamId> id = ParseStreamId(word);
    if (!id) return InvalidId();
    return *id;
  }
  if (for_group) {
    return Status::Invalid(fmt::format(
        "The {0} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by "
        "specifying a proper ID, or use the > ID to get new messages. The {0} ID would just return an empty result "
        "set.",
        word));
  }
  if (word == "$") return stream.state().last_id;
  SCORIA_ASSIGN(const StreamId top, stream.TopId());
  return top.Previous().value_or(StreamId());
}

// Makes every check, and changes nothing. "$" and "+" become IDs here, which a client that waits must keep.
Result<Positions> ResolvePositions(const ReadRequest& request, Transaction& txn) {
  Positions positions;
  for (size_t i = 0; i < request.keys.size(); ++i) {
    SCORIA_ASSIGN(Stream stream, Stream::Open(txn, request.keys[i]));
    if (request.for_group) SCORIA_TRY(GroupOf(request, stream, request.keys[i]));
    SCORIA_ASSIGN(const StreamId position, ResolvePosition(stream, request.ids[i], request.for_group));
    positions.push_back(position);
  }
  return positions;
}

Result<RankRange> EntriesAfter(Stream& stream, StreamId position, int64_t max_count) {
  const std::optional<StreamId> first = position.Next();
  return first ? stream.Select({*first}, max_count) : RankRange();
}

void WriteKey(std::string_view key, ReplyWriter& reply) {
  if (reply.protocol() == 2) reply.Array(2);
  reply.Bulk(key);
}

// These two return whether they wrote the key and its entries.
Result<bool> ServeReader(const ReadRequest& request, Stream& stream, std::string_view key, StreamId position,
                         ReplyWriter& reply) {
  SCORIA_ASSIGN(const RankRange entries, EntriesAfter(stream, position, request.max_count));
  if (entries.count == 0) return false;
  WriteKey(key, reply);
  SCORIA_TRY(WriteEntries(stream, entries, reply));
  return true;
}

Result<bool> ServeConsumer(const ReadRequest& request, Stream& stream, std::string_view key, StreamId position,
                           ReplyWriter& reply) {
  SCORIA_ASSIGN(StreamGroup group, GroupOf(request, stream, key));
  SCORIA_ASSIGN(StreamGroup::Consumer consumer, group.Greet(request.consumer));
  const auto write = [&](const encoding::StreamEntry& entry) { WriteEntry(entry, reply); };
  // Only kUndelivered has no next.
  if (const std::optional<StreamId> first = position.Next()) {
    WriteKey(key, reply);
    const uint64_t mark = reply.Mark();
    SCORIA_ASSIGN(const int64_t count, group.Redeliver(consumer, *first, request.max_count, write, [&](StreamId lost) {
      reply.Array(2);
      WriteId(lost, reply);
      reply.NullArray();
    }));
    reply.InsertAt(mark, [&](ReplyWriter& head) { head.Array(count); });
    return true;
  }
  SCORIA_ASSIGN(const RankRange entries, EntriesAfter(stream, group.record().last_id, request.max_count));
  if (entries.count == 0) return false;
  WriteKey(key, reply);
  reply.Array(entries.count);
  SCORIA_TRY(group.Deliver(entries, request.needs_acknowledgement ? &consumer : nullptr, write));
  return true;
}

// Returns false, having replied nothing, if no stream has anything for the client.
Result<bool> Serve(const ReadRequest& request, const Positions& positions, Transaction& txn, ReplyWriter& reply) {
  const uint64_t mark = reply.Mark();
  uint64_t served = 0;
  for (size_t i = 0; i < request.keys.size(); ++i) {
    Result<Stream> stream = Stream::Open(txn, request.keys[i]);
    // That can only have come about while a reader waited, and it waits on.
    if (stream.status().error() == Error::kWrongType) continue;
    SCORIA_TRY(stream);
    const auto serve = request.for_group ? ServeConsumer : ServeReader;
    SCORIA_ASSIGN(const bool wrote, serve(request, *stream, request.keys[i], positions[i], reply));
    if (wrote) ++served;
  }
  if (served == 0) return false;
  reply.InsertAt(mark, [&](ReplyWriter& head) { head.protocol() == 2 ? head.Array(served) : head.Map(served); });
  return true;
}

Status ReadStreams(ArgCursor& args, Call& call, ReplyWriter& reply, bool for_group) {
  Transaction& txn = call.txn();
  SCORIA_ASSIGN(const ReadRequest request, ReadOptions(args, txn, for_group));
  txn.ReportMisses(true);
  Positions positions;
  if (call.blocked() != nullptr && !for_group) {
    positions = std::any_cast<Positions>(call.blocked()->notes);
  } else {
    SCORIA_ASSIGN(positions, ResolvePositions(request, txn));
  }
  SCORIA_ASSIGN(const bool has_replied, Serve(request, positions, txn, reply));
  if (has_replied) return Status::Ok();
  reply.NullArray();
  if (!request.block_ms) return Status::Ok();
  return call.Block({.keys = request.keys,
                     .timeout_ms = *request.block_ms,
                     .options = {.takes = for_group, .wants_deletion = for_group},
                     .notes = std::move(positions)});
}

}  // namespace

Status XRead(ArgCursor& args, Call& call, ReplyWriter& reply) {
  return ReadStreams(args, call, reply, /*for_group=*/false);
}

Status XReadGroup(ArgCursor& args, Call& call, ReplyWriter& reply) {
  return ReadStreams(args, call, reply, /*for_group=*/true);
}

}  // namespace scoria
