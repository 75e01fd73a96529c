#include <gmock/gmock.h>

#include "tests/commands/command_test.h"

namespace scoria {
namespace {

using testing::EndsWith;
using testing::StartsWith;

class MultiTest : public CommandTest {
 protected:
  std::string Exec(const std::vector<std::string>& lines) {
    EXPECT_EQ(Cli("MULTI"), "OK");
    for (const std::string& line : lines) EXPECT_EQ(Cli(line), "QUEUED") << line;
    return Cli("EXEC");
  }
};

TEST_F(MultiTest, CommandsSeeEachOtherAndSurviveACrashTogether) {
  EXPECT_EQ(Exec({"SET a 1", "INCR a", "RPUSH l x y", "LPOP l", "PING"}),
            R"([OK, (integer) 2, (integer) 2, "x", PONG])");
  Crash();
  EXPECT_EQ(Exec({"GET a", "LRANGE l 0 -1"}), R"(["2", ["y"]])");
}

TEST_F(MultiTest, ARefusedCommandDoesNotUndoTheOthers) {
  EXPECT_EQ(Exec({"SET a x", "INCR a", "SET b y"}), "[OK, (error) ERR value is not an integer or out of range, OK]");
  EXPECT_EQ(Cli("MGET a b"), R"(["x", "y"])");
}

TEST_F(MultiTest, ACommandThatCannotBeQueuedSpoilsTheTransaction) {
  Cli("MULTI");
  Cli("SET a 1");
  EXPECT_THAT(Cli("GET"), StartsWith("(error) ERR wrong number"));
  EXPECT_EQ(Cli("EXEC"), "(error) EXECABORT Transaction discarded because of previous errors.");
  EXPECT_EQ(Cli("EXISTS a"), "(integer) 0");
  EXPECT_EQ(Cli("EXEC"), "(error) ERR EXEC without MULTI");
}

TEST_F(MultiTest, AMalformedExecEndsTheTransaction) {
  Cli("MULTI");
  EXPECT_EQ(Cli("MULTI"), "(error) ERR MULTI calls can not be nested");
  EXPECT_EQ(Cli("WATCH a"), "(error) ERR WATCH inside MULTI is not allowed");
  EXPECT_EQ(Cli("EXEC now"),
            "(error) EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command");
  EXPECT_EQ(Cli("DISCARD"), "(error) ERR DISCARD without MULTI");
}

TEST_F(MultiTest, SelectAppliesToTheRestAndOutlastsIt) {
  EXPECT_EQ(Exec({"SET k zero", "SELECT 1", "SET k one", "SWAPDB 0 1", "GET k"}), R"([OK, OK, OK, OK, "zero"])");
  Crash();
  EXPECT_EQ(Cli("GET k"), R"("zero")");
  Cli("SELECT 0");
  EXPECT_EQ(Cli("GET k"), R"("one")");
}

TEST_F(MultiTest, KeyspaceCommandsSeeTheTransactionsOwnChanges) {
  Cli("MSET old 1 other 2");
  EXPECT_EQ(Exec({"DEL old", "RENAME other new", "KEYS *", "DBSIZE", "RANDOMKEY", "FLUSHDB", "SET z 1", "SCAN 0"}),
            R"([(integer) 1, OK, ["new"], (integer) 1, "new", OK, OK, ["0", ["z"]]])");
  Crash();
  EXPECT_EQ(Cli("KEYS *"), R"(["z"])");
}

TEST_F(MultiTest, RepliesOfConnectionCommandsKeepTheirPlacesInAReplyThatSpills) {
  Cli({"SET", "big", std::string(300'000, 'x')});
  const std::string reply = Exec({"CLIENT SETNAME me", "GET big", "CLIENT GETNAME", "LLEN big", "GET big", "UNWATCH"});
  const std::string big = '"' + std::string(300'000, 'x') + '"';
  EXPECT_TRUE(reply == "[OK, " + big +
                           R"(, "me", (error) WRONGTYPE Operation against a key holding the wrong kind of value, )" +
                           big + ", OK]");
}

TEST_F(MultiTest, BlockingCommandsDoNotWait) {
  EXPECT_EQ(Exec({"BLPOP l 0", "BRPOPLPUSH l m 0", "RPUSH l a b", "BLMPOP 0 2 k l RIGHT", "BLMOVE l m LEFT LEFT 0"}),
            R"([(nil), (nil), (integer) 2, ["l", ["b"]], "a"])");
}

TEST_F(MultiTest, OnlyARealChangeTripsAWatch) {
  Cli("HSET h f v");
  Cli("WATCH h absent");
  Cli("HDEL h other");
  Cli("DEL absent");
  EXPECT_EQ(Exec({"PING"}), "[PONG]");
  Cli("WATCH h");
  Cli("HSET h f v");
  EXPECT_EQ(Exec({"SET a 1"}), "(nil)");
  EXPECT_EQ(Exec({"EXISTS a"}), "[(integer) 0]");
}

TEST_F(MultiTest, ExpiryTripsAWatchUnlessItCameFirst) {
  Cli("SET k v PX 10");
  Cli("WATCH k");
  AdvanceMs(11);
  EXPECT_EQ(Exec({"PING"}), "(nil)");
  Cli("SET k v PX 10");
  AdvanceMs(11);
  Cli("WATCH k");
  EXPECT_EQ(Exec({"PING"}), "[PONG]");
}

TEST_F(MultiTest, FlushesAndSwapsTripWatchesOnTheKeysTheyAffect) {
  Cli("WATCH k");
  Cli("FLUSHALL");
  EXPECT_EQ(Exec({"SET k v"}), "[OK]");
  Cli("WATCH k");
  Cli("SWAPDB 0 1");
  EXPECT_EQ(Exec({"PING"}), "(nil)");
  Cli("WATCH k");
  Cli("SWAPDB 0 1");
  EXPECT_EQ(Exec({"PING"}), "(nil)");
}

TEST_F(MultiTest, AQueueThatOutgrowsItsMemoryIsRefused) {
  Cli("CONFIG SET maxmemory 64mb");
  Cli("MULTI");
  const std::string value(3 << 20, 'x');
  EXPECT_EQ(Cli({"SET", "a", value}), "QUEUED");
  EXPECT_EQ(Cli({"SET", "b", value}), "QUEUED");
  EXPECT_THAT(Cli({"SET", "c", value}), StartsWith("(error) OOM queued commands"));
  EXPECT_THAT(Cli("EXEC"), EndsWith("previous errors."));
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
}

}  // namespace
}  // namespace scoria
