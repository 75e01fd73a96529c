#include "tools/bench/run.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <set>

#include "tools/bench/phases.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"

namespace scoria::bench {
namespace {

uint32_t KeyCount(const RunOptions& options, const Workload& workload) {
  return options.key_count > 0 ? options.key_count : workload.default_key_count();
}

bool CanRun(const RunOptions& options, const Workload& workload) {
  if (workload.needs == nullptr || Client(options.endpoint).HasCommand(workload.needs)) return true;
  fmt::print(stderr, "{}: n/a, as the server has no {}\n", workload.name, workload.needs);
  return false;
}

void LoadWorkload(const RunOptions& options, const Workload& workload) {
  if (workload.data == nullptr) return;
  const auto started_at = std::chrono::steady_clock::now();
  Load(options.endpoint, workload, KeyCount(options, workload));
  const Seconds elapsed = std::chrono::steady_clock::now() - started_at;
  fmt::print(stderr, "{}: loaded {} keys in {:.1f} s\n", workload.name, KeyCount(options, workload), elapsed.count());
}

void RunWorkload(const RunOptions& options, const Workload& workload) {
  if (!CanRun(options, workload)) return;
  if (!options.skip_load) LoadWorkload(options, workload);
  // The warm-up has a seed of its own, or it would bring the very keys that are measured into the cache.
  Trial trial = {.workload = &workload,
                 .key_count = KeyCount(options, workload),
                 .distribution = options.distribution,
                 .traffic = options.traffic,
                 .duration = Seconds(options.warm_up_seconds),
                 .seed = ~options.seed};
  Exercise(options.endpoint, trial);

  trial.duration = Seconds(options.seconds);
  trial.seed = options.seed;
  const Measurement measurement = Measure(options.endpoint, trial, [&]() -> std::optional<Seconds> {
    return options.server_pid > 0 ? CpuTimeOf(options.server_pid) : CpuTimeFromInfo(options.endpoint);
  });
  fmt::print("{}", options.json ? AsJson(trial, measurement) : AsText(trial, measurement));
  std::fflush(stdout);
}

}  // namespace

void LoadWorkloads(const RunOptions& options) {
  std::set<const Dataset*> loaded;
  for (const std::string& name : options.workloads) {
    const Workload& workload = FindWorkload(name);
    if (CanRun(options, workload) && loaded.insert(workload.data).second) LoadWorkload(options, workload);
  }
}

void RunWorkloads(const RunOptions& options) {
  for (const std::string& name : options.workloads) RunWorkload(options, FindWorkload(name));
}

}  // namespace scoria::bench
