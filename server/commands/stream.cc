#include "server/commands/data_commands.h"
#include "server/commands/stream_read.h"
#include "server/commands/stream_syntax.h"

namespace scoria {
namespace {

// What approximate trimming removes at most, unless LIMIT says otherwise.
constexpr int64_t kDefaultTrimLimit = 10'000;

// <MAXLEN | MINID> [= | ~] threshold [LIMIT count], in any order and among other options.
class TrimOptions {
 public:
  // Returns whether the next words were one of them.
  bool Take(ArgCursor& args) {
    if (args.remaining() < 2) return false;
    if (args.Take("maxlen")) {
      Stream::TrimRule& rule = StartRule(args);
      rule.max_size = NotNegative(args, "The MAXLEN argument must be >= 0.");
    } else if (args.Take("minid")) {
      Stream::TrimRule& rule = StartRule(args);
      rule.min_id = ReadId(args);
    } else if (args.Take("limit")) {
      limit_ = NotNegative(args, "The LIMIT argument must be >= 0.");
    } else {
      return false;
    }
    return true;
  }

  Result<std::optional<Stream::TrimRule>> Finish(bool needs_rule) {
    if (!rule_ && limit_ > 0) {
      return Status::Invalid("syntax error, LIMIT cannot be used without specifying a trimming strategy");
    }
    if (!rule_ && needs_rule) return Status::Invalid("syntax error, XTRIM must be called with a trimming strategy");
    if (rule_ && rule_->in_whole_steps) {
      if (limit_ != 0) rule_->max_removed = limit_.value_or(kDefaultTrimLimit);
    } else if (limit_) {
      return Status::Invalid("syntax error, LIMIT cannot be used without the special ~ option");
    }
    return rule_;
  }

 private:
  static int64_t NotNegative(ArgCursor& args, const char* complaint) {
    const int64_t value = args.Integer();
    if (value < 0) args.Fail(Status::Invalid(complaint));
    return value;
  }

  Stream::TrimRule& StartRule(ArgCursor& args) {
    if (rule_) args.Fail(Status::Invalid("syntax error, MAXLEN and MINID options at the same time are not compatible"));
    Stream::TrimRule& rule = rule_.emplace();
    if (args.remaining() >= 2 && !args.Take("=")) rule.in_whole_steps = args.Take("~");
    return rule;
  }

  std::optional<Stream::TrimRule> rule_;
  std::optional<int64_t> limit_;
};

// XADD key [NOMKSTREAM] [<MAXLEN | MINID> [= | ~] threshold [LIMIT count]] <* | id> field value [field value ...]
Status XAdd(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  TrimOptions trim;
  bool may_create = true;
  std::optional<Stream::WantedId> wanted;
  while (!wanted && !args.done()) {
    if (trim.Take(args)) continue;
    if (args.Take("nomkstream")) {
      may_create = false;
      continue;
    }
    wanted = ParseWantedId(args.String());
    if (!wanted) return InvalidId();
  }
  SCORIA_TRY(args.status());
  SCORIA_ASSIGN(const std::optional<Stream::TrimRule> rule, trim.Finish(/*needs_rule=*/false));
  const Args strings = args.Rest();
  if (!wanted || strings.empty() || strings.size() % 2 != 0) return Error::kWrongArity;
  if (wanted->ms == 0U && wanted->sequence == 0U) {
    return Status::Invalid("The ID specified in XADD must be greater than 0-0");
  }

  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  if (!stream.exists() && !may_create) {
    reply.Null();
    return Status::Ok();
  }
  SCORIA_ASSIGN(const StreamId id, stream.Add(*wanted, strings));
  if (rule) SCORIA_TRY(stream.Trim(*rule));
  WriteId(id, reply);
  return Status::Ok();
}

// XTRIM key <MAXLEN | MINID> [= | ~] threshold [LIMIT count]
Status XTrim(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  TrimOptions trim;
  while (trim.Take(args)) {
  }
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(const std::optional<Stream::TrimRule> rule, trim.Finish(/*needs_rule=*/true));
  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  SCORIA_ASSIGN(const int64_t removed, rule ? stream.Trim(*rule) : 0);
  reply.Integer(removed);
  return Status::Ok();
}

// XRANGE key start end [COUNT count], and XREVRANGE key end start [COUNT count]
template <Direction kDirection>
Status XRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  std::string_view start = args.String();
  std::string_view end = args.String();
  if (kDirection == Direction::kBackward) std::swap(start, end);
  const StreamIdRange ids = {RangeStart(start, args), RangeEnd(end, args)};
  int64_t max_count = INT64_MAX;
  while (args.Take("count")) max_count = args.Integer();
  SCORIA_TRY(args.Finish());

  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  if (max_count <= 0) {
    stream.exists() ? reply.NullArray() : reply.Array(0);
    return Status::Ok();
  }
  SCORIA_ASSIGN(const RankRange range, stream.Select(ids, max_count, kDirection));
  return WriteEntries(stream, range, reply, kDirection);
}

// XLEN key
Status XLen(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const Stream stream, Stream::Open(txn, args.String()));
  reply.Integer(stream.size());
  return Status::Ok();
}

// XDEL key id [id ...]
Status XDel(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, args.String()));
  int64_t deleted = 0;
  if (stream.exists()) {
    SCORIA_ASSIGN(const StreamIds ids, ReadRemainingIds(args, txn));
    for (const StreamId id : ids) {
      SCORIA_ASSIGN(const bool was_there, stream.Delete(id));
      if (was_there) ++deleted;
    }
  }
  if (deleted > 0) stream.key().Notify(kStreamEvent, "xdel");
  reply.Integer(deleted);
  return Status::Ok();
}

// XSETID key last-id [ENTRIESADDED count] [MAXDELETEDID id]
Status XSetId(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view key = args.String();
  const StreamId id = ReadId(args);
  std::optional<int64_t> entries_added;
  StreamId max_deleted_id;
  while (args.remaining() >= 2) {
    if (args.Take("entriesadded")) {
      entries_added = args.Integer();
      if (entries_added < 0) return Status::Invalid("entries_added must be positive");
    } else if (args.Take("maxdeletedid")) {
      max_deleted_id = ReadId(args);
      if (id < max_deleted_id) {
        return Status::Invalid("The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
      }
    } else {
      break;
    }
  }
  SCORIA_TRY(args.Finish());

  SCORIA_ASSIGN(Stream stream, Stream::Open(txn, key));
  if (!stream.exists()) return Status::Invalid("no such key");
  SCORIA_TRY(stream.SetLastId(id, entries_added, max_deleted_id));
  reply.Ok();
  return Status::Ok();
}

constexpr std::string_view kRangeCost = "O(log n), plus O(1) for each entry returned";
constexpr std::string_view kTrimDifference =
    "~ trims in steps of up to 100 entries, sized by the newest entry, so it may stop at another length than Redis.";

constexpr Command kStreamCommands[] = {
    {.name = "xadd",
     .arity = -5,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = XAdd,
     .summary = "Appends an entry to a stream, and can trim it.",
     .cost = "O(log n), plus that of XTRIM",
     .difference = kTrimDifference},
    {.name = "xtrim",
     .arity = -4,
     .flags = kWrite,
     .keys = KeyAt(1),
     .run = XTrim,
     .summary = "Removes a stream's oldest entries, down to a length or an ID.",
     .cost = "O(log n) for each page removed; a removal too large for one transaction copies what stays",
     .difference = kTrimDifference},
    {.name = "xrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = XRange<Direction::kForward>,
     .summary = "Gives the entries between two IDs, the oldest first.",
     .cost = kRangeCost},
    {.name = "xrevrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = XRange<Direction::kBackward>,
     .summary = "Gives the entries between two IDs, the newest first.",
     .cost = kRangeCost},
    {.name = "xlen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = XLen,
     .summary = "Counts a stream's entries.",
     .cost = "O(1)"},
    {.name = "xdel",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = XDel,
     .summary = "Removes entries by their IDs.",
     .cost = "O(log n) for each ID"},
    {.name = "xsetid",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = XSetId,
     .summary = "Sets a stream's last ID and its counters.",
     .cost = "O(log n)"},
    {.name = "xread",
     .arity = -4,
     .flags = kReadOnly | kBlocking,
     .keys = KeysAfterStreams(1),
     .call = XRead,
     .summary = "Gives the entries that follow an ID in each of several streams.",
     .cost = "O(log n) for each stream, plus O(1) for each entry returned"},
    {.name = "xreadgroup",
     .arity = -7,
     .flags = kWrite | kBlocking,
     .keys = KeysAfterStreams(4),
     .call = XReadGroup,
     .summary = "Delivers a group's new entries to a consumer, or that consumer's pending ones again.",
     .cost = "O(log n) for each stream and each entry returned"},
};

}  // namespace

std::span<const Command> StreamCommands() { return kStreamCommands; }

}  // namespace scoria
