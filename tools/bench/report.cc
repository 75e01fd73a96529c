#include "tools/bench/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "tools/bench/files.h"

namespace scoria::bench {
namespace {

template <typename Figure>
std::vector<double> Sorted(const std::vector<Measurement>& rounds, Figure figure) {
  std::vector<double> values;
  values.reserve(rounds.size());
  for (const Measurement& round : rounds) values.push_back(std::invoke(figure, round));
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
  const std::string label = fmt::format("| {} | {} | {} | {}{} |", result.workload, result.fsync ? "on" : "off",
                                        result.depth, server.server, server.is_too_slow ? kTooSlowMark : "");
  if (server.rounds.empty()) return label + " n/a | | | | | | |\n";

  const ServerResult& first = result.servers.front();
  const std::vector<double> rates = Sorted(server.rounds, &Measurement::commands_per_second);
  const bool has_ratio = &server != &first && !first.rounds.empty();
  const int decimals = Median(rates) < 1000 ? 3 : 1;
  const auto server_cpu_us = [](const Measurement& round) { return round.server_cpu_us.value(); };
  return fmt::format("{} {:.{}f} | {:.{}f}–{:.{}f} | {} | {:.2f} | {:.1f} | {} | {} |\n", label, Median(rates) / 1000,
                     decimals, rates.front() / 1000, decimals, rates.back() / 1000, decimals,
                     has_ratio ? fmt::format("{:.2f}×", MedianRate(first.rounds) / Median(rates)) : "",
                     Median(Sorted(server.rounds, &Measurement::p99_ms)), Median(Sorted(server.rounds, server_cpu_us)),
                     server.peak_rss_bytes / kMegabyte, server.disk_bytes / kMegabyte);
}

}  // namespace

std::string_view NameOf(Distribution distribution) { return distribution == Distribution::kZipf ? "zipf" : "uniform"; }

double MedianRate(const std::vector<Measurement>& rounds) {
  return Median(Sorted(rounds, &Measurement::commands_per_second));
}

std::string WithFootnote(std::string table) {
  if (table.find(kTooSlowMark) == std::string::npos) return table;
  return table + "\n† Too slow to finish a round, so measured with one connection at depth 1.\n";
}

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
  return WithFootnote(table);
}

}  // namespace scoria::bench
