#include <string>

#include "engine/types/hash.h"
#include "engine/types/list.h"
#include "engine/types/numbers.h"
#include "engine/types/set.h"
#include "engine/types/string.h"
#include "engine/types/zset.h"
#include "server/command/arg_cursor.h"
#include "server/commands/control_commands.h"
#include "server/commands/data_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

using Encoding = Result<std::string_view>;

// Where Redis, with its default settings, leaves its compact encodings.
constexpr int64_t kMaxEmbeddedBytes = 44;
constexpr size_t kMaxListpackBytes = 8192;
constexpr int64_t kMaxListpackMembers = 128;
constexpr int64_t kMaxListpackFields = 512;
constexpr size_t kMaxListpackElementBytes = 64;

Encoding EncodingOfString(String string) {
  if (string.size() > kMaxEmbeddedBytes) return "raw";
  std::string text;
  SCORIA_TRY(string.CopyTo(text));
  return ParseInteger(text) ? "int" : "embstr";
}

Encoding EncodingOfList(List list) {
  // About what a listpack adds to each element.
  constexpr size_t kFramingBytes = 2;
  size_t bytes = 0;
  SCORIA_TRY(list.Walk(List::End::kLeft, {0, list.size()}, [&](std::string_view element) -> Result<bool> {
    bytes += kFramingBytes + element.size();
    return bytes <= kMaxListpackBytes;
  }));
  return bytes <= kMaxListpackBytes ? "listpack" : "quicklist";
}

// A visitor for any collection. It notes whether all that it is shown would go into a listpack.
struct ListpackCheck {
  Status operator()(std::string_view text) const {
    fits = fits && text.size() <= kMaxListpackElementBytes;
    return Status::Ok();
  }
  Status operator()(std::string_view member, double /*score*/) const { return (*this)(member); }
  Status operator()(std::string_view field, std::string_view value) const {
    return (*this)(field.size() > value.size() ? field : value);
  }

  bool& fits;
};

Encoding EncodingOfHash(Key& key) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(key));
  bool fits = hash.is_packed() && hash.size() <= kMaxListpackFields;
  if (fits) SCORIA_TRY(hash.ForEach(ListpackCheck{fits}));
  if (!fits) return "hashtable";
  return hash.has_deadlines() ? "listpackex" : "listpack";
}

Encoding EncodingOfSet(Set set) {
  if (set.is_ascending()) return "intset";
  bool fits = set.is_packed() && set.size() <= kMaxListpackMembers;
  if (fits) SCORIA_TRY(set.ForEach(ListpackCheck{fits}));
  return fits ? "listpack" : "hashtable";
}

Encoding EncodingOfSortedSet(ZSet set) {
  bool fits = set.size() <= kMaxListpackMembers;
  if (fits) SCORIA_TRY(set.Visit({0, set.size()}, Direction::kForward, ListpackCheck{fits}));
  return fits ? "listpack" : "skiplist";
}

Encoding EncodingOf(Key& key) {
  switch (key.type()) {
    case ValueType::kString:
      return EncodingOfString(String(key));
    case ValueType::kList:
      return EncodingOfList(List(key));
    case ValueType::kHash:
      return EncodingOfHash(key);
    case ValueType::kSet:
      return EncodingOfSet(Set(key));
    case ValueType::kSortedSet:
      return EncodingOfSortedSet(ZSet(key));
    case ValueType::kStream:
      return "stream";
    default:
      return "raw";  // As for any type that a module adds to Redis.
  }
}

Status ReplyWithEncoding(Key& key, ReplyWriter& reply) {
  SCORIA_ASSIGN(const std::string_view encoding, EncodingOf(key));
  reply.Bulk(encoding);
  return Status::Ok();
}

template <int64_t Number>
Status ReplyWithNumber(Key& /*key*/, ReplyWriter& reply) {
  reply.Integer(Number);
  return Status::Ok();
}

Status RefuseFrequency(Key& /*key*/, ReplyWriter& /*reply*/) {
  return Status::Invalid(
      "An LFU maxmemory policy is not selected, access frequency not tracked. Please note that when switching between "
      "policies at runtime LRU and LFU data will take some time to adjust.");
}

// OBJECT ENCODING | REFCOUNT | IDLETIME | FREQ key
template <Status (*Describe)(Key&, ReplyWriter&)>
Status Object(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  txn.ReportMisses(false);
  SCORIA_ASSIGN(Key* const key, txn.Open(args.String()));
  if (key->exists()) return Describe(*key, reply);
  reply.Null();
  return Status::Ok();
}

constexpr Command kObjectCommands[] = {
    {.name = "object",
     .arity = -2,
     .summary = "Groups the commands about how a value is held.",
     .cost = "That of the subcommand"},
    {.name = "object|encoding",
     .arity = 3,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = Object<ReplyWithEncoding>,
     .summary = "Names the encoding that Redis would choose for a value.",
     .cost = "O(1)",
     .difference = "It does not describe Scoria's storage. It goes by Redis's default settings and mostly by the "
                   "present contents, where Redis also remembers how a value was made. A list's 8 KB are estimated."},
    {.name = "object|refcount",
     .arity = 3,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = Object<ReplyWithNumber<1>>,
     .summary = "Counts the keys that share a value.",
     .cost = "O(1)",
     .difference = "Always 1, as no value is shared."},
    {.name = "object|idletime",
     .arity = 3,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = Object<ReplyWithNumber<0>>,
     .summary = "Answers 0 for a key that exists.",
     .cost = "O(1)",
     .difference = "Always 0. Keys are never evicted, so the time of their last use is not recorded."},
    {.name = "object|freq",
     .arity = 3,
     .flags = kReadOnly,
     .keys = KeyAt(2),
     .run = Object<RefuseFrequency>,
     .summary = "Answers that the use of a key is not counted.",
     .cost = "O(1)",
     .difference = "Always the error that Redis gives without an LFU policy, as Scoria has none."},
    HelpCommand("object|help"),
};

}  // namespace

std::span<const Command> ObjectCommands() { return kObjectCommands; }

}  // namespace scoria
