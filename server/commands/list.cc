#include "engine/types/list.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

#include "server/command/arg_cursor.h"
#include "server/commands/blocking.h"
#include "server/commands/data_commands.h"
#include "server/commands/multi_pop.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

constexpr List::End kLeft = List::End::kLeft;
constexpr List::End kRight = List::End::kRight;

int64_t UnlimitedIfZero(int64_t limit) { return limit == 0 ? INT64_MAX : limit; }

List::End ReadEnd(ArgCursor& args) {
  if (args.Take("left")) return kLeft;
  if (!args.Take("right")) args.Fail(Error::kSyntax);
  return kRight;
}

auto BulkWriter(ReplyWriter& reply) {
  return [&reply](std::string_view element) { reply.Bulk(element); };
}

Status PushAll(List& list, List::End end, Args elements, ReplyWriter& reply) {
  for (const std::string_view element : elements) SCORIA_TRY(list.Push(end, element));
  if (!elements.empty()) list.NotifyPush(end);
  reply.Integer(list.size());
  return Status::Ok();
}

// LPUSH | RPUSH key element [element ...]
template <List::End Where>
Status Push(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(List list, List::Open(txn, args.String()));
  return PushAll(list, Where, args.Rest(), reply);
}

// LPUSHX | RPUSHX key element [element ...]
template <List::End Where>
Status PushIfExists(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(List list, List::Open(txn, args.String()));
  return PushAll(list, Where, list.exists() ? args.Rest() : Args(), reply);
}

Status PopIntoArray(List& list, List::End end, int64_t limit, ReplyWriter& reply) {
  const int64_t count = std::min(limit, list.size());
  reply.Array(count);
  return list.Pop(end, count, BulkWriter(reply));
}

// LPOP | RPOP key [count]
template <List::End Where>
Status Pop(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  if (args.remaining() > 1) return Error::kWrongArity;
  const bool has_count = !args.done();
  const int64_t limit = has_count ? args.IntegerIn(0, INT64_MAX, "value is out of range, must be positive") : 1;
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(List list, List::Open(txn, name));
  if (!list.exists()) {
    has_count ? reply.NullArray() : reply.Null();
    return Status::Ok();
  }
  return has_count ? PopIntoArray(list, Where, limit, reply) : list.Pop(Where, 1, BulkWriter(reply));
}

// BLPOP | BRPOP key [key ...] timeout
template <List::End Where>
Status BlockingPop(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const Args names = args.Strings(args.remaining() - 1);
  SCORIA_ASSIGN(const auto name, FirstKeyOrBlock(call, names, ValueType::kList, args.String()));
  if (!name) {
    reply.NullArray();
    return Status::Ok();
  }
  SCORIA_ASSIGN(List list, List::Open(call.txn(), *name));
  reply.Array(2);
  reply.Bulk(*name);
  return list.Pop(Where, 1, BulkWriter(reply));
}

Status PopFromFirst(Transaction& txn, const MultiPop& pop, ReplyWriter& reply) {
  for (const std::string_view name : pop.keys) {
    SCORIA_ASSIGN(List list, List::Open(txn, name));
    if (!list.exists()) continue;
    reply.Array(2);
    reply.Bulk(name);
    return PopIntoArray(list, pop.from_front ? kLeft : kRight, pop.count, reply);
  }
  reply.NullArray();
  return Status::Ok();
}

// LMPOP numkeys key [key ...] <LEFT | RIGHT> [COUNT count]
Status LMPop(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const MultiPop pop, ParseMultiPop(args, "left", "right"));
  return PopFromFirst(txn, pop, reply);
}

// BLMPOP timeout numkeys key [key ...] <LEFT | RIGHT> [COUNT count]
Status BlockingLMPop(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const std::string_view timeout = args.String();
  SCORIA_ASSIGN(MultiPop pop, ParseMultiPop(args, "left", "right"));
  SCORIA_ASSIGN(const auto name, FirstKeyOrBlock(call, pop.keys, ValueType::kList, timeout));
  pop.keys = name ? Args(&*name, 1) : Args();
  return PopFromFirst(call.txn(), pop, reply);
}

Status MoveElement(Transaction& txn, Args names, List::End from, List::End to, ReplyWriter& reply) {
  SCORIA_ASSIGN(List source, List::Open(txn, names[0]));
  if (!source.exists()) {
    reply.Null();
    return Status::Ok();
  }
  SCORIA_ASSIGN(List target, List::Open(txn, names[1]));
  SCORIA_ASSIGN(const std::string element, source.MoveOne(from, target, to));
  reply.Bulk(element);
  return Status::Ok();
}

// LMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT>
Status LMove(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const Args names = args.Strings(2);
  const List::End from = ReadEnd(args);
  const List::End to = ReadEnd(args);
  SCORIA_TRY(args.Finish());
  return MoveElement(txn, names, from, to, reply);
}

// RPOPLPUSH source destination
Status RPopLPush(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return MoveElement(txn, args.Strings(2), kRight, kLeft, reply);
}

Status MoveOrBlock(Call& call, Args names, List::End from, List::End to, std::string_view timeout, ReplyWriter& reply) {
  SCORIA_ASSIGN(const auto source, FirstKeyOrBlock(call, names.first(1), ValueType::kList, timeout));
  if (source) return MoveElement(call.txn(), names, from, to, reply);
  reply.Null();
  return Status::Ok();
}

// BLMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout
Status BlockingLMove(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const Args names = args.Strings(2);
  const List::End from = ReadEnd(args);
  const List::End to = ReadEnd(args);
  const std::string_view timeout = args.String();
  SCORIA_TRY(args.Finish());
  return MoveOrBlock(call, names, from, to, timeout, reply);
}

// BRPOPLPUSH source destination timeout
Status BlockingRPopLPush(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const Args names = args.Strings(2);
  return MoveOrBlock(call, names, kRight, kLeft, args.String(), reply);
}

// LLEN key
Status LLen(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const List list, List::Open(txn, args.String()));
  reply.Integer(list.size());
  return Status::Ok();
}

// LINDEX key index
Status LIndex(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(List list, List::Open(txn, args.String()));
  if (list.exists()) {  // Redis does not look at the index otherwise.
    const std::optional<int64_t> rank = RankOfIndex(args.Integer(), list.size());
    SCORIA_TRY(args.Finish());
    if (rank) return list.Read({*rank, 1}, BulkWriter(reply));
  }
  reply.Null();
  return Status::Ok();
}

// LSET key index element
Status LSet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(List list, List::Open(txn, args.String()));
  if (!list.exists()) return Status::Invalid("no such key");
  const std::optional<int64_t> rank = RankOfIndex(args.Integer(), list.size());
  const std::string_view element = args.String();
  SCORIA_TRY(args.Finish());
  if (!rank) return Status::Invalid("index out of range");
  reply.Ok();
  return list.Replace(*rank, element);
}

// LRANGE key start stop
Status LRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t start = args.Integer();
  const int64_t stop = args.Integer();
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(List list, List::Open(txn, name));
  const RankRange range = ElementRange(start, stop, list.size());
  reply.Array(range.count);
  return list.Read(range, BulkWriter(reply));
}

// LTRIM key start stop
Status LTrim(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t start = args.Integer();
  const int64_t stop = args.Integer();
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(List list, List::Open(txn, name));
  reply.Ok();
  if (!list.exists()) return Status::Ok();
  SCORIA_TRY(list.Trim(ElementRange(start, stop, list.size())));
  list.key().NotifyRemoval(kListEvent, "ltrim");
  return Status::Ok();
}

// LREM key count element
Status LRem(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t count = args.IntegerIn(-INT64_MAX, INT64_MAX);
  const std::string_view element = args.String();
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(List list, List::Open(txn, name));
  const List::End from = count < 0 ? kRight : kLeft;
  SCORIA_ASSIGN(const int64_t removed, list.Remove(element, from, UnlimitedIfZero(std::abs(count))));
  reply.Integer(removed);
  return Status::Ok();
}

// LINSERT key <BEFORE | AFTER> pivot element
Status LInsert(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const bool before = args.Take("before");
  if (!before && !args.Take("after")) return Error::kSyntax;
  const std::string_view pivot = args.String();
  const std::string_view element = args.String();
  SCORIA_ASSIGN(List list, List::Open(txn, name));
  const List::Side side = before ? List::Side::kBefore : List::Side::kAfter;
  SCORIA_ASSIGN(const bool inserted, list.InsertBeside(pivot, side, element));
  reply.Integer(list.exists() && !inserted ? -1 : list.size());
  return Status::Ok();
}

struct PositionQuery {
  int64_t first_match = 1;  // Counts from the right if negative.
  std::optional<int64_t> count;
  int64_t max_compared = INT64_MAX;
};

PositionQuery ReadPositionQuery(ArgCursor& args) {
  PositionQuery query;
  while (!args.done()) {
    if (args.Take("rank")) {
      query.first_match = args.IntegerIn(-INT64_MAX, INT64_MAX);
      if (query.first_match != 0) continue;
      args.Fail(
          Status::Invalid("RANK can't be zero: use 1 to start from the first match, 2 from the second ... "
                          "or use negative to start from the end of the list"));
    } else if (args.Take("count")) {
      query.count = UnlimitedIfZero(args.IntegerIn(0, INT64_MAX, "COUNT can't be negative"));
    } else if (args.Take("maxlen")) {
      query.max_compared = UnlimitedIfZero(args.IntegerIn(0, INT64_MAX, "MAXLEN can't be negative"));
    } else {
      args.Fail(Error::kSyntax);
    }
  }
  return query;
}

// LPOS key element [RANK rank] [COUNT matches] [MAXLEN length]
Status LPos(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::string_view element = args.String();
  const PositionQuery query = ReadPositionQuery(args);
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(List list, List::Open(txn, name));

  const uint64_t mark = reply.Mark();
  int64_t matches = 0;
  int64_t reported = 0;
  SCORIA_TRY(list.Find(element, query.first_match < 0 ? kRight : kLeft, query.max_compared, [&](int64_t rank) {
    if (++matches < std::abs(query.first_match)) return true;
    reply.Integer(rank);
    return ++reported < query.count.value_or(1);
  }));
  if (query.count) {
    reply.InsertAt(mark, [&](ReplyWriter& front) { front.Array(reported); });
  } else if (reported == 0) {
    reply.Null();
  }
  return Status::Ok();
}

constexpr Command kListCommands[] = {
    {.name = "lpush",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = Push<kLeft>,
     .summary = "Adds elements at the head of a list.",
     .cost = "O(log n) for each element, and seldom more than O(1)"},
    {.name = "rpush",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = Push<kRight>,
     .summary = "Adds elements at the tail of a list.",
     .cost = "O(log n) for each element, and seldom more than O(1)"},
    {.name = "lpushx",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = PushIfExists<kLeft>,
     .summary = "Adds elements at the head of a list, if the list exists.",
     .cost = "O(log n) for each element, and seldom more than O(1)"},
    {.name = "rpushx",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = PushIfExists<kRight>,
     .summary = "Adds elements at the tail of a list, if the list exists.",
     .cost = "O(log n) for each element, and seldom more than O(1)"},
    {.name = "lpop",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Pop<kLeft>,
     .summary = "Takes elements from the head of a list.",
     .cost = "O(log n) plus the elements popped"},
    {.name = "rpop",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Pop<kRight>,
     .summary = "Takes elements from the tail of a list.",
     .cost = "O(log n) plus the elements popped"},
    {.name = "llen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = LLen,
     .summary = "Counts the elements of a list.",
     .cost = "O(1)"},
    {.name = "lindex",
     .arity = 3,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = LIndex,
     .summary = "Reads the element at an index.",
     .cost = "O(log n)"},
    {.name = "lset",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = LSet,
     .summary = "Replaces the element at an index.",
     .cost = "O(log n)",
     .difference = "The whole index counts, where Redis reads only its low 32 bits."},
    {.name = "lrange",
     .arity = 4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = LRange,
     .summary = "Reads the elements between two indexes.",
     .cost = "O(log n) plus the elements read"},
    {.name = "ltrim",
     .arity = 4,
     .flags = kWrite,
     .keys = KeyAt(1),
     .run = LTrim,
     .summary = "Keeps only the elements between two indexes.",
     .cost = "O(log n) plus the pages removed; a vast removal copies the elements kept instead"},
    {.name = "lrem",
     .arity = 4,
     .flags = kWrite,
     .keys = KeyAt(1),
     .run = LRem,
     .summary = "Removes elements that equal a value.",
     .cost = "The elements compared, plus O(log n) for each removed; a vast removal copies the list"},
    {.name = "linsert",
     .arity = 5,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = LInsert,
     .summary = "Inserts an element next to the first that equals a pivot.",
     .cost = "O(log n) plus the elements before the pivot"},
    {.name = "lpos",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = LPos,
     .summary = "Finds the indexes at which a list holds a value.",
     .cost = "O(1) for each element compared"},
    {.name = "lmove",
     .arity = 5,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1, 2),
     .run = LMove,
     .summary = "Moves an element from an end of one list to an end of another.",
     .cost = "O(log n)"},
    {.name = "rpoplpush",
     .arity = 3,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1, 2),
     .run = RPopLPush,
     .summary = "Moves an element from the tail of one list to the head of another.",
     .cost = "O(log n)"},
    {.name = "lmpop",
     .arity = -4,
     .flags = kWrite,
     .keys = KeysCountedAt(1),
     .run = LMPop,
     .summary = "Takes elements from the first of several lists that exists.",
     .cost = "O(1) for each key tried, then as LPOP"},
    {.name = "blpop",
     .arity = -3,
     .flags = kWrite | kBlocking,
     .keys = KeysFrom(1, -2),
     .call = BlockingPop<kLeft>,
     .summary = "Takes the head of the first of several lists that exists, or waits for one.",
     .cost = "O(1) for each key, then as LPOP"},
    {.name = "brpop",
     .arity = -3,
     .flags = kWrite | kBlocking,
     .keys = KeysFrom(1, -2),
     .call = BlockingPop<kRight>,
     .summary = "Takes the tail of the first of several lists that exists, or waits for one.",
     .cost = "O(1) for each key, then as RPOP"},
    {.name = "blmpop",
     .arity = -5,
     .flags = kWrite | kBlocking,
     .keys = KeysCountedAt(2),
     .call = BlockingLMPop,
     .summary = "Does as LMPOP, but waits if none of the lists exists.",
     .cost = "That of LMPOP"},
    {.name = "blmove",
     .arity = 6,
     .flags = kWrite | kDenyOom | kBlocking,
     .keys = KeysFrom(1, 2),
     .call = BlockingLMove,
     .summary = "Does as LMOVE, but waits if the source does not exist.",
     .cost = "O(log n)"},
    {.name = "brpoplpush",
     .arity = 4,
     .flags = kWrite | kDenyOom | kBlocking,
     .keys = KeysFrom(1, 2),
     .call = BlockingRPopLPush,
     .summary = "Does as RPOPLPUSH, but waits if the source does not exist.",
     .cost = "O(log n)"},
};

}  // namespace

std::span<const Command> ListCommands() { return kListCommands; }

}  // namespace scoria
