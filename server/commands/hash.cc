#include "engine/types/hash.h"

#include <cmath>
#include <optional>
#include <string>

#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/hash_reply.h"
#include "server/commands/random_picks.h"
#include "server/commands/scan_options.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

// Returns how many of the fields are new.
Result<int64_t> PutPairs(ArgCursor& args, Transaction& txn) {
  const std::string_view name = args.String();
  const Args pairs = args.Rest();
  if (pairs.size() % 2 != 0) return Error::kWrongArity;
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, name));
  int64_t added = 0;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    SCORIA_ASSIGN(const bool is_new, hash.Put(pairs[i], pairs[i + 1]));
    if (is_new) ++added;
  }
  hash.key().Notify(kHashEvent, "hset");
  return added;
}

// HSET key field value [field value ...]
Status HSet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const int64_t added, PutPairs(args, txn));
  reply.Integer(added);
  return Status::Ok();
}

// HMSET key field value [field value ...]
Status HMSet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_TRY(PutPairs(args, txn));
  reply.Ok();
  return Status::Ok();
}

// HSETNX key field value
Status HSetNx(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  const std::string_view field = args.String();
  SCORIA_ASSIGN(const bool is_new, hash.PutIfAbsent(field, args.String()));
  if (is_new) hash.key().Notify(kHashEvent, "hset");
  reply.Integer(is_new ? 1 : 0);
  return Status::Ok();
}

// HGET key field
Status HGet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  return ReplyWithField(hash, args.String(), reply);
}

// HMGET key field [field ...]
Status HMGet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  reply.Array(args.remaining());
  for (const std::string_view field : args.Rest()) SCORIA_TRY(ReplyWithField(hash, field, reply));
  return Status::Ok();
}

// HDEL key field [field ...]
Status HDel(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  const int64_t old_size = hash.size();
  for (const std::string_view field : args.Rest()) SCORIA_TRY(hash.Erase(field));
  if (hash.size() < old_size) hash.key().NotifyRemoval(kHashEvent, "hdel");
  reply.Integer(old_size - hash.size());
  return Status::Ok();
}

// HLEN key
Status HLen(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const Hash hash, Hash::Open(txn, args.String()));
  reply.Integer(hash.size());
  return Status::Ok();
}

// HSTRLEN key field
Status HStrLen(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  SCORIA_ASSIGN(const std::optional<std::string_view> value, hash.Get(args.String()));
  reply.Integer(value ? static_cast<int64_t>(value->size()) : 0);
  return Status::Ok();
}

// HEXISTS key field
Status HExists(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  SCORIA_ASSIGN(const std::optional<std::string_view> value, hash.Get(args.String()));
  reply.Integer(value ? 1 : 0);
  return Status::Ok();
}

// HKEYS key
Status HKeys(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  reply.Array(hash.size());
  return hash.ForEach([&](std::string_view field, std::string_view /*value*/) {
    reply.Bulk(field);
    return Status::Ok();
  });
}

// HVALS key
Status HVals(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  reply.Array(hash.size());
  return hash.ForEach([&](std::string_view /*field*/, std::string_view value) {
    reply.Bulk(value);
    return Status::Ok();
  });
}

// HGETALL key
Status HGetAll(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  reply.Map(hash.size());
  return hash.ForEach([&](std::string_view field, std::string_view value) {
    reply.Bulk(field);
    reply.Bulk(value);
    return Status::Ok();
  });
}

// HINCRBY key field increment
Status HIncrBy(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::string_view field = args.String();
  const int64_t increment = args.Integer();
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, name));
  SCORIA_ASSIGN(const int64_t sum, hash.AddInteger(field, increment));
  reply.Integer(sum);
  return Status::Ok();
}

// HINCRBYFLOAT key field increment
Status HIncrByFloat(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::string_view field = args.String();
  const long double increment = args.LongDouble();
  SCORIA_TRY(args.Finish());
  if (std::isinf(increment)) return Status::Invalid("value is NaN or Infinity");
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, name));
  SCORIA_ASSIGN(const std::string sum, hash.AddLongDouble(field, increment));
  reply.Bulk(sum);
  return Status::Ok();
}

// HRANDFIELD key [count [WITHVALUES]]
Status HRandField(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return PickFromKey<Hash>(args, "withvalues", txn, reply, [&](std::string_view value) { reply.Bulk(value); });
}

// HSCAN key cursor [MATCH pattern] [COUNT count] [NOVALUES]
Status HScan(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return ScanKey<Hash>(args, ScanTarget::kFields, txn, reply,
                       [](ScanPage& page, std::string_view value) { page.Add(value); });
}

constexpr Command kHashCommands[] = {
    {.name = "hset",
     .arity = -4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HSet,
     .summary = "Stores fields in a hash and counts those that are new.",
     .cost = "O(1) for each field given"},
    {.name = "hsetnx",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HSetNx,
     .summary = "Stores a field unless the hash has it.",
     .cost = "O(1)"},
    {.name = "hmset",
     .arity = -4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HMSet,
     .summary = "An older form of HSET that answers OK.",
     .cost = "O(1) for each field given"},
    {.name = "hget",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = HGet,
     .summary = "Reads one field of a hash.",
     .cost = "O(1)"},
    {.name = "hmget",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = HMGet,
     .summary = "Reads several fields of a hash.",
     .cost = "O(1) for each field given"},
    {.name = "hdel",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = HDel,
     .summary = "Removes fields from a hash, and the key with the last of them.",
     .cost = "O(1) for each field given"},
    {.name = "hlen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = HLen,
     .summary = "Counts the fields of a hash.",
     .cost = "O(1)",
     .difference = "Never counts a field that has expired, which Redis does until it removes the field."},
    {.name = "hstrlen",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = HStrLen,
     .summary = "Counts the bytes of a field's value.",
     .cost = "O(1)"},
    {.name = "hexists",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = HExists,
     .summary = "Tells whether a hash has a field.",
     .cost = "O(1)"},
    {.name = "hkeys",
     .arity = 2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = HKeys,
     .summary = "Lists the field names of a hash.",
     .cost = "O(n) in the hash's fields"},
    {.name = "hvals",
     .arity = 2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = HVals,
     .summary = "Lists the values of a hash.",
     .cost = "O(n) in the hash's fields"},
    {.name = "hgetall",
     .arity = 2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = HGetAll,
     .summary = "Reads a whole hash.",
     .cost = "O(n) in the hash's fields"},
    {.name = "hincrby",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HIncrBy,
     .summary = "Adds an integer to a field.",
     .cost = "O(1)"},
    {.name = "hincrbyfloat",
     .arity = 4,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HIncrByFloat,
     .summary = "Adds a floating-point number to a field.",
     .cost = "O(1)"},
    {.name = "hrandfield",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = HRandField,
     .summary = "Picks fields of a hash uniformly at random.",
     .cost = "O(1) expected for each field picked"},
    {.name = "hscan",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = HScan,
     .summary = "Reads a hash a page at a time.",
     .cost = "O(COUNT) for each page"},
};

}  // namespace

std::span<const Command> HashCommands() { return kHashCommands; }

}  // namespace scoria
