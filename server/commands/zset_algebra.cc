#include <absl/strings/ascii.h>

#include <string>
#include <vector>

#include "engine/types/algebra.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/set_support.h"

namespace scoria {
namespace {

enum Operation { kUnion, kIntersection, kDifference };
constexpr std::string_view kStoreEvents[] = {"zunionstore", "zinterstore", "zdiffstore"};

constexpr KeySpec kDestinationAndInputs = {.first = 1, .last = 1, .step = 1, .count_at = 2};

struct Calculation {
  Operation operation;
  std::vector<Operand> operands;
  Aggregate aggregate = Aggregate::kSum;
  bool with_scores = false;
};

// numkeys key [key ...]
Result<std::vector<Operand>> OpenOperands(ArgCursor& args, Transaction& txn) {
  const int64_t count = args.Integer();
  SCORIA_TRY(args.status());
  if (count < 1) {
    return Status::Invalid("at least 1 input key is needed for '" +
                           absl::AsciiStrToLower(std::string(args.words().front())) + "' command");
  }
  txn.ReportMisses(true);
  std::vector<Operand> operands;
  for (const std::string_view name : args.Strings(count)) {
    SCORIA_ASSIGN(Key* const key, txn.Open(name));
    if (key->exists() && key->type() != ValueType::kSet && key->type() != ValueType::kSortedSet) {
      return Error::kWrongType;
    }
    operands.emplace_back(*key);
  }
  SCORIA_TRY(args.status());
  return operands;
}

Aggregate ReadAggregate(ArgCursor& args) {
  if (args.Take("min")) return Aggregate::kMin;
  if (args.Take("max")) return Aggregate::kMax;
  if (!args.Take("sum")) args.Fail(Error::kSyntax);
  return Aggregate::kSum;
}

// numkeys key [key ...] [WEIGHTS weight ...] [AGGREGATE SUM | MIN | MAX] [WITHSCORES]
// Redis judges the keys' types before the options.
Result<Calculation> Prepare(Operation operation, bool takes_with_scores, ArgCursor& args, Transaction& txn) {
  Calculation calculation{.operation = operation};
  SCORIA_ASSIGN(calculation.operands, OpenOperands(args, txn));
  const bool combines_scores = operation != kDifference;
  while (!args.done()) {
    if (combines_scores && args.remaining() > calculation.operands.size() && args.Take("weights")) {
      for (Operand& operand : calculation.operands) operand.set_weight(args.Double("weight value is not a float"));
    } else if (combines_scores && args.Take("aggregate")) {
      calculation.aggregate = ReadAggregate(args);
    } else if (takes_with_scores && args.Take("withscores")) {
      calculation.with_scores = true;
    } else {
      return Error::kSyntax;
    }
  }
  SCORIA_TRY(args.Finish());
  return calculation;
}

Status Calculate(Calculation& calculation, ZSet& result) {
  const auto add = [&](std::string_view member, double score) { return result.Add(member, score); };
  if (calculation.operation == kDifference) return Subtract(calculation.operands, add);
  if (calculation.operation == kUnion) {
    SortBySize(calculation.operands);
    return Unite(calculation.operands, calculation.aggregate, add);
  }
  return Intersect(calculation.operands, calculation.aggregate,
                   [&](std::string_view member, double score) -> Result<bool> {
                     SCORIA_TRY(add(member, score));
                     return true;
                   });
}

// ZUNION | ZINTER | ZDIFF numkeys key [key ...] [option ...]
template <Operation Wanted>
Status ReplyWithResult(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Calculation calculation, Prepare(Wanted, /*takes_with_scores=*/true, args, txn));
  ZSet result = ZSet::Scratch(txn);
  SCORIA_TRY(Calculate(calculation, result));
  SCORIA_TRY(ReplyWithRange(result, {0, result.size()}, Direction::kForward,
                            MemberWriter::For(reply, calculation.with_scores)));
  result.Clear();
  return Status::Ok();
}

// ZUNIONSTORE | ZINTERSTORE | ZDIFFSTORE destination numkeys key [key ...] [option ...]
template <Operation Wanted>
Status StoreResult(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const target, txn.Open(args.String()));
  SCORIA_ASSIGN(Calculation calculation, Prepare(Wanted, /*takes_with_scores=*/false, args, txn));
  ZSet result = ZSet::Scratch(txn);
  SCORIA_TRY(Calculate(calculation, result));
  return StoreAndCount(result, *target, kZSetEvent, kStoreEvents[Wanted], reply);
}

// ZINTERCARD numkeys key [key ...] [LIMIT limit]
Status ZInterCard(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(std::vector<Operand> operands, OpenOperands(args, txn));
  SCORIA_ASSIGN(const int64_t limit, ParseCountLimit(args));
  SCORIA_ASSIGN(const int64_t count, CountIntersection(operands, limit));
  reply.Integer(count);
  return Status::Ok();
}

constexpr Command kAlgebraCommands[] = {
    {.name = "zunion",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeysCountedAt(1),
     .run = ReplyWithResult<kUnion>,
     .summary = "Lists the members that any of the sets has, with their scores combined.",
     .cost = "O(n) in the members of all the sets, plus O(log n) for each member of the result",
     .difference = "A score of -0 is stored as 0."},
    {.name = "zunionstore",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = kDestinationAndInputs,
     .run = StoreResult<kUnion>,
     .summary = "Stores the members that any of the sets has, with their scores combined.",
     .cost = "O(n) in the members of all the sets, plus O(log n) for each member of the result",
     .difference = "A score of -0 is stored as 0."},
    {.name = "zinter",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeysCountedAt(1),
     .run = ReplyWithResult<kIntersection>,
     .summary = "Lists the members that all of the sets have, with their scores combined.",
     .cost = "O(n) in the smallest set, times the number of sets, plus O(log n) for each member of the result",
     .difference = "A score of -0 is stored as 0."},
    {.name = "zinterstore",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = kDestinationAndInputs,
     .run = StoreResult<kIntersection>,
     .summary = "Stores the members that all of the sets have, with their scores combined.",
     .cost = "O(n) in the smallest set, times the number of sets, plus O(log n) for each member of the result",
     .difference = "A score of -0 is stored as 0."},
    {.name = "zintercard",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeysCountedAt(1),
     .run = ZInterCard,
     .summary = "Counts the members that all of the sets have.",
     .cost = "O(n) in the smallest set, times the number of sets"},
    {.name = "zdiff",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeysCountedAt(1),
     .run = ReplyWithResult<kDifference>,
     .summary = "Lists the members that only the first set has.",
     .cost = "O(n) in the first set, times the number of sets, plus O(log n) for each member of the result"},
    {.name = "zdiffstore",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = kDestinationAndInputs,
     .run = StoreResult<kDifference>,
     .summary = "Stores the members that only the first set has.",
     .cost = "O(n) in the first set, times the number of sets, plus O(log n) for each member of the result"},
};

}  // namespace

std::span<const Command> SortedSetAlgebraCommands() { return kAlgebraCommands; }

}  // namespace scoria
