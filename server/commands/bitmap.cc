#include "engine/types/bitmap.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>

#include "engine/types/bitmap_algebra.h"
#include "engine/types/numbers.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

constexpr std::string_view kBadOffset = "bit offset is not an integer or out of range";

BitField ReadBitOffset(ArgCursor& args) { return {.offset = args.IntegerIn(0, Bitmap::kMaxBits - 1, kBadOffset)}; }

// SETBIT key offset value
Status SetBit(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const BitField bit = ReadBitOffset(args);
  const int64_t value = args.IntegerIn(0, 1, "bit is not an integer or out of range");
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(Bitmap bitmap, Bitmap::Open(txn, name));
  const int64_t old_size = bitmap.size_bytes();
  SCORIA_ASSIGN(const int64_t before, bitmap.Exchange(bit, value));
  if (before != value || bitmap.size_bytes() > old_size) bitmap.key().Notify(kStringEvent, "setbit");
  reply.Integer(before);
  return Status::Ok();
}

// GETBIT key offset
Status GetBit(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const BitField bit = ReadBitOffset(args);
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(Bitmap bitmap, Bitmap::Open(txn, name));
  SCORIA_ASSIGN(const int64_t value, bitmap.Get(bit));
  reply.Integer(value);
  return Status::Ok();
}

// The optional last word, BYTE or BIT, as a number of bits.
int64_t ReadUnit(ArgCursor& args) {
  if (args.Take("bit")) return 1;
  if (!args.done() && !args.Take("byte")) args.Fail(Error::kSyntax);
  return 8;
}

RankRange InBits(RankRange range, int64_t unit) { return {range.first * unit, range.count * unit}; }

// BITCOUNT key [start end [BYTE | BIT]]
Status BitCount(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  if (args.remaining() == 1 || args.remaining() > 3) return Error::kSyntax;
  const int64_t start = args.done() ? 0 : args.Integer();
  const int64_t stop = args.done() ? -1 : args.Integer();
  const int64_t unit = ReadUnit(args);
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(Bitmap bitmap, Bitmap::Open(txn, name));
  const RankRange range = ByteRange(start, stop, bitmap.size_bytes() * 8 / unit);
  SCORIA_ASSIGN(const int64_t count, bitmap.CountOnes(InBits(range, unit)));
  reply.Integer(count);
  return Status::Ok();
}

// BITPOS key bit [start [end [BYTE | BIT]]]
Status BitPos(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const int64_t bit = args.Integer();
  if (bit != 0 && bit != 1) return Status::Invalid("The bit argument must be 1 or 0.");
  if (args.remaining() > 3) return Error::kSyntax;
  const int64_t start = args.done() ? 0 : args.Integer();
  // A bad unit is reported before a bad end.
  const bool has_end = !args.done();
  const std::optional<int64_t> stop = has_end ? ParseInteger(args.String()) : -1;
  const int64_t unit = ReadUnit(args);
  SCORIA_TRY(args.Finish());
  if (!stop) return Error::kNotInteger;

  SCORIA_ASSIGN(Bitmap bitmap, Bitmap::Open(txn, name));
  if (!bitmap.exists()) {
    reply.Integer(bit == 1 ? -1 : 0);
    return Status::Ok();
  }
  const int64_t size = bitmap.size_bytes() * 8 / unit;
  const RankRange range = InBits(ElementRange(start, std::max(*stop, -size), size), unit);
  SCORIA_ASSIGN(const std::optional<int64_t> position, bitmap.Find(bit == 1, range));
  const bool zero_follows = bit == 0 && !has_end && range.count > 0;
  reply.Integer(position.value_or(zero_follows ? range.end() : -1));
  return Status::Ok();
}

// Nothing stands for NOT.
std::optional<BitOperation> ReadBitOperation(ArgCursor& args) {
  if (args.Take("and")) return BitOperation::kAnd;
  if (args.Take("or")) return BitOperation::kOr;
  if (args.Take("xor")) return BitOperation::kXor;
  if (!args.Take("not")) args.Fail(Error::kSyntax);
  return std::nullopt;
}

// BITOP AND | OR | XOR | NOT destination key [key ...]
Status BitOp(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::optional<BitOperation> operation = ReadBitOperation(args);
  const std::string_view target_name = args.String();
  const Args names = args.Rest();
  SCORIA_TRY(args.Finish());
  if (!operation && names.size() != 1) return Status::Invalid("BITOP NOT must be called with a single source key.");

  SCORIA_ASSIGN(Key* const target, txn.Open(target_name));
  txn.ReportMisses(true);
  absl::InlinedVector<Key*, 8> sources;
  for (const std::string_view name : names) {
    SCORIA_ASSIGN(Key* const source, txn.Open(name, ValueType::kString));
    sources.push_back(source);
  }
  SCORIA_ASSIGN(const int64_t size, operation ? StoreCombinedBitmaps(*operation, sources, *target)
                                              : StoreInvertedBitmap(*sources.front(), *target));
  reply.Integer(size);
  return Status::Ok();
}

struct FieldStep {
  enum class Verb { kGet, kSet, kIncrement };

  Verb verb = Verb::kGet;
  BitField field;
  int64_t operand = 0;
  FieldOverflow overflow = FieldOverflow::kWrap;
};

// A type such as i16, then an offset in bits or, after a #, in fields.
Result<BitField> ReadField(ArgCursor& args) {
  const std::string_view type = args.String();
  const bool is_signed = type.starts_with('i');
  const int64_t width = is_signed || type.starts_with('u') ? ParseInteger(type.substr(1)).value_or(0) : 0;
  if (width < 1 || width > (is_signed ? 64 : 63)) {
    return Status::Invalid(
        "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
  }
  const std::string_view position = args.String();
  const bool counts_fields = position.starts_with('#');
  const int64_t unit = counts_fields ? width : 1;
  const int64_t index = ParseInteger(position.substr(counts_fields ? 1 : 0)).value_or(-1);
  if (index < 0 || index > (Bitmap::kMaxBits - 1) / unit) return Status::Invalid(std::string(kBadOffset));
  return BitField{index * unit, static_cast<int>(width), is_signed};
}

Result<FieldOverflow> ReadOverflow(ArgCursor& args) {
  if (args.Take("wrap")) return FieldOverflow::kWrap;
  if (args.Take("sat")) return FieldOverflow::kSaturate;
  if (args.Take("fail")) return FieldOverflow::kFail;
  return Status::Invalid("Invalid OVERFLOW type specified");
}

Result<FieldStep::Verb> ReadVerb(ArgCursor& args) {
  if (args.remaining() > 2 && args.Take("get")) return FieldStep::Verb::kGet;
  if (args.remaining() > 3 && args.Take("set")) return FieldStep::Verb::kSet;
  if (args.remaining() > 3 && args.Take("incrby")) return FieldStep::Verb::kIncrement;
  return Error::kSyntax;
}

// It takes a copy of the cursor, so that the steps can be checked and then run without being gathered.
template <typename Visit>
Status ForEachStep(ArgCursor args, Visit visit) {
  FieldStep step;
  while (!args.done()) {
    if (args.remaining() > 1 && args.Take("overflow")) {
      SCORIA_ASSIGN(step.overflow, ReadOverflow(args));
      continue;
    }
    SCORIA_ASSIGN(step.verb, ReadVerb(args));
    SCORIA_ASSIGN(step.field, ReadField(args));
    if (step.verb != FieldStep::Verb::kGet) step.operand = args.Integer();
    SCORIA_TRY(args.status());
    SCORIA_TRY(visit(step));
  }
  return Status::Ok();
}

struct StepEffects {
  bool stored = false;
  bool changed = false;
};

// Returns the step's reply, which is nothing if it overflowed and was to fail.
Result<std::optional<int64_t>> RunStep(Bitmap& bitmap, const FieldStep& step, StepEffects& effects) {
  std::optional<int64_t> after;
  if (step.verb == FieldStep::Verb::kSet) {
    after = step.field.Fit(step.operand, step.overflow);
  } else {
    SCORIA_ASSIGN(const int64_t value, bitmap.Get(step.field));
    if (step.verb == FieldStep::Verb::kGet) return value;
    after = step.field.FitSum(value, step.operand, step.overflow);
  }
  if (!after) {
    SCORIA_TRY(bitmap.MakeRoom(step.field));
    return std::nullopt;
  }
  SCORIA_ASSIGN(const int64_t before, bitmap.Exchange(step.field, *after));
  effects.stored = true;
  effects.changed |= before != *after;
  return step.verb == FieldStep::Verb::kSet ? before : *after;
}

// BITFIELD key [GET type offset | SET type offset value | INCRBY type offset increment | OVERFLOW WRAP | SAT | FAIL]...
// BITFIELD_RO key [GET type offset]...
template <bool MayWrite>
Status BitFields(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  constexpr size_t kWorkForStep = 128;
  const std::string_view name = args.String();
  uint64_t steps = 0;
  bool writes = false;
  SCORIA_TRY(ForEachStep(args, [&](const FieldStep& step) {
    ++steps;
    writes |= step.verb != FieldStep::Verb::kGet;
    return txn.Spend(kWorkForStep);
  }));
  if (writes && !MayWrite) return Status::Invalid("BITFIELD_RO only supports the GET subcommand");

  txn.ReportMisses(!writes);
  SCORIA_ASSIGN(Bitmap bitmap, Bitmap::Open(txn, name));
  const int64_t old_size = bitmap.size_bytes();
  StepEffects effects;
  reply.Array(steps);
  SCORIA_TRY(ForEachStep(args, [&](const FieldStep& step) -> Status {
    SCORIA_ASSIGN(const std::optional<int64_t> value, RunStep(bitmap, step, effects));
    value ? reply.Integer(*value) : reply.Null();
    return Status::Ok();
  }));
  if (effects.changed || (effects.stored && bitmap.size_bytes() > old_size))
    bitmap.key().Notify(kStringEvent, "setbit");
  return Status::Ok();
}

constexpr Command kBitmapCommands[] = {
    {.name = "setbit",
     .arity = 4,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = SetBit,
     .summary = "Sets or clears one bit of a string and answers with what it was.",
     .cost = "O(1); padding is free"},
    {.name = "getbit",
     .arity = 3,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = GetBit,
     .summary = "Reads one bit of a string.",
     .cost = "O(1)"},
    {.name = "bitcount",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = BitCount,
     .summary = "Counts the ones in a string, or in a range of it.",
     .cost = "O(1) plus the bytes stored in the range; gaps are free"},
    {.name = "bitpos",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = BitPos,
     .summary = "Finds the first one or zero in a string, or in a range of it.",
     .cost = "O(1) plus the bytes stored before the bit; gaps are free"},
    {.name = "bitop",
     .arity = -4,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(2),
     .run = BitOp,
     .summary = "Stores the bitwise AND, OR or XOR of strings, or the NOT of one.",
     .cost = "O(1) for each key, plus the bytes that the sources store; for NOT, the length"},
    {.name = "bitfield",
     .arity = -2,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = BitFields</*MayWrite=*/true>,
     .summary = "Reads, sets and adds to integers of any width within a string.",
     .cost = "O(1) for each field"},
    {.name = "bitfield_ro",
     .arity = -2,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = BitFields</*MayWrite=*/false>,
     .summary = "Reads integers of any width within a string.",
     .cost = "O(1) for each field"},
};

}  // namespace

std::span<const Command> BitmapCommands() { return kBitmapCommands; }

}  // namespace scoria
