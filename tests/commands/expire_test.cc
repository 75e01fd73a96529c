#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using ExpireTest = DataTest;

TEST_F(ExpireTest, AKeyLastsThroughTheMillisecondOfItsDeadline) {
  EXPECT_EQ(Cli("TTL k"), "(integer) -2");
  EXPECT_EQ(Cli("EXPIRE k 10"), "(integer) 0");
  EXPECT_EQ(Cli("SET k v"), "OK");
  EXPECT_EQ(Cli("PTTL k"), "(integer) -1");
  EXPECT_EQ(Cli("PEXPIRE k 1500"), "(integer) 1");
  EXPECT_EQ(Cli("PEXPIRETIME k"), Integer(NowMs() + 1500));
  EXPECT_EQ(Cli("TTL k"), "(integer) 2");
  AdvanceMs(1);
  EXPECT_EQ(Cli("TTL k"), "(integer) 1");
  AdvanceMs(1499);
  EXPECT_EQ(Cli("PTTL k"), "(integer) 0");
  EXPECT_EQ(Cli("GET k"), R"("v")");
  AdvanceMs(1);
  EXPECT_EQ(Cli("KEYS *"), "[]");
  EXPECT_EQ(Cli("GET k"), "(nil)");
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
}

TEST_F(ExpireTest, AbsoluteDeadlinesSurviveACrash) {
  EXPECT_EQ(Cli("MSET a 1 b 2 c 3"), "OK");
  EXPECT_EQ(Cli("EXPIREAT a 9000000000"), "(integer) 1");
  EXPECT_EQ(Cli("PEXPIREAT b 9000000000500"), "(integer) 1");
  EXPECT_EQ(Cli("PEXPIREAT c 9223372036854775807"), "(integer) 1");
  Crash();
  EXPECT_EQ(Cli("PEXPIRETIME a"), "(integer) 9000000000000");
  EXPECT_EQ(Cli("EXPIRETIME b"), "(integer) 9000000001");
  EXPECT_EQ(Cli("EXPIRETIME c"), "(integer) 9223372036854776");
  EXPECT_EQ(Cli("PERSIST a"), "(integer) 1");
  EXPECT_EQ(Cli("PERSIST a"), "(integer) 0");
  EXPECT_EQ(Cli("PERSIST nope"), "(integer) 0");
  Restart();
  EXPECT_EQ(Cli("EXPIRETIME a"), "(integer) -1");
  EXPECT_EQ(Cli("PEXPIRETIME c"), "(integer) 9223372036854775807");
}

TEST_F(ExpireTest, ADeadlineThatHasComeDeletesAtOnce) {
  for (const char* line : {"EXPIRE k 0", "PEXPIRE k -1", "EXPIREAT k 0", "PEXPIREAT k -9223372036854775808"}) {
    EXPECT_EQ(Cli("SET k v"), "OK");
    EXPECT_EQ(Cli(line), Integer(1)) << line;
    EXPECT_EQ(Cli("DBSIZE"), Integer(0)) << line;
  }
}

TEST_F(ExpireTest, ConditionsTakeNoDeadlineAsInfinitelyLate) {
  EXPECT_EQ(Cli("SET k v"), "OK");
  EXPECT_EQ(Cli("EXPIREAT k 9000000000 XX"), "(integer) 0");
  EXPECT_EQ(Cli("EXPIREAT k 9000000000 GT"), "(integer) 0");
  EXPECT_EQ(Cli("EXPIREAT k 9000000000 LT XX"), "(integer) 0");
  EXPECT_EQ(Cli("EXPIREAT k 9000000000 lt"), "(integer) 1");
  EXPECT_EQ(Cli("EXPIREAT k 9000000001 NX"), "(integer) 0");
  EXPECT_EQ(Cli("EXPIREAT k 9000000000 GT"), "(integer) 0");
  EXPECT_EQ(Cli("EXPIREAT k 9000000000 LT"), "(integer) 0");
  EXPECT_EQ(Cli("EXPIREAT k 9000000002 GT XX"), "(integer) 1");
  EXPECT_EQ(Cli("EXPIREAT k 9000000001 LT"), "(integer) 1");
  EXPECT_EQ(Cli("EXPIRETIME k"), "(integer) 9000000001");
  EXPECT_EQ(Cli("PERSIST k"), "(integer) 1");
  EXPECT_EQ(Cli("EXPIRE k 5 NX"), "(integer) 1");
}

TEST_F(ExpireTest, BadArgumentsLeaveTheDeadlineAlone) {
  EXPECT_EQ(Cli("SET k v EX 100"), "OK");
  EXPECT_EQ(Cli("EXPIRE k x soon"), "(error) ERR Unsupported option soon");
  EXPECT_EQ(Cli("EXPIRE k x"), kNotIntegerReply);
  EXPECT_EQ(Cli("EXPIRE k 1 NX GT"), "(error) ERR NX and XX, GT or LT options at the same time are not compatible");
  EXPECT_EQ(Cli("EXPIRE k 1 GT LT"), "(error) ERR GT and LT options at the same time are not compatible");
  EXPECT_EQ(Cli("EXPIRE k -9223372036854776"), "(error) ERR invalid expire time in 'expire' command");
  EXPECT_EQ(Cli("PEXPIRE k 9223372036854775807"), "(error) ERR invalid expire time in 'pexpire' command");
  EXPECT_EQ(Cli("EXPIREAT k 9223372036854776"), "(error) ERR invalid expire time in 'expireat' command");
  EXPECT_EQ(Cli("TTL k"), "(integer) 100");
}

TEST_F(ExpireTest, AnExpiredValueLeavesNothingToItsSuccessor) {
  LoadHash("h", 1000);
  EXPECT_EQ(Cli("PEXPIRE h 10"), "(integer) 1");
  EXPECT_EQ(Cli("SET n 41 PX 10"), "OK");
  Restart();
  AdvanceMs(11);
  EXPECT_EQ(Cli("HSET h f1 new"), "(integer) 1");
  EXPECT_EQ(Cli("HGETALL h"), R"(["f1", "new"])");
  EXPECT_EQ(Cli("INCR n"), "(integer) 1");
  EXPECT_EQ(Cli("TTL n"), "(integer) -1");
}

TEST_F(ExpireTest, AReprieveAtTheDeadlineSavesEveryField) {
  for (const char* reprieve : {"PEXPIRE h 600000", "PERSIST h"}) {
    LoadHash("h", 3000);
    EXPECT_EQ(Cli("PEXPIRE h 50"), "(integer) 1");
    Restart();
    AdvanceMs(50);
    ASSERT_TRUE(engine().RunUpkeep().ok());
    EXPECT_EQ(Cli(reprieve), Integer(1));
    AdvanceMs(1000);
    ASSERT_TRUE(engine().RunUpkeep().ok());
    Restart();
    EXPECT_EQ(Cli("HLEN h"), "(integer) 3000");
    EXPECT_EQ(Strings("HKEYS h").size(), 3000U);
  }
}

TEST_F(ExpireTest, AKeySeenExpiredStaysGoneWhenTheClockStepsBack) {
  LoadHash("h", 3000);
  EXPECT_EQ(Cli("PEXPIRE h 50"), "(integer) 1");
  Restart();
  AdvanceMs(51);
  EXPECT_EQ(Cli("PEXPIRE h 600000"), "(integer) 0");
  AdvanceMs(-3'600'000);
  Crash();
  EXPECT_EQ(Cli("HLEN h"), "(integer) 0");
  EXPECT_EQ(Cli("HGETALL h"), "[]");
}

TEST_F(ExpireTest, ColdKeysExpireWithoutBeingRead) {
  for (const std::string& name : Numbered("session", 0, 100)) ASSERT_EQ(Cli("SET " + name + " v EX 60"), "OK");
  EXPECT_EQ(Cli("SET lasting v EX 600"), "OK");
  Restart();
  AdvanceMs(60'001);
  ASSERT_TRUE(engine().RunUpkeep().ok());
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 1");
  EXPECT_EQ(engine().Stats().expired_keys, 100U);
}

TEST_F(ExpireTest, ActiveExpiryFollowsADeadlineThatMoves) {
  for (const char* name : {"extended", "shortened", "renamed", "replaced"}) {
    ASSERT_EQ(Cli(Words{"SET", name, "v", "EX", "20"}), "OK");
  }
  Restart();
  EXPECT_EQ(Cli("EXPIRE extended 30"), "(integer) 1");
  EXPECT_EQ(Cli("EXPIRE shortened 10"), "(integer) 1");
  EXPECT_EQ(Cli("RENAME renamed elsewhere"), "OK");
  EXPECT_EQ(Cli("SET replaced forever"), "OK");
  Restart();
  AdvanceMs(1);
  for (const int keys_left : {3, 2, 1}) {
    AdvanceMs(10'000);
    ASSERT_TRUE(engine().RunUpkeep().ok());
    EXPECT_EQ(Cli("DBSIZE"), Integer(keys_left));
  }
  EXPECT_EQ(Cli("GET replaced"), R"("forever")");
}

}  // namespace
}  // namespace scoria
