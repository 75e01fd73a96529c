#pragma once

#include "tests/differential/comparison.h"
#include "tests/differential/picker.h"

// Keeps the two servers' clocks out of the comparison.
namespace scoria::differential {

inline constexpr int64_t kSeconds = 1;
inline constexpr int64_t kMilliseconds = 1000;

// Replaces a valid time to live by a long and unique one. A short one would run out at different moments on the two
// servers, and a repeated one would make GT and LT depend on the millisecond.
void TameTimeToLive(Command& command, size_t position, int64_t units_per_second, Picker& picker);
// Lowers a deadline so late that Redis overflows when it rounds it to seconds.
void TameDeadlineMs(Command& command, size_t position);
// Does both, for whatever follows EX, PX or PXAT.
void TameExpiryOptions(Command& command, Picker& picker);

// Makes the valid timeout of a blocking command as short as can be. `position` may lie beyond the end.
void TameTimeout(Command& command, size_t position, int64_t units_per_second);

template <size_t kPosition>
void TameTimeoutAt(Command& command, Picker& /*picker*/) {
  TameTimeout(command, kPosition, kSeconds);
}

inline void TameLastTimeout(Command& command, Picker& /*picker*/) {
  TameTimeout(command, command.size() - 1, kSeconds);
}

bool TimesToLiveAgree(const Outcome& outcome, int64_t units_per_second);
// Deadlines that were given as such must be equal.
bool DeadlinesAgree(const Outcome& outcome, int64_t units_per_second);

inline constexpr Comparison kTimeToLiveS = {[](const Outcome& o) { return TimesToLiveAgree(o, kSeconds); }};
inline constexpr Comparison kTimeToLiveMs = {[](const Outcome& o) { return TimesToLiveAgree(o, kMilliseconds); }};
inline constexpr Comparison kDeadlineS = {[](const Outcome& o) { return DeadlinesAgree(o, kSeconds); }};
inline constexpr Comparison kDeadlineMs = {[](const Outcome& o) { return DeadlinesAgree(o, kMilliseconds); }};

}  // namespace scoria::differential
