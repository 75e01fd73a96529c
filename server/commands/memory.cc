#include "engine/structures/footprint.h"
#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"
#include "server/commands/control_commands.h"
#include "server/commands/data_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

constexpr int64_t kDefaultSamples = 5;

// MEMORY USAGE key [SAMPLES count]
Status MemoryUsage(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  int64_t samples = kDefaultSamples;
  while (args.Take("samples")) {
    samples = args.Integer();
    if (samples < 0) args.Fail(Error::kSyntax);
  }
  SCORIA_TRY(args.Finish());
  txn.ReportMisses(false);
  SCORIA_ASSIGN(Key* const key, txn.Open(name));
  if (!key->exists()) {
    reply.Null();
    return Status::Ok();
  }
  SCORIA_ASSIGN(const uint64_t value_bytes, EstimateValueBytes(*key, samples == 0 ? INT64_MAX : samples));
  reply.Integer(static_cast<int64_t>(name.size() + value_bytes));
  return Status::Ok();
}

constexpr Command kMemoryCommands[] = {
    {.name = "memory",
     .arity = -2,
     .summary = "Groups the commands about the space that data takes.",
     .cost = "That of the subcommand"},
    {.name = "memory|usage",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = MemoryUsage,
     .summary = "Estimates the bytes that a key and its value take before compression, cached or not.",
     .cost = "Up to 64 rows for each sample and structure; every row with SAMPLES 0",
     .difference = "It measures the rows that are stored, not the memory that a cached key takes."},
    HelpCommand("memory|help"),
};

}  // namespace

std::span<const Command> MemoryCommands() { return kMemoryCommands; }

}  // namespace scoria
