#include "engine/types/cuckoo.h"

#include <fmt/core.h>

#include <utility>

#include "engine/types/numbers.h"
#include "server/commands/data_commands.h"
#include "server/commands/filter_handlers.h"

namespace scoria {
namespace {

using encoding::CuckooShape;

Status ReadSetting(ArgCursor& args, std::string_view keyword, int64_t min, int64_t max, int64_t& setting) {
  const std::optional<int64_t> value = ParseInteger(args.String());
  if (!value) return BareError(fmt::format("Couldn't parse {}", keyword));
  if (*value < min || *value > max) {
    return BareError(fmt::format("{}: value must be in the range [{}, {}]", keyword, min, max));
  }
  setting = *value;
  return Status::Ok();
}

// `lowest` is how the error words the lower limit.
Status CheckCapacity(const Cuckoo::Settings& settings, std::string_view lowest) {
  if (settings.capacity >= 2 * settings.bucket_size && settings.capacity <= encoding::kMaxFilterCapacity) return {};
  return BareError(fmt::format("Capacity must be in the range [{}, {}]", lowest, encoding::kMaxFilterCapacity));
}

Status ReadCapacity(ArgCursor& args, Cuckoo::Settings& settings) {
  const std::optional<int64_t> capacity = ParseInteger(args.String());
  if (!capacity) return BareError("Bad capacity");
  settings.capacity = *capacity;
  return Status::Ok();
}

// CF.RESERVE key capacity [BUCKETSIZE size] [MAXITERATIONS iterations] [EXPANSION expansion]
Status CuckooReserve(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  if (args.remaining() % 2 != 0) return Error::kWrongArity;
  const std::string_view name = args.String();
  Cuckoo::Settings settings;
  SCORIA_TRY(ReadCapacity(args, settings));
  while (!args.done()) {
    if (args.Take("bucketsize")) {
      SCORIA_TRY(ReadSetting(args, "BUCKETSIZE", 1, CuckooShape::kMaxBucketSize, settings.bucket_size));
    } else if (args.Take("maxiterations")) {
      SCORIA_TRY(ReadSetting(args, "MAXITERATIONS", 1, CuckooShape::kMaxIterations, settings.max_iterations));
    } else if (args.Take("expansion")) {
      SCORIA_TRY(ReadSetting(args, "EXPANSION", 0, encoding::kMaxExpansion, settings.expansion));
    } else {
      return Error::kSyntax;
    }
  }
  SCORIA_TRY(CheckCapacity(settings, "2 * BUCKETSIZE"));
  reply.Ok();
  return ReserveFilter<Cuckoo>(txn, name, settings);
}

// The numbers are those of the replies.
enum class Outcome { kFull = -1, kSeen = 0, kAdded = 1 };

Result<Outcome> AddItem(Cuckoo& filter, std::string_view item, bool only_if_new) {
  if (only_if_new) {
    SCORIA_ASSIGN(const bool is_there, filter.Contains(item));
    if (is_there) return Outcome::kSeen;
  }
  SCORIA_ASSIGN(const bool added, filter.Add(item));
  return added ? Outcome::kAdded : Outcome::kFull;
}

// CF.ADD key item
// CF.ADDNX key item
template <bool OnlyIfNew>
Status CuckooAdd(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Cuckoo filter, OpenForInsertion<Cuckoo>(txn, args.String()));
  SCORIA_ASSIGN(const Outcome outcome, AddItem(filter, args.String(), OnlyIfNew));
  if (outcome == Outcome::kFull) {
    return BareError(filter.shape().expansion == 0 ? "Filter is full" : "Maximum expansions reached");
  }
  reply.Boolean(outcome == Outcome::kAdded);
  return Status::Ok();
}

// CF.INSERT key [CAPACITY capacity] [NOCREATE] ITEMS item [item ...]
// CF.INSERTNX, with the same arguments
template <bool OnlyIfNew>
Status CuckooInsert(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  Cuckoo::Settings settings;
  const auto take_option = [&]() -> Result<bool> {
    if (!args.Take("capacity")) return false;
    SCORIA_TRY(ReadCapacity(args, settings));
    SCORIA_TRY(CheckCapacity(settings, "cf-bucket-size * 2"));
    return true;
  };
  SCORIA_ASSIGN(const Insertion insertion, ReadInsertion(args, take_option));
  SCORIA_ASSIGN(Cuckoo filter, OpenForInsertion<Cuckoo>(txn, name, settings, insertion.may_create));
  reply.Array(insertion.items.size());
  const bool as_booleans = !OnlyIfNew && reply.protocol() == 3;
  for (const std::string_view item : insertion.items) {
    SCORIA_ASSIGN(const Outcome outcome, AddItem(filter, item, OnlyIfNew));
    as_booleans ? reply.Boolean(outcome == Outcome::kAdded) : reply.Integer(static_cast<int>(outcome));
  }
  return Status::Ok();
}

// CF.COUNT key item
Status Count(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(std::optional<Cuckoo> filter, FindFilter<Cuckoo>(txn, args.String()));
  SCORIA_ASSIGN(const int64_t count, filter ? filter->Count(args.String()) : Result<int64_t>(0));
  reply.Integer(count);
  return Status::Ok();
}

// CF.DEL key item
Status CuckooDel(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(std::optional<Cuckoo> filter, FindFilter<Cuckoo>(txn, args.String()));
  if (!filter) return BareError("Not found");
  SCORIA_ASSIGN(const bool removed, filter->Remove(args.String()));
  reply.Boolean(removed);
  return Status::Ok();
}

// CF.INFO key
Status CuckooInfo(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const Cuckoo filter, OpenExistingFilter<Cuckoo>(txn, args.String()));
  const CuckooShape& shape = filter.shape();
  const std::pair<std::string_view, int64_t> facts[] = {
      {"Size", filter.size_bytes()},
      {"Number of buckets", shape.buckets(0)},
      {"Number of filters", shape.layers},
      {"Number of items inserted", shape.items},
      {"Number of items deleted", shape.deletions},
      {"Bucket size", shape.bucket_size},
      {"Expansion rate", shape.expansion},
      {"Max iterations", shape.max_iterations},
  };
  reply.Map(std::size(facts));
  for (const auto& [label, value] : facts) {
    reply.Simple(label);
    reply.Integer(value);
  }
  return Status::Ok();
}

Status InvalidPosition() { return BareError("Invalid position"); }

// CF.SCANDUMP key iterator
Status CuckooScanDump(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t iterator = ParseInteger(args.String()).value_or(-1);
  if (iterator < 0) return InvalidPosition();
  SCORIA_ASSIGN(Cuckoo filter, OpenExistingFilter<Cuckoo>(txn, name));
  // As in Redis, an empty filter has no dump.
  SCORIA_ASSIGN(const DumpChunk chunk, filter.shape().items > 0 ? filter.Dump(iterator) : DumpChunk());
  reply.Array(2);
  reply.Integer(chunk.iterator);
  chunk.iterator != 0 ? reply.Bulk(chunk.bytes) : reply.Null();
  return Status::Ok();
}

// CF.LOADCHUNK key iterator data
Status CuckooLoadChunk(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t iterator = ParseInteger(args.String()).value_or(0);
  const std::string_view chunk = args.String();
  if (iterator == 0) return InvalidPosition();
  SCORIA_ASSIGN(Cuckoo filter, Cuckoo::Open(txn, name));
  const bool is_shape = iterator == DumpChunk::kShapeIterator;
  if (is_shape == filter.exists()) return is_shape ? FilterExists() : FilterNotFound();
  SCORIA_ASSIGN(const bool loaded, is_shape ? filter.LoadShape(chunk) : filter.LoadTable(iterator, chunk));
  if (!loaded) return BareError(is_shape ? "Invalid header" : "Couldn't load chunk!");
  reply.Ok();
  return Status::Ok();
}

constexpr std::string_view kLookupCost = "O(1) for each item in each layer";
constexpr std::string_view kAddCost = "O(1) for each item in each layer, plus up to MAXITERATIONS buckets";
constexpr std::string_view kAddDifference = "A filter of 32 layers takes items for as long as they find room.";
constexpr std::string_view kInsertDifference =
    "Options must be spelled in full. A filter of 32 layers takes items for as long as they find room.";

constexpr Command kCuckooCommands[] = {
    {.name = "cf.reserve",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = CuckooReserve,
     .summary = "Creates a Cuckoo filter with a given capacity.",
     .cost = "O(1); unused capacity is free",
     .difference = "Unknown options are refused."},
    {.name = "cf.add",
     .arity = 3,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = CuckooAdd</*OnlyIfNew=*/false>,
     .summary = "Adds a copy of an item to a Cuckoo filter.",
     .cost = kAddCost,
     .difference = kAddDifference},
    {.name = "cf.addnx",
     .arity = 3,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = CuckooAdd</*OnlyIfNew=*/true>,
     .summary = "Adds an item to a Cuckoo filter unless it seems to be there.",
     .cost = kAddCost,
     .difference = kAddDifference},
    {.name = "cf.insert",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = CuckooInsert</*OnlyIfNew=*/false>,
     .summary = "Adds copies of items to a Cuckoo filter.",
     .cost = kAddCost,
     .difference = kInsertDifference},
    {.name = "cf.insertnx",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = CuckooInsert</*OnlyIfNew=*/true>,
     .summary = "Adds those items to a Cuckoo filter that do not seem to be there.",
     .cost = kAddCost,
     .difference = kInsertDifference},
    {.name = "cf.exists",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = FilterContains<Cuckoo, /*Many=*/false>,
     .summary = "Answers whether an item may be in a Cuckoo filter.",
     .cost = kLookupCost},
    {.name = "cf.mexists",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = FilterContains<Cuckoo, /*Many=*/true>,
     .summary = "Answers which items may be in a Cuckoo filter.",
     .cost = kLookupCost},
    {.name = "cf.count",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = Count,
     .summary = "Estimates, never too low, how many copies of an item a Cuckoo filter holds.",
     .cost = kLookupCost},
    {.name = "cf.del",
     .arity = 3,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = CuckooDel,
     .summary = "Takes one copy of an item out of a Cuckoo filter.",
     .cost = kLookupCost,
     .difference = "Freed slots are used again, but layers are never merged."},
    {.name = "cf.info",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = CuckooInfo,
     .summary = "Describes a Cuckoo filter.",
     .cost = "O(1)",
     .difference = "Size is what the filter takes once all of it is in use. The count of deletions is never reset."},
    {.name = "cf.scandump",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = CuckooScanDump,
     .summary = "Reads a Cuckoo filter one chunk at a time.",
     .cost = "O(1); a chunk has about 256 KB at most",
     .difference = kOwnDumpFormat},
    {.name = "cf.loadchunk",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = CuckooLoadChunk,
     .summary = "Restores a Cuckoo filter from the chunks of CF.SCANDUMP.",
     .cost = "The chunk's size",
     .difference = kOwnDumpFormat},
};

}  // namespace

std::span<const Command> CuckooCommands() { return kCuckooCommands; }

}  // namespace scoria
