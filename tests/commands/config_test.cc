#include <gmock/gmock.h>

#include "tests/commands/command_test.h"

namespace scoria {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using ConfigTest = CommandTest;

std::string Refusal(const std::string& name, const std::string& reason) {
  return "(error) ERR CONFIG SET failed (possibly related to argument '" + name + "') - " + reason;
}

TEST_F(ConfigTest, GetGivesEachMatchOnce) {
  EXPECT_EQ(Cli("CONFIG GET TCP-* tcp-backlog"), R"(["tcp-backlog", "511", "tcp-keepalive", "300"])");
  EXPECT_EQ(Cli("CONFIG GET TimeOut"), R"(["TimeOut", "0"])");
  EXPECT_EQ(Cli("CONFIG GET nothing"), "[]");
  EXPECT_THAT(Cli("HELLO 3"), StartsWith("{"));
  EXPECT_EQ(Cli("CONFIG GET save appendonly"), R"({"save": "", "appendonly": "yes"})");
}

TEST_F(ConfigTest, SetChangesSeveralSettings) {
  EXPECT_EQ(Cli("CONFIG SET timeout 30 APPENDFSYNC No maxmemory 1gb"), "OK");
  EXPECT_EQ(Cli("CONFIG GET timeout appendfsync maxmemory"),
            R"(["timeout", "30", "appendfsync", "no", "maxmemory", "1073741824"])");
}

TEST_F(ConfigTest, CacheSizeReachesTheEngine) {
  EXPECT_EQ(Cli("CONFIG SET cache-size 1mb"), "OK");
  EXPECT_THAT(Strings("INFO storage").at(0), HasSubstr("\r\ncache_budget_bytes:1048576\r\n"));
}

TEST_F(ConfigTest, RefusedSetChangesNothing) {
  EXPECT_EQ(Cli("CONFIG SET timeout 30 maxclients 0"),
            Refusal("maxclients", "argument must be between 1 and 4294967295 inclusive"));
  EXPECT_EQ(Cli("CONFIG SET timeout 30 protected-mode 1"), Refusal("protected-mode", "argument must be 'yes' or 'no'"));
  EXPECT_EQ(Cli("CONFIG SET timeout 30 TIMEOUT 31"), Refusal("TIMEOUT", "duplicate parameter"));
  EXPECT_EQ(Cli("CONFIG SET timeout 30 color red"),
            "(error) ERR Unknown option or number of arguments for CONFIG SET - 'color'");
  EXPECT_EQ(Cli("CONFIG SET timeout 30 loglevel"), "(error) ERR syntax error");
  EXPECT_THAT(Cli("CONFIG SET timeout 30 maxmemory 1mb"), HasSubstr("at least 64mb"));
  EXPECT_EQ(Cli("CONFIG GET timeout"), R"(["timeout", "0"])");
}

TEST_F(ConfigTest, SetCannotPointTheServerAtOtherFiles) {
  for (const std::string name : {"dir", "logfile", "unixsocket"}) {
    EXPECT_EQ(Cli("CONFIG SET " + name + " elsewhere"), Refusal(name, "can't set immutable config"));
  }
}

}  // namespace
}  // namespace scoria
