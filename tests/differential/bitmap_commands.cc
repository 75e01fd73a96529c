#include "tests/differential/family.h"

namespace scoria::differential {
namespace bitmap_family {

// A few of BITOP's windows.
constexpr int64_t kLargeBits = 8 * 700'000;
constexpr int64_t kMaxBits = int64_t{1} << 32;

// Bitmaps are strings, so they share that family's keys and its comparison.
std::string Key(Picker& p) { return p.Key("string"); }

// On a large key, often beside the edge of a chunk or a window.
int64_t BitOffset(Picker& p) {
  if (!p.on_large_key()) return p.Between(0, 200);
  if (p.Chance(50)) return p.Magnitude(kLargeBits);
  const int64_t edge = int64_t{8} * 4096 << p.Between(0, 7);
  return edge + p.Between(-70, 10);
}

std::string Offset(Picker& p) { return std::to_string(p.Chance(2) ? kMaxBits : BitOffset(p)); }

std::string Bit(Picker& p) { return p.OneOf({"0", "1", "1"}); }

// The oracle would allocate all the bytes before a far offset.
void TameOffsets(Command& command, Picker& p) {
  for (size_t i = 2; i < command.size(); ++i) {
    const int64_t number = IntegerAt(command, i).value_or(0);
    if (number > kLargeBits && number < kMaxBits) command[i] = std::to_string(BitOffset(p));
  }
}

// Appends the first few of a start, an end and a unit.
Command WithRange(Picker& p, Command command) {
  const bool in_bits = p.Chance(50);
  const auto index = [&] { return in_bits && p.Chance(60) ? Offset(p) : p.Index(kLargeBits / 8); };
  const Command range = {index(), index(), in_bits ? "BIT" : "BYTE"};
  command.insert(command.end(), range.begin(), range.begin() + (p.Chance(50) ? 3 : p.Between(0, 2)));
  return command;
}

Command BitCount(Picker& p) { return WithRange(p, {"BITCOUNT", Key(p)}); }

Command BitPos(Picker& p) { return WithRange(p, {"BITPOS", Key(p), Bit(p)}); }

Command BitOp(Picker& p) {
  const std::string operation = p.OneOf({"AND", "OR", "XOR", "NOT"});
  const int64_t sources = operation == "NOT" && p.Chance(90) ? 1 : p.Between(1, 4);
  const std::string target = Key(p);
  // Mostly small results for small keys, or all would soon be large.
  const bool stays_small = !p.on_large_key() && p.Chance(85);
  return Picker::WithRepeated({"BITOP", operation, target}, sources, [&] {
    return Command{stays_small ? "string:" + std::to_string(p.Between(0, 4)) : Key(p)};
  });
}

Command FieldStep(Picker& p, int percent_writes) {
  if (p.Chance(25)) return {"OVERFLOW", p.OneOf({"WRAP", "SAT", "SAT", "FAIL"})};
  const int64_t width = p.Chance(25) ? p.Between(62, 64) : p.Between(1, 17);
  const std::string type = (p.Chance(50) ? "i" : "u") + std::to_string(width);
  const std::string offset = p.Chance(25) ? "#" + std::to_string(BitOffset(p) / width) : Offset(p);
  if (!p.Chance(percent_writes)) return {"GET", type, offset};
  return {p.OneOf({"SET", "INCRBY"}), type, offset,
          p.Chance(20) ? std::to_string(-p.Magnitude(INT64_MAX / 2)) : p.Integer()};
}

MakeCommand BitField(const std::string& name, int percent_writes) {
  return [=](Picker& p) {
    const Command start = {name, Key(p)};
    return Picker::WithRepeated(start, p.Between(0, 6), [&] { return FieldStep(p, percent_writes); });
  };
}

}  // namespace bitmap_family

Family BitmapFamily() {
  using namespace bitmap_family;
  return {.generators = {
              {.weight = 20, .make = Form("SETBIT", {Key, Offset, Bit}), .tame = TameOffsets},
              {8, Form("GETBIT", {Key, Offset})},
              {15, BitCount},
              {20, BitPos},
              {10, BitOp},
              {.weight = 25, .make = BitField("BITFIELD", 70), .tame = TameOffsets},
              {5, BitField("BITFIELD_RO", 5)},
          }};
}

}  // namespace scoria::differential
