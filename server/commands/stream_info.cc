#include <algorithm>

#include "server/commands/control_commands.h"
#include "server/commands/data_commands.h"
#include "server/commands/stream_syntax.h"

namespace scoria {
namespace {

using Consumer = StreamGroup::Consumer;

constexpr int64_t kDefaultListed = 10;

void WriteField(std::string_view name, std::optional<int64_t> number, ReplyWriter& reply) {
  reply.Bulk(name);
  number ? reply.Integer(*number) : reply.Null();
}

void WriteField(std::string_view name, StreamId id, ReplyWriter& reply) {
  reply.Bulk(name);
  WriteId(id, reply);
}

// Starts a map of `fields` fields with the first of them.
void WriteNamedMap(uint64_t fields, std::string_view name, ReplyWriter& reply) {
  reply.Map(fields);
  reply.Bulk("name");
  reply.Bulk(name);
}

Result<Stream> OpenToDescribe(Transaction& txn, std::string_view key) {
  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  if (!stream.exists()) return Status::Invalid("no such key");
  return stream;
}

// Three fields.
Status WriteProgress(StreamGroup& group, ReplyWriter& reply) {
  const int64_t read = group.record().entries_read;
  SCORIA_ASSIGN(const std::optional<int64_t> lag, group.Lag());
  WriteField("last-delivered-id", group.record().last_id, reply);
  WriteField("entries-read", read == encoding::GroupRecord::kUnknown ? std::nullopt : std::optional(read), reply);
  WriteField("lag", lag, reply);
  return Status::Ok();
}

// Seven fields.
Status WriteCounters(Stream& stream, ReplyWriter& reply) {
  const encoding::StreamState& state = stream.state();
  const int64_t step = std::max<int64_t>(static_cast<int64_t>(state.trim_step), 1);
  const int64_t steps = (stream.size() + step - 1) / step;
  SCORIA_ASSIGN(const StreamId first_id, stream.FirstId());
  WriteField("length", stream.size(), reply);
  WriteField("radix-tree-keys", steps, reply);
  WriteField("radix-tree-nodes", steps + 1, reply);
  WriteField("last-generated-id", state.last_id, reply);
  WriteField("max-deleted-entry-id", state.max_deleted_id, reply);
  WriteField("entries-added", static_cast<int64_t>(state.entries_added), reply);
  WriteField("recorded-first-entry-id", first_id, reply);
  return Status::Ok();
}

Status WriteEntryAt(std::string_view name, Stream& stream, int64_t rank, ReplyWriter& reply) {
  reply.Bulk(name);
  if (stream.size() > 0) {
    return stream.Read({rank, 1}, [&](const encoding::StreamEntry& entry) { WriteEntry(entry, reply); });
  }
  reply.Null();
  return Status::Ok();
}

Status WriteOverview(Stream& stream, ReplyWriter& reply) {
  reply.Map(10);
  SCORIA_TRY(WriteCounters(stream, reply));
  WriteField("groups", StreamGroup::Count(stream), reply);
  SCORIA_TRY(WriteEntryAt("first-entry", stream, 0, reply));
  return WriteEntryAt("last-entry", stream, stream.size() - 1, reply);
}

// Two fields, about the whole group if `owner` is null.
Status WritePending(StreamGroup& group, const Consumer* owner, int64_t max_listed, ReplyWriter& reply) {
  SCORIA_ASSIGN(const int64_t count, group.CountPending(owner));
  WriteField("pel-count", count, reply);
  reply.Bulk("pending");
  reply.Array(std::min(count, max_listed));
  return group.ReadPending(owner, {}, [&](const StreamGroup::Pending& pending, std::string_view owner_name) {
    reply.Array(owner == nullptr ? 4 : 3);
    WriteId(pending.id, reply);
    if (owner == nullptr) reply.Bulk(owner_name);
    reply.Integer(pending.delivered_ms);
    reply.Integer(static_cast<int64_t>(pending.deliveries));
    return --max_listed > 0;
  });
}

Status WriteGroupInFull(StreamGroup& group, int64_t max_listed, ReplyWriter& reply) {
  WriteNamedMap(7, group.record().name, reply);
  SCORIA_TRY(WriteProgress(group, reply));
  SCORIA_TRY(WritePending(group, nullptr, max_listed, reply));
  SCORIA_ASSIGN(const int64_t consumers, group.CountConsumers());
  reply.Bulk("consumers");
  reply.Array(consumers);
  return group.ForEachConsumer([&](const Consumer& consumer) {
    WriteNamedMap(5, consumer.name, reply);
    WriteField("seen-time", consumer.seen_ms, reply);
    WriteField("active-time", consumer.active_ms, reply);
    return WritePending(group, &consumer, max_listed, reply);
  });
}

Status WriteInFull(Stream& stream, int64_t max_listed, ReplyWriter& reply) {
  reply.Map(9);
  SCORIA_TRY(WriteCounters(stream, reply));
  reply.Bulk("entries");
  SCORIA_TRY(WriteEntries(stream, {0, std::min(stream.size(), max_listed)}, reply));
  reply.Bulk("groups");
  reply.Array(StreamGroup::Count(stream));
  return StreamGroup::ForEach(stream, [&](StreamGroup& group) { return WriteGroupInFull(group, max_listed, reply); });
}

// XINFO STREAM key [FULL [COUNT count]]
Status XInfoStream(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Stream stream, OpenToDescribe(txn, args.String()));
  if (args.done()) return WriteOverview(stream, reply);
  if (!args.Take("full")) return BadSubcommandSyntax(args);
  const int64_t count = args.remaining() == 2 && args.Take("count") ? args.Integer() : kDefaultListed;
  if (!args.done()) return BadSubcommandSyntax(args);
  SCORIA_TRY(args.status());
  return WriteInFull(stream, count == 0 ? INT64_MAX : count < 0 ? kDefaultListed : count, reply);
}

// XINFO GROUPS key
Status XInfoGroups(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Stream stream, OpenToDescribe(txn, args.String()));
  reply.Array(StreamGroup::Count(stream));
  return StreamGroup::ForEach(stream, [&](StreamGroup& group) {
    SCORIA_ASSIGN(const int64_t consumers, group.CountConsumers());
    SCORIA_ASSIGN(const int64_t pending, group.CountPending(nullptr));
    WriteNamedMap(6, group.record().name, reply);
    WriteField("consumers", consumers, reply);
    WriteField("pending", pending, reply);
    return WriteProgress(group, reply);
  });
}

// XINFO CONSUMERS key group
Status XInfoConsumers(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  SCORIA_ASSIGN(Stream stream, OpenToDescribe(txn, key));
  SCORIA_ASSIGN(StreamGroup group, RequireGroup(stream, key, args.String()));
  SCORIA_ASSIGN(const int64_t consumers, group.CountConsumers());
  reply.Array(consumers);
  return group.ForEachConsumer([&](const Consumer& consumer) {
    SCORIA_ASSIGN(const int64_t pending, group.CountPending(&consumer));
    const auto since = [&](int64_t time_ms) { return std::max<int64_t>(txn.now_ms() - time_ms, 0); };
    WriteNamedMap(4, consumer.name, reply);
    WriteField("pending", pending, reply);
    WriteField("idle", since(consumer.seen_ms), reply);
    WriteField("inactive", consumer.active_ms == Consumer::kNever ? -1 : since(consumer.active_ms), reply);
    return Status::Ok();
  });
}

constexpr Command kStreamInfoCommands[] = {
    {.name = "xinfo",
     .arity = -2,
     .summary = "Groups the commands that describe streams.",
     .cost = "That of the subcommand"},
    {.name = "xinfo|stream",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = XInfoStream,
     .summary = "Describes a stream. FULL adds entries, groups, consumers and pending entries.",
     .cost = "O(log n), and with FULL that for each thing listed",
     .difference =
         "There is no radix tree: radix-tree-keys counts the steps of ~ trimming, and the nodes are one more."},
    {.name = "xinfo|groups",
     .arity = 3,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = XInfoGroups,
     .summary = "Describes a stream's consumer groups.",
     .cost = "O(log n) for each group"},
    {.name = "xinfo|consumers",
     .arity = 4,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = XInfoConsumers,
     .summary = "Describes a group's consumers.",
     .cost = "O(log n) for each consumer"},
    HelpCommand("xinfo|help"),
};

}  // namespace

std::span<const Command> StreamInfoCommands() { return kStreamInfoCommands; }

}  // namespace scoria
