#include "tools/bench/arena.h"

#include <absl/strings/str_join.h>

#include <chrono>

#include "tools/bench/failure.h"

namespace scoria::bench {
namespace {

namespace fs = std::filesystem;

// Unlike /tmp, this is on a disk nearly everywhere.
constexpr std::string_view kDefaultScratchParent = "/var/tmp";
constexpr Seconds kProbeDuration{0.2};
constexpr double kMostCpuInFlightUs = 5e6;

std::vector<Contestant> ChooseContestants(CompareOptions options) {
  std::vector<Contestant> contestants;
  std::set<std::string> chosen;
  for (const std::string& name : options.servers) {
    const Product& product = FindProduct(name);
    if (!chosen.insert(name).second) Fail("{} is listed twice", name);
    if (options.suite == Suite::kCold && !product.serves_from_disk)
      Fail("{} cannot hold more data than RAM", product.title);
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

}  // namespace

Arena::Arena(CompareOptions options)
    : options_(std::move(options)),
      contestants_(ChooseContestants(options_)),
      scratch_(options_.work_directory.empty() ? kDefaultScratchParent : options_.work_directory),
      seeds_(options_.seed) {
  for (const Contestant& contestant : contestants_) Interview(contestant);
}

void Arena::Interview(const Contestant& contestant) {
  const fs::path home = scratch_.path() / contestant.product->name;
  Server server(contestant, ConditionsWith(/*fsync=*/false), home);
  server.TakeTurn([&] {
    versions_[std::string(contestant.product->title)] = server.Version();
    Client client(server.endpoint());
    for (const Workload& workload : AllWorkloads()) {
      if (workload.needs != nullptr && !client.HasCommand(workload.needs)) {
        unsupported_.emplace(contestant.product, &workload);
      }
    }
  });
  server.Stop();
  fs::remove_all(home);
}

bool Arena::CanRun(const Contestant& contestant, const Workload& workload) const {
  return !unsupported_.contains({contestant.product, &workload});
}

std::string Arena::Versions() const { return absl::StrJoin(versions_, ", ", absl::PairFormatter(" ")); }

Conditions Arena::ConditionsWith(bool fsync) const {
  return {.fsync = fsync,
          .cap_bytes = options_.suite == Suite::kCold ? options_.ram_bytes : 0,
          .scoria_maxmemory_bytes = options_.scoria_maxmemory_bytes};
}

Trial Arena::NewTrial(const Workload& workload, uint32_t key_count, size_t depth, double seconds) {
  return {.workload = &workload,
          .key_count = key_count,
          .distribution = options_.distribution,
          .traffic = {.connections = options_.connections, .depth = depth},
          .duration = Seconds(seconds),
          .seed = seeds_.Next()};
}

fs::path Arena::Home(const Contestant& contestant, const Workload& workload, uint32_t key_count) const {
  const std::string_view data_name = workload.only_reads ? workload.data->name : workload.name;
  const bool is_kept = reuses_data() && !options_.work_directory.empty();
  return (is_kept ? fs::absolute(options_.work_directory) : scratch_.path()) /
         fmt::format("{}-{}-{}", contestant.product->name, data_name, key_count);
}

uint64_t Arena::EnsureLoaded(const Contestant& contestant, const Workload& workload, uint32_t key_count,
                             const fs::path& home) const {
  const fs::path size_record = home / "loaded-bytes";
  if (reuses_data() && fs::exists(size_record)) return std::stoull(ReadFile(size_record));

  fmt::print(stderr, "{}: loading {} keys into {}\n", workload.name, key_count, contestant.product->title);
  fs::remove_all(home);
  Conditions conditions = ConditionsWith(/*fsync=*/false);
  conditions.is_loading = true;
  Server server(contestant, conditions, home);
  const auto started_at = std::chrono::steady_clock::now();
  server.TakeTurn([&] {
    Load(server.endpoint(), workload, key_count);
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

// The CPU time comes from /proc, because Kvrocks's INFO gives only whole seconds.
Measurement MeasureTurn(Server& server, const Trial& trial) {
  Measurement measurement{};
  server.TakeTurn(
      [&] { measurement = Measure(server.endpoint(), trial, [&] { return CpuTimeOf(server.process().pid()); }); });
  return measurement;
}

bool WarmUp(Server& server, const Trial& trial) {
  Trial probe = OneAtATime(trial);
  probe.duration = kProbeDuration;
  const auto in_flight = static_cast<double>(trial.traffic.connections * trial.traffic.depth);
  // Judged by CPU time, because waits for the disk overlap when there are many connections.
  if (MeasureTurn(server, probe).server_cpu_us.value_or(0) * in_flight > kMostCpuInFlightUs) return false;
  server.TakeTurn([&] { Exercise(server.endpoint(), trial); });
  return true;
}

Trial OneAtATime(Trial trial) {
  trial.traffic = {.connections = 1, .depth = 1};
  return trial;
}

}  // namespace scoria::bench
