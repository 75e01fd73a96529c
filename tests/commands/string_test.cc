#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using StringTest = DataTest;

TEST_F(StringTest, SetReplacesAnyTypeAndItsDeadline) {
  EXPECT_EQ(Cli("GET k"), "(nil)");
  EXPECT_EQ(Cli("RPUSH k a"), "(integer) 1");
  EXPECT_EQ(Cli("EXPIRE k 100"), "(integer) 1");
  EXPECT_EQ(Cli(R"(SET k "")"), "OK");
  EXPECT_EQ(Cli("TTL k"), "(integer) -1");
  Crash();
  EXPECT_EQ(Cli("GET k"), R"("")");
}

TEST_F(StringTest, SetObeysItsConditions) {
  EXPECT_EQ(Cli("SET k a XX"), "(nil)");
  EXPECT_EQ(Cli("SET k b nx"), "OK");
  EXPECT_EQ(Cli("SET k c NX"), "(nil)");
  EXPECT_EQ(Cli("SET k d XX GET"), R"("b")");
  EXPECT_EQ(Cli("SET k e NX GET"), R"("d")");
  EXPECT_EQ(Cli("SETNX k f"), "(integer) 0");
  EXPECT_EQ(Cli("GETSET k g"), R"("d")");
  EXPECT_EQ(Cli("GETDEL k"), R"("g")");
  EXPECT_EQ(Cli("GETDEL k"), "(nil)");
  EXPECT_EQ(Cli("SETNX k h"), "(integer) 1");
  EXPECT_EQ(Cli("GET k"), R"("h")");
}

TEST_F(StringTest, SetTakesEveryFormOfDeadline) {
  EXPECT_EQ(Cli("SET k v EX 1 EX 100"), "OK");
  EXPECT_EQ(Cli("SET k w KEEPTTL"), "OK");
  EXPECT_EQ(Cli("TTL k"), "(integer) 100");
  EXPECT_EQ(Cli("SET k v PX 7000"), "OK");
  EXPECT_EQ(Cli("TTL k"), "(integer) 7");
  EXPECT_EQ(Cli("SET k v EXAT 9000000000"), "OK");
  EXPECT_EQ(Cli("PEXPIRETIME k"), "(integer) 9000000000000");
  EXPECT_EQ(Cli("SET k v PXAT 9000000000123"), "OK");
  EXPECT_EQ(Cli("PEXPIRETIME k"), "(integer) 9000000000123");
  EXPECT_EQ(Cli("SETEX k 20 v"), "OK");
  EXPECT_EQ(Cli("TTL k"), "(integer) 20");
  EXPECT_EQ(Cli("PSETEX k 30000 v"), "OK");
  EXPECT_EQ(Cli("TTL k"), "(integer) 30");
  EXPECT_EQ(Cli("SET k w PXAT 1 GET"), R"("v")");
  EXPECT_EQ(Cli("EXISTS k"), "(integer) 0");
}

TEST_F(StringTest, RefusedSetChangesNothing) {
  EXPECT_EQ(Cli("SET k old"), "OK");
  EXPECT_EQ(Cli("SET k v NX XX"), kSyntaxReply);
  EXPECT_EQ(Cli("SET k v EX 1 PX 1"), kSyntaxReply);
  EXPECT_EQ(Cli("SET k v KEEPTTL EX 1"), kSyntaxReply);
  EXPECT_EQ(Cli("SET k v EX"), kSyntaxReply);
  EXPECT_EQ(Cli("SET k v PERSIST"), kSyntaxReply);
  EXPECT_EQ(Cli("SET k v EX soon bogus"), kSyntaxReply);
  EXPECT_EQ(Cli("SET k v EX soon"), kNotIntegerReply);
  EXPECT_EQ(Cli("SET k v EX 0"), "(error) ERR invalid expire time in 'set' command");
  EXPECT_EQ(Cli("SET k v PX 9223372036854775807"), "(error) ERR invalid expire time in 'set' command");
  EXPECT_EQ(Cli("SETEX k 9223372036854776 v"), "(error) ERR invalid expire time in 'setex' command");
  EXPECT_EQ(Cli("PSETEX k -1 v"), "(error) ERR invalid expire time in 'psetex' command");
  EXPECT_EQ(Cli("GET k"), R"("old")");
}

TEST_F(StringTest, OtherTypesAreRefusedAndKept) {
  EXPECT_EQ(Cli("RPUSH l a"), "(integer) 1");
  for (const char* line : {"GET l", "SET l v GET", "GETSET l v", "GETDEL l", "GETEX l EX 0", "APPEND l v", "STRLEN l",
                           "GETRANGE l 0 1", R"(SETRANGE l 0 "")", "INCR l", "INCRBYFLOAT l x"}) {
    EXPECT_EQ(Cli(line), kWrongTypeReply) << line;
  }
  EXPECT_EQ(Cli("INCRBY l x"), kNotIntegerReply);
  EXPECT_EQ(Cli("LRANGE l 0 -1"), R"(["a"])");
}

TEST_F(StringTest, GetExChangesOnlyTheDeadline) {
  EXPECT_EQ(Cli("GETEX k EX 0"), "(nil)");
  EXPECT_EQ(Cli("SET k v"), "OK");
  EXPECT_EQ(Cli("GETEX k EX 0"), "(error) ERR invalid expire time in 'getex' command");
  EXPECT_EQ(Cli("GETEX k KEEPTTL"), kSyntaxReply);
  EXPECT_EQ(Cli("GETEX k PERSIST EX 5"), kSyntaxReply);
  EXPECT_EQ(Cli("GETEX k EX 50"), R"("v")");
  EXPECT_EQ(Cli("GETEX k"), R"("v")");
  EXPECT_EQ(Cli("TTL k"), "(integer) 50");
  EXPECT_EQ(Cli("GETEX k PERSIST"), R"("v")");
  EXPECT_EQ(Cli("TTL k"), "(integer) -1");
  EXPECT_EQ(Cli("GETEX k EXAT 1"), R"("v")");
  EXPECT_EQ(Cli("EXISTS k"), "(integer) 0");
}

TEST_F(StringTest, SeveralKeysAreSetTogetherOrNotAtAll) {
  EXPECT_EQ(Cli("MSET a 1 b"), "(error) ERR wrong number of arguments for 'mset' command");
  EXPECT_EQ(Cli("MSET a 1 b 2 a 3"), "OK");
  EXPECT_EQ(Cli("MSETNX c 4 b 5"), "(integer) 0");
  EXPECT_EQ(Cli("MSETNX d 6 d 7"), "(integer) 1");
  EXPECT_EQ(Cli("RPUSH l x"), "(integer) 1");
  Crash();
  EXPECT_EQ(Cli("MGET a b c d l"), R"(["3", "2", (nil), "7", (nil)])");
}

TEST_F(StringTest, RangesAreClampedToTheString) {
  EXPECT_EQ(Cli("GETRANGE k 0 -1"), R"("")");
  EXPECT_EQ(Cli("SET k abcdef"), "OK");
  EXPECT_EQ(Cli("GETRANGE k 1 3"), R"("bcd")");
  EXPECT_EQ(Cli("SUBSTR k -2 100"), R"("ef")");
  EXPECT_EQ(Cli("GETRANGE k 0 -100"), R"("a")");
  EXPECT_EQ(Cli("GETRANGE k -100 -200"), R"("")");
  EXPECT_EQ(Cli("GETRANGE k 4 2"), R"("")");
  EXPECT_EQ(Cli("GETRANGE k 6 7"), R"("")");
  EXPECT_EQ(Cli("GETRANGE k -9223372036854775808 9223372036854775807"), R"("abcdef")");
}

TEST_F(StringTest, PartialWritesPadWithZerosAndKeepTheDeadline) {
  EXPECT_EQ(Cli(R"(SETRANGE k 5 "")"), "(integer) 0");
  EXPECT_EQ(Cli("EXISTS k"), "(integer) 0");
  EXPECT_EQ(Cli("SETRANGE k -1 x"), "(error) ERR offset is out of range");
  EXPECT_EQ(Cli(R"(APPEND k "")"), "(integer) 0");
  EXPECT_EQ(Cli("EXPIRE k 100"), "(integer) 1");
  EXPECT_EQ(Cli("SETRANGE k 2 cd"), "(integer) 4");
  EXPECT_EQ(Cli("APPEND k ef"), "(integer) 6");
  EXPECT_EQ(Cli("SETRANGE k 3 X"), "(integer) 6");
  Restart();
  EXPECT_EQ(Strings("GET k"), Words{std::string("\0\0cXef", 6)});
  EXPECT_EQ(Cli("TTL k"), "(integer) 100");
}

TEST_F(StringTest, ALongStringSurvivesEditsAndRestarts) {
  std::string expected;
  for (const std::string& word : Numbered("-", 0, 50000)) expected += word;
  EXPECT_EQ(Cli(Words{"SET", "k", expected}), "OK");
  Restart();
  const std::string patch(20000, 'p');
  expected.replace(12345, patch.size(), patch);
  EXPECT_EQ(Cli("SETRANGE k 12345 " + patch), Integer(std::ssize(expected)));
  expected += patch;
  EXPECT_EQ(Cli("APPEND k " + patch), Integer(std::ssize(expected)));
  Crash();
  EXPECT_TRUE(Strings("GET k") == Words{expected});
  EXPECT_EQ(Strings("GETRANGE k 100000 100009"), Words{expected.substr(100000, 10)});
}

TEST_F(StringTest, TheLongestStringIsSparseAndNeverReadWhole) {
  constexpr std::string_view kTooLong = "(error) ERR string exceeds maximum allowed size (proto-max-bulk-len)";
  EXPECT_EQ(Cli("SETRANGE k 536870912 x"), kTooLong);
  EXPECT_EQ(Cli("SETRANGE k 9223372036854775807 x"), kTooLong);
  EXPECT_EQ(Cli("EXISTS k"), "(integer) 0");
  EXPECT_EQ(Cli("SETRANGE k 536870911 x"), "(integer) 536870912");
  EXPECT_EQ(Cli("APPEND k y"), kTooLong);
  EXPECT_LE(ColdReads("GETRANGE k -1 -1", R"("x")"), 4U);
  EXPECT_LE(ColdReads("INCR k", kNotIntegerReply), 2U);
  EXPECT_LE(ColdReads("INCRBYFLOAT k 1", "(error) ERR value is not a valid float"), 2U);
  EXPECT_LT(engine().Stats().table_bytes, 1U << 20);
}

TEST_F(StringTest, ACounterKeepsItsDeadlineAsItsLengthChanges) {
  EXPECT_EQ(Cli("SET n 1 EX 100"), "OK");
  EXPECT_EQ(Cli("GET n"), R"("1")");
  EXPECT_EQ(Cli("INCR n"), "(integer) 2");
  EXPECT_EQ(Cli("TTL n"), "(integer) 100");
  Restart();
  EXPECT_EQ(Cli("INCRBY n 998"), "(integer) 1000");
  EXPECT_EQ(Cli("DECRBY n 1001"), "(integer) -1");
  EXPECT_EQ(Cli("DECR n"), "(integer) -2");
  Crash();
  EXPECT_EQ(Cli("GET n"), R"("-2")");
  EXPECT_EQ(Cli("TTL n"), "(integer) 100");
}

TEST_F(StringTest, OnlyCanonicalIntegersAreCounters) {
  for (const char* text : {"", " 1", "1 ", "+1", "01", "-0", "-", "1.0", "0x1", "9223372036854775808"}) {
    EXPECT_EQ(Cli(Words{"SET", "n", text}), "OK");
    EXPECT_EQ(Cli("INCR n"), kNotIntegerReply) << text;
    EXPECT_EQ(Cli(Words{"INCRBY", "fresh", text}), kNotIntegerReply) << text;
  }
  EXPECT_EQ(Cli("EXISTS fresh"), "(integer) 0");
}

TEST_F(StringTest, CountersNeverWrapAround) {
  EXPECT_EQ(Cli("INCRBY high 9223372036854775807"), "(integer) 9223372036854775807");
  EXPECT_EQ(Cli("INCR high"), "(error) ERR increment or decrement would overflow");
  EXPECT_EQ(Cli("INCRBY low -9223372036854775808"), "(integer) -9223372036854775808");
  EXPECT_EQ(Cli("DECR low"), "(error) ERR increment or decrement would overflow");
  EXPECT_EQ(Cli("DECRBY zero -9223372036854775808"), "(error) ERR decrement would overflow");
  EXPECT_EQ(Cli("MGET high low zero"), R"(["9223372036854775807", "-9223372036854775808", (nil)])");
}

TEST_F(StringTest, FloatCountersAreWrittenPlainly) {
  EXPECT_EQ(Cli("INCRBYFLOAT n inf"), "(error) ERR increment would produce NaN or Infinity");
  for (const char* text : {"", " 1", "1 ", "nan", "1e5000", "1e-5000", "one"}) {
    EXPECT_EQ(Cli(Words{"INCRBYFLOAT", "n", text}), "(error) ERR value is not a valid float") << text;
  }
  EXPECT_EQ(Cli("EXISTS n"), "(integer) 0");
  EXPECT_EQ(Cli("INCRBYFLOAT n 10.50"), R"("10.5")");
  EXPECT_EQ(Cli("INCRBYFLOAT n 0.1"), R"("10.6")");
  EXPECT_EQ(Cli("INCRBYFLOAT m 5e3"), R"("5000")");
  EXPECT_EQ(Cli("INCRBYFLOAT m -0x10"), R"("4984")");
  EXPECT_EQ(Cli("INCR m"), "(integer) 4985");
  EXPECT_EQ(Cli("INCRBYFLOAT tiny -1e-30"), R"("0")");
}

}  // namespace
}  // namespace scoria
