#include "engine/types/zset.h"

#include <absl/container/inlined_vector.h>

#include <optional>

#include "engine/types/double_text.h"
#include "server/command/arg_cursor.h"
#include "server/commands/blocking.h"
#include "server/commands/data_commands.h"
#include "server/commands/multi_pop.h"
#include "server/commands/random_picks.h"
#include "server/commands/scan_options.h"
#include "server/commands/set_support.h"

namespace scoria {
namespace {

struct AddOptions {
  PutRules rules;
  bool counts_changed = false;
};

// Leaves the pairs of score and member.
Result<AddOptions> ParseAddOptions(ArgCursor& args, PutRules rules) {
  bool counts_changed = false;
  const auto take = [&args](std::string_view keyword, bool& option) { return args.Take(keyword) && (option = true); };
  while (take("nx", rules.only_new) || take("xx", rules.only_existing) || take("gt", rules.only_higher) ||
         take("lt", rules.only_lower) || take("ch", counts_changed) || take("incr", rules.increment)) {
  }
  if (args.done() || args.remaining() % 2 != 0) return Error::kSyntax;
  if (rules.only_new && rules.only_existing) {
    return Status::Invalid("XX and NX options at the same time are not compatible");
  }
  if (rules.only_higher ? rules.only_lower || rules.only_new : rules.only_lower && rules.only_new) {
    return Status::Invalid("GT, LT, and/or NX options at the same time are not compatible");
  }
  if (rules.increment && args.remaining() > 2) {
    return Status::Invalid("INCR option supports a single increment-element pair");
  }
  return AddOptions{rules, counts_changed};
}

Status AddMembers(ArgCursor& args, PutRules implied, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  SCORIA_ASSIGN(const AddOptions options, ParseAddOptions(args, implied));
  SCORIA_TRY(txn.Spend(32 * args.remaining()));
  const Args pairs = args.words().last(args.remaining());
  absl::InlinedVector<double, 8> scores;
  for (; !args.done(); args.String()) scores.push_back(args.Double());
  SCORIA_TRY(args.Finish());

  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, name));
  int64_t added = 0;
  int64_t updated = 0;
  PutOutcome last;
  for (size_t i = 0; i < scores.size(); ++i) {
    SCORIA_ASSIGN(last, zset.Put(pairs[2 * i + 1], scores[i], options.rules));
    if (last.kind == PutOutcome::kAdded) ++added;
    if (last.kind == PutOutcome::kUpdated) ++updated;
  }
  if (added + updated > 0) zset.key().Notify(kZSetEvent, options.rules.increment ? "zincr" : "zadd");
  if (!options.rules.increment) {
    reply.Integer(options.counts_changed ? added + updated : added);
  } else {
    last.kind == PutOutcome::kSkipped ? reply.Null() : reply.Double(last.score);
  }
  return Status::Ok();
}

// ZADD key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]
Status ZAdd(ArgCursor& args, Transaction& txn, ReplyWriter& reply) { return AddMembers(args, {}, txn, reply); }

// ZINCRBY key increment member
Status ZIncrBy(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return AddMembers(args, {.increment = true}, txn, reply);
}

// ZREM key member [member ...]
Status ZRem(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, args.String()));
  const int64_t old_size = zset.size();
  for (const std::string_view member : args.Rest()) SCORIA_TRY(zset.Erase(member));
  if (zset.size() < old_size) zset.key().NotifyRemoval(kZSetEvent, "zrem");
  reply.Integer(old_size - zset.size());
  return Status::Ok();
}

// ZCARD key
Status ZCard(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const ZSet zset, ZSet::Open(txn, args.String()));
  reply.Integer(zset.size());
  return Status::Ok();
}

// ZSCORE key member
Status ZScore(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, args.String()));
  for (const std::string_view member : args.Rest()) {
    SCORIA_ASSIGN(const std::optional<double> score, zset.ScoreOf(member));
    score ? reply.Double(*score) : reply.Null();
  }
  return Status::Ok();
}

// ZMSCORE key member [member ...]
Status ZMScore(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  reply.Array(args.remaining() - 1);
  return ZScore(args, txn, reply);
}

// ZRANK | ZREVRANK key member [WITHSCORE]
template <Direction Counted>
Status Rank(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::string_view member = args.String();
  if (args.remaining() > 1) return Error::kWrongArity;
  const bool with_score = args.Take("withscore");
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, name));
  SCORIA_ASSIGN(const std::optional<ZSet::Standing> standing, zset.StandingOf(member));
  if (!standing) {
    with_score ? reply.NullArray() : reply.Null();
    return Status::Ok();
  }
  if (with_score) reply.Array(2);
  reply.Integer(Counted == Direction::kForward ? standing->rank : zset.size() - 1 - standing->rank);
  if (with_score) reply.Double(standing->score);
  return Status::Ok();
}

// ZPOPMIN | ZPOPMAX key [count]
template <Direction Towards>
Status ZPop(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const MemberWriter writer =
      args.done() ? MemberWriter(reply, MemberWriter::kFlat) : MemberWriter::For(reply, /*with_scores=*/true);
  SCORIA_ASSIGN(const int64_t limit, ParsePopCount(args));
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, name));
  return PopIntoArray(zset, Towards, limit, writer);
}

// BZPOPMIN | BZPOPMAX key [key ...] timeout
template <Direction Towards>
Status BlockingZPop(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const Args names = args.Strings(args.remaining() - 1);
  SCORIA_ASSIGN(const auto name, FirstKeyOrBlock(call, names, ValueType::kSortedSet, args.String()));
  if (!name) {
    reply.NullArray();
    return Status::Ok();
  }
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(call.txn(), *name));
  reply.Array(3);
  reply.Bulk(*name);
  return PopMembers(zset, Towards, 1, {reply, MemberWriter::kFlat});
}

Status ZPopFromFirst(Transaction& txn, const MultiPop& pop, ReplyWriter& reply) {
  for (const std::string_view name : pop.keys) {
    SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, name));
    if (!zset.exists()) continue;
    reply.Array(2);
    reply.Bulk(name);
    return PopIntoArray(zset, pop.from_front ? Direction::kForward : Direction::kBackward, pop.count,
                        {reply, MemberWriter::kPairs});
  }
  reply.NullArray();
  return Status::Ok();
}

// ZMPOP numkeys key [key ...] <MIN | MAX> [COUNT count]
Status ZMPop(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const MultiPop pop, ParseMultiPop(args, "min", "max"));
  return ZPopFromFirst(txn, pop, reply);
}

// BZMPOP timeout numkeys key [key ...] <MIN | MAX> [COUNT count]
Status BlockingZMPop(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const std::string_view timeout = args.String();
  SCORIA_ASSIGN(MultiPop pop, ParseMultiPop(args, "min", "max"));
  SCORIA_ASSIGN(const auto name, FirstKeyOrBlock(call, pop.keys, ValueType::kSortedSet, timeout));
  pop.keys = name ? Args(&*name, 1) : Args();
  return ZPopFromFirst(call.txn(), pop, reply);
}

// ZRANDMEMBER key [count [WITHSCORES]]
Status ZRandMember(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return PickFromKey<ZSet>(args, "withscores", txn, reply, [&](double score) { reply.Double(score); });
}

// ZSCAN key cursor [MATCH pattern] [COUNT count]
Status ZScan(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return ScanKey<ZSet>(args, ScanTarget::kMembers, txn, reply,
                       [](ScanPage& page, double score) { page.Add(DoubleText(score).view()); });
}

constexpr Command kSortedSetCommands[] = {
    {.name = "zadd",
     .arity = -4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = ZAdd,
     .summary = "Adds members to a sorted set, or changes their scores.",
     .cost = "O(log n) for each member given",
     .difference = "A score of -0 is stored as 0."},
    {.name = "zincrby",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = ZIncrBy,
     .summary = "Adds to a member's score.",
     .cost = "O(log n)",
     .difference = "A score of -0 is stored as 0."},
    {.name = "zrem",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = ZRem,
     .summary = "Removes members from a sorted set, and the key with the last of them.",
     .cost = "O(log n) for each member given"},
    {.name = "zcard",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ZCard,
     .summary = "Counts the members of a sorted set.",
     .cost = "O(1)"},
    {.name = "zscore",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ZScore,
     .summary = "Reads a member's score.",
     .cost = "O(1)"},
    {.name = "zmscore",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ZMScore,
     .summary = "Reads the scores of several members.",
     .cost = "O(1) for each member given"},
    {.name = "zrank",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = Rank<Direction::kForward>,
     .summary = "Counts the members that rank below a member.",
     .cost = "O(log n)"},
    {.name = "zrevrank",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = Rank<Direction::kBackward>,
     .summary = "Counts the members that rank above a member.",
     .cost = "O(log n)"},
    {.name = "zpopmin",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = ZPop<Direction::kForward>,
     .summary = "Takes the members with the lowest scores.",
     .cost = "O(log n) plus O(1) for each member popped; a vast removal copies the members kept instead"},
    {.name = "zpopmax",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = ZPop<Direction::kBackward>,
     .summary = "Takes the members with the highest scores.",
     .cost = "O(log n) plus O(1) for each member popped; a vast removal copies the members kept instead"},
    {.name = "bzpopmin",
     .arity = -3,
     .flags = kWrite | kFast | kBlocking,
     .keys = KeysFrom(1, -2),
     .call = BlockingZPop<Direction::kForward>,
     .summary = "Takes the lowest member of the first of several sorted sets that exists, or waits for one.",
     .cost = "O(1) for each key, then O(log n)"},
    {.name = "bzpopmax",
     .arity = -3,
     .flags = kWrite | kFast | kBlocking,
     .keys = KeysFrom(1, -2),
     .call = BlockingZPop<Direction::kBackward>,
     .summary = "Takes the highest member of the first of several sorted sets that exists, or waits for one.",
     .cost = "O(1) for each key, then O(log n)"},
    {.name = "bzmpop",
     .arity = -5,
     .flags = kWrite | kBlocking,
     .keys = KeysCountedAt(2),
     .call = BlockingZMPop,
     .summary = "Does as ZMPOP, but waits if none of the sorted sets exists.",
     .cost = "That of ZMPOP"},
    {.name = "zmpop",
     .arity = -4,
     .flags = kWrite,
     .keys = KeysCountedAt(1),
     .run = ZMPop,
     .summary = "Takes the lowest or highest members of the first sorted set that exists.",
     .cost = "O(log n) plus O(1) for each member popped; a vast removal copies the members kept instead"},
    {.name = "zrandmember",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = ZRandMember,
     .summary = "Picks members of a sorted set uniformly at random.",
     .cost = "O(log n) for each member picked"},
    {.name = "zscan",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = ZScan,
     .summary = "Reads a sorted set a page at a time.",
     .cost = "O(COUNT) for each page",
     .difference = "Scores are always written as ZSCORE writes them, where Redis gives 17 digits for a large set."},
};

}  // namespace

std::span<const Command> SortedSetCommands() { return kSortedSetCommands; }

}  // namespace scoria
