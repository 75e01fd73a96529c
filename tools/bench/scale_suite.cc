#include <deque>

#include "tools/bench/failure.h"
#include "tools/bench/report.h"
#include "tools/bench/suites.h"

namespace scoria::bench {
namespace {

constexpr uint32_t kDefaultLargeSize = 10'000'000;
constexpr uint32_t kSizeRatio = 100;
// Scoria's block cache grows with maxmemory. This keeps it at a few megabytes, as it would favour the small collection.
constexpr uint64_t kColdMaxmemoryBytes = 128 * kMegabyte;

// A server that holds the collection at one size.
struct Holder {
  Holder(const Contestant& contestant, const Conditions& conditions, const std::filesystem::path& home, uint32_t size)
      : server(contestant, conditions, home), size(size) {}

  Server server;
  uint32_t size;
};

// The measurements at one size.
class Tally {
 public:
  double AddRound(Server& server, const Trial& trial) {
    server.TakeTurn([&] { store_reads_ -= server.StoreReads(); });
    rounds_.push_back(MeasureTurn(server, trial));
    server.TakeTurn([&] { store_reads_ += server.StoreReads(); });
    commands_ += rounds_.back().commands;
    return rounds_.back().commands_per_second;
  }

  double rate() const { return MedianRate(rounds_); }
  double reads_per_command() const { return static_cast<double>(store_reads_) / static_cast<double>(commands_); }

 private:
  std::vector<Measurement> rounds_;
  uint64_t commands_ = 0;
  uint64_t store_reads_ = 0;
};

// Returns the row from its depth on. The two sizes take turns, so that a noisy machine slows both alike.
std::string MeasureBothSizes(Arena& arena, std::deque<Holder>& holders, const Workload& workload,
                             const Traffic& traffic) {
  const CompareOptions& options = arena.options();
  const auto new_trial = [&](const Holder& holder, double seconds) {
    Trial trial = arena.NewTrial(workload, holder.size, traffic.depth, seconds);
    trial.traffic = traffic;
    return trial;
  };
  const Product& product = holders.front().server.product();
  bool is_too_slow = false;
  for (Holder& holder : holders) {
    is_too_slow |= !WarmUp(holder.server, new_trial(holder, options.warm_up_seconds));
  }
  Tally small;
  Tally large;
  for (size_t round = 1; round <= options.rounds; ++round) {
    for (Holder& holder : holders) {
      const Trial trial = new_trial(holder, options.seconds);
      Tally& tally = &holder == &holders.front() ? small : large;
      fmt::print(stderr, "{}, {} elements, depth {}, round {}: {} {:.0f} commands/s\n", workload.name, holder.size,
                 traffic.depth, round, product.title,
                 tally.AddRound(holder.server, is_too_slow ? OneAtATime(trial) : trial));
    }
  }
  const std::string reads = product.reads_field.empty()
                                ? ""
                                : fmt::format("{:.1f}, {:.1f}", small.reads_per_command(), large.reads_per_command());
  return fmt::format("{} | {}{} | {:.0f} | {:.0f} | {:.2f}× | {} |", traffic.depth, product.title,
                     is_too_slow ? kTooSlowMark : "", small.rate(), large.rate(), small.rate() / large.rate(), reads);
}

std::string RunContestant(Arena& arena, const Contestant& contestant, const Workload& workload, bool is_cold,
                          std::span<const uint32_t> sizes) {
  const std::string label = fmt::format("| {} | {} |", workload.name, is_cold ? "cold" : "cached");
  if (!arena.CanRun(contestant, workload) || (is_cold && !contestant.product->serves_from_disk)) {
    return fmt::format("{} | {} | n/a | n/a | | |\n", label, contestant.product->title);
  }
  Conditions conditions = arena.ConditionsWith(arena.options().fsync_modes.front());
  conditions.bypass_cache = is_cold;
  if (is_cold) conditions.scoria_maxmemory_bytes = kColdMaxmemoryBytes;
  std::deque<Holder> holders;
  for (const uint32_t size : sizes) {
    const std::filesystem::path home = arena.Home(contestant, workload, size);
    arena.EnsureLoaded(contestant, workload, size, home);
    Server& server = holders.emplace_back(contestant, conditions, home, size).server;
    server.TakeTurn([&] {
      if (!is_cold) ReadEverything(server.endpoint(), workload, size);
      server.AwaitBackgroundWork();
    });
  }
  std::string rows;
  const auto add_row = [&](const Traffic& traffic) {
    rows += fmt::format("{} {}\n", label, MeasureBothSizes(arena, holders, workload, traffic));
  };
  if (is_cold) {
    // However small its cache, Scoria keeps the rows of a key that is never idle.
    add_row({.connections = 1, .depth = 1});
  } else {
    for (const size_t depth : arena.options().depths)
      add_row({.connections = arena.options().connections, .depth = depth});
  }
  for (Holder& holder : holders) holder.server.Stop();
  return rows;
}

}  // namespace

void RunScaleSuite(Arena& arena, std::string& report) {
  const CompareOptions& options = arena.options();
  for (const std::string& name : options.workloads) {
    const Dataset* data = FindWorkload(name).data;
    if (data == nullptr || data->collection.empty()) Fail("{} does not work on one collection", name);
  }
  const uint32_t large_size = options.key_count > 0 ? options.key_count : kDefaultLargeSize;
  if (large_size < kSizeRatio) Fail("the scale suite needs at least {} keys", kSizeRatio);
  const uint32_t sizes[] = {large_size / kSizeRatio, large_size};

  std::string table = fmt::format(
      "\nCommands a second on one collection: cached, with {} connections; cold, with one connection and Scoria's "
      "cache off; {} keys; "
      "medians of {} rounds of {:g} s; {}.\n\n"
      "| Workload | Data | Depth | Server | {} elements | {} elements | Slowdown | Store reads/command |\n"
      "|---|---|--:|---|--:|--:|--:|--:|\n",
      options.connections, NameOf(options.distribution), options.rounds, options.seconds, arena.Versions(), sizes[0],
      sizes[1]);
  for (const std::string& name : options.workloads) {
    for (const bool is_cold : {false, true}) {
      for (const Contestant& contestant : arena.contestants()) {
        table += RunContestant(arena, contestant, FindWorkload(name), is_cold, sizes);
        report = WithFootnote(table);
      }
    }
  }
}

}  // namespace scoria::bench
