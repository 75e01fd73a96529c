#include "tests/differential/timing.h"

#include <strings.h>

#include <cstdlib>

namespace scoria::differential {
namespace {

// Added to the present, anything above this is refused as an overflow.
constexpr int64_t kLargestTime = 9'000'000'000'000'000'000;
// How far apart the two servers may run the same command.
constexpr int64_t kToleranceS = 30;

}  // namespace

void TameTimeToLive(Command& command, size_t position, int64_t units_per_second, Picker& picker) {
  const int64_t time = IntegerAt(command, position).value_or(0);
  if (time > 0 && time < kLargestTime && command[position] == std::to_string(time)) {
    command[position] = picker.TimeToLive(units_per_second);
  }
}

void TameDeadlineMs(Command& command, size_t position) {
  if (IntegerAt(command, position) > kLargestTime) command[position] = std::to_string(kLargestTime);
}

void TameExpiryOptions(Command& command, Picker& picker) {
  for (size_t i = 2; i < command.size(); ++i) {
    const char* option = command[i].c_str();
    if (strcasecmp(option, "EX") == 0) TameTimeToLive(command, i + 1, kSeconds, picker);
    if (strcasecmp(option, "PX") == 0) TameTimeToLive(command, i + 1, kMilliseconds, picker);
    if (strcasecmp(option, "PXAT") == 0) TameDeadlineMs(command, i + 1);
  }
}

void TameTimeout(Command& command, size_t position, int64_t units_per_second) {
  if (position >= command.size()) return;
  char* end = nullptr;
  const double timeout = std::strtod(command[position].c_str(), &end);
  const bool may_be_valid =
      end != command[position].c_str() && timeout > -1 && timeout < static_cast<double>(kLargestTime);
  if (may_be_valid) command[position] = units_per_second == kSeconds ? "0.001" : "1";
}

bool TimesToLiveAgree(const Outcome& outcome, int64_t units_per_second) {
  const int64_t actual = outcome.actual.Number();
  const int64_t expected = outcome.expected.Number();
  return actual > 0 && expected > 0 && std::abs(actual - expected) <= kToleranceS * units_per_second;
}

bool DeadlinesAgree(const Outcome& outcome, int64_t units_per_second) {
  return outcome.expected.Number() < kFixedDeadlinesStartS * units_per_second &&
         TimesToLiveAgree(outcome, units_per_second);
}

}  // namespace scoria::differential
