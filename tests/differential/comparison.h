#pragma once

#include <string>
#include <vector>

#include "tests/harness/reply.h"

namespace scoria::differential {

using harness::Command;
using harness::Reply;

struct Outcome {
  const Command& command;
  const Reply& actual;
  const Reply& expected;
  const Reply& probed;  // The oracle's answer to the comparison's probe.
};

// How to judge replies that may rightly differ. Equal bytes always agree, and an error agrees only with equal bytes.
struct Comparison {
  bool (*agree)(const Outcome&) = nullptr;
  // What to ask the oracle just before the command, if `agree` needs to know more.
  Command (*probe)(const Command&) = nullptr;
};

bool Agree(const Comparison& comparison, const Outcome& outcome);

// Whether two aggregates have the same type and hold the same runs of `group_size` elements.
bool SameInAnyOrder(const Reply& actual, const Reply& expected, size_t group_size);
// Whether `reply` has the shape of a page of SCAN: an unsigned cursor, then strings.
bool IsScanPage(const Reply& reply);
// Joins each run of `group_size` words and sorts the runs.
std::vector<std::string> SortedGroups(const std::vector<std::string>& words, size_t group_size);

// Whether two arrays have one size, and each pair of their elements agrees.
bool ElementsAgree(const Comparison& comparison, const Outcome& outcome);

template <const Comparison& kForElement>
inline constexpr Comparison kEachElement = {[](const Outcome& o) { return ElementsAgree(kForElement, o); }};

inline constexpr Comparison kAnyOrder = {[](const Outcome& o) { return SameInAnyOrder(o.actual, o.expected, 1); }};

}  // namespace scoria::differential
