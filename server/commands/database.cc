#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/database_index.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

// DBSIZE
Status DbSize(ArgCursor& /*args*/, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const int64_t count, txn.KeyCount());
  reply.Integer(count);
  return Status::Ok();
}

// Both modes mean the same: the keys go at once, and their space is reclaimed later.
Status SkipFlushMode(ArgCursor& args) {
  if (!args.Take("async")) args.Take("sync");
  return args.Finish();
}

// FLUSHDB [ASYNC | SYNC]
Status FlushDb(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_TRY(SkipFlushMode(args));
  txn.FlushDatabase(txn.database());
  reply.Ok();
  return Status::Ok();
}

// FLUSHALL [ASYNC | SYNC]
Status FlushAll(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_TRY(SkipFlushMode(args));
  for (int database = 0; database < txn.database_count(); ++database) txn.FlushDatabase(database);
  reply.Ok();
  return Status::Ok();
}

// SWAPDB index index
Status SwapDb(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const int first = ReadDatabaseIndex(args, "invalid first DB index");
  const int second = ReadDatabaseIndex(args, "invalid second DB index");
  SCORIA_TRY(args.Finish());
  SCORIA_TRY(CheckDatabaseIndex(txn, first));
  SCORIA_TRY(CheckDatabaseIndex(txn, second));
  if (first != second) txn.SwapDatabases(first, second);
  reply.Ok();
  return Status::Ok();
}

constexpr Command kDatabaseCommands[] = {
    {.name = "dbsize",
     .arity = 1,
     .flags = kReadOnly | kFast,
     .keys = {},
     .run = DbSize,
     .summary = "Counts the keys of the selected database.",
     .cost = "O(1)"},
    {.name = "flushdb",
     .arity = -1,
     .flags = kWrite,
     .keys = {},
     .run = FlushDb,
     .summary = "Empties the selected database; its disk space comes back in the background.",
     .cost = "O(1)",
     .difference = "SYNC and ASYNC are the same."},
    {.name = "flushall",
     .arity = -1,
     .flags = kWrite,
     .keys = {},
     .run = FlushAll,
     .summary = "Empties every database; the disk space comes back in the background.",
     .cost = "O(1) for each database",
     .difference = "SYNC and ASYNC are the same."},
    {.name = "swapdb",
     .arity = 3,
     .flags = kWrite | kFast,
     .keys = {},
     .run = SwapDb,
     .summary = "Exchanges the contents of two databases, for all clients.",
     .cost = "O(1)"},
};

}  // namespace

std::span<const Command> DatabaseCommands() { return kDatabaseCommands; }

}  // namespace scoria
