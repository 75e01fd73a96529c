#include <optional>
#include <string>

#include "engine/types/expiry.h"
#include "engine/types/numbers.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/time_options.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

Status UnsupportedOption(std::string_view word) {
  // Redis prints the word as a C string, and trims line breaks from the end of the message.
  word = word.substr(0, word.find('\0'));
  word = word.substr(0, word.find_last_not_of("\r\n") + 1);
  return Status::Invalid("Unsupported option " + std::string(word));
}

Result<DeadlineCondition> ParseCondition(Args words) {
  DeadlineCondition condition;
  for (const std::string_view word : words) {
    if (IsKeyword(word, "nx")) {
      condition.if_absent = true;
    } else if (IsKeyword(word, "xx")) {
      condition.if_present = true;
    } else if (IsKeyword(word, "gt")) {
      condition.if_later = true;
    } else if (IsKeyword(word, "lt")) {
      condition.if_sooner = true;
    } else {
      return UnsupportedOption(word);
    }
  }
  if (condition.if_absent && (condition.if_present || condition.if_later || condition.if_sooner)) {
    return Status::Invalid("NX and XX, GT or LT options at the same time are not compatible");
  }
  if (condition.if_later && condition.if_sooner) {
    return Status::Invalid("GT and LT options at the same time are not compatible");
  }
  return condition;
}

// EXPIRE | PEXPIRE | EXPIREAT | PEXPIREAT key amount [NX | XX | GT | LT]
template <TimeForm Form>
Status Expire(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::optional<int64_t> amount = ParseInteger(args.String());
  SCORIA_ASSIGN(const DeadlineCondition condition, ParseCondition(args.Rest()));
  if (!amount) return Error::kNotInteger;  // A bad option is reported first.
  SCORIA_ASSIGN(const int64_t deadline_ms, ToDeadline(args, txn, *amount, Form));

  SCORIA_ASSIGN(Key* const key, txn.Open(name));
  const bool applies = key->exists() && condition.Allows(key->deadline_ms(), deadline_ms);
  if (applies) ExpireAt(*key, deadline_ms);
  reply.Integer(applies ? 1 : 0);
  return Status::Ok();
}

// TTL | PTTL | EXPIRETIME | PEXPIRETIME key
template <TimeForm Form>
Status ReadDeadline(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  constexpr int64_t kMissing = -2;
  constexpr int64_t kPersistent = -1;
  SCORIA_ASSIGN(const Key* const key, txn.Open(args.String()));
  if (!key->exists()) {
    reply.Integer(kMissing);
  } else if (key->deadline_ms() == kNoDeadline) {
    reply.Integer(kPersistent);
  } else {
    reply.Integer(FromDeadline(txn, key->deadline_ms(), Form));
  }
  return Status::Ok();
}

// PERSIST key
Status Persist(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const key, txn.Open(args.String()));
  reply.Integer(RemoveDeadline(*key) ? 1 : 0);
  return Status::Ok();
}

constexpr Command kExpireCommands[] = {
    {.name = "expire",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Expire<kSecondsFromNow>,
     .summary = "Makes a key expire after some seconds.",
     .cost = "O(1)"},
    {.name = "pexpire",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Expire<kMillisecondsFromNow>,
     .summary = "Makes a key expire after some milliseconds.",
     .cost = "O(1)"},
    {.name = "expireat",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Expire<kUnixSeconds>,
     .summary = "Makes a key expire at a Unix time in seconds.",
     .cost = "O(1)"},
    {.name = "pexpireat",
     .arity = -3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Expire<kUnixMilliseconds>,
     .summary = "Makes a key expire at a Unix time in milliseconds.",
     .cost = "O(1)"},
    {.name = "ttl",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadline<kSecondsFromNow>,
     .summary = "Tells how many seconds a key has left.",
     .cost = "O(1)"},
    {.name = "pttl",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadline<kMillisecondsFromNow>,
     .summary = "Tells how many milliseconds a key has left.",
     .cost = "O(1)"},
    {.name = "expiretime",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadline<kUnixSeconds>,
     .summary = "Gives a key's deadline as a Unix time in seconds.",
     .cost = "O(1)"},
    {.name = "pexpiretime",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadline<kUnixMilliseconds>,
     .summary = "Gives a key's deadline as a Unix time in milliseconds.",
     .cost = "O(1)"},
    {.name = "persist",
     .arity = 2,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = Persist,
     .summary = "Removes a key's deadline.",
     .cost = "O(1)"},
};

}  // namespace

std::span<const Command> ExpireCommands() { return kExpireCommands; }

}  // namespace scoria
