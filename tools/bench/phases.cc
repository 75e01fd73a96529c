#include "tools/bench/phases.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <ctime>

#include "tools/bench/failure.h"

namespace scoria::bench {
namespace {

constexpr size_t kBulkConnections = 4;
constexpr size_t kBulkDepth = 256;
constexpr uint32_t kBulkBatchBytes = 64 << 10;
constexpr uint32_t kMostKeysPerStep = 1000;

void ForEveryKey(const Endpoint& endpoint, const Dataset& data, uint32_t key_count, BulkStep step) {
  Random random(0);
  const uint32_t keys_per_step = std::clamp(kBulkBatchBytes / data.value_bytes_per_key, 1U, kMostKeysPerStep);
  const Traffic traffic = {.connections = data.collection.empty() ? kBulkConnections : 1, .depth = kBulkDepth};
  KeyRange keys = {.first = 0, .end = 0, .total = key_count};
  Drive(endpoint, traffic, [&](size_t /*connection*/, CommandQueue& queue) {
    if (keys.end == key_count) return false;
    keys.first = keys.end;
    keys.end += std::min(keys_per_step, key_count - keys.end);
    step(keys, random, queue);
    return true;
  });
}

Seconds OwnCpuTime() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

double ToMilliseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

}  // namespace

void Load(const Endpoint& endpoint, const Workload& workload, uint32_t key_count) {
  const Dataset* data = workload.data;
  if (data == nullptr) return;
  if (!data->collection.empty()) Client(endpoint).Call("DEL", std::string(data->collection).c_str());
  ForEveryKey(endpoint, *data, key_count, data->load);
}

void ReadEverything(const Endpoint& endpoint, const Workload& workload, uint32_t key_count) {
  if (workload.data != nullptr) ForEveryKey(endpoint, *workload.data, key_count, workload.data->read_whole);
}

Timings Exercise(const Endpoint& endpoint, const Trial& trial) {
  const Workload& workload = *trial.workload;
  if (workload.key_per_connection && trial.key_count < trial.traffic.connections) {
    Fail("{} needs at least as many keys as connections", workload.name);
  }
  if (workload.script != nullptr) Client(endpoint).Call("SCRIPT", "LOAD", workload.script);
  Random random(trial.seed);
  const KeyChooser keys(trial.distribution, trial.key_count);
  uint64_t steps = 0;
  const auto source = [&](size_t connection, CommandQueue& queue) {
    if (steps == trial.most_steps) return false;
    ++steps;
    workload.operate(workload.key_per_connection ? connection : keys.Next(random), random, queue);
    return true;
  };
  return Drive(endpoint, trial.traffic, source, trial.duration, workload.audience);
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
