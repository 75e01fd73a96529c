#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/phases.h"

namespace scoria::bench {

std::string AsText(const Trial& trial, const Measurement& measurement);
std::string AsJson(const Trial& trial, const Measurement& measurement);

std::string_view NameOf(Distribution distribution);

double MedianRate(const std::vector<Measurement>& rounds);

// Follows the name of a server that got one command at a time.
constexpr std::string_view kTooSlowMark = " †";
// Explains that mark, if the table has it.
std::string WithFootnote(std::string table);

struct ServerResult {
  std::string_view server;
  std::vector<Measurement> rounds;  // None if the server lacks a command.
  bool is_too_slow = false;         // For the case's traffic, so it got one command at a time.
  uint64_t peak_rss_bytes = 0;
  uint64_t disk_bytes = 0;
};

struct CaseResult {
  std::string_view workload;
  bool fsync;
  size_t depth;
  std::vector<ServerResult> servers;  // Ratios are the first one's rate over each other's.
};

// A table of the rounds' medians, with a row for each case and server. There must be at least one of each.
std::string AsMarkdown(const std::vector<CaseResult>& cases);

}  // namespace scoria::bench
