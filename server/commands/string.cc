#include "engine/types/string.h"

#include <string>

#include "engine/types/expiry.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/time_options.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

Status ReplyWithRange(String& string, RankRange range, ReplyWriter& reply) {
  reply.BeginBulk(range.count);
  SCORIA_TRY(string.Read(range, [&](std::string_view piece) {
    reply.BulkPiece(piece);
    return Status::Ok();
  }));
  reply.EndBulk();
  return Status::Ok();
}

// `key` is a string or missing.
Status ReplyWithValue(Key& key, ReplyWriter& reply) {
  if (!key.exists()) {
    reply.Null();
    return Status::Ok();
  }
  String string(key);
  return ReplyWithRange(string, {0, string.size()}, reply);
}

Status StoreString(Key& key, std::string_view value, int64_t deadline_ms = kNoDeadline, bool keeps_deadline = false) {
  SCORIA_TRY(String::Assign(key, value, keeps_deadline ? key.deadline_ms() : deadline_ms));
  key.Notify(kStringEvent, "set");
  if (deadline_ms != kNoDeadline) key.Notify(kGenericEvent, "expire");
  if (!key.exists()) key.Notify(kExpiredEvent, "expired");
  return Status::Ok();
}

// For a command that writes too.
Result<Key*> OpenToRead(Transaction& txn, std::string_view name) {
  txn.ReportMisses(true);
  return txn.Open(name, ValueType::kString);
}

// GET key
Status Get(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const key, txn.Open(args.String(), ValueType::kString));
  return ReplyWithValue(*key, reply);
}

struct SetOptions {
  bool if_absent = false;
  bool if_present = false;
  bool get = false;
  TtlOption ttl{"keepttl"};
};

SetOptions ReadSetOptions(ArgCursor& args) {
  SetOptions options;
  while (!args.done()) {
    if (options.ttl.TakeFrom(args)) continue;
    if (!options.if_present && args.Take("nx")) {
      options.if_absent = true;
    } else if (!options.if_absent && args.Take("xx")) {
      options.if_present = true;
    } else if (args.Take("get")) {
      options.get = true;
    } else {
      args.Fail(Error::kSyntax);
    }
  }
  return options;
}

// SET key value [NX | XX] [GET] [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | KEEPTTL]
Status SetString(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::string_view value = args.String();
  const SetOptions options = ReadSetOptions(args);
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(const int64_t deadline_ms, options.ttl.Deadline(args, txn));

  SCORIA_ASSIGN(Key* const key, options.get ? OpenToRead(txn, name) : txn.Open(name));
  const bool skipped = key->exists() ? options.if_absent : options.if_present;
  if (options.get) {
    SCORIA_TRY(ReplyWithValue(*key, reply));
  } else if (skipped) {
    reply.Null();
  } else {
    reply.Ok();
  }
  if (skipped) return Status::Ok();
  return StoreString(*key, value, deadline_ms, /*keeps_deadline=*/options.ttl.is_bare());
}

// SETNX key value
Status SetNx(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const key, txn.Open(args.String()));
  reply.Integer(key->exists() ? 0 : 1);
  return key->exists() ? Status::Ok() : StoreString(*key, args.String());
}

// SETEX | PSETEX key amount value
template <TimeForm Form>
Status SetExpiring(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::string_view amount = args.String();
  SCORIA_ASSIGN(const int64_t deadline_ms, ParsePositiveDeadline(args, txn, amount, Form));
  SCORIA_ASSIGN(Key* const key, txn.Open(name));
  reply.Ok();
  return StoreString(*key, args.String(), deadline_ms);
}

// GETSET key value
Status GetSet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const key, OpenToRead(txn, args.String()));
  SCORIA_TRY(ReplyWithValue(*key, reply));
  return StoreString(*key, args.String());
}

// GETDEL key
Status GetDel(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const key, OpenToRead(txn, args.String()));
  SCORIA_TRY(ReplyWithValue(*key, reply));
  if (!key->exists()) return Status::Ok();
  key->Delete();
  key->Notify(kGenericEvent, "del");
  return Status::Ok();
}

// GETEX key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | PERSIST]
Status GetEx(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  TtlOption ttl("persist");
  while (!args.done()) {
    if (!ttl.TakeFrom(args)) return Error::kSyntax;
  }
  SCORIA_TRY(args.Finish());

  SCORIA_ASSIGN(Key* const key, OpenToRead(txn, name));
  if (!key->exists()) {
    reply.Null();
    return Status::Ok();
  }
  SCORIA_ASSIGN(const int64_t deadline_ms, ttl.Deadline(args, txn));
  SCORIA_TRY(ReplyWithValue(*key, reply));
  if (ttl.is_bare()) RemoveDeadline(*key);
  if (deadline_ms != kNoDeadline) ExpireAt(*key, deadline_ms);
  return Status::Ok();
}

// MGET key [key ...]
Status MGet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  reply.Array(args.remaining());
  for (const std::string_view name : args.Rest()) {
    SCORIA_ASSIGN(Key* const key, txn.Open(name));
    if (key->type() == ValueType::kString) {
      SCORIA_TRY(ReplyWithValue(*key, reply));
    } else {
      reply.Null();
    }
    SCORIA_TRY(reply.status());  // One long string may be named any number of times.
  }
  return Status::Ok();
}

Status AssignPairs(Transaction& txn, Args pairs) {
  for (size_t i = 0; i < pairs.size(); i += 2) {
    SCORIA_ASSIGN(Key* const key, txn.Open(pairs[i]));
    SCORIA_TRY(StoreString(*key, pairs[i + 1]));
  }
  return Status::Ok();
}

// MSET key value [key value ...]
Status MSet(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  if (args.remaining() % 2 != 0) return Error::kWrongArity;
  reply.Ok();
  return AssignPairs(txn, args.Rest());
}

// MSETNX key value [key value ...]
Status MSetNx(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  if (args.remaining() % 2 != 0) return Error::kWrongArity;
  const Args pairs = args.Rest();
  for (size_t i = 0; i < pairs.size(); i += 2) {
    SCORIA_ASSIGN(const Key* const key, txn.Open(pairs[i]));
    if (key->exists()) {
      reply.Integer(0);
      return Status::Ok();
    }
  }
  reply.Integer(1);
  return AssignPairs(txn, pairs);
}

// APPEND key value
Status Append(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(String string, String::Open(txn, args.String()));
  SCORIA_TRY(string.Append(args.String()));
  string.key().Notify(kStringEvent, "append");
  reply.Integer(string.size());
  return Status::Ok();
}

// STRLEN key
Status StrLen(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const String string, String::Open(txn, args.String()));
  reply.Integer(string.size());
  return Status::Ok();
}

// GETRANGE key start end
Status GetRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t start = args.Integer();
  const int64_t stop = args.Integer();
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(String string, String::Open(txn, name));
  return ReplyWithRange(string, ByteRange(start, stop, string.size()), reply);
}

// SETRANGE key offset value
Status SetRange(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t offset = args.Integer();
  const std::string_view bytes = args.String();
  SCORIA_TRY(args.Finish());
  if (offset < 0) return Status::Invalid("offset is out of range");
  SCORIA_ASSIGN(String string, String::Open(txn, name));
  SCORIA_TRY(string.Overwrite(offset, bytes));
  if (!bytes.empty()) string.key().Notify(kStringEvent, "setrange");
  reply.Integer(string.size());
  return Status::Ok();
}

Status AddToCounter(Transaction& txn, std::string_view name, int64_t delta, ReplyWriter& reply) {
  SCORIA_ASSIGN(String counter, String::Open(txn, name));
  SCORIA_ASSIGN(const int64_t sum, counter.AddInteger(delta));
  reply.Integer(sum);
  return Status::Ok();
}

// INCR | DECR key
template <int64_t Delta>
Status Step(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  return AddToCounter(txn, args.String(), Delta, reply);
}

// INCRBY key increment
Status IncrBy(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t increment = args.Integer();
  SCORIA_TRY(args.Finish());
  return AddToCounter(txn, name, increment, reply);
}

// DECRBY key decrement
Status DecrBy(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t decrement = args.Integer();
  SCORIA_TRY(args.Finish());
  if (decrement == INT64_MIN) return Status::Invalid("decrement would overflow");
  return AddToCounter(txn, name, -decrement, reply);
}

// INCRBYFLOAT key increment
Status IncrByFloat(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(String counter, String::Open(txn, args.String()));
  const long double increment = args.LongDouble();
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(const std::string sum, counter.AddLongDouble(increment));
  reply.Bulk(sum);
  return Status::Ok();
}

constexpr Command kStringCommands[] = {
    {.name = "get",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = Get,
     .summary = "Reads a string.",
     .cost = "O(1) plus the value's bytes"},
    {.name = "set",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = SetString,
     .summary = "Stores a string in place of any value, with optional conditions and a deadline.",
     .cost = "O(1) plus the value's bytes"},
    {.name = "setnx",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = SetNx,
     .summary = "Stores a string unless the key exists.",
     .cost = "O(1) plus the value's bytes"},
    {.name = "setex",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = SetExpiring<kSecondsFromNow>,
     .summary = "Stores a string that expires after some seconds.",
     .cost = "O(1) plus the value's bytes"},
    {.name = "psetex",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = SetExpiring<kMillisecondsFromNow>,
     .summary = "Stores a string that expires after some milliseconds.",
     .cost = "O(1) plus the value's bytes"},
    {.name = "getset",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = GetSet,
     .summary = "Stores a string and answers with the one that it replaced.",
     .cost = "O(1) plus the bytes of both values"},
    {.name = "getdel",
     .arity = 2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = GetDel,
     .summary = "Reads a string and deletes its key.",
     .cost = "O(1) plus the value's bytes"},
    {.name = "getex",
     .arity = -2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = GetEx,
     .summary = "Reads a string and sets or removes its deadline.",
     .cost = "O(1) plus the value's bytes"},
    {.name = "mget",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = KeysFrom(1),
     .run = MGet,
     .summary = "Reads several strings at one instant.",
     .cost = "O(1) for each key, plus the values' bytes"},
    {.name = "mset",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1, -1, 2),
     .run = MSet,
     .summary = "Stores several strings at one instant.",
     .cost = "O(1) for each key, plus the values' bytes"},
    {.name = "msetnx",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1, -1, 2),
     .run = MSetNx,
     .summary = "Stores several strings, or none if any of the keys exists.",
     .cost = "O(1) for each key, plus the values' bytes"},
    {.name = "append",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = Append,
     .summary = "Adds bytes to the end of a string.",
     .cost = "O(1) plus the bytes added"},
    {.name = "strlen",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = StrLen,
     .summary = "Counts the bytes of a string.",
     .cost = "O(1)"},
    {.name = "getrange",
     .arity = 4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GetRange,
     .summary = "Reads the bytes between two offsets of a string.",
     .cost = "O(1) plus the bytes read"},
    {.name = "substr",
     .arity = 4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GetRange,
     .summary = "An older name for GETRANGE.",
     .cost = "O(1) plus the bytes read"},
    {.name = "setrange",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = SetRange,
     .summary = "Overwrites a string from an offset on, padding it with zeros if it is shorter.",
     .cost = "O(1) plus the bytes written; padding is free"},
    {.name = "incr",
     .arity = 2,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = Step<1>,
     .summary = "Adds 1 to a counter.",
     .cost = "O(1)"},
    {.name = "decr",
     .arity = 2,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = Step<-1>,
     .summary = "Takes 1 from a counter.",
     .cost = "O(1)"},
    {.name = "incrby",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = IncrBy,
     .summary = "Adds an integer to a counter.",
     .cost = "O(1)"},
    {.name = "decrby",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = DecrBy,
     .summary = "Takes an integer from a counter.",
     .cost = "O(1)"},
    {.name = "incrbyfloat",
     .arity = 3,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = IncrByFloat,
     .summary = "Adds a floating-point number to a counter.",
     .cost = "O(1)"},
};

}  // namespace

std::span<const Command> StringCommands() { return kStringCommands; }

}  // namespace scoria
