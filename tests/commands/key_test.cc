#include <set>

#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using KeyTest = DataTest;

TEST_F(KeyTest, ExistsCountsRepeatsAndDelDoesNot) {
  EXPECT_EQ(Cli("SET s v"), "OK");
  EXPECT_EQ(Cli("HSET h f v"), "(integer) 1");
  EXPECT_EQ(Cli("RPUSH l a"), "(integer) 1");
  EXPECT_EQ(Cli("TYPE s"), "string");
  EXPECT_EQ(Cli("TYPE h"), "hash");
  EXPECT_EQ(Cli("TYPE l"), "list");
  EXPECT_EQ(Cli("TYPE nope"), "none");
  EXPECT_EQ(Cli("EXISTS s s nope h"), "(integer) 3");
  EXPECT_EQ(Cli("TOUCH l nope"), "(integer) 1");
  EXPECT_EQ(Cli("DEL s s nope"), "(integer) 1");
  EXPECT_EQ(Cli("UNLINK h l"), "(integer) 2");
  Crash();
  EXPECT_EQ(Cli("EXISTS s h l"), "(integer) 0");
}

TEST_F(KeyTest, RenameCarriesTheDeadlineAndReplacesTheTarget) {
  EXPECT_EQ(Cli("RENAME a a"), "(error) ERR no such key");
  EXPECT_EQ(Cli("SET a v EX 100"), "OK");
  EXPECT_EQ(Cli("RENAME a a"), "OK");
  EXPECT_EQ(Cli("RENAMENX a a"), "(integer) 0");
  EXPECT_EQ(Cli("RPUSH b x"), "(integer) 1");
  EXPECT_EQ(Cli("RENAMENX a b"), "(integer) 0");
  EXPECT_EQ(Cli("RENAME a b"), "OK");
  EXPECT_EQ(Cli("RENAMENX b c"), "(integer) 1");
  Crash();
  EXPECT_EQ(Cli("MGET a b c"), R"([(nil), (nil), "v"])");
  EXPECT_EQ(Cli("TTL c"), "(integer) 100");
  EXPECT_EQ(Cli("SET d w"), "OK");
  EXPECT_EQ(Cli("RENAME d c"), "OK");
  EXPECT_EQ(Cli("TTL c"), "(integer) -1");
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 1");
}

TEST_F(KeyTest, DeletingOrRenamingAHugeColdKeyReadsOnlyHeaders) {
  LoadHash("h", 20000);
  LoadList("l", Numbered("element", 0, 50000));
  EXPECT_LE(ColdReads("RENAME h renamed", "OK"), 2U);
  EXPECT_EQ(Cli("HGET renamed f12345"), R"("f12345")");
  EXPECT_LE(ColdReads("RENAME l renamed", "OK"), 2U);
  EXPECT_EQ(Cli("LINDEX renamed 12345"), R"("element12345")");
  EXPECT_EQ(ColdReads("DEL renamed", "(integer) 1"), 1U);
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
}

TEST_F(KeyTest, CopyReplacesOnlyWhenAsked) {
  EXPECT_EQ(Cli("COPY a b"), "(integer) 0");
  EXPECT_EQ(Cli("SET a 1 EX 100"), "OK");
  EXPECT_EQ(Cli("COPY a a"), "(error) ERR source and destination objects are the same");
  EXPECT_EQ(Cli("COPY a b DB 16"), "(error) ERR DB index is out of range");
  EXPECT_EQ(Cli("COPY a b DB x"), kNotIntegerReply);
  EXPECT_EQ(Cli("COPY a b DB"), kSyntaxReply);
  EXPECT_EQ(Cli("RPUSH b x"), "(integer) 1");
  EXPECT_EQ(Cli("COPY a b"), "(integer) 0");
  EXPECT_EQ(Cli("COPY a b REPLACE"), "(integer) 1");
  EXPECT_EQ(Cli("TTL b"), "(integer) 100");
  EXPECT_EQ(Cli("COPY a a DB 1"), "(integer) 1");
  EXPECT_EQ(Cli("INCR a"), "(integer) 2");
  EXPECT_EQ(Cli("GET b"), R"("1")");
  EXPECT_EQ(Cli("SELECT 1"), "OK");
  EXPECT_EQ(Cli("GET a"), R"("1")");
}

TEST_F(KeyTest, ACopyOfALargeValueOutlivesItsSource) {
  LoadHash("h", 3000);
  LoadList("l", Numbered("element", 0, 5000));
  Restart();
  EXPECT_EQ(Cli("HDEL h f0"), "(integer) 1");
  EXPECT_EQ(Cli("COPY h h2"), "(integer) 1");
  EXPECT_EQ(Cli("COPY l l2"), "(integer) 1");
  EXPECT_EQ(Cli("LSET l 2500 changed"), "OK");
  EXPECT_EQ(Cli("DEL h l"), "(integer) 2");
  ASSERT_TRUE(engine().RunUpkeep().ok());
  Crash();
  EXPECT_EQ(Sorted(Strings("HKEYS h2")), Sorted(Numbered("f", 1, 3000)));
  EXPECT_EQ(Strings("LRANGE l2 0 -1"), Numbered("element", 0, 5000));
}

TEST_F(KeyTest, MoveNeverOverwrites) {
  EXPECT_EQ(Cli("MOVE k 1"), "(integer) 0");
  EXPECT_EQ(Cli("SET k first EX 100"), "OK");
  EXPECT_EQ(Cli("MOVE k 0"), "(error) ERR source and destination objects are the same");
  EXPECT_EQ(Cli("MOVE k -1"), "(error) ERR DB index is out of range");
  EXPECT_EQ(Cli("MOVE k 2147483648"),
            "(error) ERR value is out of range, value must between -2147483648 and 2147483647");
  EXPECT_EQ(Cli("MOVE k 1"), "(integer) 1");
  EXPECT_EQ(Cli("SET k second NX"), "OK");
  EXPECT_EQ(Cli("MOVE k 1"), "(integer) 0");
  Crash();
  EXPECT_EQ(Cli("SELECT 1"), "OK");
  EXPECT_EQ(Cli("GET k"), R"("first")");
  EXPECT_EQ(Cli("TTL k"), "(integer) 100");
}

TEST_F(KeyTest, KeysAndScanFilterCachedAndColdKeysAlike) {
  EXPECT_EQ(Cli(R"(MSET user:1 a user:2 b "" c)"), "OK");
  Restart();
  EXPECT_EQ(Cli("RPUSH user:3 x"), "(integer) 1");
  EXPECT_EQ(Cli("DEL user:2"), "(integer) 1");
  EXPECT_EQ(Sorted(Strings("KEYS *")), (Words{"", "user:1", "user:3"}));
  EXPECT_EQ(Cli("KEYS user:[12]"), R"(["user:1"])");
  EXPECT_EQ(Cli("SCAN 0 TYPE LIST COUNT 100"), R"(["0", ["user:3"]])");
  EXPECT_EQ(Cli("SCAN 0 MATCH u* TYPE string COUNT 9223372036854775807"), R"(["0", ["user:1"]])");
  EXPECT_EQ(Cli("SCAN 0 TYPE unheard-of COUNT 100"), R"(["0", []])");
}

TEST_F(KeyTest, ScanRefusesBadCursorsAndOptions) {
  for (const char* cursor : {"", "-1", "x", "1x", "18446744073709551616"}) {
    EXPECT_EQ(Cli(Words{"SCAN", cursor}), "(error) ERR invalid cursor") << cursor;
  }
  EXPECT_EQ(Cli("SCAN 18446744073709551615"), R"(["0", []])");
  EXPECT_EQ(Cli("SCAN 0 COUNT 0"), kSyntaxReply);
  EXPECT_EQ(Cli("SCAN 0 MATCH"), kSyntaxReply);
  EXPECT_EQ(Cli("SCAN 0 NOVALUES"), "(error) ERR NOVALUES option can only be used in HSCAN");
}

TEST_F(KeyTest, ACursorIsAPositionThatOutlivesChangesAndRestarts) {
  const Words lasting = Numbered("lasting", 0, 3000);
  Load({"MSET"}, Doubled(lasting));
  Words found;
  std::string cursor = "0";
  int pages = 0;
  do {
    cursor = ScanPageInto(found, "SCAN " + cursor + " COUNT 100 MATCH lasting*");
    ASSERT_LT(std::stoull(cursor), uint64_t{1} << 53);  // JavaScript clients hold it in a double.
    Load({"MSET"}, Doubled(Numbered("passing", 10 * pages, 10 * pages + 10)));
    Load({"DEL"}, Numbered("passing", 5 * pages, 5 * pages + 5));
    if (++pages == 10) Restart();
  } while (cursor != "0" && pages < 1000);
  EXPECT_GT(pages, 10);
  EXPECT_EQ(Sorted(found), Sorted(lasting));
}

TEST_F(KeyTest, RandomKeyReachesEveryLiveKeyAndNoOther) {
  EXPECT_EQ(Cli("RANDOMKEY"), "(nil)");
  EXPECT_EQ(Cli("MSET a 1 b 2 deleted 3"), "OK");
  EXPECT_EQ(Cli("SET expired v PX 10"), "OK");
  Restart();
  EXPECT_EQ(Cli("SET c 3"), "OK");
  EXPECT_EQ(Cli("DEL deleted"), "(integer) 1");
  AdvanceMs(11);
  std::set<std::string> picked;
  for (int i = 0; i < 200; ++i) picked.insert(Strings("RANDOMKEY").at(0));
  EXPECT_THAT(picked, testing::ElementsAre("a", "b", "c"));
}

}  // namespace
}  // namespace scoria
