#include "tools/bench/compare.h"

#include <absl/strings/str_join.h>

#include <chrono>
#include <deque>
#include <set>
#include <utility>

#include "tools/bench/failure.h"
#include "tools/bench/phases.h"
#include "tools/bench/report.h"
#include "tools/bench/server.h"

namespace scoria::bench {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kColdDataToRam = 10;
constexpr uint64_t kColdMaxmemoryPercent = 85;
constexpr uint64_t kHotMaxmemoryBytes = 2048 * kMegabyte;
// Unlike /tmp, this is on a disk nearly everywhere.
constexpr std::string_view kDefaultScratchParent = "/var/tmp";

CompareOptions WithSuiteDefaults(CompareOptions options) {
  using Names = std::vector<std::string>;
  const bool cold = options.is_cold;
  if (options.workloads.empty()) {
    options.workloads = cold ? Names{"session", "feed"} : Names{"set", "get", "session", "feed", "ping"};
  }
  if (options.servers.empty()) {
    for (const Product& product : AllProducts()) {
      if (!cold || product.serves_from_disk) options.servers.emplace_back(product.name);
    }
  }
  if (options.fsync_modes.empty()) options.fsync_modes = cold ? std::vector{true, false} : std::vector{true};
  if (options.seconds == 0) options.seconds = cold ? 10 : 5;
  if (options.warm_up_seconds < 0) options.warm_up_seconds = cold ? 20 : 2;
  if (options.scoria_maxmemory_bytes == 0) {
    options.scoria_maxmemory_bytes = cold ? options.ram_bytes * kColdMaxmemoryPercent / 100 : kHotMaxmemoryBytes;
  }
  return options;
}

std::vector<Contestant> ChooseContestants(CompareOptions options) {
  std::vector<Contestant> contestants;
  std::set<std::string> chosen;
  for (const std::string& name : options.servers) {
    const Product& product = FindProduct(name);
    if (!chosen.insert(name).second) Fail("{} is listed twice", name);
    if (options.is_cold && !product.serves_from_disk) Fail("{} cannot hold more data than RAM", product.title);
    Contestant contestant = {.product = &product, .program = options.programs[name]};
    if (contestant.program.empty()) contestant.program = product.default_program;
    for (const std::string& setting : options.extra_settings[name]) {
      const size_t equals = setting.find('=');
      if (equals == std::string::npos) Fail("the setting '{}' is not NAME=VALUE", setting);
      contestant.overrides[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    contestants.push_back(std::move(contestant));
  }
  return contestants;
}

class Comparison {
 public:
  explicit Comparison(CompareOptions options)
      : options_(std::move(options)),
        contestants_(ChooseContestants(options_)),
        scratch_(options_.work_directory.empty() ? kDefaultScratchParent : options_.work_directory),
        seeds_(options_.seed) {}

  void Run() {
    // Whatever can be refused is refused before minutes of loading.
    for (const std::string& name : options_.workloads) KeyCount(FindWorkload(name));
    if (options_.is_cold) const MemoryCap probe("probe", options_.ram_bytes);

    for (const std::string& name : options_.workloads) {
      for (const bool fsync : options_.fsync_modes) RunAllDepths(FindWorkload(name), fsync);
    }
  }

  void PrintResults() const {
    if (results_.empty()) return;
    const std::string data = options_.is_cold ? fmt::format("Cold data, {} MB of RAM", options_.ram_bytes / kMegabyte)
                                              : std::string("Hot data");
    fmt::print("\n{}; {} keys; {} connections; medians of {} rounds of {:g} s; {}.\n\n{}", data,
               NameOf(options_.distribution), options_.connections, options_.rounds, options_.seconds,
               absl::StrJoin(versions_, ", ", absl::PairFormatter(" ")), AsMarkdown(results_));
  }

 private:
  uint32_t KeyCount(const Workload& workload) const {
    if (options_.is_cold && !workload.has_data()) Fail("{} has no data, so it cannot run cold", workload.name);
    if (options_.key_count > 0) return options_.key_count;
    if (!options_.is_cold) return workload.default_key_count;
    const uint64_t count = kColdDataToRam * options_.ram_bytes / workload.value_bytes_per_key;
    if (count > UINT32_MAX) Fail("{} would need more than {} keys", workload.name, UINT32_MAX);
    return static_cast<uint32_t>(count);
  }

  Conditions BaseConditions() const {
    return {.cap_bytes = options_.is_cold ? options_.ram_bytes : 0,
            .scoria_maxmemory_bytes = options_.scoria_maxmemory_bytes};
  }

  fs::path Home(const Contestant& contestant, const Workload& workload) const {
    const bool is_kept = options_.is_cold && !options_.work_directory.empty();
    return (is_kept ? fs::absolute(options_.work_directory) : scratch_.path()) /
           fmt::format("{}-{}-{}", contestant.product->name, workload.name, KeyCount(workload));
  }

  // Leaves the data settled and the server stopped. Returns the size on disk right after the load.
  uint64_t EnsureLoaded(const Contestant& contestant, const Workload& workload) const {
    const fs::path home = Home(contestant, workload);
    const fs::path size_record = home / "loaded-bytes";
    if (options_.is_cold && fs::exists(size_record)) return std::stoull(ReadFile(size_record));

    fmt::print(stderr, "{}: loading {} keys into {}\n", workload.name, KeyCount(workload), contestant.product->title);
    fs::remove_all(home);
    Conditions conditions = BaseConditions();
    conditions.is_loading = true;
    Server server(contestant, conditions, home);
    const auto started_at = std::chrono::steady_clock::now();
    server.TakeTurn([&] {
      Load(server.endpoint(), workload, KeyCount(workload));
      server.AwaitBackgroundWork();
    });
    const Seconds elapsed = std::chrono::steady_clock::now() - started_at;
    const uint64_t peak_rss_bytes = server.process().PeakRssBytes();
    server.Stop();

    const uint64_t disk_bytes = BytesUnder(Server::DataDirectory(home));
    fmt::print(stderr, "  loaded and settled in {:.0f} s; peak RSS {} MB; {} MB on disk\n", elapsed.count(),
               peak_rss_bytes / kMegabyte, disk_bytes / kMegabyte);
    WriteFile(size_record, std::to_string(disk_bytes));
    return disk_bytes;
  }

  void RunAllDepths(const Workload& workload, bool fsync) {
    Conditions conditions = BaseConditions();
    conditions.fsync = fsync;
    CaseResult blank_result = {.workload = workload.name, .fsync = fsync};
    std::deque<Server> servers;
    for (const Contestant& contestant : contestants_) {
      blank_result.servers.push_back(
          {.server = contestant.product->title, .disk_bytes = EnsureLoaded(contestant, workload)});
      const fs::path home = Home(contestant, workload);
      if (options_.is_cold) EvictFromPageCache(home);
      Server& server = servers.emplace_back(contestant, conditions, home);
      server.TakeTurn([&] {
        versions_[std::string(server.product().title)] = server.Version();
        if (!options_.is_cold) ReadEverything(server.endpoint(), workload, KeyCount(workload));
        server.AwaitBackgroundWork();
      });
    }
    for (const size_t depth : options_.depths) {
      blank_result.depth = depth;
      results_.push_back(RunCase(servers, workload, blank_result));
    }
    for (Server& server : servers) server.Stop();
  }

  // From the warm-up on, a server runs only under load, so the background work that one round leaves slows the next.
  CaseResult RunCase(std::deque<Server>& servers, const Workload& workload, CaseResult result) {
    Trial trial = {.workload = &workload,
                   .key_count = KeyCount(workload),
                   .distribution = options_.distribution,
                   .traffic = {.connections = options_.connections, .depth = result.depth},
                   .duration = Seconds(options_.warm_up_seconds),
                   .seed = seeds_.Next()};
    for (Server& server : servers) server.TakeTurn([&] { Exercise(server.endpoint(), trial); });

    trial.duration = Seconds(options_.seconds);
    for (size_t round = 0; round < options_.rounds; ++round) {
      trial.seed = seeds_.Next();  // A repeated sequence of keys would be served from the cache.
      for (size_t turn = 0; turn < servers.size(); ++turn) {
        const size_t index = (round + turn) % servers.size();  // Nobody always goes first.
        ServerResult& figures = result.servers[index];
        MeasureRound(servers[index], trial, figures);
        fmt::print(stderr, "{}, fsync {}, depth {}, round {}: {} {:.0f} commands/s\n", workload.name,
                   result.fsync ? "on" : "off", result.depth, round + 1, figures.server,
                   figures.rounds.back().commands_per_second);
      }
    }
    return result;
  }

  // The CPU time comes from /proc, because Kvrocks's INFO gives only whole seconds.
  static void MeasureRound(Server& server, const Trial& trial, ServerResult& figures) {
    server.TakeTurn([&] {
      figures.rounds.push_back(Measure(server.endpoint(), trial, [&] { return CpuTimeOf(server.process().pid()); }));
      figures.peak_rss_bytes = server.process().PeakRssBytes();
    });
  }

  const CompareOptions options_;
  const std::vector<Contestant> contestants_;
  const ScratchDirectory scratch_;
  Random seeds_;
  std::map<std::string, std::string> versions_;
  std::vector<CaseResult> results_;
};

}  // namespace

void Compare(CompareOptions options) {
  Comparison comparison(WithSuiteDefaults(std::move(options)));
  try {
    comparison.Run();
  } catch (...) {
    comparison.PrintResults();
    throw;
  }
  comparison.PrintResults();
}

}  // namespace scoria::bench
