#include <algorithm>
#include <optional>
#include <utility>
#include <variant>

#include "engine/types/numbers.h"
#include "engine/types/zset.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/set_support.h"

namespace scoria {
namespace {

enum class By { kRank, kScore, kMember };
constexpr std::string_view kRemovalEvents[] = {"zremrangebyrank", "zremrangebyscore", "zremrangebylex"};

template <typename Bound>
struct Between {
  Bound min;
  Bound max;
};

using Bounds = std::variant<Between<int64_t>, Between<ScoreBound>, Between<MemberBound>>;

std::optional<ScoreBound> ParseScoreBound(std::string_view word) {
  const bool is_excluded = word.starts_with('(');
  const std::optional<double> score = ParseDoubleLoosely(word.substr(is_excluded ? 1 : 0));
  if (!score) return std::nullopt;
  return ScoreBound{*score, is_excluded};
}

std::optional<MemberBound> ParseMemberBound(std::string_view word) {
  if (word.starts_with('[')) return MemberBound{MemberBound::kIncluded, word.substr(1)};
  if (word.starts_with('(')) return MemberBound{MemberBound::kExcluded, word.substr(1)};
  word = word.substr(0, word.find('\0'));  // Redis reads no further.
  if (word == "-") return MemberBound{MemberBound::kBelowAll, {}};
  if (word == "+") return MemberBound{MemberBound::kAboveAll, {}};
  return std::nullopt;
}

template <typename Bound>
std::optional<Bounds> BothOrNone(std::optional<Bound> min, std::optional<Bound> max) {
  if (!min || !max) return std::nullopt;
  return Between<Bound>{*min, *max};
}

Result<Bounds> ParseBounds(By by, std::string_view min, std::string_view max) {
  if (by == By::kRank) {
    if (const auto bounds = BothOrNone(ParseInteger(min), ParseInteger(max))) return *bounds;
    return Error::kNotInteger;
  }
  if (by == By::kScore) {
    if (const auto bounds = BothOrNone(ParseScoreBound(min), ParseScoreBound(max))) return *bounds;
    return Status::Invalid("min or max is not a float");
  }
  if (const auto bounds = BothOrNone(ParseMemberBound(min), ParseMemberBound(max))) return *bounds;
  return Status::Invalid("min or max not valid string range item");
}

// A range as a command names it.
struct RangeQuery {
  std::string_view name;
  Bounds bounds;
  Direction direction = Direction::kForward;
  int64_t offset = 0;
  int64_t limit = -1;  // None if negative.
  bool with_scores = false;
};

// What a command's name settles, and so its options may not.
struct RangeSyntax {
  std::optional<By> by;
  std::optional<Direction> direction;
  bool takes_with_scores = true;
};

// key min max [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]
Result<RangeQuery> ParseRangeQuery(ArgCursor& args, RangeSyntax syntax) {
  RangeQuery query{.name = args.String()};
  std::string_view min = args.String();
  std::string_view max = args.String();
  while (!args.done()) {
    if (syntax.takes_with_scores && args.Take("withscores")) {
      query.with_scores = true;
    } else if (args.remaining() > 2 && args.Take("limit")) {
      query.offset = args.Integer();
      query.limit = args.Integer();
    } else if (!syntax.direction && args.Take("rev")) {
      syntax.direction = Direction::kBackward;
    } else if (!syntax.by && args.Take("byscore")) {
      syntax.by = By::kScore;
    } else if (!syntax.by && args.Take("bylex")) {
      syntax.by = By::kMember;
    } else {
      return Error::kSyntax;
    }
  }
  SCORIA_TRY(args.Finish());
  const By by = syntax.by.value_or(By::kRank);
  query.direction = syntax.direction.value_or(Direction::kForward);
  if (by == By::kRank && query.limit != -1) {
    return Status::Invalid("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
  }
  if (by == By::kMember && query.with_scores) {
    return Status::Invalid("syntax error, WITHSCORES not supported in combination with BYLEX");
  }
  if (by != By::kRank && query.direction == Direction::kBackward) std::swap(min, max);
  SCORIA_ASSIGN(query.bounds, ParseBounds(by, min, max));
  return query;
}

// key min max
Result<RangeQuery> ParsePlainRange(ArgCursor& args, By by) {
  const Args words = args.Rest();
  SCORIA_ASSIGN(const Bounds bounds, ParseBounds(by, words[1], words[2]));
  return RangeQuery{.name = words[0], .bounds = bounds};
}

// `part` counts from the end of `whole` at which a walk in `direction` starts.
RankRange Within(RankRange whole, RankRange part, Direction direction) {
  return {direction == Direction::kForward ? whole.first + part.first : whole.end() - part.end(), part.count};
}

Result<RankRange> RanksOf(const RangeQuery& query, ZSet& zset) {
  if (const auto* indexes = std::get_if<Between<int64_t>>(&query.bounds)) {
    const int64_t size = zset.size();
    return Within({0, size}, ElementRange(indexes->min, indexes->max, size), query.direction);
  }
  const auto* scores = std::get_if<Between<ScoreBound>>(&query.bounds);
  const auto* members = std::get_if<Between<MemberBound>>(&query.bounds);
  SCORIA_ASSIGN(const RankRange all, scores != nullptr ? zset.RanksOfScores(scores->min, scores->max)
                                                       : zset.RanksOfMembers(members->min, members->max));
  if (query.offset < 0 || query.offset >= all.count) return RankRange{};
  const int64_t left = all.count - query.offset;
  return Within(all, {query.offset, query.limit < 0 ? left : std::min(left, query.limit)}, query.direction);
}

Status ReadRange(ArgCursor& args, RangeSyntax syntax, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const RangeQuery query, ParseRangeQuery(args, syntax));
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, query.name));
  SCORIA_ASSIGN(const RankRange range, RanksOf(query, zset));
  return ReplyWithRange(zset, range, query.direction, MemberWriter::For(reply, query.with_scores));
}

// ZRANGE key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]
Status ZRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) { return ReadRange(args, {}, txn, reply); }

// ZREVRANGE | ZRANGEBYSCORE | ZREVRANGEBYSCORE | ZRANGEBYLEX | ZREVRANGEBYLEX key start stop [option ...]
template <By Bounded, Direction Towards>
Status FixedRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return ReadRange(args, {Bounded, Towards}, txn, reply);
}

// ZRANGESTORE destination source start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count]
Status ZRangeStore(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view target_name = args.String();
  SCORIA_ASSIGN(const RangeQuery query, ParseRangeQuery(args, {.takes_with_scores = false}));
  SCORIA_ASSIGN(Key* const target, txn.Open(target_name));
  txn.ReportMisses(true);
  SCORIA_ASSIGN(ZSet source, ZSet::Open(txn, query.name));
  SCORIA_ASSIGN(const RankRange range, RanksOf(query, source));
  ZSet result = ZSet::Scratch(txn);
  SCORIA_TRY(source.Visit(range, Direction::kForward,
                          [&](std::string_view member, double score) { return result.Add(member, score); }));
  return StoreAndCount(result, *target, kZSetEvent, "zrangestore", reply);
}

// ZCOUNT | ZLEXCOUNT key min max
template <By Bounded>
Status CountRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const RangeQuery query, ParsePlainRange(args, Bounded));
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, query.name));
  SCORIA_ASSIGN(const RankRange range, RanksOf(query, zset));
  reply.Integer(range.count);
  return Status::Ok();
}

// ZREMRANGEBYRANK | ZREMRANGEBYSCORE | ZREMRANGEBYLEX key min max
template <By Bounded>
Status RemoveRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const RangeQuery query, ParsePlainRange(args, Bounded));
  SCORIA_ASSIGN(ZSet zset, ZSet::Open(txn, query.name));
  SCORIA_ASSIGN(const RankRange range, RanksOf(query, zset));
  reply.Integer(range.count);
  SCORIA_TRY(zset.EraseRange(range));
  if (range.count > 0) zset.key().NotifyRemoval(kZSetEvent, kRemovalEvents[static_cast<int>(Bounded)]);
  return Status::Ok();
}

constexpr Command kRangeCommands[] = {
    {.name = "zrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = ZRange,
     .summary = "Reads the members in a range of ranks, scores or names.",
     .cost = "O(log n) plus the members read",
     .difference = "A negative LIMIT offset always gives no members."},
    {.name = "zrevrange",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = FixedRange<By::kRank, Direction::kBackward>,
     .summary = "Reads the members in a range of ranks, from the highest down.",
     .cost = "O(log n) plus the members read"},
    {.name = "zrangebyscore",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = FixedRange<By::kScore, Direction::kForward>,
     .summary = "Reads the members in a range of scores.",
     .cost = "O(log n) plus the members read",
     .difference = "A negative LIMIT offset always gives no members."},
    {.name = "zrevrangebyscore",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = FixedRange<By::kScore, Direction::kBackward>,
     .summary = "Reads the members in a range of scores, from the highest down.",
     .cost = "O(log n) plus the members read",
     .difference = "A negative LIMIT offset always gives no members."},
    {.name = "zrangebylex",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = FixedRange<By::kMember, Direction::kForward>,
     .summary = "Reads the members in a range of names, where all have one score.",
     .cost = "O(log n) plus the members read",
     .difference = "A negative LIMIT offset always gives no members."},
    {.name = "zrevrangebylex",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = FixedRange<By::kMember, Direction::kBackward>,
     .summary = "Reads the members in a range of names, from the last down.",
     .cost = "O(log n) plus the members read",
     .difference = "A negative LIMIT offset always gives no members."},
    {.name = "zrangestore",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1, 2),
     .run = ZRangeStore,
     .summary = "Stores the members in a range of ranks, scores or names.",
     .cost = "O(log n) for each member stored",
     .difference = "A negative LIMIT offset always gives no members."},
    {.name = "zcount",
     .arity = 4,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = CountRange<By::kScore>,
     .summary = "Counts the members in a range of scores.",
     .cost = "O(log n)"},
    {.name = "zlexcount",
     .arity = 4,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = CountRange<By::kMember>,
     .summary = "Counts the members in a range of names, where all have one score.",
     .cost = "O(log n)"},
    {.name = "zremrangebyrank",
     .arity = 4,
     .flags = kWrite,
     .keys = KeyAt(1),
     .run = RemoveRange<By::kRank>,
     .summary = "Removes the members in a range of ranks.",
     .cost = "O(log n) plus O(1) for each member removed; a vast removal copies the members kept instead"},
    {.name = "zremrangebyscore",
     .arity = 4,
     .flags = kWrite,
     .keys = KeyAt(1),
     .run = RemoveRange<By::kScore>,
     .summary = "Removes the members in a range of scores.",
     .cost = "O(log n) plus O(1) for each member removed; a vast removal copies the members kept instead"},
    {.name = "zremrangebylex",
     .arity = 4,
     .flags = kWrite,
     .keys = KeyAt(1),
     .run = RemoveRange<By::kMember>,
     .summary = "Removes the members in a range of names, where all have one score.",
     .cost = "O(log n) plus O(1) for each member removed; a vast removal copies the members kept instead"},
};

}  // namespace

std::span<const Command> SortedSetRangeCommands() { return kRangeCommands; }

}  // namespace scoria
