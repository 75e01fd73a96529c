#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/commands/command_test.h"

namespace scoria {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class InfoTest : public CommandTest {
 protected:
  std::string Info(const std::string& sections) { return Strings("INFO " + sections).at(0); }
};

TEST_F(InfoTest, HasTheFieldsThatClientsRead) {
  for (const char* sections : {"", "default", "ALL", "everything"}) {
    const std::string info = Info(sections);
    for (const std::string line : {"redis_version:7.4.0", "redis_mode:standalone", "maxmemory_policy:noeviction",
                                   "loading:0", "role:master", "# Storage"}) {
      EXPECT_THAT(info, HasSubstr("\r\n" + line + "\r\n"));
    }
  }
}

TEST_F(InfoTest, GivesChosenSectionsOnceAndInOrder) {
  EXPECT_EQ(Info("keyspace CLUSTER cluster"), "# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n");
  EXPECT_EQ(Cli("INFO nothing"), R"("")");
}

TEST_F(InfoTest, DescribesThisProcess) {
  EXPECT_THAT(Info("server"), HasSubstr("\r\nprocess_id:" + std::to_string(::getpid()) + "\r\n"));
  EXPECT_THAT(Info("server"), ContainsRegex("\r\nrun_id:[0-9a-f]{40}\r\n"));
  EXPECT_THAT(Info("cpu"), ContainsRegex("\r\nused_cpu_user:[0-9]+\\.[0-9]{6}\r\n"));
  EXPECT_EQ(Cli("CONFIG SET maxmemory 1536mb"), "OK");
  EXPECT_THAT(Info("memory"), HasSubstr("\r\nmaxmemory:1610612736\r\nmaxmemory_human:1.50G\r\n"));
}

TEST_F(InfoTest, CountsTheKeysOfEachDatabase) {
  EXPECT_EQ(Cli("SET a 1"), "OK");
  EXPECT_EQ(Cli("SET b 1 EX 100"), "OK");
  EXPECT_EQ(Cli("SELECT 3"), "OK");
  EXPECT_EQ(Cli("SET c 1"), "OK");
  // DBSIZE waits until the counts are exact.
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 1");
  EXPECT_EQ(Info("keyspace"), "# Keyspace\r\ndb0:keys=2,expires=1\r\ndb3:keys=1,expires=0\r\n");
}

}  // namespace
}  // namespace scoria
