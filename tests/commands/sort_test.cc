#include <random>

#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using SortTest = DataTest;

TEST_F(SortTest, SortsEachKindOfCollectionAsNumbersOrAsText) {
  EXPECT_EQ(Cli("RPUSH l 10 9 -1.5 1e1"), Integer(4));
  EXPECT_EQ(Cli("SADD s 10 9 -1.5 1e1"), Integer(4));
  EXPECT_EQ(Cli("ZADD z 1 10 2 9 3 -1.5 4 1e1"), Integer(4));
  for (const std::string key : {"l", "s", "z"}) {
    EXPECT_THAT(Strings("SORT " + key), ElementsAre("-1.5", "9", "10", "1e1"));
    EXPECT_THAT(Strings("SORT_RO " + key + " ALPHA DESC"), ElementsAre("9", "1e1", "10", "-1.5"));
    EXPECT_THAT(Strings("SORT " + key + " LIMIT 1 2"), ElementsAre("9", "10"));
    EXPECT_THAT(Strings("SORT " + key + " LIMIT 3 9223372036854775807"), ElementsAre("1e1"));
    EXPECT_EQ(Cli("SORT " + key + " LIMIT 9223372036854775807 -1"), "[]");
  }
  EXPECT_EQ(Cli("SORT nothing"), "[]");
}

TEST_F(SortTest, PatternsLeadToStringsAndFields) {
  EXPECT_EQ(Cli("RPUSH l a b c"), Integer(3));
  EXPECT_EQ(Cli("MSET w:a 2 w:b -1"), "OK");
  EXPECT_EQ(Cli("HSET h:a name Zoe"), Integer(1));
  EXPECT_EQ(Cli("HSETEX h:c PX 100 FIELDS 1 name Al"), Integer(1));
  Restart();
  EXPECT_THAT(Strings("SORT l BY w:*"), ElementsAre("b", "c", "a"));
  EXPECT_EQ(Cli("SORT l BY h:*->name ALPHA GET # GET h:*->name"), R"(["b", (nil), "c", "Al", "a", "Zoe"])");
  EXPECT_EQ(Cli("SORT l ALPHA LIMIT 0 1 GET h:* GET w:*->name GET w:a"), "[(nil), (nil), (nil)]");
  AdvanceMs(101);
  EXPECT_EQ(Cli("SORT l ALPHA GET h:*->name"), R"(["Zoe", (nil), (nil)])");
}

TEST_F(SortTest, APatternWithNoStarKeepsTheCollectionsOrder) {
  EXPECT_EQ(Cli("RPUSH l b c a"), Integer(3));
  EXPECT_EQ(Cli("ZADD z 1 b 2 c 3 a"), Integer(3));
  EXPECT_EQ(Cli("SADD s b c a"), Integer(3));
  EXPECT_THAT(Strings("SORT l BY nosort DESC LIMIT 1 2"), ElementsAre("c", "b"));
  EXPECT_THAT(Strings("SORT z BY nosort DESC LIMIT 0 2"), ElementsAre("a", "c"));
  EXPECT_THAT(Strings("SORT s BY nosort LIMIT 1 1"), ElementsAre("c"));
  EXPECT_EQ(Cli("SORT s BY nosort STORE d"), Integer(3));
  EXPECT_THAT(Strings("LRANGE d 0 -1"), ElementsAre("a", "b", "c"));
}

TEST_F(SortTest, StoreReplacesItsTargetWithAList) {
  EXPECT_EQ(Cli("SADD s 2 1"), Integer(2));
  EXPECT_EQ(Cli("SET v:1 one EX 100"), "OK");
  EXPECT_EQ(Cli("SORT s GET v:* STORE v:1"), Integer(2));
  EXPECT_EQ(Cli("SORT s DESC STORE s"), Integer(2));
  Crash();
  EXPECT_EQ(Cli("LRANGE v:1 0 -1"), R"(["one", ""])");
  EXPECT_EQ(Cli("TTL v:1"), Integer(-1));
  EXPECT_EQ(Cli("LRANGE s 0 -1"), R"(["2", "1"])");
  EXPECT_EQ(Cli("SORT nothing STORE s"), Integer(0));
  EXPECT_EQ(Cli("EXISTS s"), Integer(0));
  EXPECT_EQ(Cli("COMMAND GETKEYS SORT s BY store GET store STORE a STORE b"), R"(["s", "b"])");
  EXPECT_EQ(Cli("COMMAND GETKEYS SORT s LIMIT 0 1"), R"(["s"])");
}

TEST_F(SortTest, BadRequestsChangeNothing) {
  EXPECT_EQ(Cli("RPUSH l 1 1e999"), Integer(2));
  EXPECT_EQ(Cli("SET d v"), "OK");
  EXPECT_EQ(Cli("SORT l LIMIT 0 0 STORE d"), "(error) ERR One or more scores can't be converted into double");
  EXPECT_EQ(Cli("SORT d"), kWrongTypeReply);
  EXPECT_EQ(Cli("SORT l LIMIT x"), kSyntaxReply);
  EXPECT_EQ(Cli("SORT l LIMIT x 1"), kNotIntegerReply);
  EXPECT_EQ(Cli("SORT_RO l ALPHA STORE d"), kSyntaxReply);
  EXPECT_EQ(Cli("GET d"), R"("v")");
}

TEST_F(SortTest, SortsMoreThanATransactionCouldHold) {
  Words elements = Numbered(std::string(1000, 'e'), 0, 12'000);
  std::shuffle(elements.begin(), elements.end(), std::minstd_rand(1));
  LoadList("l", elements);
  engine().SetMemoryLimit(64 << 20);
  EXPECT_EQ(Cli("SORT l ALPHA STORE l"), Integer(12'000));
  Crash();
  EXPECT_TRUE(Strings("LRANGE l 0 -1") == Sorted(elements));
}

TEST_F(SortTest, RefusesToLockMoreKeysThanATransactionCanHold) {
  LoadList("l", Numbered("", 0, 60'000));
  engine().SetMemoryLimit(64 << 20);
  EXPECT_THAT(Cli("SORT l BY w:* STORE l"), HasSubstr("the limit that maxmemory sets"));
  EXPECT_EQ(Cli("SORT l DESC LIMIT 0 1 GET # GET w:*"), R"(["59999", (nil)])");
}

}  // namespace
}  // namespace scoria
