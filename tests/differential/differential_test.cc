#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/differential/tester.h"

namespace scoria::differential {
namespace {

constexpr int64_t kCommandsPerRound = 250;
constexpr int kRoundsPerKeyspaceComparison = 6;

struct Variant {
  std::string name;
  int protocol;
  harness::Settings settings;
  bool restarts = false;
  bool notifies = false;
};

void PrintTo(const Variant& variant, std::ostream* out) { *out << variant.name; }

int64_t FromEnvironment(const char* name, int64_t otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoll(value) : otherwise;
}

using DifferentialTest = testing::TestWithParam<Variant>;

TEST_P(DifferentialTest, RepliesMatchRedis) {
  const char* oracle = std::getenv("SCORIA_ORACLE");
  if (oracle == nullptr || *oracle == '\0') {
    GTEST_SKIP() << "Needs Redis 7.4: export SCORIA_ORACLE=$(tools/peer.sh redis-server)";
  }
  const Variant& variant = GetParam();
  const int64_t seed = FromEnvironment("SCORIA_SEED", 1);
  const int64_t commands = FromEnvironment("SCORIA_COMMANDS", harness::kSanitized ? 3000 : 9000);

  ServerPair servers(variant.settings, oracle, variant.protocol);
  if (variant.notifies) servers.ListenToNotifications();
  uint64_t variant_seed = seed;  // Each variant gets a stream of its own.
  for (const char letter : variant.name) variant_seed = variant_seed * 131 + letter;
  Tester tester(servers, variant_seed);
  int64_t round = 1;
  try {
    for (; round * kCommandsPerRound <= commands; ++round) {
      tester.RunRound(kCommandsPerRound);
      // Out of step with the comparisons, so that random commands meet a cold cache too.
      if (variant.restarts && round % 4 == 0) servers.Restart(/*kill=*/round % 16 != 0);
      if (round % kRoundsPerKeyspaceComparison == 0) tester.CompareKeyspaces();
    }
    tester.CompareKeyspaces();
    // Only one server restores each dump, so their notifications would differ.
    if (!variant.notifies) tester.ExchangeDumps();
  } catch (const std::exception& error) {
    FAIL() << error.what() << "\nTo repeat: SCORIA_SEED=" << seed << " SCORIA_COMMANDS=" << round * kCommandsPerRound
           << " differential_test --gtest_filter='*/" << variant.name << "'";
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, DifferentialTest,
    testing::Values(
        Variant{"Resp2", 2, {}}, Variant{"Resp3", 3, {{"appendfsync", "everysec"}}},
        Variant{"Resp2TinyCache", 2, {{"cache-size", "1"}, {"appendfsync", "everysec"}}},
        Variant{"Resp3TinyCache", 3, {{"cache-size", "1"}}},
        Variant{"Resp2Restarts", 2, {{"appendfsync", "everysec"}}, true},
        Variant{"Resp3TinyCacheRestarts", 3, {{"cache-size", "1"}}, true},
        Variant{.name = "Notifications", .protocol = 2, .settings = {{"appendfsync", "everysec"}}, .notifies = true}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace scoria::differential
