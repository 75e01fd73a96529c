#include "tests/differential/family.h"

namespace scoria::differential {
namespace hyperloglog_family {

// HyperLogLogs are strings, whose family compares their bytes. They have keys of their own, as most other strings are
// refused at a glance.
std::string OwnKey(Picker& p) { return p.Chance(30) ? p.LargeKey("hll") : "hll:" + std::to_string(p.Between(0, 4)); }

std::string SourceKey(Picker& p) { return p.Chance(8) ? p.AnyKey() : OwnKey(p); }

Command AddElements(Picker& p, const std::string& key, int64_t count) {
  return Picker::WithRepeated({"PFADD", key}, count,
                              [&] { return Command{p.Chance(10) ? p.Name() : p.Bytes(p.Between(2, 20))}; });
}

Command Add(Picker& p) {
  const std::string key = OwnKey(p);
  return AddElements(p, key, p.Magnitude(p.Chance(20) ? 600 : 5));
}

Command Grow(Picker& p) {
  const std::string key = p.LargeKey("hll");
  return AddElements(p, key, p.Magnitude(2500));
}

Command Count(Picker& p) {
  return Picker::WithRepeated({"PFCOUNT"}, p.Chance(60) ? 1 : p.Between(2, 4), [&] { return Command{SourceKey(p)}; });
}

Command Merge(Picker& p) {
  const Command start = {"PFMERGE", OwnKey(p)};
  return Picker::WithRepeated(start, p.Between(0, 3), [&] { return Command{SourceKey(p)}; });
}

Command Debug(Picker& p) {
  return {"PFDEBUG", p.Chance(15) ? p.OneOf({"GETREG", "TODENSE"}) : p.OneOf({"DECODE", "ENCODING"}), OwnKey(p)};
}

// In the header or among the first registers.
Command Damage(Picker& p) { return {"SETBIT", OwnKey(p), std::to_string(p.Between(24, 200)), p.OneOf({"0", "1"})}; }

// Damage to the command must not have the oracle allocate the bytes before a far offset.
void TameDamage(Command& command, Picker&) {
  if (IntegerAt(command, 2).value_or(0) > 200) command[2] = "200";
}

}  // namespace hyperloglog_family

Family HyperLogLogFamily() {
  using namespace hyperloglog_family;
  std::vector<Generator> generators = {
      {30, Add},
      {20, Count},
      {8, Merge},
      {3, Debug},
      {12, Form("GET", {OwnKey})},
      {6, Form("DEL", {OwnKey})},
      {.weight = 2, .make = Damage, .tame = TameDamage},
  };
  return {.generators = std::move(generators), .grow = Grow};
}

}  // namespace scoria::differential
