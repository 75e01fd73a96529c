#include <cmath>

#include "engine/types/cardinality.h"
#include "tests/commands/data_test.h"

namespace scoria {
namespace {

namespace hll = encoding::hll;

using HyperLogLogTest = DataTest;

constexpr std::string_view kCorruptedReply = "(error) INVALIDOBJ Corrupted HLL object detected";
constexpr std::string_view kNotHyperLogLogReply = "(error) WRONGTYPE Key is not a valid HyperLogLog string value.";

TEST_F(HyperLogLogTest, CountsDistinctElements) {
  EXPECT_EQ(Cli("PFCOUNT a"), Integer(0));
  EXPECT_EQ(Cli("EXISTS a"), Integer(0));
  EXPECT_EQ(Cli("PFADD a"), Integer(1));
  EXPECT_EQ(Cli("PFADD a"), Integer(0));
  EXPECT_EQ(Cli("PFADD a x y z"), Integer(1));
  EXPECT_EQ(Cli("PFCOUNT a"), Integer(3));
  EXPECT_EQ(Cli("PFADD a z y"), Integer(0));
  EXPECT_EQ(Cli("PFADD a w"), Integer(1));
  EXPECT_EQ(Cli("PFADD b v w"), Integer(1));
  Crash();
  EXPECT_EQ(Cli("PFCOUNT a"), Integer(4));
  EXPECT_EQ(Cli("PFCOUNT a b none"), Integer(5));
  EXPECT_EQ(Cli("EXPIRE b 100"), Integer(1));
  EXPECT_EQ(Cli("PFMERGE b a none"), "OK");
  EXPECT_EQ(Cli("PFCOUNT b"), Integer(5));
  EXPECT_EQ(Cli("TTL b"), Integer(100));
  EXPECT_EQ(Cli("PFSELFTEST"), "OK");
}

// The expected bytes and count are Redis 7.4's.
TEST_F(HyperLogLogTest, BytesAndCountsAreThoseOfRedis) {
  EXPECT_EQ(Cli("PFADD a x y z"), Integer(1));
  EXPECT_EQ(Cli("PFDEBUG DECODE a"), R"("Z:8581 v:1,1 Z:6350 v:3,1 Z:1441 v:2,1 z:9")");
  EXPECT_EQ(
      Cli(R"(SET from-redis "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80a\x84\x80X\xcd\x88E\xa0\x84\b")"),
      "OK");
  EXPECT_EQ(Cli("GET a"), Cli("GET from-redis"));
  EXPECT_EQ(Cli("PFDEBUG ENCODING a"), "sparse");

  Load({"PFADD", "from-redis"}, Numbered("e", 0, 20000));
  EXPECT_EQ(Cli("PFDEBUG ENCODING from-redis"), "dense");
  EXPECT_EQ(Cli("STRLEN from-redis"), Integer(12304));
  EXPECT_EQ(Cli({"SET", "copy", Strings("GET from-redis").front()}), "OK");
  EXPECT_LE(ColdReads("PFCOUNT copy", Integer(19908)), 1);
}

TEST_F(HyperLogLogTest, BothFormsHoldTheSameRegisters) {
  Load({"PFADD", "a"}, Numbered("e", 0, 500));
  EXPECT_EQ(Cli("PFMERGE b a"), "OK");
  EXPECT_EQ(Cli("PFDEBUG TODENSE b"), Integer(1));
  EXPECT_EQ(Cli("PFDEBUG TODENSE b"), Integer(0));
  EXPECT_EQ(Cli("PFDEBUG DECODE b"), "(error) ERR HLL encoding is not sparse");
  Load({"PFADD", "a"}, Numbered("f", 0, 500));
  Load({"PFADD", "b"}, Numbered("f", 0, 500));
  EXPECT_EQ(Cli("PFDEBUG ENCODING a"), "sparse");
  EXPECT_EQ(Cli("PFCOUNT a"), Cli("PFCOUNT b"));
  EXPECT_EQ(Strings("PFDEBUG GETREG a"), Strings("PFDEBUG GETREG b"));
}

TEST_F(HyperLogLogTest, AnAdditionJournalsOnlyWhatItChanges) {
  for (const int size : {1000, 5000}) {
    Load({"PFADD", "a"}, Numbered("e", 0, size));
    const uint64_t before = engine().Stats().journal_position;
    int changes = 0;
    for (const std::string& element : Numbered("new", size, size + 100)) {
      changes += Cli({"PFADD", "a", element}) == Integer(1) ? 1 : 0;
    }
    EXPECT_GT(changes, 50);
    EXPECT_LT(engine().Stats().journal_position - before, changes * 64);
  }
  const std::string bytes = Cli("GET a");
  Crash();
  EXPECT_EQ(Cli("GET a"), bytes);
}

TEST_F(HyperLogLogTest, DamagedValuesAreRefused) {
  EXPECT_EQ(Cli("SET text hello"), "OK");
  EXPECT_EQ(Cli("RPUSH list x"), Integer(1));
  for (const std::string command : {"PFADD ", "PFCOUNT ", "PFMERGE ", "PFMERGE out ", "PFDEBUG GETREG "}) {
    EXPECT_EQ(Cli(command + "text"), kNotHyperLogLogReply);
    EXPECT_EQ(Cli(command + "list"), kWrongTypeReply);
  }
  for (const char* damage : {"APPEND a hello", R"(SETRANGE a 16 "\x00")", "SETRANGE a 100000 x"}) {
    Cli("DEL a");
    EXPECT_EQ(Cli("PFADD a x y z"), Integer(1));
    Cli(damage);
    for (const char* line : {"PFCOUNT a", "PFCOUNT a out", "PFMERGE out a", "PFDEBUG TODENSE a"}) {
      EXPECT_EQ(Cli(line), kCorruptedReply) << damage << ", " << line;
    }
  }
  EXPECT_EQ(Cli("EXISTS out"), Integer(0));
  EXPECT_EQ(Cli(R"(SETRANGE a 4 "\x00")"), Integer(100001));
  EXPECT_EQ(Cli("PFADD a x"), kNotHyperLogLogReply);
}

TEST(CardinalityTest, TheStandardErrorIsAsPromised) {
  constexpr int kTrials = 40;
  double squares = 0;
  int estimates = 0;
  uint64_t element = 1;
  for (int trial = 0; trial < kTrials; ++trial) {
    hll::Registers registers{};
    for (int seen = 1; seen <= 60'000; ++seen, ++element) {
      const hll::Observation observation = hll::Observe({reinterpret_cast<const char*>(&element), sizeof element});
      registers[observation.index] = std::max(registers[observation.index], observation.value);
      if (seen % 20'000 != 0) continue;
      squares += std::pow(static_cast<double>(EstimateCardinality(registers)) / seen - 1, 2);
      ++estimates;
    }
  }
  EXPECT_LT(std::sqrt(squares / estimates), 0.0081);
}

}  // namespace
}  // namespace scoria
