// What the suites of `compare` share: the contestants, their data, and how one of them is measured.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/bench/compare.h"
#include "tools/bench/phases.h"
#include "tools/bench/server.h"

namespace scoria::bench {

class Arena {
 public:
  // Starts each contestant once, to learn its version and which workloads it can run.
  explicit Arena(CompareOptions options);

  const CompareOptions& options() const { return options_; }
  const std::vector<Contestant>& contestants() const { return contestants_; }
  bool CanRun(const Contestant& contestant, const Workload& workload) const;
  std::string Versions() const;

  Conditions ConditionsWith(bool fsync) const;
  // Has a seed of its own, as a repeated sequence of keys would be served from the cache.
  Trial NewTrial(const Workload& workload, uint32_t key_count, size_t depth, double seconds);

  // The directory for a contestant's copy of a workload's data. Those that only read share one.
  std::filesystem::path Home(const Contestant& contestant, const Workload& workload, uint32_t key_count) const;
  // Leaves the data settled and the server stopped. Returns the size on disk right after the load.
  // Suites that do not change the amount of data reuse what is in `home`.
  uint64_t EnsureLoaded(const Contestant& contestant, const Workload& workload, uint32_t key_count,
                        const std::filesystem::path& home) const;

 private:
  bool reuses_data() const { return options_.suite == Suite::kCold || options_.suite == Suite::kScale; }
  void Interview(const Contestant& contestant);

  const CompareOptions options_;
  const std::vector<Contestant> contestants_;
  const ScratchDirectory scratch_;
  Random seeds_;
  std::map<std::string, std::string> versions_;
  std::set<std::pair<const Product*, const Workload*>> unsupported_;
};

// Gives the server one turn.
Measurement MeasureTurn(Server& server, const Trial& trial);

// A round ends only when every command in flight is answered, which takes some servers minutes on some workloads.
// Returns false for such a server, which is then to be measured with OneAtATime.
bool WarmUp(Server& server, const Trial& trial);
Trial OneAtATime(Trial trial);

}  // namespace scoria::bench
