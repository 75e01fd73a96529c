#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

using LcsTest = DataTest;

TEST_F(LcsTest, GivesTheSubsequenceItsLengthOrItsMatches) {
  EXPECT_EQ(Cli("MSET a ohmytext b mynewtext"), "OK");
  EXPECT_EQ(Cli("LCS a b"), R"("mytext")");
  EXPECT_EQ(Cli("LCS a b LEN"), Integer(6));
  EXPECT_THAT(Strings("LCS a b IDX"), ElementsAre("matches", "4", "7", "5", "8", "2", "3", "0", "1", "len", "6"));
  EXPECT_THAT(Strings("LCS a b IDX MINMATCHLEN 3 WITHMATCHLEN"),
              ElementsAre("matches", "4", "7", "5", "8", "4", "len", "6"));
  EXPECT_EQ(Cli("LCS a nothing"), R"("")");
}

TEST_F(LcsTest, RefusesBadRequests) {
  EXPECT_EQ(Cli("RPUSH l x"), Integer(1));
  EXPECT_EQ(Cli("LCS a l"), "(error) ERR The specified keys must contain string values");
  EXPECT_THAT(Cli("LCS a b LEN IDX"), HasSubstr("please just use IDX"));
  EXPECT_EQ(Cli("LCS a b MINMATCHLEN"), kSyntaxReply);
}

TEST_F(LcsTest, StringsMayBeAsLongAsInRedisIfMemoryAllows) {
  EXPECT_EQ(Cli("SETRANGE a 11583 x"), Integer(11584));
  EXPECT_EQ(Cli("SETRANGE b 11583 y"), Integer(11584));
  EXPECT_EQ(Cli("LCS a b LEN"), Integer(11583));
  engine().SetMemoryLimit(64 << 20);
  EXPECT_THAT(Cli("LCS a b LEN"), HasSubstr("the limit that maxmemory sets"));
  EXPECT_EQ(Cli("APPEND a xx"), Integer(11586));
  EXPECT_THAT(Cli("LCS a b LEN"), HasSubstr("transient memory for LCS exceeds proto-max-bulk-len"));
}

class ObjectTest : public DataTest {
 protected:
  std::string EncodingAfter(const Words& command, const Words& arguments) {
    Load(command, arguments);
    return Strings("OBJECT ENCODING " + command[1]).front();
  }

  int64_t Usage(const std::string& arguments) { return std::stoll(Strings("MEMORY USAGE " + arguments).front()); }
};

TEST_F(ObjectTest, EncodingsChangeWhereThoseOfRedisDo) {
  EXPECT_EQ(EncodingAfter({"SET", "k"}, {"-12"}), "int");
  EXPECT_EQ(EncodingAfter({"SET", "k"}, {std::string(44, '1')}), "embstr");
  EXPECT_EQ(EncodingAfter({"SET", "k"}, {std::string(45, '1')}), "raw");
  EXPECT_EQ(EncodingAfter({"RPUSH", "l"}, Numbered("e", 0, 1000)), "listpack");
  EXPECT_EQ(EncodingAfter({"RPUSH", "l"}, Numbered("e", 0, 1000)), "quicklist");
  EXPECT_EQ(EncodingAfter({"HSET", "h"}, Doubled(Numbered("f", 0, 512))), "listpack");
  EXPECT_EQ(EncodingAfter({"HEXPIRE", "h", "100", "FIELDS", "1"}, {"f0"}), "listpackex");
  EXPECT_EQ(EncodingAfter({"HSET", "h"}, {"one", "more"}), "hashtable");
  EXPECT_EQ(EncodingAfter({"HSET", "wide"}, {"f", std::string(65, 'v')}), "hashtable");
  EXPECT_EQ(EncodingAfter({"SADD", "s"}, Numbered("", 0, 127)), "intset");
  EXPECT_EQ(EncodingAfter({"SADD", "s"}, {"a"}), "listpack");
  EXPECT_EQ(EncodingAfter({"SADD", "s"}, {"b"}), "hashtable");
  EXPECT_EQ(EncodingAfter({"ZADD", "z"}, Doubled(Numbered("", 0, 128))), "listpack");
  EXPECT_EQ(EncodingAfter({"ZADD", "z"}, {"1", "more"}), "skiplist");
}

TEST_F(ObjectTest, TheOtherSubcommandsTellOnlyWhetherAKeyExists) {
  for (const std::string name : {"ENCODING", "REFCOUNT", "IDLETIME", "FREQ"}) {
    EXPECT_EQ(Cli("OBJECT " + name + " k"), "(nil)");
  }
  EXPECT_EQ(Cli("SET k v"), "OK");
  EXPECT_EQ(Cli("OBJECT REFCOUNT k"), Integer(1));
  EXPECT_EQ(Cli("OBJECT IDLETIME k"), Integer(0));
  EXPECT_THAT(Cli("OBJECT FREQ k"), HasSubstr("An LFU maxmemory policy is not selected"));
  EXPECT_THAT(Strings("OBJECT HELP"), Contains("ENCODING"));
  EXPECT_THAT(Strings("MEMORY HELP"), Contains("USAGE"));
}

TEST_F(ObjectTest, MemoryUsageFollowsTheBytesStored) {
  EXPECT_EQ(Cli("MEMORY USAGE k"), "(nil)");
  EXPECT_EQ(Cli("MEMORY USAGE k SAMPLES -1"), kSyntaxReply);
  EXPECT_EQ(Cli({"SET", "k", std::string(1000, 'v')}), "OK");
  EXPECT_NEAR(Usage("k"), 1000, 50);
  EXPECT_EQ(Cli("SETRANGE sparse 500000000 x"), Integer(500'000'001));
  EXPECT_LT(Usage("sparse"), 100'000);
}

TEST_F(ObjectTest, MemoryUsageSamplesALargeValue) {
  const Words elements = Numbered(std::string(395, 'e'), 10'000, 20'000);
  LoadList("l", elements);
  Load({"SADD", "s"}, elements);
  for (const std::string key : {"l", "s"}) {
    const int64_t measured = Usage(key + " SAMPLES 0");
    EXPECT_NEAR(measured, 4'000'000, 200'000);
    EXPECT_NEAR(Usage(key), measured, 200'000);
    EXPECT_LE(ColdReads("MEMORY USAGE " + key, Integer(Usage(key))), 10);
  }
}

}  // namespace
}  // namespace scoria
