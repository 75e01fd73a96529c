#include "tools/bench/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "tools/bench/files.h"

namespace scoria::bench {
namespace {

template <typename Figure>
std::vector<double> Sorted(const ServerResult& result, Figure figure) {
  std::vector<double> values;
  values.reserve(result.rounds.size());
  for (const Measurement& round : result.rounds) values.push_back(std::invoke(figure, round));
  std::sort(values.begin(), values.end());
  return values;
}

double Median(const std::vector<double>& sorted) {
  return std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
}

std::string ServerCpu(const Measurement& measurement, std::string_view if_unknown) {
  return measurement.server_cpu_us ? fmt::format("{:.2f}", *measurement.server_cpu_us) : std::string(if_unknown);
}

std::string Row(const CaseResult& result, const ServerResult& server) {
  const ServerResult& first = result.servers.front();
  const std::vector<double> rates = Sorted(server, &Measurement::commands_per_second);
  const double ratio = Median(Sorted(first, &Measurement::commands_per_second)) / Median(rates);
  const auto server_cpu_us = [](const Measurement& round) { return round.server_cpu_us.value(); };
  return fmt::format("| {} | {} | {} | {} | {:.1f} | {:.1f}–{:.1f} | {} | {:.2f} | {:.1f} | {} | {} |\n",
                     result.workload, result.fsync ? "on" : "off", result.depth, server.server, Median(rates) / 1000,
                     rates.front() / 1000, rates.back() / 1000, &server == &first ? "" : fmt::format("{:.2f}×", ratio),
                     Median(Sorted(server, &Measurement::p99_ms)), Median(Sorted(server, server_cpu_us)),
                     server.peak_rss_bytes / kMegabyte, server.disk_bytes / kMegabyte);
}

}  // namespace

std::string_view NameOf(Distribution distribution) { return distribution == Distribution::kZipf ? "zipf" : "uniform"; }

std::string AsText(const Trial& trial, const Measurement& measurement) {
  return fmt::format(
      "{}: {} {} keys, {} connections, depth {}\n"
      "  rate     {:.0f} commands/s ({} in {:.2f} s, no errors)\n"
      "  latency  p50 {:.3f}, p99 {:.3f}, p99.9 {:.3f}, max {:.3f} ms\n"
      "  CPU      server {}, client {:.2f} µs/command\n",
      trial.workload->name, trial.key_count, NameOf(trial.distribution), trial.traffic.connections, trial.traffic.depth,
      measurement.commands_per_second, measurement.commands, measurement.seconds, measurement.p50_ms,
      measurement.p99_ms, measurement.p999_ms, measurement.max_ms, ServerCpu(measurement, "unknown"),
      measurement.client_cpu_us);
}

std::string AsJson(const Trial& trial, const Measurement& measurement) {
  return fmt::format(
      R"({{"workload":"{}","keys":{},"distribution":"{}","connections":{},"depth":{},"seed":{},)"
      R"("commands":{},"seconds":{:.3f},"commands_per_second":{:.0f},)"
      R"("p50_ms":{:.3f},"p99_ms":{:.3f},"p999_ms":{:.3f},"max_ms":{:.3f},"server_cpu_us":{},"client_cpu_us":{:.2f}}})"
      "\n",
      trial.workload->name, trial.key_count, NameOf(trial.distribution), trial.traffic.connections, trial.traffic.depth,
      trial.seed, measurement.commands, measurement.seconds, measurement.commands_per_second, measurement.p50_ms,
      measurement.p99_ms, measurement.p999_ms, measurement.max_ms, ServerCpu(measurement, "null"),
      measurement.client_cpu_us);
}

std::string AsMarkdown(const std::vector<CaseResult>& cases) {
  std::string table = fmt::format(
      "| Workload | fsync | Depth | Server | 1,000 commands/s | Range | {}'s ratio | p99, ms | CPU, µs/command "
      "| Peak RSS, MB | Disk, MB |\n"
      "|---|---|--:|---|--:|--:|--:|--:|--:|--:|--:|\n",
      cases.front().servers.front().server);
  for (const CaseResult& result : cases) {
    for (const ServerResult& server : result.servers) table += Row(result, server);
  }
  return table;
}

}  // namespace scoria::bench
