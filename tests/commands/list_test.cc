#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using ListTest = DataTest;

TEST_F(ListTest, ElementsComeAndGoAtBothEnds) {
  EXPECT_EQ(Cli("LPUSHX l a"), "(integer) 0");
  EXPECT_EQ(Cli("EXISTS l"), "(integer) 0");
  EXPECT_EQ(Cli("LPUSH l c b"), "(integer) 2");
  EXPECT_EQ(Cli("RPUSH l d e"), "(integer) 4");
  EXPECT_EQ(Cli("LPUSHX l a"), "(integer) 5");
  EXPECT_EQ(Cli("RPUSHX l f g"), "(integer) 7");
  Crash();
  EXPECT_EQ(Cli("LPOP l"), R"("a")");
  EXPECT_EQ(Cli("RPOP l"), R"("g")");
  EXPECT_EQ(Cli("RPOP l 2"), R"(["f", "e"])");
  EXPECT_EQ(Cli("LPOP l 0"), "[]");
  EXPECT_EQ(Cli("LLEN l"), "(integer) 3");
  EXPECT_EQ(Cli("LPOP l 9"), R"(["b", "c", "d"])");
  EXPECT_EQ(Cli("EXISTS l"), "(integer) 0");
  EXPECT_EQ(Cli("LPOP l"), "(nil)");
  EXPECT_EQ(Cli("LPOP l 0"), "(nil)");
  EXPECT_EQ(Cli("LPOP l -1"), "(error) ERR value is out of range, must be positive");
  EXPECT_EQ(Cli("LPOP l 1 2"), "(error) ERR wrong number of arguments for 'lpop' command");
}

TEST_F(ListTest, IndexesCountFromEitherEnd) {
  EXPECT_EQ(Cli("LINDEX l x"), "(nil)");
  EXPECT_EQ(Cli("LSET l x v"), "(error) ERR no such key");
  EXPECT_EQ(Cli("RPUSH l a b c d"), "(integer) 4");
  EXPECT_EQ(Cli("LINDEX l x"), kNotIntegerReply);
  EXPECT_EQ(Cli("LINDEX l -4"), R"("a")");
  EXPECT_EQ(Cli("LINDEX l -5"), "(nil)");
  EXPECT_EQ(Cli("LINDEX l 4"), "(nil)");
  EXPECT_EQ(Cli("LSET l -1 z"), "OK");
  EXPECT_EQ(Cli("LSET l 4 z"), "(error) ERR index out of range");
  EXPECT_EQ(Cli("LRANGE l -100 100"), R"(["a", "b", "c", "z"])");
  EXPECT_EQ(Cli("LRANGE l 1 -2"), R"(["b", "c"])");
  EXPECT_EQ(Cli("LRANGE l 0 -5"), "[]");
  EXPECT_EQ(Cli("LRANGE l 4 9"), "[]");
}

TEST_F(ListTest, OtherTypesAreRefusedAndKept) {
  EXPECT_EQ(Cli("SET s v"), "OK");
  EXPECT_EQ(Cli("RPUSH l a"), "(integer) 1");
  for (const char* line : {"LPUSH s a", "RPUSHX s a", "LPOP s", "RPOP s 0", "LLEN s", "LINDEX s x", "LSET s x a",
                           "LRANGE s 0 1", "LTRIM s 1 0", "LREM s 0 a", "LINSERT s BEFORE a b", "LPOS s a",
                           "RPOPLPUSH s l", "RPOPLPUSH l s", "LMPOP 2 s l LEFT"}) {
    EXPECT_EQ(Cli(line), kWrongTypeReply) << line;
  }
  EXPECT_EQ(Cli("GET s"), R"("v")");
  EXPECT_EQ(Cli("LRANGE l 0 -1"), R"(["a"])");
}

TEST_F(ListTest, RemovalsAndTrimsSurviveARestart) {
  EXPECT_EQ(Cli("RPUSH l p q r q s q"), "(integer) 6");
  EXPECT_EQ(Cli("LREM l 1 q"), "(integer) 1");
  LoadList("m", Numbered("", 0, 200));
  EXPECT_EQ(Cli("LTRIM m 5 -6"), "OK");
  Restart();
  EXPECT_EQ(Cli("LRANGE l 0 -1"), R"(["p", "r", "q", "s", "q"])");
  EXPECT_EQ(Strings("LRANGE m 0 -1"), Numbered("", 5, 195));
  EXPECT_EQ(Cli("LTRIM m 1 0"), "OK");
  EXPECT_EQ(Cli("EXISTS m"), "(integer) 0");
}

TEST_F(ListTest, RemovalStartsFromTheEndThatTheSignNames) {
  EXPECT_EQ(Cli("LREM l 0 x"), "(integer) 0");
  EXPECT_EQ(Cli("RPUSH l x x a x b x x c x"), "(integer) 9");
  EXPECT_EQ(Cli("LREM l -2 x"), "(integer) 2");
  EXPECT_EQ(Cli("LRANGE l 0 -1"), R"(["x", "x", "a", "x", "b", "x", "c"])");
  EXPECT_EQ(Cli("LREM l 3 x"), "(integer) 3");
  EXPECT_EQ(Cli("LRANGE l 0 -1"), R"(["a", "b", "x", "c"])");
  EXPECT_EQ(Cli("RPUSH same x x x"), "(integer) 3");
  EXPECT_EQ(Cli("LREM same 0 x"), "(integer) 3");
  EXPECT_EQ(Cli("EXISTS same"), "(integer) 0");
}

TEST_F(ListTest, InsertionIsBesideTheFirstPivot) {
  EXPECT_EQ(Cli("LINSERT l BEFORE a x"), "(integer) 0");
  EXPECT_EQ(Cli("RPUSH l a b a"), "(integer) 3");
  EXPECT_EQ(Cli("LINSERT l BEFORE a x"), "(integer) 4");
  EXPECT_EQ(Cli("LINSERT l after a y"), "(integer) 5");
  EXPECT_EQ(Cli("LINSERT l AFTER nope z"), "(integer) -1");
  EXPECT_EQ(Cli("LINSERT l NEAR a z"), kSyntaxReply);
  EXPECT_EQ(Cli("LRANGE l 0 -1"), R"(["x", "a", "y", "b", "a"])");
}

TEST_F(ListTest, PositionsAlwaysCountFromTheHead) {
  EXPECT_EQ(Cli("LPOS l x"), "(nil)");
  EXPECT_EQ(Cli("LPOS l x COUNT 0"), "[]");
  EXPECT_EQ(Cli("RPUSH l a x b x c x"), "(integer) 6");
  EXPECT_EQ(Cli("LPOS l x"), "(integer) 1");
  EXPECT_EQ(Cli("LPOS l x RANK 2"), "(integer) 3");
  EXPECT_EQ(Cli("LPOS l x RANK 4"), "(nil)");
  EXPECT_EQ(Cli("LPOS l x COUNT 0"), "[(integer) 1, (integer) 3, (integer) 5]");
  EXPECT_EQ(Cli("LPOS l x RANK -2 COUNT 5"), "[(integer) 3, (integer) 1]");
  EXPECT_EQ(Cli("LPOS l x RANK -1 COUNT 0 MAXLEN 2"), "[(integer) 5]");
  EXPECT_EQ(Cli("LPOS l x MAXLEN 1"), "(nil)");
  EXPECT_THAT(Cli("LPOS l x RANK 0"), testing::StartsWith("(error) ERR RANK can't be zero"));
  EXPECT_EQ(Cli("LPOS l x COUNT -1"), "(error) ERR COUNT can't be negative");
  EXPECT_EQ(Cli("LPOS l x MAXLEN x"), "(error) ERR MAXLEN can't be negative");
  EXPECT_EQ(Cli("LPOS l x COUNT"), kSyntaxReply);
}

TEST_F(ListTest, AnElementMovesBetweenListsOrAroundOne) {
  EXPECT_EQ(Cli("LMOVE a b LEFT RIGHT"), "(nil)");
  EXPECT_EQ(Cli("LMOVE a b LEFT UP"), kSyntaxReply);
  EXPECT_EQ(Cli("RPUSH a 1 2 3"), "(integer) 3");
  EXPECT_EQ(Cli("LMOVE a a LEFT RIGHT"), R"("1")");
  EXPECT_EQ(Cli("LMOVE a a RIGHT RIGHT"), R"("1")");
  EXPECT_EQ(Cli("RPOPLPUSH a b"), R"("1")");
  EXPECT_EQ(Cli("LMOVE a b LEFT RIGHT"), R"("2")");
  EXPECT_EQ(Cli("LMOVE a b LEFT LEFT"), R"("3")");
  Crash();
  EXPECT_EQ(Cli("EXISTS a"), "(integer) 0");
  EXPECT_EQ(Cli("LRANGE b 0 -1"), R"(["3", "1", "2"])");
}

TEST_F(ListTest, RotatingALoneElementKeepsTheDeadline) {
  EXPECT_EQ(Cli("RPUSH l only"), "(integer) 1");
  EXPECT_EQ(Cli("EXPIRE l 100"), "(integer) 1");
  EXPECT_EQ(Cli("RPOPLPUSH l l"), R"("only")");
  EXPECT_EQ(Cli("LRANGE l 0 -1"), R"(["only"])");
  EXPECT_EQ(Cli("TTL l"), "(integer) 100");
}

TEST_F(ListTest, MultiPopTakesFromTheFirstListThatExists) {
  EXPECT_EQ(Cli("LMPOP 2 a b LEFT"), "(nil)");
  EXPECT_EQ(Cli("RPUSH b 1 2 3"), "(integer) 3");
  EXPECT_EQ(Cli("LMPOP 0 b LEFT"), "(error) ERR numkeys should be greater than 0");
  EXPECT_EQ(Cli("LMPOP 9223372036854775807 b LEFT"), kSyntaxReply);
  EXPECT_EQ(Cli("LMPOP 1 b LEFT COUNT 0"), "(error) ERR count should be greater than 0");
  EXPECT_EQ(Cli("LMPOP 1 b LEFT COUNT 1 COUNT 1"), kSyntaxReply);
  EXPECT_EQ(Cli("LMPOP 2 a b LEFT"), R"(["b", ["1"]])");
  EXPECT_EQ(Cli("LMPOP 2 a b RIGHT COUNT 5"), R"(["b", ["3", "2"]])");
  EXPECT_EQ(Cli("EXISTS b"), "(integer) 0");
}

TEST_F(ListTest, AColdIndexTakesLogarithmicReads) {
  LoadList("l", Numbered("element", 0, 100000));
  EXPECT_LE(ColdReads("LINDEX l 54321", R"("element54321")"), 6U);
  EXPECT_LE(ColdReads("LSET l 33333 x", "OK"), 6U);
  EXPECT_LE(ColdReads("LRANGE l 33333 33334", R"(["x", "element33334"])"), 8U);
  EXPECT_EQ(ColdReads("LLEN l", "(integer) 100000"), 1U);
}

TEST_F(ListTest, TrimmingALongListToAFewReadsOnlyThose) {
  LoadList("l", Numbered("element", 0, 100000));
  EXPECT_EQ(Cli("EXPIREAT l 9000000000"), "(integer) 1");
  EXPECT_LE(ColdReads("LTRIM l 50000 50009", "OK"), 10U);
  Crash();
  EXPECT_EQ(Strings("LRANGE l 0 -1"), Numbered("element", 50000, 50010));
  EXPECT_EQ(Cli("EXPIRETIME l"), "(integer) 9000000000");
}

TEST_F(ListTest, TrimmingBothEndsOfALongListKeepsItsMiddle) {
  LoadList("l", Numbered("", 0, 150000));
  EXPECT_EQ(Cli("LTRIM l 40000 -40001"), "OK");
  Crash();
  EXPECT_TRUE(Strings("LRANGE l 0 -1") == Numbered("", 40000, 110000));
}

TEST_F(ListTest, ATrimThatRemovesNothingWritesNothing) {
  EXPECT_EQ(Cli("RPUSH l a b c"), "(integer) 3");
  const uint64_t position = engine().Stats().journal_position;
  EXPECT_EQ(Cli("LTRIM l 0 99"), "OK");
  EXPECT_EQ(engine().Stats().journal_position, position);
}

TEST_F(ListTest, RemovingFromEveryPageOfALongListKeepsOrderAndDeadline) {
  constexpr int kPairs = 30000;
  constexpr int kSpared = 10;
  Words elements;
  Words survivors;
  for (int i = 0; i < kPairs; ++i) {
    elements.insert(elements.end(), {"x", std::to_string(i)});
    if (i < kSpared) survivors.emplace_back("x");
    survivors.push_back(std::to_string(i));
  }
  LoadList("l", elements);
  EXPECT_EQ(Cli("EXPIREAT l 9000000000"), "(integer) 1");
  EXPECT_EQ(Cli("LREM l " + std::to_string(kSpared - kPairs) + " x"), Integer(kPairs - kSpared));
  Crash();
  EXPECT_TRUE(Strings("LRANGE l 0 -1") == survivors);
  EXPECT_EQ(Cli("EXPIRETIME l"), "(integer) 9000000000");
}

TEST_F(ListTest, RemovingAllOfALongListDeletesIt) {
  LoadList("l", Words(70000, std::string(130, 'x')));
  EXPECT_EQ(Cli("LREM l 0 " + std::string(130, 'x')), Integer(70000));
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
}

TEST_F(ListTest, ACappedFeedHoldsItsNewestEntries) {
  const Words entries = Numbered(std::string(100, 'e'), 0, 3000);
  for (size_t i = 0; i < entries.size(); i += 10) {
    Words push{"LPUSH", "feed"};
    for (size_t j = i; j < i + 10; ++j) push.push_back(entries[j]);
    ASSERT_THAT(Cli(push), testing::StartsWith("(integer)"));
    ASSERT_EQ(Cli("LTRIM feed 0 499"), "OK");
    if (i == 1500) Restart();
  }
  Crash();
  EXPECT_TRUE(Strings("LRANGE feed 0 -1") == Words(entries.rbegin(), entries.rbegin() + 500));
}

}  // namespace
}  // namespace scoria
