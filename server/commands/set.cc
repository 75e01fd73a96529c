#include "engine/types/set.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/types/algebra.h"
#include "engine/types/numbers.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/random_picks.h"
#include "server/commands/scan_options.h"
#include "server/commands/set_support.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

auto MemberBulkWriter(ReplyWriter& reply) {
  return [&reply](std::string_view member) {
    reply.Bulk(member);
    return Status::Ok();
  };
}

// SADD key member [member ...]
Status SAdd(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Set set, Set::Open(txn, args.String()));
  const int64_t old_size = set.size();
  for (const std::string_view member : args.Rest()) SCORIA_TRY(set.Put(member));
  if (set.size() > old_size) set.key().Notify(kSetEvent, "sadd");
  reply.Integer(set.size() - old_size);
  return Status::Ok();
}

// SREM key member [member ...]
Status SRem(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Set set, Set::Open(txn, args.String()));
  const int64_t old_size = set.size();
  for (const std::string_view member : args.Rest()) SCORIA_TRY(set.Erase(member));
  if (set.size() < old_size) set.key().NotifyRemoval(kSetEvent, "srem");
  reply.Integer(old_size - set.size());
  return Status::Ok();
}

Result<bool> MoveMember(Transaction& txn, std::string_view from, std::string_view to, std::string_view member) {
  SCORIA_ASSIGN(Set source, Set::Open(txn, from));
  if (!source.exists()) return false;  // Redis does not look at the destination's type then.
  if (from == to) return source.Contains(member);
  SCORIA_ASSIGN(Set target, Set::Open(txn, to));
  SCORIA_ASSIGN(const bool was_there, source.Erase(member));
  if (!was_there) return false;
  source.key().NotifyRemoval(kSetEvent, "srem");
  SCORIA_ASSIGN(const bool is_new, target.Put(member));
  if (is_new) target.key().Notify(kSetEvent, "sadd");
  return true;
}

// SMOVE source destination member
Status SMove(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const Args words = args.Rest();
  SCORIA_ASSIGN(const bool moved, MoveMember(txn, words[0], words[1], words[2]));
  reply.Integer(moved ? 1 : 0);
  return Status::Ok();
}

// SCARD key
Status SCard(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const Set set, Set::Open(txn, args.String()));
  reply.Integer(set.size());
  return Status::Ok();
}

// SISMEMBER key member
Status SIsMember(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Set set, Set::Open(txn, args.String()));
  for (const std::string_view member : args.Rest()) {
    SCORIA_ASSIGN(const bool is_there, set.Contains(member));
    reply.Integer(is_there ? 1 : 0);
  }
  return Status::Ok();
}

// SMISMEMBER key member [member ...]
Status SMIsMember(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  reply.Array(args.remaining() - 1);
  return SIsMember(args, txn, reply);
}

// SMEMBERS key
Status SMembers(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Set set, Set::Open(txn, args.String()));
  reply.Set(set.size());
  return set.ForEach(MemberBulkWriter(reply));
}

// SPOP key [count]
Status SPop(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const bool has_count = !args.done();
  SCORIA_ASSIGN(const int64_t limit, ParsePopCount(args));
  SCORIA_ASSIGN(Set set, Set::Open(txn, name));
  const int64_t count = std::min(limit, set.size());
  if (has_count) {
    reply.Set(count);
  } else if (count == 0) {
    reply.Null();
  }
  SCORIA_TRY(set.PopRandom(count, MemberBulkWriter(reply)));
  if (count > 0) set.key().NotifyRemoval(kSetEvent, "spop");
  return Status::Ok();
}

// SRANDMEMBER key [count]
Status SRandMember(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  if (args.remaining() > 2) return Error::kSyntax;
  return PickFromKey<Set>(args, {}, txn, reply, nullptr);
}

// SSCAN key cursor [MATCH pattern] [COUNT count]
Status SScan(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return ScanKey<Set>(args, ScanTarget::kMembers, txn, reply, nullptr);
}

Result<std::vector<Operand>> OpenSets(Transaction& txn, Args names) {
  txn.ReportMisses(true);
  std::vector<Operand> sets;
  for (const std::string_view name : names) {
    SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kSet));
    sets.emplace_back(*key);
  }
  return sets;
}

using SetOperator = Status (*)(std::span<Operand> sets, Set::Visitor visit);

Status Union(std::span<Operand> sets, Set::Visitor visit) {
  return Unite(sets, Aggregate::kMax, [&](std::string_view member, double /*score*/) { return visit(member); });
}

Status Intersection(std::span<Operand> sets, Set::Visitor visit) {
  return Intersect(sets, Aggregate::kMax, [&](std::string_view member, double /*score*/) -> Result<bool> {
    SCORIA_TRY(visit(member));
    return true;
  });
}

Status Difference(std::span<Operand> sets, Set::Visitor visit) {
  return Subtract(sets, [&](std::string_view member, double /*score*/) { return visit(member); });
}

// Writes members as they come, and their number before them at the end.
class MemberList {
 public:
  // Redis gathers some results in a new set, which sorts the integers that come before any other member.
  MemberList(ReplyWriter& reply, bool sorts_first_integers)
      : reply_(reply), mark_(reply.Mark()), is_sorting_(sorts_first_integers) {}

  Status WriteResult(SetOperator operation, Args names, Transaction& txn) {
    SCORIA_ASSIGN(std::vector<Operand> sets, OpenSets(txn, names));
    SCORIA_TRY(operation(sets, [this](std::string_view member) {
      Add(member);
      return Status::Ok();
    }));
    StopSorting();
    reply_.InsertAt(mark_, [this](ReplyWriter& front) { front.Set(size_); });
    return Status::Ok();
  }

 private:
  void Add(std::string_view member) {
    ++size_;
    if (is_sorting_) {
      const std::optional<int64_t> integer = ParseInteger(member);
      if (integer && size_ <= Set::kMaxOrderedSize) return integers_.push_back(*integer);
      StopSorting();
    }
    reply_.Bulk(member);
  }

  void StopSorting() {
    std::sort(integers_.begin(), integers_.end());
    for (const int64_t integer : integers_) reply_.Bulk(IntegerText(integer).view());
    integers_.clear();
    is_sorting_ = false;
  }

  ReplyWriter& reply_;
  uint64_t mark_;
  bool is_sorting_;
  int64_t size_ = 0;
  std::vector<int64_t> integers_;
};

// SUNION | SDIFF key [key ...]
template <SetOperator Operate>
Status ReplyWithSetResult(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return MemberList(reply, /*sorts_first_integers=*/true).WriteResult(Operate, args.Rest(), txn);
}

// SINTER key [key ...]
Status SInter(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return MemberList(reply, /*sorts_first_integers=*/false).WriteResult(Intersection, args.Rest(), txn);
}

// SUNIONSTORE | SINTERSTORE | SDIFFSTORE destination key [key ...]
template <SetOperator Operate>
Status StoreSetResult(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const target, txn.Open(args.String()));
  SCORIA_ASSIGN(std::vector<Operand> sets, OpenSets(txn, args.Rest()));
  Set result = Set::Scratch(txn);
  SCORIA_TRY(Operate(sets, [&](std::string_view member) { return result.Add(member); }));
  const char* const event = Operate == Union ? "sunionstore" : Operate == Intersection ? "sinterstore" : "sdiffstore";
  return StoreAndCount(result, *target, kSetEvent, event, reply);
}

// SINTERCARD numkeys key [key ...] [LIMIT limit]
Status SInterCard(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const size_t key_count = args.IntegerIn(1, INT64_MAX, "numkeys should be greater than 0");
  if (key_count > args.remaining()) return Status::Invalid("Number of keys can't be greater than number of args");
  const Args names = args.Strings(key_count);
  SCORIA_ASSIGN(const int64_t limit, ParseCountLimit(args));
  SCORIA_ASSIGN(std::vector<Operand> sets, OpenSets(txn, names));
  SCORIA_ASSIGN(const int64_t count, CountIntersection(sets, limit));
  reply.Integer(count);
  return Status::Ok();
}

constexpr Command kSetCommands[] = {
    {.name = "sadd",
     .arity = -3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = SAdd,
     .summary = "Adds members to a set and counts those that are new.",
     .cost = "O(1) for each member given"},
    {.name = "srem",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = SRem,
     .summary = "Removes members from a set, and the key with the last of them.",
     .cost = "O(1) amortized for each member given"},
    {.name = "smove",
     .arity = 4,
     .flags = kWrite | kFast,
     .keys = KeysFrom(1, 2),
     .run = SMove,
     .summary = "Moves a member from one set to another.",
     .cost = "O(1) amortized"},
    {.name = "scard",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = SCard,
     .summary = "Counts the members of a set.",
     .cost = "O(1)"},
    {.name = "sismember",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = SIsMember,
     .summary = "Tells whether a set has a member.",
     .cost = "O(1)"},
    {.name = "smismember",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = SMIsMember,
     .summary = "Tells which of several members a set has.",
     .cost = "O(1) for each member given"},
    {.name = "smembers",
     .arity = 2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = SMembers,
     .summary = "Reads a whole set.",
     .cost = "O(n) in the set's members"},
    {.name = "spop",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = SPop,
     .summary = "Takes members from a set uniformly at random.",
     .cost = "O(1) expected for each member popped; a vast removal copies the members kept instead"},
    {.name = "srandmember",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = SRandMember,
     .summary = "Picks members of a set uniformly at random.",
     .cost = "O(1) expected for each member picked"},
    {.name = "sscan",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = SScan,
     .summary = "Reads a set a page at a time.",
     .cost = "O(COUNT) for each page"},
    {.name = "sunion",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeysFrom(1),
     .run = ReplyWithSetResult<Union>,
     .summary = "Lists the members that any of the sets has.",
     .cost = "O(n) in the members of all the sets"},
    {.name = "sunionstore",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1),
     .run = StoreSetResult<Union>,
     .summary = "Stores the members that any of the sets has.",
     .cost = "O(n) in the members of all the sets"},
    {.name = "sinter",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeysFrom(1),
     .run = SInter,
     .summary = "Lists the members that all of the sets have.",
     .cost = "O(n) in the smallest set, times the number of sets"},
    {.name = "sinterstore",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1),
     .run = StoreSetResult<Intersection>,
     .summary = "Stores the members that all of the sets have.",
     .cost = "O(n) in the smallest set, times the number of sets"},
    {.name = "sintercard",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeysCountedAt(1),
     .run = SInterCard,
     .summary = "Counts the members that all of the sets have.",
     .cost = "O(n) in the smallest set, times the number of sets"},
    {.name = "sdiff",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeysFrom(1),
     .run = ReplyWithSetResult<Difference>,
     .summary = "Lists the members that only the first set has.",
     .cost = "O(n) in the first set, times the number of sets; at most O(n) in all members"},
    {.name = "sdiffstore",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1),
     .run = StoreSetResult<Difference>,
     .summary = "Stores the members that only the first set has.",
     .cost = "O(n) in the first set, times the number of sets; at most O(n) in all members"},
};

}  // namespace

std::span<const Command> SetCommands() { return kSetCommands; }

}  // namespace scoria
