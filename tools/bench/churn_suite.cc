#include <fmt/core.h>

#include "tools/bench/report.h"
#include "tools/bench/suites.h"

namespace scoria::bench {
namespace {

constexpr int kTenths = 10;

// Returns the figures of the table's row.
std::string Churn(Arena& arena, const Contestant& contestant, const Workload& workload, bool fsync, size_t depth) {
  const CompareOptions& options = arena.options();
  if (!arena.CanRun(contestant, workload)) return "n/a | n/a | |";
  const uint32_t key_count = options.key_count > 0 ? options.key_count : workload.default_key_count();
  const std::filesystem::path home = arena.Home(contestant, workload, key_count);
  arena.EnsureLoaded(contestant, workload, key_count, home);
  Server server(contestant, arena.ConditionsWith(fsync), home);
  // There is no other warm-up, which would be churn that went uncounted.
  server.TakeTurn([&] { ReadEverything(server.endpoint(), workload, key_count); });

  std::vector<double> rates;
  bool gave_up = false;
  while (rates.size() < kTenths && !gave_up) {
    Trial trial = arena.NewTrial(workload, key_count, depth, options.seconds);
    trial.most_steps = options.churn_rounds / kTenths;
    const Measurement tenth = MeasureTurn(server, trial);
    rates.push_back(tenth.commands_per_second);
    gave_up = tenth.seconds >= options.seconds;
    fmt::print(stderr, "{}, tenth {}: {} {:.0f} commands/s{}\n", workload.name, rates.size(), contestant.product->title,
               rates.back(), gave_up ? ", too slow to finish" : "");
  }
  server.Stop();
  if (gave_up) return fmt::format("{:.0f} | n/a | |", rates.front());
  return fmt::format("{:.0f} | {:.0f} | {:.2f}× |", rates.front(), rates.back(), rates.back() / rates.front());
}

}  // namespace

void RunChurnSuite(Arena& arena, std::string& report) {
  const CompareOptions& options = arena.options();
  report = fmt::format(
      "\nCommands a second over {} rounds; {} keys; {} connections; {}.\n\n"
      "| Workload | fsync | Depth | Server | First tenth | Last tenth | Ratio |\n|---|---|--:|---|--:|--:|--:|\n",
      options.churn_rounds, NameOf(options.distribution), options.connections, arena.Versions());
  for (const std::string& name : options.workloads) {
    for (const bool fsync : options.fsync_modes) {
      for (const size_t depth : options.depths) {
        for (const Contestant& contestant : arena.contestants()) {
          report += fmt::format("| {} | {} | {} | {} | {}\n", name, fsync ? "on" : "off", depth,
                                contestant.product->title, Churn(arena, contestant, FindWorkload(name), fsync, depth));
        }
      }
    }
  }
}

}  // namespace scoria::bench
