#include <absl/strings/match.h>

#include <algorithm>

#include "tests/commands/rdb_samples.h"
#include "tests/differential/family.h"

namespace scoria::differential {
namespace dump_family {

// Each server chooses its own forms. Tester::ExchangeDumps checks what is in them.
constexpr Comparison kAnyPayload = {
    [](const Outcome& o) { return !o.expected.IsNil() && rdb::UnsealPayload(o.actual.text).has_value(); }};

Command Restore(Picker& p) {
  static const std::vector<rdb::Sample> samples = rdb::Samples();
  const rdb::Sample& sample = samples[p.Between(0, std::ssize(samples) - 1)];
  const std::string payload = p.Chance(90) ? sample.payload() : rdb::Sealed(encoding::Unhex(sample.hex.substr(0, 5)));
  const Command restore = {"RESTORE", p.Key(sample.type), p.OneOf({"0", "0", "1"}), payload};
  return p.WithOptions(restore, 3,
                       {{"REPLACE"}, {"REPLACE"}, {"ABSTTL"}, {"IDLETIME", p.Count()}, {"FREQ", p.Count()}});
}

void TameTimeToLive(Command& command, Picker& p) {
  if (IntegerAt(command, 2).value_or(0) <= 0) return;
  const auto is_absolute = [](const std::string& word) { return absl::EqualsIgnoreCase(word, "ABSTTL"); };
  const bool has_deadline = std::any_of(command.begin() + 3, command.end(), is_absolute);
  command[2] = has_deadline ? p.OneOf({"1", "5000000000001"}) : "100000000";
}

}  // namespace dump_family

Family DumpFamily() {
  using namespace dump_family;
  return {.generators = {{4, Form("DUMP", {&Picker::AnyKey}), kAnyPayload}, {12, Restore, {}, TameTimeToLive}}};
}

}  // namespace scoria::differential
