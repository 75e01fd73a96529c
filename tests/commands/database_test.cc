#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using DatabaseTest = DataTest;

TEST_F(DatabaseTest, TheKeyCountIsExactAfterACrashAndReadsNoKey) {
  EXPECT_EQ(Cli("MSET a 1 b 2 c 3"), "OK");
  EXPECT_EQ(Cli("SET a 9"), "OK");
  EXPECT_EQ(Cli("DEL b"), "(integer) 1");
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 2");
  Crash();
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 2");
  EXPECT_EQ(ColdReads("DBSIZE", "(integer) 2"), 0U);
}

TEST_F(DatabaseTest, OverwritingAColdKeyDoesNotCountItTwice) {
  EXPECT_EQ(Cli("SET s 1"), "OK");
  LoadHash("h", 1000);
  Restart();
  EXPECT_EQ(Cli("SET s 2"), "OK");
  EXPECT_EQ(Cli("SET h 3"), "OK");
  EXPECT_EQ(Cli("SET new 4"), "OK");
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 3");
  Crash();
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 3");
}

TEST_F(DatabaseTest, ASwapSurvivesARestart) {
  EXPECT_EQ(Cli("SELECT 3"), "OK");
  EXPECT_EQ(Cli("SET k v"), "OK");
  EXPECT_EQ(Cli("SELECT 4"), "OK");
  EXPECT_EQ(Cli("GET k"), "(nil)");
  EXPECT_EQ(Cli("SWAPDB 3 4"), "OK");
  EXPECT_EQ(Cli("GET k"), R"("v")");
  for (const bool crash : {true, false}) {
    crash ? Crash() : Restart();
    EXPECT_EQ(Cli("SELECT 3"), "OK");
    EXPECT_EQ(Cli("GET k"), "(nil)");
    EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
    EXPECT_EQ(Cli("SELECT 4"), "OK");
    EXPECT_EQ(Cli("GET k"), R"("v")");
    EXPECT_EQ(Cli("DBSIZE"), "(integer) 1");
  }
}

TEST_F(DatabaseTest, SwappedKeysStillExpire) {
  EXPECT_EQ(Cli("SET k v EX 10"), "OK");
  EXPECT_EQ(Cli("SWAPDB 0 1"), "OK");
  EXPECT_EQ(Cli("SET k other"), "OK");
  Restart();
  AdvanceMs(10'001);
  ASSERT_TRUE(engine().RunUpkeep().ok());
  EXPECT_EQ(Cli("GET k"), R"("other")");
  EXPECT_EQ(Cli("SELECT 1"), "OK");
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
}

TEST_F(DatabaseTest, BadArgumentsLeaveEveryDatabaseAlone) {
  EXPECT_EQ(Cli("SET k v"), "OK");
  EXPECT_EQ(Cli("SWAPDB x y"), "(error) ERR invalid first DB index");
  EXPECT_EQ(Cli("SWAPDB 99 2147483648"), "(error) ERR invalid second DB index");
  EXPECT_EQ(Cli("SWAPDB 0 16"), "(error) ERR DB index is out of range");
  EXPECT_EQ(Cli("SWAPDB 0 0"), "OK");
  EXPECT_EQ(Cli("FLUSHDB now"), kSyntaxReply);
  EXPECT_EQ(Cli("FLUSHALL ASYNC SYNC"), kSyntaxReply);
  EXPECT_EQ(Cli("GET k"), R"("v")");
}

TEST_F(DatabaseTest, FlushDbEmptiesOnlyTheSelectedDatabase) {
  LoadHash("moved", 1000);
  Load({"MSET"}, Doubled(Numbered("cold", 0, 1000)));
  EXPECT_EQ(Cli("MOVE moved 1"), "(integer) 1");
  EXPECT_EQ(ColdReads("FLUSHDB SYNC", "OK"), 0U);
  EXPECT_EQ(Cli("GET cold1"), "(nil)");
  EXPECT_EQ(Cli("SET cold2 again"), "OK");
  ASSERT_TRUE(engine().RunUpkeep().ok());
  Crash();
  EXPECT_EQ(Cli("KEYS *"), R"(["cold2"])");
  EXPECT_EQ(Cli("SELECT 1"), "OK");
  EXPECT_EQ(Strings("HKEYS moved").size(), 1000U);
}

TEST_F(DatabaseTest, FlushAllEmptiesEveryDatabase) {
  EXPECT_EQ(Cli("SET a 1"), "OK");
  EXPECT_EQ(Cli("SELECT 15"), "OK");
  EXPECT_EQ(Cli("SET b 2"), "OK");
  EXPECT_EQ(Cli("FLUSHALL async"), "OK");
  Crash();
  for (const char* select : {"SELECT 0", "SELECT 15"}) {
    EXPECT_EQ(Cli(select), "OK");
    EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
    EXPECT_EQ(Cli("EXISTS a b"), "(integer) 0");
  }
}

}  // namespace
}  // namespace scoria
