#include <optional>
#include <string>

#include "engine/txn/key_scan.h"
#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/database_index.h"
#include "server/commands/scan_options.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

std::string_view TypeName(ValueType type) {
  switch (type) {
    case ValueType::kNone:
      break;
    case ValueType::kString:
      return "string";
    case ValueType::kList:
      return "list";
    case ValueType::kSet:
      return "set";
    case ValueType::kSortedSet:
      return "zset";
    case ValueType::kStream:
      return "stream";
    case ValueType::kBloom:
      return "MBbloom--";
    case ValueType::kCuckoo:
      return "MBbloomCF";
    case ValueType::kHash:
      return "hash";
  }
  return "none";
}

Status SameObject() { return Status::Invalid("source and destination objects are the same"); }

// DEL | UNLINK key [key ...]
Status Del(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  int64_t deleted = 0;
  for (const std::string_view name : args.Rest()) {
    SCORIA_ASSIGN(Key* const key, txn.Open(name));
    if (!key->exists()) continue;
    key->Delete();
    key->Notify(kGenericEvent, "del");
    ++deleted;
  }
  reply.Integer(deleted);
  return Status::Ok();
}

// EXISTS | TOUCH key [key ...]
Status Exists(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  int64_t found = 0;
  for (const std::string_view name : args.Rest()) {
    SCORIA_ASSIGN(const Key* const key, txn.Open(name));
    if (key->exists()) ++found;
  }
  reply.Integer(found);
  return Status::Ok();
}

// TYPE key
Status Type(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const Key* const key, txn.Open(args.String()));
  reply.Simple(TypeName(key->type()));
  return Status::Ok();
}

// Returns whether the value moved.
Result<bool> RenameKey(ArgCursor& args, Transaction& txn, bool replace) {
  SCORIA_ASSIGN(Key* const source, txn.Open(args.String()));
  if (!source->exists()) return Status::Invalid("no such key");
  SCORIA_ASSIGN(Key* const target, txn.Open(args.String()));
  if (target == source || (target->exists() && !replace)) return false;
  target->Delete();  // What takes its place is a "new" key.
  source->MoveTo(*target);
  source->Notify(kGenericEvent, "rename_from");
  target->Notify(kGenericEvent, "rename_to");
  return true;
}

// RENAME key newkey
Status Rename(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_TRY(RenameKey(args, txn, /*replace=*/true));
  reply.Ok();
  return Status::Ok();
}

// RENAMENX key newkey
Status RenameNx(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const bool moved, RenameKey(args, txn, /*replace=*/false));
  reply.Integer(moved ? 1 : 0);
  return Status::Ok();
}

// COPY source destination [DB database] [REPLACE]
Status Copy(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view source_name = args.String();
  const std::string_view target_name = args.String();
  int database = txn.database();
  bool replace = false;
  while (!args.done()) {
    if (args.Take("replace")) {
      replace = true;
    } else if (args.Take("db")) {
      database = ReadDatabaseIndex(args);
      SCORIA_TRY(CheckDatabaseIndex(txn, database));
    } else {
      return Error::kSyntax;
    }
  }
  SCORIA_TRY(args.Finish());
  if (database == txn.database() && source_name == target_name) return SameObject();

  txn.ReportMisses(true);
  SCORIA_ASSIGN(Key* const source, txn.Open(source_name));
  txn.ReportMisses(false);
  SCORIA_ASSIGN(Key* const target, txn.OpenIn(database, target_name));
  const bool copies = source->exists() && (replace || !target->exists());
  reply.Integer(copies ? 1 : 0);
  if (!copies) return Status::Ok();
  target->Delete();
  SCORIA_TRY(source->CopyTo(*target));
  target->Notify(kGenericEvent, "copy_to");
  return Status::Ok();
}

// MOVE key database
Status Move(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int database = ReadDatabaseIndex(args);
  SCORIA_TRY(args.Finish());
  SCORIA_TRY(CheckDatabaseIndex(txn, database));
  if (database == txn.database()) return SameObject();

  SCORIA_ASSIGN(Key* const source, txn.Open(name));
  SCORIA_ASSIGN(Key* const target, txn.OpenIn(database, name));
  const bool moves = source->exists() && !target->exists();
  reply.Integer(moves ? 1 : 0);
  if (!moves) return Status::Ok();
  source->MoveTo(*target);
  source->Notify(kGenericEvent, "move_from");
  target->Notify(kGenericEvent, "move_to");
  return Status::Ok();
}

// SCAN cursor [MATCH pattern] [COUNT count] [TYPE type]
Status Scan(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const uint64_t cursor, ParseCursor(args.String()));
  SCORIA_ASSIGN(const ScanOptions options, ParseScanOptions(args, ScanTarget::kKeys));
  ScanPage page(reply);
  const auto add_if_matching = [&](std::string_view name, ValueType type) -> Status {
    if (options.type_name && !IsKeyword(*options.type_name, TypeName(type))) return Status::Ok();
    SCORIA_ASSIGN(const bool matches, MatchesPattern(txn, options.pattern, name));
    if (matches) page.Add(name);
    return Status::Ok();
  };
  SCORIA_ASSIGN(const uint64_t next_cursor, ScanKeys(txn, cursor, options.count, add_if_matching));
  page.Finish(next_cursor);
  return Status::Ok();
}

// KEYS pattern
Status Keys(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view pattern = args.String();
  const uint64_t mark = reply.Mark();
  uint64_t found = 0;
  const auto add_if_matching = [&](std::string_view name, ValueType /*type*/) -> Status {
    SCORIA_ASSIGN(const bool matches, MatchesPattern(txn, pattern, name));
    if (!matches) return Status::Ok();
    reply.Bulk(name);
    ++found;
    return Status::Ok();
  };
  // All in one page, so that the answer is of one instant.
  SCORIA_TRY(ScanKeys(txn, 0, INT64_MAX, add_if_matching));
  reply.InsertAt(mark, [&](ReplyWriter& front) { front.Array(found); });
  return Status::Ok();
}

// RANDOMKEY
Status PickKey(ArgCursor& /*args*/, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const std::optional<std::string> name, RandomKey(txn));
  if (name) {
    reply.Bulk(*name);
  } else {
    reply.Null();
  }
  return Status::Ok();
}

constexpr Command kKeyCommands[] = {
    {.name = "del",
     .arity = -2,
     .flags = kWrite,
     .keys = KeysFrom(1),
     .run = Del,
     .summary = "Deletes keys; their disk space comes back in the background.",
     .cost = "O(1) for each key, whatever its size"},
    {.name = "unlink",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = KeysFrom(1),
     .run = Del,
     .summary = "The same as DEL.",
     .cost = "O(1) for each key, whatever its size"},
    {.name = "exists",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = KeysFrom(1),
     .run = Exists,
     .summary = "Counts how many of the given keys exist.",
     .cost = "O(1) for each key"},
    {.name = "touch",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = KeysFrom(1),
     .run = Exists,
     .summary = "Brings keys into the cache and counts those that exist.",
     .cost = "O(1) for each key"},
    {.name = "type",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = Type,
     .summary = "Names the type of a key's value.",
     .cost = "O(1)"},
    {.name = "rename",
     .arity = 3,
     .flags = kWrite,
     .keys = KeysFrom(1, 2),
     .run = Rename,
     .summary = "Gives a key another name, replacing any key that has it.",
     .cost = "O(1), whatever the value's size"},
    {.name = "renamenx",
     .arity = 3,
     .flags = kWrite | kFast,
     .keys = KeysFrom(1, 2),
     .run = RenameNx,
     .summary = "Gives a key another name, unless that name is taken.",
     .cost = "O(1), whatever the value's size"},
    {.name = "copy",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1, 2),
     .run = Copy,
     .summary = "Copies a value and its deadline to another key.",
     .cost = "O(n) in the value's size"},
    {.name = "move",
     .arity = 3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Move,
     .summary = "Moves a key to another database, unless it exists there.",
     .cost = "O(1), whatever the value's size"},
    {.name = "scan",
     .arity = -2,
     .flags = kReadOnly,
     .keys = {},
     .run = Scan,
     .summary = "Lists the database's keys a page at a time.",
     .cost = "O(COUNT) for each page"},
    {.name = "keys",
     .arity = 2,
     .flags = kReadOnly,
     .keys = {},
     .run = Keys,
     .summary = "Lists every key that matches a pattern.",
     .cost = "O(n) in the database's keys"},
    {.name = "randomkey",
     .arity = 1,
     .flags = kReadOnly,
     .keys = {},
     .run = PickKey,
     .summary = "Picks a key at random.",
     .cost = "A few seeks"},
};

}  // namespace

std::span<const Command> KeyCommands() { return kKeyCommands; }

}  // namespace scoria
