#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tools/bench/client.h"
#include "tools/bench/driver.h"
#include "tools/bench/key_chooser.h"

namespace scoria::bench {

struct RunOptions {
  std::vector<std::string> workloads;
  Endpoint endpoint;
  uint32_t key_count = 0;  // 0 takes the workload's default.

  bool skip_load = false;
  Traffic traffic;
  Distribution distribution = Distribution::kZipf;
  double seconds = 10;
  double warm_up_seconds = 1;
  uint64_t seed = 1;
  pid_t server_pid = 0;  // If set, its CPU time is read from /proc rather than from INFO.
  bool json = false;
};

// These work on a server that is already running.
void LoadWorkloads(const RunOptions& options);
// Loads, warms up and measures each workload in turn, and prints its figures.
void RunWorkloads(const RunOptions& options);

}  // namespace scoria::bench
