#include "server/config/setting_values.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <charconv>
#include <limits>
#include <optional>

#include "engine/types/numbers.h"

namespace scoria {
namespace {

struct MemoryUnit {
  std::string_view name;
  size_t bytes;
};

constexpr MemoryUnit kMemoryUnits[] = {
    {"", 1},         {"b", 1},        {"k", 1'000},    {"m", 1'000'000}, {"g", 1'000'000'000},
    {"kb", 1 << 10}, {"mb", 1 << 20}, {"gb", 1 << 30},
};

}  // namespace

Result<int64_t> ParseIntegerValue(std::string_view value, int64_t min, int64_t max) {
  const std::optional<int64_t> number = ParseInteger(value);
  if (!number) return Status::Invalid("argument couldn't be parsed into an integer");
  if (*number < min || *number > max) {
    return Status::Invalid(fmt::format("argument must be between {} and {} inclusive", min, max));
  }
  return *number;
}

Result<int> ParseFileMode(std::string_view value) {
  const char* const end = value.data() + value.size();
  int mode = 0;
  const auto parsed = std::from_chars(value.data(), end, mode, 8);
  if (parsed.ec != std::errc() || parsed.ptr != end || mode < 0 || mode > 0777) {
    return Status::Invalid("argument must be an octal number between 0 and 777 inclusive");
  }
  return mode;
}

Result<bool> ParseYesOrNo(std::string_view value) {
  if (EqualsIgnoringCase(value, "yes")) return true;
  if (EqualsIgnoringCase(value, "no")) return false;
  return Status::Invalid("argument must be 'yes' or 'no'");
}

Result<size_t> ParseChoice(std::string_view value, std::span<const std::string_view> choices) {
  for (size_t i = 0; i < choices.size(); ++i) {
    if (EqualsIgnoringCase(value, choices[i])) return i;
  }
  return Status::Invalid(fmt::format("argument(s) must be one of the following: {}", fmt::join(choices, ", ")));
}

Result<size_t> ParseMemorySize(std::string_view value) {
  size_t count = 0;
  const auto parsed = std::from_chars(value.data(), value.data() + value.size(), count);
  if (parsed.ec == std::errc()) {
    const std::string_view unit_name = value.substr(parsed.ptr - value.data());
    for (const MemoryUnit& unit : kMemoryUnits) {
      const size_t max_count = std::numeric_limits<int64_t>::max() / unit.bytes;
      if (EqualsIgnoringCase(unit_name, unit.name) && count <= max_count) return count * unit.bytes;
    }
  }
  return Status::Invalid("argument must be a memory value");
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

}  // namespace scoria
