#include "tools/bench/phases.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <ctime>

namespace scoria::bench {
namespace {

constexpr size_t kBulkConnections = 4;
constexpr size_t kBulkBatchBytes = 64 << 10;

void ForEveryKey(const Endpoint& endpoint, const Workload& workload, uint32_t key_count, Step step) {
  if (!workload.has_data()) return;
  Random random(0);
  uint32_t next_key = 0;
  const size_t depth = std::max<size_t>(kBulkBatchBytes / workload.value_bytes_per_key, 1);
  Drive(endpoint, {.connections = kBulkConnections, .depth = depth}, [&](CommandQueue& queue) {
    if (next_key == key_count) return false;
    step(next_key++, random, queue);
    return true;
  });
}

Seconds OwnCpuTime() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

double ToMilliseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

}  // namespace

void Load(const Endpoint& endpoint, const Workload& workload, uint32_t key_count) {
  ForEveryKey(endpoint, workload, key_count, workload.load);
}

void ReadEverything(const Endpoint& endpoint, const Workload& workload, uint32_t key_count) {
  ForEveryKey(endpoint, workload, key_count, workload.read_whole);
}

Timings Exercise(const Endpoint& endpoint, const Trial& trial) {
  Random random(trial.seed);
  const KeyChooser keys(trial.distribution, trial.key_count);
  const auto source = [&](CommandQueue& queue) {
    trial.workload->operate(keys.Next(random), random, queue);
    return true;
  };
  return Drive(endpoint, trial.traffic, source, trial.duration);
}

std::optional<Seconds> CpuTimeFromInfo(const Endpoint& endpoint) {
  auto fields = Client(endpoint).Info("cpu");
  double system = 0;
  double user = 0;
  if (!absl::SimpleAtod(fields["used_cpu_sys"], &system) || !absl::SimpleAtod(fields["used_cpu_user"], &user)) {
    return std::nullopt;
  }
  return Seconds(system + user);
}

Measurement Measure(const Endpoint& endpoint, const Trial& trial, const CpuClock& server_cpu) {
  const std::optional<Seconds> server_before = server_cpu();
  const Seconds client_before = OwnCpuTime();
  const auto [elapsed, latency_ns] = Exercise(endpoint, trial);
  const Seconds client_used = OwnCpuTime() - client_before;
  const std::optional<Seconds> server_after = server_cpu();

  const auto commands = static_cast<double>(latency_ns.count());
  Measurement measurement = {
      .commands = latency_ns.count(),
      .seconds = elapsed.count(),
      .commands_per_second = commands / elapsed.count(),
      .p50_ms = ToMilliseconds(latency_ns.Percentile(50)),
      .p99_ms = ToMilliseconds(latency_ns.Percentile(99)),
      .p999_ms = ToMilliseconds(latency_ns.Percentile(99.9)),
      .max_ms = ToMilliseconds(latency_ns.max()),
      .client_cpu_us = client_used.count() * 1e6 / commands,
  };
  if (server_before && server_after) {
    measurement.server_cpu_us = (*server_after - *server_before).count() * 1e6 / commands;
  }
  return measurement;
}

}  // namespace scoria::bench
