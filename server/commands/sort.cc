#include "engine/types/sort.h"

#include <optional>

#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

void ReadOption(ArgCursor& args, SortQuery& query) {
  if (args.Take("asc")) {
    query.order = Sorter::Order::kAscending;
  } else if (args.Take("desc")) {
    query.order = Sorter::Order::kDescending;
  } else if (args.Take("alpha")) {
    query.as_text = true;
  } else if (args.remaining() > 2 && args.Take("limit")) {
    query.offset = args.Integer();
    query.count = args.Integer();
  } else if (args.Take("by")) {
    query.SortBy(args.String());
  } else if (args.Take("get")) {
    query.gets.push_back(args.String());
  } else {
    args.Fail(Error::kSyntax);
  }
}

Status ReplyWithSorted(Transaction& txn, const SortQuery& query, std::string_view source, ReplyWriter& reply) {
  const auto write = [&](std::optional<std::string_view> value) {
    if (value) {
      reply.Bulk(*value);
    } else {
      reply.Null();
    }
    return reply.status();  // Patterns multiply the size of the data.
  };
  const uint64_t mark = reply.Mark();
  SCORIA_ASSIGN(const int64_t count, query.Visit(txn, source, write));
  reply.InsertAt(mark, [&](ReplyWriter& front) { front.Array(count); });
  return Status::Ok();
}

// SORT | SORT_RO key [BY pattern] [LIMIT offset count] [GET pattern ...] [ASC | DESC] [ALPHA] [STORE target]
template <bool MayStore>
Status Sort(ArgCursor& args, Call& call, ReplyWriter& reply) {
  Transaction& txn = call.txn();
  const std::string_view source = args.String();
  SortQuery query;
  std::optional<std::string_view> target;
  while (!args.done()) {
    if (MayStore && args.Take("store")) {
      target = args.String();
    } else {
      ReadOption(args, query);
    }
  }
  SCORIA_TRY(args.Finish());
  if (call.is_in_script()) {
    SCORIA_ASSIGN(const Key* key, txn.Open(source));
    query.AvoidAccidentalOrder(*key);
  }
  if (!target) return ReplyWithSorted(txn, query, source, reply);
  SCORIA_ASSIGN(const int64_t count, query.Store(txn, source, *target));
  reply.Integer(count);
  return Status::Ok();
}

constexpr std::string_view kCost =
    "O(n log k), where k is the end of the LIMIT, plus a lookup for each pattern followed";
constexpr std::string_view kSortDifference =
    "ALPHA compares bytes, as Redis does in the C locale. The keys that BY and GET lead to stay locked until the "
    "command ends, and must fit into an eighth of maxmemory.";

constexpr Command kSortCommands[] = {
    {.name = "sort",
     .arity = -2,
     .flags = kWrite | kDenyOom,
     .keys = KeyAndStoreOption(2),
     .call = Sort<true>,
     .summary = "Sorts a list, a set or a sorted set, and gives or stores its elements or values that they lead to.",
     .cost = kCost,
     .difference = kSortDifference},
    {.name = "sort_ro",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .call = Sort<false>,
     .summary = "Sorts a list, a set or a sorted set, and gives its elements or values that they lead to.",
     .cost = kCost,
     .difference = kSortDifference},
};

}  // namespace

std::span<const Command> SortCommands() { return kSortCommands; }

}  // namespace scoria
