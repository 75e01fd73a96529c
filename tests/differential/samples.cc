#include "tests/differential/samples.h"

#include <limits>
#include <map>
#include <set>

namespace scoria::differential {
namespace {

// The elements of an array, with RESP3's pairs taken apart.
std::vector<std::string> Flattened(const Reply& reply) {
  std::vector<std::string> flat;
  for (const Reply& element : reply.elements) {
    if (element.elements.empty()) flat.push_back(element.raw);
    for (const Reply& half : element.elements) flat.push_back(half.raw);
  }
  return flat;
}

}  // namespace

bool IsValidSample(const Outcome& o, bool has_values) {
  const std::vector<std::string> listed = Flattened(o.probed);
  std::map<std::string, std::string> values;
  for (size_t i = 0; i < listed.size(); i += has_values ? 2 : 1) values[listed[i]] = has_values ? listed[i + 1] : "";
  if (o.command.size() == 2) return values.contains(o.actual.raw);

  const std::vector<std::string> picks = Flattened(o.actual);
  if (o.actual.text != o.expected.text || picks.size() != Flattened(o.expected).size()) return false;
  const bool with_values = o.command.size() == 4;
  const bool may_repeat = IntegerAt(o.command, 2) < 0;
  std::set<std::string> seen;
  for (size_t i = 0; i < picks.size(); i += with_values ? 2 : 1) {
    if (!values.contains(picks[i]) || (with_values && values[picks[i]] != picks[i + 1])) return false;
    if (!seen.insert(picks[i]).second && !may_repeat) return false;
  }
  return true;
}

void TameSampleSize(Command& command, Picker& /*picker*/) {
  const int64_t count = IntegerAt(command, 2).value_or(0);
  if (count < -300 && count != std::numeric_limits<int64_t>::min()) command[2] = "-300";
}

}  // namespace scoria::differential
