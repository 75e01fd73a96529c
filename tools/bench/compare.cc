#include "tools/bench/compare.h"

#include <fmt/core.h>

#include <utility>

#include "tools/bench/suites.h"

namespace scoria::bench {
namespace {

constexpr uint64_t kColdMaxmemoryPercent = 85;
constexpr uint64_t kHotMaxmemoryBytes = 2048 * kMegabyte;
constexpr uint64_t kScaleMaxmemoryBytes = 4096 * kMegabyte;

struct SuitePlan {
  void (*run)(Arena& arena, std::string& report);
  std::vector<std::string> workloads;
  std::vector<std::string> servers = {"scoria"};
  std::vector<bool> fsync_modes = {true};
  std::vector<size_t> depths = {1, 16};
  double seconds = 5;
  double warm_up_seconds = 2;
  uint64_t scoria_maxmemory_bytes = kHotMaxmemoryBytes;
};

SuitePlan PlanFor(const CompareOptions& options) {
  switch (options.suite) {
    case Suite::kCold:
      return {.run = RunThroughputSuite,
              .workloads = {"session", "feed"},
              .servers = {"scoria", "kvrocks"},
              .fsync_modes = {true, false},
              .seconds = 10,
              .warm_up_seconds = 20,
              .scoria_maxmemory_bytes = options.ram_bytes * kColdMaxmemoryPercent / 100};
    case Suite::kScale:
      return {.run = RunScaleSuite,
              .workloads = {"zrank", "zrange", "zcount", "lindex", "srandmember", "xrange"},
              .depths = {16},
              .seconds = 3,
              .scoria_maxmemory_bytes = kScaleMaxmemoryBytes};
    case Suite::kChurn:
      return {.run = RunChurnSuite, .workloads = {"queue", "timeline", "stream"}, .depths = {16}, .seconds = 180};
    case Suite::kHot:
      break;
  }
  return {.run = RunThroughputSuite,
          .workloads = {"set", "get", "session", "feed", "ping"},
          .servers = {"scoria", "kvrocks", "redis"}};
}

CompareOptions WithDefaults(CompareOptions options, const SuitePlan& plan) {
  if (options.workloads.empty()) options.workloads = plan.workloads;
  if (options.servers.empty()) options.servers = plan.servers;
  if (options.fsync_modes.empty()) options.fsync_modes = plan.fsync_modes;
  if (options.depths.empty()) options.depths = plan.depths;
  if (options.seconds == 0) options.seconds = plan.seconds;
  if (options.warm_up_seconds < 0) options.warm_up_seconds = plan.warm_up_seconds;
  if (options.scoria_maxmemory_bytes == 0) options.scoria_maxmemory_bytes = plan.scoria_maxmemory_bytes;
  return options;
}

}  // namespace

void Compare(CompareOptions options) {
  const SuitePlan plan = PlanFor(options);
  Arena arena(WithDefaults(std::move(options), plan));
  std::string report;
  try {
    plan.run(arena, report);
  } catch (...) {
    fmt::print("{}", report);
    throw;
  }
  fmt::print("{}", report);
}

}  // namespace scoria::bench
