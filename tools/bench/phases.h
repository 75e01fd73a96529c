// The phases of a benchmark on one running server.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tools/bench/client.h"
#include "tools/bench/driver.h"
#include "tools/bench/key_chooser.h"
#include "tools/bench/workloads.h"

namespace scoria::bench {

// Writes every key, in order.
void Load(const Endpoint& endpoint, const Workload& workload, uint32_t key_count);

// Reads every key once, which checks it and fills the server's cache.
void ReadEverything(const Endpoint& endpoint, const Workload& workload, uint32_t key_count);

struct Trial {
  const Workload* workload = nullptr;
  uint32_t key_count = 1;
  Distribution distribution = Distribution::kZipf;
  Traffic traffic;
  Seconds duration{};
  uint64_t seed = 1;
  uint64_t most_steps = UINT64_MAX;  // It ends after these, if the duration has not passed first.
};

// Runs the workload's mix on loaded data.
Timings Exercise(const Endpoint& endpoint, const Trial& trial);

struct Measurement {
  uint64_t commands;
  double seconds;
  double commands_per_second;
  double p50_ms;
  double p99_ms;
  double p999_ms;
  double max_ms;
  std::optional<double> server_cpu_us;  // For each command.
  double client_cpu_us;
};

// Returns the CPU time that the server has used so far, if that is known.
using CpuClock = std::function<std::optional<Seconds>()>;

std::optional<Seconds> CpuTimeFromInfo(const Endpoint& endpoint);

Measurement Measure(const Endpoint& endpoint, const Trial& trial, const CpuClock& server_cpu);

}  // namespace scoria::bench
