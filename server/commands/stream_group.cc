#include <fmt/core.h>

#include <algorithm>

#include "engine/types/numbers.h"
#include "server/commands/control_commands.h"
#include "server/commands/data_commands.h"
#include "server/commands/stream_syntax.h"

namespace scoria {
namespace {

using Consumer = StreamGroup::Consumer;

constexpr int64_t kDefaultAutoClaimCount = 100;
constexpr int64_t kMaxAutoClaimCount = INT64_MAX / 16;

int64_t AnyInteger(ArgCursor& args, std::string_view complaint) {
  return args.IntegerIn(INT64_MIN, INT64_MAX, complaint);
}

Result<Stream> OpenExisting(Transaction& txn, std::string_view key) {
  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  if (stream.exists()) return stream;
  return Status::Invalid(
      "The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option "
      "to create an empty stream automatically.");
}

// key group <id | $> [MKSTREAM] [ENTRIESREAD count]
struct GroupPlacement {
  std::string_view key;
  std::string_view name;
  std::string_view id;
  bool makes_stream = false;
  int64_t entries_read = encoding::GroupRecord::kUnknown;
};

Result<GroupPlacement> ReadPlacement(ArgCursor& args, bool may_make_stream) {
  GroupPlacement placement = {args.String(), args.String(), args.String()};
  while (!args.done()) {
    if (may_make_stream && args.Take("mkstream")) {
      placement.makes_stream = true;
    } else if (args.remaining() >= 2 && args.Take("entriesread")) {
      placement.entries_read = args.Integer();
      if (placement.entries_read < -1) return Status::Invalid("value for ENTRIESREAD must be positive or -1");
    } else {
      return BadSubcommandSyntax(args);
    }
  }
  SCORIA_TRY(args.status());
  return placement;
}

// XGROUP CREATE key group <id | $> [MKSTREAM] [ENTRIESREAD count]
Status XGroupCreate(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const GroupPlacement placement, ReadPlacement(args, /*may_make_stream=*/true));
  SCORIA_ASSIGN(Stream stream,
                placement.makes_stream ? Stream::Open(txn, placement.key) : OpenExisting(txn, placement.key));
  if (args.words().size() > 8) return BadSubcommandSyntax(args);
  const std::optional<StreamId> id = placement.id == "$" ? stream.state().last_id : ParseStreamId(placement.id);
  if (!id) return InvalidId();
  SCORIA_ASSIGN(const bool is_new, StreamGroup::Create(stream, placement.name, *id, placement.entries_read));
  if (!is_new) return {Error::kCoded, "BUSYGROUP Consumer Group name already exists"};
  reply.Ok();
  return Status::Ok();
}

// XGROUP SETID key group <id | $> [ENTRIESREAD count]
Status XGroupSetId(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const GroupPlacement placement, ReadPlacement(args, /*may_make_stream=*/false));
  SCORIA_ASSIGN(Stream stream, OpenExisting(txn, placement.key));
  SCORIA_ASSIGN(StreamGroup group, RequireGroup(stream, placement.key, placement.name));
  if (args.words().size() > 7) return BadSubcommandSyntax(args);
  const std::optional<StreamId> id =
      placement.id == "$" ? stream.state().last_id : ParseStreamIdOrExtreme(placement.id);
  if (!id) return InvalidId();
  SCORIA_TRY(group.MoveTo(*id, placement.entries_read));
  stream.key().Notify(kStreamEvent, "xgroup-setid");
  reply.Ok();
  return Status::Ok();
}

// XGROUP DESTROY key group
Status XGroupDestroy(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Stream stream, OpenExisting(txn, args.String()));
  SCORIA_ASSIGN(std::optional<StreamGroup> group, StreamGroup::Find(stream, args.String()));
  if (group) SCORIA_TRY(group->Destroy());
  reply.Integer(group ? 1 : 0);
  return Status::Ok();
}

// XGROUP CREATECONSUMER key group consumer
Status XGroupCreateConsumer(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  SCORIA_ASSIGN(Stream stream, OpenExisting(txn, key));
  SCORIA_ASSIGN(StreamGroup group, RequireGroup(stream, key, args.String()));
  const std::string_view name = args.String();
  SCORIA_ASSIGN(const std::optional<Consumer> old, group.FindConsumer(name));
  if (!old) SCORIA_TRY(group.Greet(name));
  reply.Integer(old ? 0 : 1);
  return Status::Ok();
}

// XGROUP DELCONSUMER key group consumer
Status XGroupDelConsumer(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  SCORIA_ASSIGN(Stream stream, OpenExisting(txn, key));
  SCORIA_ASSIGN(StreamGroup group, RequireGroup(stream, key, args.String()));
  SCORIA_ASSIGN(const int64_t dropped, group.DeleteConsumer(args.String()));
  reply.Integer(dropped);
  return Status::Ok();
}

// XACK key group id [id ...]
Status XAck(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  txn.ReportMisses(true);
  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, args.String()));
  SCORIA_ASSIGN(std::optional<StreamGroup> group, StreamGroup::Find(stream, args.String()));
  int64_t acknowledged = 0;
  if (group) {
    SCORIA_ASSIGN(const StreamIds ids, ReadRemainingIds(args, txn));
    for (const StreamId id : ids) {
      SCORIA_ASSIGN(const bool was_pending, group->Acknowledge(id));
      if (was_pending) ++acknowledged;
    }
  }
  reply.Integer(acknowledged);
  return Status::Ok();
}

Status WritePendingSummary(StreamGroup& group, ReplyWriter& reply) {
  SCORIA_ASSIGN(const int64_t count, group.CountPending(nullptr));
  reply.Array(4);
  reply.Integer(count);
  if (count == 0) {
    reply.Null();
    reply.Null();
    reply.NullArray();
    return Status::Ok();
  }
  SCORIA_ASSIGN(const StreamIdRange bounds, group.PendingBounds());
  WriteId(bounds.first, reply);
  WriteId(bounds.last, reply);
  const uint64_t mark = reply.Mark();
  uint64_t owners = 0;
  SCORIA_TRY(group.ForEachConsumer([&](const Consumer& consumer) {
    SCORIA_ASSIGN(const int64_t owned, group.CountPending(&consumer));
    if (owned == 0) return Status::Ok();
    ++owners;
    reply.Array(2);
    reply.Bulk(consumer.name);
    reply.Bulk(IntegerText(owned).view());
    return Status::Ok();
  }));
  reply.InsertAt(mark, [&](ReplyWriter& head) { head.Array(owners); });
  return Status::Ok();
}

struct PendingQuery {
  int64_t min_idle_ms = 0;
  StreamIdRange ids;
  int64_t max_count = 0;
  std::optional<std::string_view> owner;
};

// Redis ignores what follows the consumer, up to a total of nine words.
Result<PendingQuery> ReadPendingQuery(ArgCursor& args) {
  if (args.remaining() < 3 || args.remaining() > 6) return Error::kSyntax;
  PendingQuery query;
  if (args.Take("idle")) query.min_idle_ms = args.Integer();
  const std::string_view start = args.String();
  const std::string_view end = args.String();
  query.max_count = args.Integer();
  query.ids = {RangeStart(start, args), RangeEnd(end, args)};
  if (!args.done()) query.owner = args.String();
  SCORIA_TRY(args.status());
  return query;
}

Status WritePendingEntries(StreamGroup& group, const PendingQuery& query, int64_t now_ms, ReplyWriter& reply) {
  std::optional<Consumer> owner;
  if (query.owner) {
    SCORIA_ASSIGN(owner, group.FindConsumer(*query.owner));
  }
  const uint64_t mark = reply.Mark();
  int64_t count = 0;
  const auto write = [&](const StreamGroup::Pending& pending, std::string_view owner_name) {
    const int64_t idle_ms = std::max<int64_t>(now_ms - pending.delivered_ms, 0);
    if (idle_ms < query.min_idle_ms) return true;
    reply.Array(4);
    WriteId(pending.id, reply);
    reply.Bulk(owner_name);
    reply.Integer(idle_ms);
    reply.Integer(static_cast<int64_t>(pending.deliveries));
    return ++count < query.max_count;
  };
  if (query.max_count > 0 && (owner || !query.owner)) {
    SCORIA_TRY(group.ReadPending(owner ? &*owner : nullptr, query.ids, write));
  }
  reply.InsertAt(mark, [&](ReplyWriter& head) { head.Array(count); });
  return Status::Ok();
}

// XPENDING key group [[IDLE min-idle-time] start end count [consumer]]
Status XPending(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  const std::string_view name = args.String();
  std::optional<PendingQuery> query;
  if (!args.done()) {
    SCORIA_ASSIGN(query, ReadPendingQuery(args));
  }
  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  SCORIA_ASSIGN(StreamGroup group, RequireKeyAndGroup(stream, key, name));
  return query ? WritePendingEntries(group, *query, txn.now_ms(), reply) : WritePendingSummary(group, reply);
}

// A claim that is no delivery, which is what JUSTID asks for, shows only the ID.
void WriteClaimed(const encoding::StreamEntry& entry, const StreamGroup::ClaimRule& rule, ReplyWriter& reply) {
  rule.counts_as_delivery ? WriteEntry(entry, reply) : WriteId(entry.id, reply);
}

struct ClaimRequest {
  StreamGroup::ClaimRule rule;
  StreamIds ids;
  StreamId last_id;
};

Result<ClaimRequest> ReadClaimRequest(ArgCursor& args, int64_t now_ms) {
  ClaimRequest request = {.rule = {.min_idle_ms = AnyInteger(args, "Invalid min-idle-time argument for XCLAIM")}};
  StreamGroup::ClaimRule& rule = request.rule;
  for (const std::string_view word : args.words().last(args.remaining())) {
    const std::optional<StreamId> id = ParseStreamId(word);
    if (!id) break;
    request.ids.push_back(*id);
  }
  args.Strings(request.ids.size());

  int64_t delivered_ms = now_ms;
  while (!args.done()) {
    const bool has_value = args.remaining() >= 2;
    if (args.Take("force")) {
      rule.takes_any_entry = true;
    } else if (args.Take("justid")) {
      rule.counts_as_delivery = false;
    } else if (has_value && args.Take("idle")) {
      delivered_ms = now_ms - std::max<int64_t>(AnyInteger(args, "Invalid IDLE option argument for XCLAIM"), 0);
    } else if (has_value && args.Take("time")) {
      delivered_ms = AnyInteger(args, "Invalid TIME option argument for XCLAIM");
    } else if (has_value && args.Take("retrycount")) {
      const int64_t count = AnyInteger(args, "Invalid RETRYCOUNT option argument for XCLAIM");
      rule.deliveries = count < 0 ? std::nullopt : std::optional<uint64_t>(count);
    } else if (has_value && args.Take("lastid")) {
      request.last_id = ReadId(args);
    } else {
      return Status::Invalid(fmt::format("Unrecognized XCLAIM option '{}'", UpToZeroByte(args.String())));
    }
  }
  SCORIA_TRY(args.status());
  // A client's clock may differ from the server's, so an impossible time is no error.
  rule.delivered_ms = delivered_ms < 0 || delivered_ms > now_ms ? now_ms : delivered_ms;
  return request;
}

// XCLAIM key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-ms] [RETRYCOUNT count] [FORCE] [JUSTID]
//   [LASTID id]
Status XClaim(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  txn.ReportMisses(true);
  const std::string_view key = args.String();
  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  SCORIA_ASSIGN(StreamGroup group, RequireKeyAndGroup(stream, key, args.String()));
  const std::string_view owner_name = args.String();
  SCORIA_TRY(txn.Spend(args.remaining() * kWorkForId));
  SCORIA_ASSIGN(const ClaimRequest request, ReadClaimRequest(args, txn.now_ms()));

  if (request.last_id > group.record().last_id) SCORIA_TRY(group.MoveTo(request.last_id, group.record().entries_read));
  SCORIA_ASSIGN(Consumer owner, group.Greet(owner_name));
  const uint64_t mark = reply.Mark();
  uint64_t claimed = 0;
  for (const StreamId id : request.ids) {
    SCORIA_TRY(group.Claim(id, owner, request.rule, [&](const encoding::StreamEntry& entry) {
      ++claimed;
      WriteClaimed(entry, request.rule, reply);
    }));
  }
  reply.InsertAt(mark, [&](ReplyWriter& head) { head.Array(claimed); });
  return Status::Ok();
}

// XAUTOCLAIM key group consumer min-idle-time start [COUNT count] [JUSTID]
Status XAutoClaim(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  // Redis misses the key before it judges the arguments, and the key's type afterwards.
  txn.ReportMisses(true);
  SCORIA_TRY(txn.Open(key));
  txn.ReportMisses(false);
  const std::string_view name = args.String();
  const std::string_view owner_name = args.String();
  StreamGroup::ClaimRule rule = {.min_idle_ms = AnyInteger(args, "Invalid min-idle-time argument for XAUTOCLAIM"),
                                 .delivered_ms = txn.now_ms()};
  const StreamId first = RangeStart(args.String(), args);
  int64_t max_count = kDefaultAutoClaimCount;
  while (!args.done()) {
    if (args.remaining() >= 2 && args.Take("count")) {
      max_count = args.IntegerIn(1, kMaxAutoClaimCount, "COUNT must be > 0");
    } else if (args.Take("justid")) {
      rule.counts_as_delivery = false;
    } else {
      return Error::kSyntax;
    }
  }
  SCORIA_TRY(args.status());

  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  SCORIA_ASSIGN(StreamGroup group, RequireKeyAndGroup(stream, key, name));
  SCORIA_ASSIGN(Consumer owner, group.Greet(owner_name));
  reply.Array(3);
  const uint64_t mark = reply.Mark();
  const auto write = [&](const encoding::StreamEntry& entry) { WriteClaimed(entry, rule, reply); };
  SCORIA_ASSIGN(const StreamGroup::Sweep sweep, group.ClaimFrom(first, max_count, owner, rule, write));
  reply.InsertAt(mark, [&](ReplyWriter& head) {
    WriteId(sweep.next, head);
    head.Array(sweep.claimed);
  });
  reply.Array(sweep.lost);
  return group.DropLost(sweep, [&](StreamId id) { WriteId(id, reply); });
}

constexpr Command kStreamGroupCommands[] = {
    {.name = "xgroup",
     .arity = -2,
     .summary = "Groups the commands that manage consumer groups.",
     .cost = "That of the subcommand"},
    {.name = "xgroup|create",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(2),
     .run = XGroupCreate,
     .summary = "Creates a consumer group that starts after an ID. MKSTREAM creates the stream too.",
     .cost = "O(log n)"},
    {.name = "xgroup|setid",
     .arity = -5,
     .flags = kWrite,
     .keys = KeyAt(2),
     .run = XGroupSetId,
     .summary = "Sets the ID after which a group reads on.",
     .cost = "O(log n)"},
    {.name = "xgroup|destroy",
     .arity = 4,
     .flags = kWrite,
     .keys = KeyAt(2),
     .run = XGroupDestroy,
     .summary = "Removes a group with its consumers and pending entries.",
     .cost = "O(log n) for each page removed; a removal too large for one transaction copies the stream"},
    {.name = "xgroup|createconsumer",
     .arity = 5,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(2),
     .run = XGroupCreateConsumer,
     .summary = "Adds a consumer to a group.",
     .cost = "O(log n)"},
    {.name = "xgroup|delconsumer",
     .arity = 5,
     .flags = kWrite,
     .keys = KeyAt(2),
     .run = XGroupDelConsumer,
     .summary = "Removes a consumer and its pending entries.",
     .cost = "O(log n) for each pending entry; a removal too large for one transaction copies the stream"},
    HelpCommand("xgroup|help"),
    {.name = "xack",
     .arity = -4,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = XAck,
     .summary = "Acknowledges entries, so that they are no longer pending in a group.",
     .cost = "O(log n) for each ID"},
    {.name = "xpending",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = XPending,
     .summary = "Sums up a group's pending entries, or lists those in a range.",
     .cost = "O(log n) for each consumer in the summary, or for each entry looked at"},
    {.name = "xclaim",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = XClaim,
     .summary = "Gives the pending entries named to a consumer, if they have been idle long enough.",
     .cost = "O(log n) for each ID"},
    {.name = "xautoclaim",
     .arity = -6,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = XAutoClaim,
     .summary = "Walks a group's pending entries and gives the idle ones to a consumer.",
     .cost = "O(log n) for each entry looked at, which is at most ten times COUNT"},
};

}  // namespace

std::span<const Command> StreamGroupCommands() { return kStreamGroupCommands; }

}  // namespace scoria
