#include "tools/bench/workloads.h"

#include <vector>

#include "tools/bench/failure.h"
#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

void Ping(uint32_t /*key*/, Random& /*random*/, CommandQueue& queue) { queue.Command("PING", 0); }

std::vector<Workload> GatherWorkloads() {
  std::vector<Workload> all = {
      {.name = "ping", .summary = "PING: the limit of the network and the client", .operate = Ping}};
  for (const auto table : {StringWorkloads(), HashWorkloads(), ListWorkloads(), SetWorkloads(), SortedSetWorkloads(),
                           StreamWorkloads(), FilterWorkloads(), CoordinationWorkloads()}) {
    all.insert(all.end(), table.begin(), table.end());
  }
  return all;
}

}  // namespace

std::span<const Workload> AllWorkloads() {
  static const std::vector<Workload> workloads = GatherWorkloads();
  return workloads;
}

const Workload& FindWorkload(std::string_view name) {
  for (const Workload& workload : AllWorkloads()) {
    if (workload.name == name) return workload;
  }
  Fail("there is no workload named '{}'", name);
}

}  // namespace scoria::bench
