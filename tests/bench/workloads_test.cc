#include "tools/bench/workloads.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <stdexcept>

#include "tests/harness/server.h"
#include "tools/bench/phases.h"

namespace scoria::bench {
namespace {

// The driver throws on an error reply, and on one that is smaller than the workload expects.
TEST(WorkloadsTest, EachRunsOnScoria) {
  constexpr uint64_t kSteps = 50;
  const harness::Server server(harness::Settings{{"appendfsync", "no"}});
  const Endpoint endpoint = {.port = static_cast<uint16_t>(server.port())};
  for (const Workload& workload : AllWorkloads()) {
    SCOPED_TRACE(workload.name);
    // A collection takes more than one command to load.
    const uint32_t key_count = workload.data != nullptr && !workload.data->collection.empty() ? 1100 : 2;
    const Trial trial = {.workload = &workload,
                         .key_count = key_count,
                         .traffic = {.connections = 2, .depth = 4},
                         .duration = Seconds::max(),
                         .most_steps = kSteps};
    EXPECT_NO_THROW({
      Load(endpoint, workload, key_count);
      ReadEverything(endpoint, workload, key_count);
      EXPECT_GE(Exercise(endpoint, trial).latency_ns.count(), kSteps);
    });
  }
}

TEST(WorkloadsTest, MissingDataAndMissingCommandsAreNoticed) {
  const harness::Server server;
  const Endpoint endpoint = {.port = static_cast<uint16_t>(server.port())};
  EXPECT_THROW(ReadEverything(endpoint, FindWorkload("get"), 1), std::runtime_error);
  EXPECT_TRUE(Client(endpoint).HasCommand("GET"));
  EXPECT_FALSE(Client(endpoint).HasCommand("NO.SUCH"));
}

}  // namespace
}  // namespace scoria::bench
