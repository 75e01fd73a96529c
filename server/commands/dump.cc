#include <optional>

#include "encoding/rdb/payload.h"
#include "engine/rdb/values.h"
#include "engine/txn/transaction.h"
#include "engine/types/expiry.h"
#include "engine/types/numbers.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/time_options.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

// A compressed byte may stand for many, before any structure gets to count them.
constexpr size_t kWorkPerPayloadByte = 16;

// DUMP key
Status Dump(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Key* const key, txn.Open(args.String()));
  SCORIA_ASSIGN(const std::optional<rdb::Type> type, rdb::ChooseType(*key));
  if (!type) {
    reply.Null();
    return Status::Ok();
  }
  const uint64_t mark = reply.Mark();
  uint64_t size = 0;
  rdb::Writer out([&](std::string_view bytes) {
    reply.BulkPiece(bytes);
    size += bytes.size();
    return reply.status().ok();
  });
  out.Byte(static_cast<uint8_t>(*type));
  const Status saved = rdb::SaveValue(*key, *type, out);
  SCORIA_TRY(reply.status());
  SCORIA_TRY(saved);
  rdb::SealPayload(out);
  reply.EndBulk();
  reply.InsertAt(mark, [&](ReplyWriter& front) { front.BeginBulk(size); });
  return Status::Ok();
}

struct RestoreOptions {
  bool replace = false;
  TimeForm time_form = kMillisecondsFromNow;
};

// IDLETIME and FREQ guide eviction, so they are only checked.
Result<RestoreOptions> ParseRestoreOptions(ArgCursor& args) {
  RestoreOptions options;
  std::optional<int64_t> idle_s;
  std::optional<int64_t> frequency;
  while (!args.done()) {
    if (args.Take("replace")) {
      options.replace = true;
    } else if (args.Take("absttl")) {
      options.time_form = kUnixMilliseconds;
    } else if (!frequency && args.Take("idletime")) {
      idle_s = args.Integer();
      if (idle_s < 0) return Status::Invalid("Invalid IDLETIME value, must be >= 0");
    } else if (!idle_s && args.Take("freq")) {
      frequency = args.Integer();
      if (frequency < 0 || frequency > 255) return Status::Invalid("Invalid FREQ value, must be >= 0 and <= 255");
    } else {
      return Error::kSyntax;
    }
  }
  SCORIA_TRY(args.Finish());
  return options;
}

Status LoadPayload(std::string_view payload, Key& scratch) {
  SCORIA_TRY(scratch.txn().Spend(kWorkPerPayloadByte * payload.size()));
  const std::optional<std::string_view> body = rdb::UnsealPayload(payload);
  if (!body) return Status::Invalid("DUMP payload version or checksum are wrong");
  rdb::Reader in(*body, scratch.txn().StagingRoom());
  const auto type = static_cast<rdb::Type>(in.Byte());
  Status loaded = rdb::LoadValue(in, type, scratch);
  if (loaded.ok() && !in.AtEnd()) in.Fail("bytes follow the value");
  switch (in.fault()) {
    case rdb::Reader::Fault::kNone:
      break;
    case rdb::Reader::Fault::kDamaged:
      return Status::Invalid("Bad data format");
    case rdb::Reader::Fault::kUnsupported:
      return Status::Invalid("Bad data format: " + in.complaint());
    case rdb::Reader::Fault::kTooLarge:
      return {Error::kTooLarge, in.complaint() + ", the limit that maxmemory sets"};
  }
  return loaded;
}

// RESTORE key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds | FREQ frequency]
Status Restore(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const std::string_view ttl_word = args.String();
  const std::string_view payload = args.String();
  SCORIA_ASSIGN(const RestoreOptions options, ParseRestoreOptions(args));
  SCORIA_ASSIGN(Key* const key, txn.Open(name));
  if (key->exists() && !options.replace) return {Error::kCoded, "BUSYKEY Target key name already exists."};
  const std::optional<int64_t> ttl = ParseInteger(ttl_word);
  if (!ttl) return Error::kNotInteger;
  if (*ttl < 0) return Status::Invalid("Invalid TTL value, must be >= 0");

  Key& value = txn.Scratch();
  SCORIA_TRY(LoadPayload(payload, value));
  if (*ttl > 0 && value.exists()) {
    SCORIA_ASSIGN(const int64_t deadline_ms, ToDeadline(args, txn, *ttl, options.time_form));
    ExpireAt(value, deadline_ms);
  }
  const bool had_value = key->exists();
  // Redis announces a new key even where it replaces one.
  key->Delete();
  value.MoveTo(*key);
  if (key->exists() || had_value) key->Notify(kGenericEvent, key->exists() ? "restore" : "del");
  reply.Ok();
  return Status::Ok();
}

constexpr Command kDumpCommands[] = {
    {.name = "dump",
     .arity = 2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = Dump,
     .summary = "Returns a key's value in Redis's serialized form.",
     .cost = "O(n) in the value's size",
     .difference = "The bytes may differ from Redis's for the same value. Only Scoria can restore a filter."},
    {.name = "restore",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = Restore,
     .summary = "Creates a key from what DUMP returned, here or on Redis 2.8 to 8.8.",
     .cost = "O(n) in the value's size, and O(n log n) for a sorted set",
     .difference = "IDLETIME and FREQ have no effect. Every payload is checked in full."},
};

}  // namespace

std::span<const Command> DumpCommands() { return kDumpCommands; }

}  // namespace scoria
