#include <absl/strings/str_cat.h>

#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::SizeIs;

class ZSetTest : public DataTest {
 protected:
  // Members sort as their numbers do.
  static std::string Member(int number) { return "member:" + std::to_string(1'000'000 + number); }

  static Words Members(int first, int end) { return Numbered("member:", 1'000'000 + first, 1'000'000 + end); }

  // Each scores its number times `step`.
  void LoadRanked(const std::string& key, int size, int step = 1) {
    Words pairs;
    for (int i = 0; i < size; ++i) pairs.insert(pairs.end(), {std::to_string(i * step), Member(i)});
    Load({"ZADD", key}, pairs);
  }
};

TEST_F(ZSetTest, MembersAreOrderedByScoreAndThenName) {
  EXPECT_EQ(Cli("ZADD z 2 b 1.5 c 2 a -inf ''"), Integer(4));
  Crash();
  EXPECT_EQ(Cli("TYPE z"), "zset");
  EXPECT_EQ(Strings("ZRANGE z 0 -1 WITHSCORES"), (Words{"", "-inf", "c", "1.5", "a", "2", "b", "2"}));
  EXPECT_EQ(Cli("ZSCAN z 0 MATCH [bc]"), R"(["0", ["c", "1.5", "b", "2"]])");
  EXPECT_EQ(Cli("ZRANK z a"), Integer(2));
  EXPECT_EQ(Cli("ZREVRANK z a WITHSCORE"), R"([(integer) 1, "2"])");
  EXPECT_EQ(Cli("ZRANK z x"), "(nil)");
  EXPECT_EQ(Cli("ZMSCORE z c x"), R"(["1.5", (nil)])");
  EXPECT_EQ(Cli("ZREM z a x"), Integer(1));
  EXPECT_EQ(Cli("ZCARD z"), Integer(3));
  EXPECT_EQ(Cli("ZREM z b c ''"), Integer(3));
  EXPECT_EQ(Cli("EXISTS z"), Integer(0));
}

TEST_F(ZSetTest, AddOptions) {
  EXPECT_EQ(Cli("ZADD z XX 1 a"), Integer(0));
  EXPECT_EQ(Cli("EXISTS z"), Integer(0));
  Cli("ZADD z 5 a");
  EXPECT_EQ(Cli("ZADD z NX 9 a 1 b"), Integer(1));
  EXPECT_EQ(Cli("ZADD z GT CH 4 a 2 b 0 c"), Integer(2));
  EXPECT_EQ(Cli("ZADD z LT INCR 1 a"), "(nil)");
  EXPECT_EQ(Cli("ZADD z XX INCR 0 a"), R"("5")");
  EXPECT_EQ(Cli("ZINCRBY z -4.5 a"), R"("0.5")");
  EXPECT_EQ(Strings("ZRANGE z 0 -1 WITHSCORES"), (Words{"c", "0", "a", "0.5", "b", "2"}));
}

TEST_F(ZSetTest, BadRequestsChangeNothing) {
  Cli("ZADD z inf a");
  Cli("SET text v");
  EXPECT_EQ(Cli("ZINCRBY z -inf a"), "(error) ERR resulting score is not a number (NaN)");
  EXPECT_EQ(Cli("ZADD z 1 a nan b"), "(error) ERR value is not a valid float");
  EXPECT_EQ(Cli("ZADD z 1e999 a"), "(error) ERR value is not a valid float");
  EXPECT_EQ(Cli("ZADD z NX XX 1 a"), "(error) ERR XX and NX options at the same time are not compatible");
  EXPECT_EQ(Cli("ZADD z 1 a 2"), kSyntaxReply);
  EXPECT_EQ(Cli("ZREMRANGEBYSCORE z 0 x"), "(error) ERR min or max is not a float");
  EXPECT_EQ(Cli("ZREMRANGEBYLEX z a +"), "(error) ERR min or max not valid string range item");
  EXPECT_EQ(Cli("ZREMRANGEBYRANK z 0 1.5"), kNotIntegerReply);
  EXPECT_EQ(Cli("ZUNIONSTORE z 0 z"), "(error) ERR at least 1 input key is needed for 'zunionstore' command");
  EXPECT_EQ(Cli("ZUNIONSTORE z 9223372036854775807 z"), kSyntaxReply);
  EXPECT_EQ(Cli("ZINTERSTORE z 1 z WEIGHTS x"), "(error) ERR weight value is not a float");
  for (const char* line : {"ZADD text 1 a", "ZDIFFSTORE z 2 z text", "ZRANGESTORE z text 0 1", "ZMPOP 2 text z MIN"}) {
    EXPECT_EQ(Cli(line), kWrongTypeReply) << line;
  }
  EXPECT_EQ(Cli("ZRANGE z 0 -1 WITHSCORES"), R"(["a", "inf"])");
}

TEST_F(ZSetTest, ScoresAreWrittenAsRedisWritesThem) {
  for (const auto& [given, written] :
       std::vector<std::pair<std::string, std::string>>{{"0.1", "0.1"},
                                                        {"+3.0", "3"},
                                                        {"0x10", "16"},
                                                        {"-0", "0"},
                                                        {"1e18", "1000000000000000000"},
                                                        {"1e19", "1e+19"},
                                                        {"0.000001", "0.000001"},
                                                        {"1e-7", "1e-7"},
                                                        {"5e-324", "5e-324"},
                                                        {"1.7976931348623157e308", "1.7976931348623157e+308"},
                                                        {"Infinity", "inf"}}) {
    Cli({"ZADD", "z", given, "m"});
    EXPECT_EQ(Strings("ZSCORE z m"), Words{written});
  }
}

TEST_F(ZSetTest, Ranges) {
  Cli("ZADD z 1 a 2 b 3 c 4 d");
  EXPECT_EQ(Strings("ZREVRANGE z 1 -2"), (Words{"c", "b"}));
  EXPECT_EQ(Strings("ZRANGEBYSCORE z (1 3"), (Words{"b", "c"}));
  EXPECT_EQ(Strings("ZREVRANGEBYSCORE z +inf -inf LIMIT 1 2"), (Words{"c", "b"}));
  EXPECT_EQ(Strings("ZRANGE z (4 0 BYSCORE REV LIMIT 1 -1"), (Words{"b", "a"}));
  EXPECT_EQ(Cli("ZRANGEBYSCORE z 0 9 LIMIT -1 5"), "[]");
  EXPECT_EQ(Cli("ZRANGEBYSCORE z 0 9 LIMIT 9223372036854775807 9223372036854775807"), "[]");
  EXPECT_EQ(Cli("ZCOUNT z 3 2"), Integer(0));
  EXPECT_EQ(Cli("ZRANGESTORE top z 0 1 REV"), Integer(2));
  EXPECT_EQ(Strings("ZRANGE top 0 -1 WITHSCORES"), (Words{"c", "3", "d", "4"}));
  EXPECT_EQ(Cli("ZREMRANGEBYSCORE z (2 3"), Integer(1));
  EXPECT_EQ(Cli("ZREMRANGEBYRANK z -1 9"), Integer(1));
  EXPECT_EQ(Strings("ZRANGE z 0 -1"), (Words{"a", "b"}));
}

TEST_F(ZSetTest, RangesOfNames) {
  for (const char* add : {"ZADD z 0 a 0 b 0 bb 0 c", "ZADD z 1 a 2 b 3 bb 4 c"}) {
    Cli(add);
    EXPECT_EQ(Strings("ZRANGEBYLEX z (a [b"), Words{"b"});
    EXPECT_EQ(Strings("ZREVRANGEBYLEX z + (b LIMIT 1 5"), Words{"bb"});
    EXPECT_EQ(Cli("ZLEXCOUNT z - (c"), Integer(3));
    EXPECT_EQ(Cli("ZLEXCOUNT z + -"), Integer(0));
    EXPECT_EQ(Cli("ZREMRANGEBYLEX z [b +"), Integer(3));
  }
}

TEST_F(ZSetTest, Pops) {
  Cli("ZADD z 1 a 2 b 3 c 4 d");
  EXPECT_EQ(Cli("ZPOPMIN z"), R"(["a", "1"])");
  EXPECT_EQ(Cli("ZPOPMAX z 0"), "[]");
  EXPECT_EQ(Cli("ZMPOP 2 none z MAX COUNT 2"), R"(["z", [["d", "4"], ["c", "3"]]])");
  Cli("HELLO 3");
  EXPECT_EQ(Cli("ZPOPMAX z 9223372036854775807"), R"([["b", 2]])");
  EXPECT_EQ(Cli("ZMPOP 1 z MIN"), "(nil)");
}

TEST_F(ZSetTest, Algebra) {
  Cli("ZADD a 1 x 2 y inf z");
  Cli("ZADD b 10 y -inf z 5 w");
  Cli("SADD s x y");
  EXPECT_EQ(Strings("ZUNION 2 a b WITHSCORES"), (Words{"z", "0", "x", "1", "w", "5", "y", "12"}));
  EXPECT_EQ(Strings("ZINTER 3 a b s WEIGHTS 2 1 7 AGGREGATE MIN WITHSCORES"), (Words{"y", "4"}));
  EXPECT_EQ(Strings("ZUNION 5 s s a s s WEIGHTS 1 2 0 3 4 WITHSCORES"), (Words{"z", "0", "x", "10", "y", "10"}));
  EXPECT_EQ(Strings("ZDIFF 2 s b WITHSCORES"), (Words{"x", "1"}));
  EXPECT_EQ(Cli("ZINTERCARD 2 a b LIMIT 1"), Integer(1));
  Cli("EXPIRE a 100");
  EXPECT_EQ(Cli("ZINTERSTORE a 2 a b AGGREGATE MAX"), Integer(2));
  EXPECT_EQ(Strings("ZRANGE a 0 -1 WITHSCORES"), (Words{"y", "10", "z", "inf"}));
  EXPECT_EQ(Cli("TTL a"), Integer(-1));
  EXPECT_EQ(Cli("ZDIFFSTORE s 2 a b"), Integer(0));
  EXPECT_EQ(Cli("EXISTS s"), Integer(0));
}

TEST_F(ZSetTest, ALargeUnionSurvivesACrash) {
  LoadRanked("a", 6000);
  LoadRanked("b", 3000, -3);
  Restart();
  EXPECT_EQ(Cli("ZUNIONSTORE a 2 a b"), Integer(6000));
  Crash();
  EXPECT_EQ(Strings("ZRANGE a 0 0 WITHSCORES"), (Words{Member(2999), "-5998"}));
  EXPECT_EQ(Strings("ZRANGE a 3000 -1"), Members(3000, 6000));
  EXPECT_EQ(Cli("ZRANK a " + Member(0)), Integer(2999));
}

TEST_F(ZSetTest, LargeRemovalsKeepTheRestAndTheDeadline) {
  LoadRanked("z", 8000);
  Cli("EXPIRE z 100");
  EXPECT_EQ(Cli("ZREMRANGEBYRANK z 1000 2999"), Integer(2000));   // In place.
  EXPECT_EQ(Cli("ZREMRANGEBYSCORE z 500 (7000"), Integer(4500));  // By copying the rest.
  EXPECT_EQ(Strings("ZPOPMAX z 1100").back(), "400");
  Crash();
  EXPECT_EQ(Cli("TTL z"), Integer(100));
  EXPECT_EQ(Strings("ZRANGE z 0 -1"), Members(0, 400));
  EXPECT_THAT(Strings("ZSCAN z 0 COUNT 10000"), SizeIs(1 + 2 * 400));
}

TEST_F(ZSetTest, AShortTimelineIsOneRow) {
  for (int post = 0; post < 600; ++post) {
    Cli({"ZADD", "feed", std::to_string(post), Member(post)});
    Cli("ZREMRANGEBYRANK feed 0 -201");
  }
  EXPECT_EQ(ColdReads("ZRANK feed " + Member(500), Integer(100)), 1);
}

TEST_F(ZSetTest, HugeMembersThatStartAlikeKeepTheirOrder) {
  const auto member = [](int number) { return std::string(20'000, 'x') + std::to_string(10 + number); };
  for (int i = 0; i < 30; ++i) Cli({"ZADD", "z", "0", member(i * 7 % 30)});
  Restart();
  for (int i = 29; i >= 0; --i) EXPECT_EQ(Cli({"ZRANK", "z", member(i)}), Integer(i));
  EXPECT_EQ(Cli({"ZINCRBY", "z", "1", member(3)}), R"("1")");
  EXPECT_EQ(Cli({"ZRANK", "z", member(3)}), Integer(29));
}

TEST_F(ZSetTest, DrawsAreEven) {
  EXPECT_EQ(Cli("ZRANDMEMBER z"), "(nil)");
  for (const int size : {20, 300}) {
    LoadRanked("z", size);
    ExpectEvenDraws(size, [&] { return Strings("ZRANDMEMBER z -10"); });
    ExpectEvenDraws(size, [&] { return Strings("ZRANDMEMBER z 5"); });
  }
  EXPECT_THAT(Strings("ZRANDMEMBER z 1000 WITHSCORES"), SizeIs(600));
}

TEST_F(ZSetTest, ColdReadsGrowWithTheHeightOfTheTree) {
  for (const auto& [size, height] : {std::pair(1000, 1U), std::pair(30'000, 2U)}) {
    Cli("DEL z l");
    LoadRanked("z", size, 0);
    LoadList("l", Members(0, size));
    const int middle = size / 2;
    const std::string at = std::to_string(middle);
    const std::string found = '"' + Member(middle) + '"';
    // The header, then a page on each level for each descent, and a row of the index for a member.
    EXPECT_EQ(ColdReads("LINDEX l " + at, found), 1 + height);
    EXPECT_EQ(ColdReads("ZRANK z " + Member(middle), Integer(middle)), 2 + height);
    EXPECT_EQ(ColdReads(absl::StrCat("ZRANGE z ", at, " ", at), "[" + found + "]"), 1 + height);
    EXPECT_EQ(ColdReads("ZRANGE z 0 0 BYSCORE LIMIT " + at + " 1", "[" + found + "]"), 1 + height);
    const std::string names = " [" + Member(size / 4) + " (" + Member(size / 4 + middle);
    EXPECT_LE(ColdReads("ZLEXCOUNT z" + names, Integer(middle)), 1 + 2 * height);

    Cli("DEL z");
    LoadRanked("z", size);
    const std::string scores = std::to_string(size / 4) + " (" + std::to_string(size / 4 + middle);
    EXPECT_LE(ColdReads("ZCOUNT z " + scores, Integer(middle)), 1 + 2 * height);
    Restart();
    const uint64_t before = engine().Stats().store_reads;
    EXPECT_THAT(Strings("ZRANDMEMBER z 3"), SizeIs(3));
    EXPECT_LE(engine().Stats().store_reads - before, 1 + 3 * height);
  }
}

}  // namespace
}  // namespace scoria
