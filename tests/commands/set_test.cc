#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::SizeIs;

using SetTest = DataTest;

TEST_F(SetTest, MembersAreAddedFoundAndRemoved) {
  EXPECT_EQ(Cli("SADD s b a b ''"), Integer(3));
  EXPECT_EQ(Cli("SADD s a c"), Integer(1));
  Crash();
  EXPECT_EQ(Cli("TYPE s"), "set");
  EXPECT_EQ(Cli("SCARD s"), Integer(4));
  EXPECT_EQ(Cli("SISMEMBER s ''"), Integer(1));
  EXPECT_EQ(Cli("SMISMEMBER s a x"), "[(integer) 1, (integer) 0]");
  EXPECT_EQ(Cli("SREM s a x a"), Integer(1));
  EXPECT_EQ(Cli("SSCAN s 0 MATCH ? COUNT 1"), R"(["0", ["b", "c"]])");
  EXPECT_EQ(Cli("SREM s b c ''"), Integer(3));
  EXPECT_EQ(Cli("EXISTS s"), Integer(0));
}

TEST_F(SetTest, IntegersAreSortedUntilAnotherMemberComes) {
  Cli("SADD s 10 -3 9 -20 0");
  EXPECT_EQ(Strings("SMEMBERS s"), (Words{"-20", "-3", "0", "9", "10"}));
  Cli("SADD s 01 1");
  Cli("SREM s 01");
  Cli("SADD s -1");
  Restart();
  EXPECT_EQ(Strings("SMEMBERS s"), (Words{"-20", "-3", "0", "9", "10", "1", "-1"}));
}

TEST_F(SetTest, BadRequestsChangeNothing) {
  Cli("SADD s a");
  Cli("SET text v");
  for (const char* line : {"SADD text a", "SMOVE s text a", "SINTER none text", "SUNIONSTORE s s text", "SPOP text"}) {
    EXPECT_EQ(Cli(line), kWrongTypeReply) << line;
  }
  EXPECT_EQ(Cli("SPOP s -1"), "(error) ERR value is out of range, must be positive");
  EXPECT_EQ(Cli("SPOP s 1 1"), kSyntaxReply);
  EXPECT_EQ(Cli("SRANDMEMBER s x"), kNotIntegerReply);
  EXPECT_EQ(Cli("SINTERCARD 2 s"), "(error) ERR Number of keys can't be greater than number of args");
  EXPECT_EQ(Cli("SINTERCARD 1 s LIMIT -1"), "(error) ERR LIMIT can't be negative");
  EXPECT_EQ(Cli("SMEMBERS s"), R"(["a"])");
}

TEST_F(SetTest, AMemberMoves) {
  Cli("SADD from a");
  Cli("EXPIRE from 100");
  EXPECT_EQ(Cli("SMOVE from from a"), Integer(1));
  EXPECT_EQ(Cli("TTL from"), Integer(100));
  EXPECT_EQ(Cli("SMOVE from to x"), Integer(0));
  EXPECT_EQ(Cli("SMOVE from to a"), Integer(1));
  EXPECT_EQ(Cli("EXISTS from"), Integer(0));
  EXPECT_EQ(Cli("SMEMBERS to"), R"(["a"])");
}

TEST_F(SetTest, Algebra) {
  Cli("SADD a 3 1 x y");
  Cli("SADD b y 2 3");
  EXPECT_EQ(Strings("SUNION a none b"), (Words{"1", "3", "x", "y", "2"}));
  EXPECT_EQ(Strings("SINTER a b"), (Words{"y", "3"}));
  EXPECT_EQ(Strings("SDIFF a b none"), (Words{"1", "x"}));
  EXPECT_EQ(Cli("SDIFF a a"), "[]");
  EXPECT_EQ(Cli("SINTERCARD 2 a b"), Integer(2));
  EXPECT_EQ(Cli("SINTERCARD 2 a b LIMIT 1"), Integer(1));
}

TEST_F(SetTest, AStoredResultReplacesWhateverWasThere) {
  Cli("SADD a x y");
  Cli("SADD b y");
  Cli("SET to text EX 100");
  EXPECT_EQ(Cli("SUNIONSTORE to a b"), Integer(2));
  EXPECT_EQ(Cli("TTL to"), Integer(-1));
  EXPECT_EQ(Cli("SDIFFSTORE a a b"), Integer(1));
  EXPECT_EQ(Cli("SMEMBERS a"), R"(["x"])");
  EXPECT_EQ(Cli("SINTERSTORE to a b"), Integer(0));
  EXPECT_EQ(Cli("EXISTS to"), Integer(0));
}

TEST_F(SetTest, AlgebraOnLargeColdSets) {
  Load({"SADD", "a"}, Numbered("m", 0, 5000));
  for (int i = 0; i < 5; ++i) Load({"SADD", std::to_string(i)}, Numbered("m", 4700 + 100 * i, 4900 + 100 * i));
  Restart();
  EXPECT_EQ(Cli("SUNIONSTORE all a 0 1 2 3 4"), Integer(5300));
  EXPECT_EQ(Cli("SDIFFSTORE only a 0 1 2 3 4"), Integer(4700));
  Crash();
  EXPECT_EQ(Sorted(Strings("SMEMBERS all")), Sorted(Numbered("m", 0, 5300)));
  EXPECT_EQ(Sorted(Strings("SMEMBERS only")), Sorted(Numbered("m", 0, 4700)));
  EXPECT_EQ(Sorted(Strings("SINTER all a 2")), Numbered("m", 4900, 5000));
  // Two headers, a scan of the smaller set, and a lookup for each of its members.
  EXPECT_LE(ColdReads("SINTERCARD 2 a 1", Integer(200)), 210);
}

TEST_F(SetTest, CountsOfPicks) {
  EXPECT_EQ(Cli("SRANDMEMBER s"), "(nil)");
  EXPECT_EQ(Cli("SPOP s"), "(nil)");
  EXPECT_EQ(Cli("SPOP s 2"), "[]");
  Cli("SADD s a b c");
  EXPECT_EQ(Strings("SRANDMEMBER s 9223372036854775807"), (Words{"a", "b", "c"}));
  EXPECT_THAT(Strings("SRANDMEMBER s -100000"), SizeIs(100'000));
  EXPECT_THAT(Cli("SRANDMEMBER s -9223372036854775807"), testing::HasSubstr("larger than 16 GB"));
  EXPECT_EQ(Cli("SPOP s 0"), "[]");
  EXPECT_THAT(Strings("SPOP s 9223372036854775807"), SizeIs(3));
  EXPECT_EQ(Cli("EXISTS s"), Integer(0));
}

TEST_F(SetTest, DrawsAreEven) {
  for (const int size : {20, 200}) {
    const Words members = Numbered("m", 0, size);
    Load({"SADD", "s"}, members);
    ExpectEvenDraws(size, [&] { return Strings("SRANDMEMBER s"); });
    ExpectEvenDraws(size, [&] { return Strings("SRANDMEMBER s 4"); });
    ExpectEvenDraws(size, [&] {
      Words popped = Strings("SPOP s 4");
      Load({"SADD", "s"}, popped);
      return popped;
    });
  }
}

TEST_F(SetTest, ALargePopTakesEvenlyAndKeepsTheRestAndTheDeadline) {
  const Words members = Numbered("", 10'000, 14'000);
  Load({"SADD", "s"}, members);
  Cli("EXPIRE s 100");
  Words popped = Strings("SPOP s 3000");
  // 1,500 on average, with a standard deviation of 14.
  EXPECT_NEAR(std::count_if(popped.begin(), popped.end(), [](const auto& m) { return m < "12000"; }), 1500, 100);
  Crash();
  EXPECT_EQ(Cli("TTL s"), Integer(100));
  for (const std::string& kept : Strings("SMEMBERS s")) popped.push_back(kept);
  EXPECT_EQ(Sorted(popped), members);
}

TEST_F(SetTest, ASetThatHasLostMostOfItsMembersIsOneRowAgain) {
  Load({"SADD", "s"}, Numbered("m", 0, 2000));
  Cli("EXPIRE s 100");
  Restart();
  Load({"SREM", "s"}, Numbered("m", 1, 2000));
  EXPECT_EQ(Cli("TTL s"), Integer(100));
  EXPECT_EQ(ColdReads("SMEMBERS s", R"(["m0"])"), 1);
}

TEST_F(SetTest, AColdDrawReadsNoMoreFromALargerSet) {
  constexpr int kDraws = 100;
  for (const int size : {3000, 30'000}) {
    const std::string key = std::to_string(size);
    Load({"SADD", key}, Numbered("m", 0, size));
    Restart();
    const uint64_t before = engine().Stats().store_reads;
    EXPECT_THAT(Strings("SRANDMEMBER " + key + " -" + std::to_string(kDraws)), SizeIs(kDraws));
    // Three short scans for each on average.
    EXPECT_LT(engine().Stats().store_reads - before, 5 * kDraws) << size;
  }
}

}  // namespace
}  // namespace scoria
