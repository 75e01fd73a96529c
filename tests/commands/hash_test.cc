#include <map>
#include <set>

#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using HashTest = DataTest;

TEST_F(HashTest, ASmallHashAnswersInInsertionOrder) {
  EXPECT_EQ(Cli("HSET h z 1 a 2 z 3"), "(integer) 2");
  EXPECT_EQ(Cli("HMSET h m 44"), "OK");
  EXPECT_EQ(Cli("HSETNX h a 5"), "(integer) 0");
  EXPECT_EQ(Cli(R"(HSETNX h b "")"), "(integer) 1");
  Restart();
  EXPECT_EQ(Cli("HGETALL h"), R"(["z", "3", "a", "2", "m", "44", "b", ""])");
  EXPECT_EQ(Cli("HKEYS h"), R"(["z", "a", "m", "b"])");
  EXPECT_EQ(Cli("HVALS h"), R"(["3", "2", "44", ""])");
  EXPECT_EQ(Cli("HMGET h a nope b"), R"(["2", (nil), ""])");
  EXPECT_EQ(Cli("HLEN h"), "(integer) 4");
  EXPECT_EQ(Cli("HSTRLEN h m"), "(integer) 2");
  EXPECT_EQ(Cli("HEXISTS h b"), "(integer) 1");
}

TEST_F(HashTest, AMissingKeyReadsAsAnEmptyHash) {
  EXPECT_EQ(Cli("HGET h f"), "(nil)");
  EXPECT_EQ(Cli("HMGET h f g"), "[(nil), (nil)]");
  EXPECT_EQ(Cli("HGETALL h"), "[]");
  EXPECT_EQ(Cli("HLEN h"), "(integer) 0");
  EXPECT_EQ(Cli("HSTRLEN h f"), "(integer) 0");
  EXPECT_EQ(Cli("HEXISTS h f"), "(integer) 0");
  EXPECT_EQ(Cli("HDEL h f"), "(integer) 0");
  EXPECT_EQ(Cli("HRANDFIELD h"), "(nil)");
  EXPECT_EQ(Cli("HRANDFIELD h -5"), "[]");
  EXPECT_EQ(Cli("HSCAN h 7 bogus"), R"(["0", []])");
  EXPECT_EQ(Cli("EXISTS h"), "(integer) 0");
}

TEST_F(HashTest, TheLastFieldTakesTheKeyAndItsDeadlineAlong) {
  EXPECT_EQ(Cli("HSET h a 1 b 2"), "(integer) 2");
  EXPECT_EQ(Cli("EXPIRE h 100"), "(integer) 1");
  EXPECT_EQ(Cli("HDEL h a a b c"), "(integer) 2");
  EXPECT_EQ(Cli("EXISTS h"), "(integer) 0");
  EXPECT_EQ(Cli("HSET h c 3"), "(integer) 1");
  EXPECT_EQ(Cli("TTL h"), "(integer) -1");
}

TEST_F(HashTest, OtherTypesAreRefusedAndKept) {
  EXPECT_EQ(Cli("SET s v"), "OK");
  for (const char* line : {"HSET s f v", "HSETNX s f v", "HGET s f", "HMGET s f", "HDEL s f", "HLEN s", "HSTRLEN s f",
                           "HEXISTS s f", "HKEYS s", "HVALS s", "HGETALL s", "HINCRBY s f 1", "HINCRBYFLOAT s f 1",
                           "HRANDFIELD s 0", "HSCAN s 0 bogus"}) {
    EXPECT_EQ(Cli(line), kWrongTypeReply) << line;
  }
  EXPECT_EQ(Cli("HSET s f v g"), "(error) ERR wrong number of arguments for 'hset' command");
  EXPECT_EQ(Cli("GET s"), R"("v")");
}

TEST_F(HashTest, RefusedIncrementsChangeNothing) {
  EXPECT_EQ(Cli("HINCRBY h n x"), kNotIntegerReply);
  EXPECT_EQ(Cli("HINCRBYFLOAT h n x"), "(error) ERR value is not a valid float");
  EXPECT_EQ(Cli("HINCRBYFLOAT h n -inf"), "(error) ERR value is NaN or Infinity");
  EXPECT_EQ(Cli("EXISTS h"), "(integer) 0");
  EXPECT_EQ(Cli("HINCRBY h n 9223372036854775807"), "(integer) 9223372036854775807");
  EXPECT_EQ(Cli("HINCRBY h n 1"), "(error) ERR increment or decrement would overflow");
  EXPECT_EQ(Cli("HINCRBYFLOAT h x 1.25"), R"("1.25")");
  EXPECT_EQ(Cli("HINCRBY h x 1"), "(error) ERR hash value is not an integer");
  EXPECT_EQ(Cli("HSET h word abc huge inf"), "(integer) 2");
  EXPECT_EQ(Cli("HINCRBYFLOAT h word 1"), "(error) ERR hash value is not a float");
  EXPECT_EQ(Cli("HINCRBYFLOAT h huge 1"), "(error) ERR increment would produce NaN or Infinity");
  EXPECT_EQ(Cli("HVALS h"), R"(["9223372036854775807", "1.25", "abc", "inf"])");
}

TEST_F(HashTest, ALargeHashMergesItsChangesWithTheDisk) {
  LoadHash("h", 3000);
  Restart();
  Load({"HDEL", "h"}, Numbered("f", 0, 1000));
  EXPECT_EQ(Cli("HSET h f1000 changed f3000 new"), "(integer) 1");
  EXPECT_EQ(Cli("HLEN h"), "(integer) 2001");
  EXPECT_EQ(Sorted(Strings("HKEYS h")), Numbered("f", 1000, 3001));
  Crash();
  EXPECT_EQ(Sorted(Strings("HKEYS h")), Numbered("f", 1000, 3001));
  EXPECT_EQ(Cli("HMGET h f999 f1000 f1001"), R"([(nil), "changed", "f1001"])");
}

TEST_F(HashTest, AColdFieldOrASmallHashTakesFewReads) {
  LoadHash("large", 10000);
  EXPECT_EQ(Cli("HSET session user 7 theme dark"), "(integer) 2");
  EXPECT_LE(ColdReads("HGET large f777", R"("f777")"), 2U);
  EXPECT_EQ(ColdReads("HGETALL session", R"(["user", "7", "theme", "dark"])"), 1U);
}

TEST_F(HashTest, ARecreatedHashShowsNothingOfItsPredecessors) {
  constexpr int kFields = 1000;
  for (int round = 0; round < 9; ++round) {
    const Words fields = Numbered("round" + std::to_string(round) + ":", 0, kFields);
    Load({"HSET", "h"}, Doubled(fields));
    if (round % 3 == 0) Restart();
    EXPECT_EQ(Sorted(Strings("HKEYS h")), Sorted(fields));
    EXPECT_EQ(Cli("DEL h"), "(integer) 1");
    if (round == 4) {
      ASSERT_TRUE(engine().RunUpkeep().ok());
    }
    if (round % 3 == 1) {
      AdvanceMs(-3'600'000);
      Crash();
    }
  }
}

TEST_F(HashTest, ScanFiltersASmallHashInOnePage) {
  EXPECT_EQ(Cli(R"(HSET h ab 1 b 2 ac 3 "" 4)"), "(integer) 4");
  EXPECT_EQ(Cli("HSCAN h 0 COUNT 1 MATCH a*"), R"(["0", ["ab", "1", "ac", "3"]])");
  EXPECT_EQ(Cli("HSCAN h 0 NOVALUES MATCH *"), R"(["0", ["ab", "b", "ac", ""]])");
  EXPECT_EQ(Cli("HSCAN h x"), "(error) ERR invalid cursor");
  EXPECT_EQ(Cli("HSCAN h 0 COUNT 0"), kSyntaxReply);
  EXPECT_EQ(Cli("HSCAN h 0 COUNT x"), kNotIntegerReply);
  EXPECT_EQ(Cli("HSCAN h 0 TYPE hash"), kSyntaxReply);
}

TEST_F(HashTest, AScanSeesEveryLastingFieldDespiteChangesAndRestarts) {
  LoadHash("h", 2000);
  Words found;
  std::string cursor = "0";
  int pages = 0;
  do {
    cursor = ScanPageInto(found, "HSCAN h " + cursor + " COUNT 100 MATCH f* NOVALUES");
    EXPECT_EQ(Cli("HSET h extra" + std::to_string(pages) + " x"), Integer(1));
    if (++pages == 5) Restart();
  } while (cursor != "0" && pages < 1000);
  EXPECT_GT(pages, 5);
  EXPECT_EQ(Sorted(found), Sorted(Numbered("f", 0, 2000)));
}

TEST_F(HashTest, RandomPicksRepeatOnlyForANegativeCount) {
  EXPECT_EQ(Cli("HSET one f v"), "(integer) 1");
  EXPECT_EQ(Cli("HRANDFIELD one"), R"("f")");
  EXPECT_EQ(Cli("HRANDFIELD one 0"), "[]");
  EXPECT_EQ(Cli("HRANDFIELD one 9223372036854775807"), R"(["f"])");
  EXPECT_EQ(Cli("HRANDFIELD one -3"), R"(["f", "f", "f"])");
  EXPECT_EQ(Cli("HRANDFIELD one -2 WITHVALUES"), R"(["f", "v", "f", "v"])");
  EXPECT_EQ(Cli("HRANDFIELD one 1 bogus"), kSyntaxReply);
  LoadHash("many", 1000);
  for (const size_t count : {10, 900}) {
    const Words picks = Strings("HRANDFIELD many " + std::to_string(count));
    EXPECT_EQ(picks.size(), count);
    EXPECT_EQ(std::set(picks.begin(), picks.end()).size(), count);
  }
}

TEST_F(HashTest, ImpossiblyManyPicksAreRefusedAtOnce) {
  EXPECT_EQ(Cli("HSET h f v"), "(integer) 1");
  EXPECT_EQ(Cli("HRANDFIELD h -9223372036854775807 WITHVALUES"), "(error) ERR value is out of range");
  EXPECT_THAT(Cli("HRANDFIELD h -9223372036854775808"), testing::StartsWith("(error) ERR value is out of range,"));
  EXPECT_THAT(Cli("HRANDFIELD h -9223372036854775807"), testing::HasSubstr("larger than 16 GB"));
}

TEST_F(HashTest, RandomPicksAreUniform) {
  constexpr int kFields = 1000;
  constexpr int kPicksPerField = 20;
  LoadHash("h", kFields);
  Restart();
  std::map<std::string, int> picks;
  for (const std::string& field : Strings("HRANDFIELD h -" + std::to_string(kFields * kPicksPerField))) ++picks[field];
  double chi_squared = 0;
  for (const std::string& field : Numbered("f", 0, kFields)) {
    const double excess = picks[field] - kPicksPerField;
    chi_squared += excess * excess / kPicksPerField;
  }
  // A fair draw scores 999, give or take 45. Seeking to a random hash would score about 20,000.
  EXPECT_LT(chi_squared, 1300);
}

TEST_F(HashTest, Resp3GetsMapsAndPairs) {
  EXPECT_EQ(Cli("HSET h f v"), "(integer) 1");
  ASSERT_THAT(Cli("HELLO 3"), testing::StartsWith("{"));
  EXPECT_EQ(Cli("HGETALL h"), R"({"f": "v"})");
  EXPECT_EQ(Cli("HGETALL missing"), "{}");
  EXPECT_EQ(Cli("HRANDFIELD h -2 WITHVALUES"), R"([["f", "v"], ["f", "v"]])");
}

}  // namespace
}  // namespace scoria
