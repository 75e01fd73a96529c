#include <gmock/gmock.h>

#include "engine/base/options.h"
#include "tests/commands/command_test.h"

namespace scoria {
namespace {

using ProcessTest = CommandTest;

TEST_F(ProcessTest, TimeGivesSecondsAndMicroseconds) {
  const int64_t before_ms = SystemClockMs();
  const std::vector<std::string> time = Strings("TIME");
  ASSERT_EQ(time.size(), 2U);
  const int64_t time_ms = std::stoll(time[0]) * 1000 + std::stoll(time[1]) / 1000;
  EXPECT_GE(time_ms, before_ms);
  EXPECT_LE(time_ms, SystemClockMs());
}

TEST_F(ProcessTest, ShutdownRefusesOptionsThatClash) {
  for (const std::string options : {"SAVE NOSAVE", "ABORT NOW", "NOSAVE ABORT", "SOON"}) {
    EXPECT_EQ(Cli("SHUTDOWN " + options), "(error) ERR syntax error") << options;
  }
  EXPECT_EQ(Cli("SHUTDOWN ABORT"), "(error) ERR No shutdown in progress.");
}

}  // namespace
}  // namespace scoria
