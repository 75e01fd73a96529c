#include "engine/types/hyperloglog.h"

#include "engine/types/cardinality.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

namespace hll = encoding::hll;

// PFADD key [element ...]
Status PfAdd(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(HyperLogLog log, HyperLogLog::Open(txn, args.String()));
  SCORIA_ASSIGN(const bool changed, log.Add(args.Rest()));
  reply.Integer(changed ? 1 : 0);
  return Status::Ok();
}

Result<int64_t> CountOne(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(HyperLogLog log, HyperLogLog::Open(txn, name));
  return log.Count();
}

// PFCOUNT key [key ...]
Status PfCount(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const Args names = args.Rest();
  SCORIA_ASSIGN(const int64_t count, names.size() == 1 ? CountOne(txn, names[0]) : HyperLogLog::CountUnion(txn, names));
  reply.Integer(count);
  return Status::Ok();
}

// PFMERGE destination [source ...]
Status PfMerge(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  reply.Ok();
  return HyperLogLog::Merge(txn, args.Rest());
}

// PFDEBUG GETREG | DECODE | ENCODING | TODENSE key
Status PfDebug(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view action = args.String();
  SCORIA_ASSIGN(HyperLogLog log, HyperLogLog::Open(txn, args.String()));
  if (!log.exists()) return Status::Invalid("The specified key does not exist");
  hll::Registers registers;
  if (IsKeyword(action, "getreg")) {
    SCORIA_TRY(log.MakeDense(registers));
    reply.Array(registers.size());
    for (const uint8_t value : registers) reply.Integer(value);
  } else if (IsKeyword(action, "todense")) {
    SCORIA_ASSIGN(const bool was_sparse, log.MakeDense(registers));
    reply.Integer(was_sparse ? 1 : 0);
  } else if (IsKeyword(action, "encoding")) {
    reply.Simple(hll::IsDense(log.sketch()) ? "dense" : "sparse");
  } else if (IsKeyword(action, "decode")) {
    if (hll::IsDense(log.sketch())) return Status::Invalid("HLL encoding is not sparse");
    reply.Bulk(hll::DescribeRuns(log.sketch()));
  } else {
    return Status::Invalid("Unknown PFDEBUG subcommand '" + std::string(action.substr(0, action.find('\0'))) + "'");
  }
  return Status::Ok();
}

// PFSELFTEST
Status PfSelfTest(ArgCursor&, Transaction& txn, ReplyWriter& reply) {
  SCORIA_TRY(txn.RequireWorker());
  if (!PassesSelfTest()) return {Error::kCoded, "TESTFAILED a HyperLogLog lost a register or miscounted"};
  reply.Ok();
  return Status::Ok();
}

constexpr Command kHyperLogLogCommands[] = {
    {.name = "pfadd",
     .arity = -2,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = PfAdd,
     .summary = "Shows elements to a HyperLogLog and answers whether that changed it.",
     .cost = "O(1) for each element",
     .difference = "The sparse form ends at 3,000 bytes: there is no hll-sparse-max-bytes."},
    {.name = "pfcount",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeysFrom(1),
     .run = PfCount,
     .summary = "Estimates how many distinct elements one or more HyperLogLogs have seen.",
     .cost = "O(1) for each key"},
    {.name = "pfmerge",
     .arity = -2,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1),
     .run = PfMerge,
     .summary = "Adds to a HyperLogLog all that others have seen.",
     .cost = "O(1) for each key"},
    {.name = "pfdebug",
     .arity = 3,
     .flags = kWrite | kDenyOom | kAdmin,
     .keys = KeyAt(2),
     .run = PfDebug,
     .summary = "Shows the form, the runs or the registers of a HyperLogLog, or makes it dense.",
     .cost = "O(1)"},
    {.name = "pfselftest",
     .arity = 1,
     .flags = kAdmin,
     .run = PfSelfTest,
     .summary = "Checks the HyperLogLog code on 100,000 elements.",
     .cost = "O(1)"},
};

}  // namespace

std::span<const Command> HyperLogLogCommands() { return kHyperLogLogCommands; }

}  // namespace scoria
