#include "engine/types/bloom.h"

#include <algorithm>
#include <array>

#include "engine/types/numbers.h"
#include "server/command/error_text.h"
#include "server/commands/data_commands.h"
#include "server/commands/filter_handlers.h"

namespace scoria {
namespace {

bool IsRate(double rate) { return rate > 0 && rate < 1; }
bool IsCapacity(int64_t capacity) { return capacity >= 1 && capacity <= encoding::kMaxFilterCapacity; }
bool IsExpansion(int64_t expansion) { return expansion >= 0 && expansion <= encoding::kMaxExpansion; }

// The options of BF.RESERVE, as the expansion that they ask for.
Result<int64_t> ReadExpansion(ArgCursor& args) {
  std::optional<int64_t> expansion;
  bool scales = true;
  while (!args.done()) {
    if (args.Take("nonscaling")) {
      scales = false;
      continue;
    }
    if (!args.Take("expansion")) return Error::kSyntax;
    if (args.done()) return Status::Invalid("no expansion");
    expansion = ParseInteger(args.String());
    if (!expansion) return Status::Invalid("bad expansion");
  }
  if (!expansion) return scales ? Bloom::Settings().expansion : 0;
  if (!scales && *expansion != 0) return BareError("Nonscaling filters cannot expand");
  if (!IsExpansion(*expansion)) return Status::Invalid("expansion must be in the range [0, 32768]");
  return *expansion;
}

// BF.RESERVE key error_rate capacity [EXPANSION expansion] [NONSCALING]
Status BloomReserve(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  if (args.remaining() > 6) return Error::kWrongArity;
  const std::string_view name = args.String();
  const std::optional<double> rate = ParseDouble(args.String());
  if (!rate) return Status::Invalid("bad error rate");
  if (!IsRate(*rate)) return Status::Invalid("error rate must be in the range (0.000000, 1.000000)");
  const std::optional<int64_t> capacity = ParseInteger(args.String());
  if (!capacity) return Status::Invalid("bad capacity");
  if (!IsCapacity(*capacity)) return Status::Invalid("capacity must be in the range [1, 1073741824]");
  SCORIA_ASSIGN(const int64_t expansion, ReadExpansion(args));
  reply.Ok();
  return ReserveFilter<Bloom>(txn, name, {*rate, *capacity, expansion});
}

// BF.ADD key item
Status BloomAdd(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Bloom filter, OpenForInsertion<Bloom>(txn, args.String()));
  SCORIA_ASSIGN(const bool is_new, filter.Add(args.String()));
  reply.Boolean(is_new);
  return Status::Ok();
}

// The array ends with the first item that a full filter refuses.
Status AddAll(Bloom& filter, Args items, ReplyWriter& reply) {
  const uint64_t start = reply.Mark();
  uint64_t answers = 0;
  for (const std::string_view item : items) {
    ++answers;
    const Result<bool> is_new = filter.Add(item);
    if (is_new.status().is_refusal()) {
      reply.Error(ErrorText(is_new.status(), {}));
      break;
    }
    SCORIA_TRY(is_new);
    reply.Boolean(*is_new);
  }
  reply.InsertAt(start, [&](ReplyWriter& head) { head.Array(answers); });
  return Status::Ok();
}

// BF.MADD key item [item ...]
Status AddMany(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Bloom filter, OpenForInsertion<Bloom>(txn, args.String()));
  return AddAll(filter, args.Rest(), reply);
}

// BF.INSERT key [CAPACITY capacity] [ERROR error_rate] [EXPANSION expansion] [NOCREATE] [NONSCALING] ITEMS item ...
Status BloomInsert(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  Bloom::Settings settings;
  bool scales = true;
  const auto take_option = [&]() -> Result<bool> {
    if (args.Take("capacity")) {
      settings.capacity = ParseInteger(args.String()).value_or(0);
      if (!IsCapacity(settings.capacity)) return BareError("Bad capacity");
    } else if (args.Take("error")) {
      settings.error_rate = ParseDouble(args.String()).value_or(0);
      if (!IsRate(settings.error_rate)) return BareError("Bad error rate");
    } else if (args.Take("expansion")) {
      settings.expansion = ParseInteger(args.String()).value_or(-1);
      if (!IsExpansion(settings.expansion)) return BareError("Bad expansion");
    } else if (args.Take("nonscaling")) {
      scales = false;
    } else {
      return false;
    }
    return true;
  };
  SCORIA_ASSIGN(const Insertion insertion, ReadInsertion(args, take_option));
  if (!scales) settings.expansion = 0;
  SCORIA_ASSIGN(Bloom filter, OpenForInsertion<Bloom>(txn, name, settings, insertion.may_create));
  return AddAll(filter, insertion.items, reply);
}

// BF.CARD key
Status Card(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(const Bloom filter, Bloom::Open(txn, args.String()));
  reply.Integer(filter.shape().items);
  return Status::Ok();
}

// BF.INFO key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]
Status BloomInfo(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  struct Fact {
    std::string_view keyword;
    std::string_view label;
    std::optional<int64_t> value;
  };
  if (args.remaining() > 2) return Error::kWrongArity;
  SCORIA_ASSIGN(const Bloom filter, OpenExistingFilter<Bloom>(txn, args.String()));
  const encoding::BloomShape& shape = filter.shape();
  const std::array<Fact, 5> all = {{
      {"capacity", "Capacity", shape.capacity()},
      {"size", "Size", filter.size_bytes()},
      {"filters", "Number of filters", std::ssize(shape.layers)},
      {"items", "Number of items inserted", shape.items},
      {"expansion", "Expansion rate", shape.expansion == 0 ? std::nullopt : std::optional(shape.expansion)},
  }};
  std::span<const Fact> facts = all;
  if (!args.done()) {
    const auto wanted = std::find_if(all.begin(), all.end(), [&](const Fact& fact) { return args.Take(fact.keyword); });
    if (wanted == all.end()) return BareError("Invalid information value");
    facts = {wanted, 1};
  }
  const bool has_labels = facts.size() > 1 || reply.protocol() == 3;
  has_labels ? reply.Map(facts.size()) : reply.Array(1);
  for (const Fact& fact : facts) {
    if (has_labels) reply.Simple(fact.label);
    fact.value ? reply.Integer(*fact.value) : reply.Null();
  }
  return Status::Ok();
}

// BF.SCANDUMP key iterator
Status BloomScanDump(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Bloom filter, OpenExistingFilter<Bloom>(txn, args.String()));
  const std::optional<int64_t> iterator = ParseInteger(args.String());
  if (!iterator) return BareError("Second argument must be numeric");
  SCORIA_ASSIGN(const DumpChunk chunk, filter.Dump(*iterator));
  reply.Array(2);
  reply.Integer(chunk.iterator);
  reply.Bulk(chunk.bytes);
  return Status::Ok();
}

// BF.LOADCHUNK key iterator data
Status BloomLoadChunk(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t iterator = args.IntegerIn(INT64_MIN, INT64_MAX, "Second argument must be numeric");
  const std::string_view chunk = args.String();
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(Bloom filter, Bloom::Open(txn, name));
  if (!filter.exists() && iterator != DumpChunk::kShapeIterator) return FilterNotFound();
  SCORIA_ASSIGN(const bool loaded, filter.exists() ? filter.LoadTable(iterator, chunk) : filter.LoadShape(chunk));
  if (!loaded) return Status::Invalid("received bad data");
  reply.Ok();
  return Status::Ok();
}

constexpr std::string_view kItemCost = "O(1) for each item in each layer";

constexpr Command kBloomCommands[] = {
    {.name = "bf.reserve",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = BloomReserve,
     .summary = "Creates a Bloom filter with a given false-positive rate and capacity.",
     .cost = "O(1); unused capacity is free",
     .difference = "Unknown options are refused. A rate below 1e-15 counts as 1e-15."},
    {.name = "bf.add",
     .arity = 3,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = BloomAdd,
     .summary = "Adds an item to a Bloom filter and answers whether it is new.",
     .cost = kItemCost},
    {.name = "bf.madd",
     .arity = -3,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = AddMany,
     .summary = "Adds items to a Bloom filter and answers which are new.",
     .cost = kItemCost},
    {.name = "bf.insert",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = BloomInsert,
     .summary = "Adds items to a Bloom filter, with settings for the case that it is missing.",
     .cost = kItemCost,
     .difference = "Options must be spelled in full. A rate below 1e-15 counts as 1e-15."},
    {.name = "bf.exists",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = FilterContains<Bloom, /*Many=*/false>,
     .summary = "Answers whether an item may have been added to a Bloom filter.",
     .cost = kItemCost},
    {.name = "bf.mexists",
     .arity = -3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = FilterContains<Bloom, /*Many=*/true>,
     .summary = "Answers which items may have been added to a Bloom filter.",
     .cost = kItemCost},
    {.name = "bf.card",
     .arity = 2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = Card,
     .summary = "Counts the items that a Bloom filter took for new.",
     .cost = "O(1) for each layer"},
    {.name = "bf.info",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = BloomInfo,
     .summary = "Describes a Bloom filter.",
     .cost = "O(1) for each layer",
     .difference = "Size is what the filter takes once all of it is in use."},
    {.name = "bf.scandump",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = BloomScanDump,
     .summary = "Reads a Bloom filter one chunk at a time.",
     .cost = "O(1); a chunk has about 256 KB at most",
     .difference = kOwnDumpFormat},
    {.name = "bf.loadchunk",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = BloomLoadChunk,
     .summary = "Restores a Bloom filter from the chunks of BF.SCANDUMP.",
     .cost = "The chunk's size",
     .difference = kOwnDumpFormat},
};

}  // namespace

std::span<const Command> BloomCommands() { return kBloomCommands; }

}  // namespace scoria
