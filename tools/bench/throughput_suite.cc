#include <deque>
#include <optional>

#include "tools/bench/failure.h"
#include "tools/bench/report.h"
#include "tools/bench/suites.h"

namespace scoria::bench {
namespace {

constexpr uint64_t kColdDataToRam = 10;

class ThroughputSuite {
 public:
  ThroughputSuite(Arena& arena, std::string& report)
      : arena_(arena), options_(arena.options()), is_cold_(options_.suite == Suite::kCold), report_(report) {}

  void Run() {
    // Whatever can be refused is refused before minutes of loading.
    for (const std::string& name : options_.workloads) KeyCount(FindWorkload(name));

    for (const std::string& name : options_.workloads) {
      for (const bool fsync : options_.fsync_modes) RunAllDepths(FindWorkload(name), fsync);
    }
  }

 private:
  // One for each contestant; empty if it cannot run the workload.
  using Servers = std::deque<std::optional<Server>>;

  uint32_t KeyCount(const Workload& workload) const {
    if (is_cold_ && workload.data == nullptr) Fail("{} has no data, so it cannot run cold", workload.name);
    if (options_.key_count > 0) return options_.key_count;
    if (!is_cold_) return workload.default_key_count();
    const uint64_t count = kColdDataToRam * options_.ram_bytes / workload.data->value_bytes_per_key;
    if (count > UINT32_MAX) Fail("{} would need more than {} keys", workload.name, UINT32_MAX);
    return static_cast<uint32_t>(count);
  }

  void RunAllDepths(const Workload& workload, bool fsync) {
    const uint32_t key_count = KeyCount(workload);
    CaseResult blank_result = {.workload = workload.name, .fsync = fsync};
    Servers servers;
    for (const Contestant& contestant : arena_.contestants()) {
      blank_result.servers.push_back({.server = contestant.product->title});
      servers.emplace_back();
      if (!arena_.CanRun(contestant, workload)) continue;
      const std::filesystem::path home = arena_.Home(contestant, workload, key_count);
      blank_result.servers.back().disk_bytes = arena_.EnsureLoaded(contestant, workload, key_count, home);
      if (is_cold_) EvictFromPageCache(home);
      Server& server = servers.back().emplace(contestant, arena_.ConditionsWith(fsync), home);
      server.TakeTurn([&] {
        if (!is_cold_) ReadEverything(server.endpoint(), workload, key_count);
        server.AwaitBackgroundWork();
      });
    }
    for (const size_t depth : options_.depths) {
      blank_result.depth = depth;
      results_.push_back(RunCase(servers, workload, blank_result));
      UpdateReport();
    }
    for (std::optional<Server>& server : servers) {
      if (server) server->Stop();
    }
  }

  // From the warm-up on, a server runs only under load, so the background work that one round leaves slows the next.
  CaseResult RunCase(Servers& servers, const Workload& workload, CaseResult result) {
    const Trial warm_up = arena_.NewTrial(workload, KeyCount(workload), result.depth, options_.warm_up_seconds);
    for (size_t index = 0; index < servers.size(); ++index) {
      if (std::optional<Server>& server = servers[index]) result.servers[index].is_too_slow = !WarmUp(*server, warm_up);
    }
    for (size_t round = 0; round < options_.rounds; ++round) {
      const Trial trial = arena_.NewTrial(workload, KeyCount(workload), result.depth, options_.seconds);
      for (size_t turn = 0; turn < servers.size(); ++turn) {
        const size_t index = (round + turn) % servers.size();  // Nobody always goes first.
        std::optional<Server>& server = servers[index];
        if (!server) continue;
        ServerResult& figures = result.servers[index];
        figures.rounds.push_back(MeasureTurn(*server, figures.is_too_slow ? OneAtATime(trial) : trial));
        figures.peak_rss_bytes = server->process().PeakRssBytes();
        fmt::print(stderr, "{}, fsync {}, depth {}, round {}: {} {:.0f} commands/s\n", workload.name,
                   result.fsync ? "on" : "off", result.depth, round + 1, figures.server,
                   figures.rounds.back().commands_per_second);
      }
    }
    return result;
  }

  void UpdateReport() {
    const std::string data =
        is_cold_ ? fmt::format("Cold data, {} MB of RAM", options_.ram_bytes / kMegabyte) : std::string("Hot data");
    report_ = fmt::format("\n{}; {} keys; {} connections; medians of {} rounds of {:g} s; {}.\n\n{}", data,
                          NameOf(options_.distribution), options_.connections, options_.rounds, options_.seconds,
                          arena_.Versions(), AsMarkdown(results_));
  }

  Arena& arena_;
  const CompareOptions& options_;
  const bool is_cold_;
  std::string& report_;
  std::vector<CaseResult> results_;
};

}  // namespace

void RunThroughputSuite(Arena& arena, std::string& report) { ThroughputSuite(arena, report).Run(); }

}  // namespace scoria::bench
