#include <fmt/core.h>

#include "engine/txn/core.h"
#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kInvalidIdReply = "(error) ERR Invalid stream ID specified as stream command argument";
constexpr std::string_view kNotAboveTopReply =
    "(error) ERR The ID specified in XADD is equal or smaller than the target stream top item";

class StreamTest : public DataTest {
 protected:
  // Entries from `first`-0 to `last`-0, each with "f" set to `value`.
  void Add(const std::string& key, int first, int last, const std::string& value = "v") {
    for (int ms = first; ms <= last; ++ms) {
      ASSERT_EQ(Cli({"XADD", key, std::to_string(ms), "f", value}), fmt::format(R"("{}-0")", ms));
    }
  }

  // How such entries are shown.
  static std::string Entries(const std::vector<int>& times, const std::string& value = "v") {
    std::string shown;
    for (const int ms : times) shown += fmt::format(R"({}["{}-0", ["f", "{}"]])", shown.empty() ? "" : ", ", ms, value);
    return '[' + shown + ']';
  }

  static std::string Served(const std::string& key, const std::vector<int>& times) {
    return fmt::format(R"([["{}", {}]])", key, Entries(times));
  }

  // The value after the first `name` in a reply.
  std::string Field(const std::string& line, const std::string& name) {
    const Words words = Strings(line);
    const auto found = std::find(words.begin(), words.end(), name);
    return found == words.end() ? "no such field" : found[1];
  }
};

TEST_F(StreamTest, IdsOnlyRise) {
  EXPECT_EQ(Cli("XADD s 0-0 f v"), "(error) ERR The ID specified in XADD must be greater than 0-0");
  EXPECT_EQ(Cli("XADD s NOMKSTREAM * f v"), "(nil)");
  EXPECT_EQ(Cli("XADD s 1-x f v"), kInvalidIdReply);
  EXPECT_EQ(Cli("XADD s * f v g"), "(error) ERR wrong number of arguments for 'xadd' command");
  EXPECT_EQ(Cli("EXISTS s"), Integer(0));
  EXPECT_EQ(Cli("XADD s 0-* f v"), R"("0-1")");
  EXPECT_EQ(Cli("XADD s 7-* f v"), R"("7-0")");
  EXPECT_EQ(Cli("XADD s 7-* f v"), R"("7-1")");
  EXPECT_EQ(Cli("XADD s 7-1 f v"), kNotAboveTopReply);
  EXPECT_EQ(Cli("XADD s 6-* f v"), kNotAboveTopReply);
  EXPECT_EQ(Cli("XADD s * f v"), fmt::format(R"("{}-0")", NowMs()));
  Crash();
  AdvanceMs(-5);
  EXPECT_EQ(Cli("XADD s * f v"), fmt::format(R"("{}-1")", NowMs() + 5));
  EXPECT_EQ(Cli("XLEN s"), Integer(5));
  EXPECT_EQ(Cli("TYPE s"), "stream");
}

TEST_F(StreamTest, IdsCarryAndRunOut) {
  Cli("XADD s 18446744073709551614-18446744073709551615 f v");
  EXPECT_EQ(Cli("XADD s 18446744073709551614-* f v"), kNotAboveTopReply);
  EXPECT_EQ(Cli("XADD s * f v"), R"("18446744073709551615-0")");
  Cli("XADD s 18446744073709551615-18446744073709551615 f v");
  EXPECT_EQ(Cli("XADD s * f v"), "(error) ERR The stream has exhausted the last possible ID, unable to add more items");
  EXPECT_EQ(Cli("XRANGE s + +"), R"([["18446744073709551615-18446744073709551615", ["f", "v"]]])");
  EXPECT_EQ(Cli("XREAD STREAMS s $"), "(nil)");
}

TEST_F(StreamTest, RangesRunBothWays) {
  EXPECT_EQ(Cli("XRANGE s - + COUNT 0"), "[]");
  Add("s", 1, 5);
  EXPECT_EQ(Cli("XRANGE s 2 4"), Entries({2, 3, 4}));
  EXPECT_EQ(Cli("XRANGE s (2-0 (4-0"), Entries({3}));
  EXPECT_EQ(Cli("XRANGE s - + COUNT 2"), Entries({1, 2}));
  EXPECT_EQ(Cli("XREVRANGE s 4 - COUNT 2"), Entries({4, 3}));
  EXPECT_EQ(Cli("XRANGE s 4 2"), "[]");
  EXPECT_EQ(Cli("XRANGE s - + COUNT 0"), "(nil)");
  EXPECT_EQ(Cli("XRANGE s - (0-0"), "(error) ERR invalid end ID for the interval");
  EXPECT_EQ(Cli("XRANGE s (- +"), kInvalidIdReply);
  EXPECT_EQ(Cli("XRANGE s - + COUNT"), kSyntaxReply);
}

TEST_F(StreamTest, AnEmptiedStreamKeepsItsLastId) {
  Add("s", 1, 3);
  EXPECT_EQ(Cli("XDEL s 1 x"), kInvalidIdReply);
  EXPECT_EQ(Cli("XDEL s 1 3 3 9"), Integer(2));
  EXPECT_EQ(Cli("XTRIM s MAXLEN 0"), Integer(1));
  Restart();
  EXPECT_EQ(Cli("XADD s 3 f v"), kNotAboveTopReply);
  EXPECT_EQ(Cli("XINFO STREAM s"),
            R"(["length", (integer) 0, "radix-tree-keys", (integer) 0, "radix-tree-nodes", (integer) 1, )"
            R"("last-generated-id", "3-0", "max-deleted-entry-id", "3-0", "entries-added", (integer) 3, )"
            R"("recorded-first-entry-id", "0-0", "groups", (integer) 0, "first-entry", (nil), "last-entry", (nil)])");
}

TEST_F(StreamTest, SetIdKeepsTheCountersPlausible) {
  EXPECT_EQ(Cli("XSETID s 1"), "(error) ERR no such key");
  Add("s", 1, 3);
  EXPECT_THAT(Cli("XSETID s 2"), HasSubstr("smaller than the target stream top item"));
  EXPECT_THAT(Cli("XSETID s 9 ENTRIESADDED 2"), HasSubstr("smaller than the target stream length"));
  EXPECT_THAT(Cli("XSETID s 9 MAXDELETEDID 10"), HasSubstr("smaller than the provided max_deleted_entry_id"));
  EXPECT_EQ(Cli("XSETID s 9 ENTRIESADDED 20 MAXDELETEDID 8"), "OK");
  EXPECT_THAT(Cli("XSETID s 7"), HasSubstr("smaller than current max_deleted_entry_id"));
  EXPECT_EQ(Cli("XADD s 9-* f v"), R"("9-1")");
  EXPECT_EQ(Field("XINFO STREAM s", "entries-added"), "21");
}

TEST_F(StreamTest, ExactTrimmingStopsAtTheThreshold) {
  Add("s", 1, 9);
  EXPECT_EQ(Cli("XTRIM s MINID 3"), Integer(2));
  EXPECT_EQ(Cli("XTRIM s MAXLEN = 4"), Integer(3));
  EXPECT_EQ(Cli("XADD s MAXLEN 2 10 f v"), R"("10-0")");
  EXPECT_EQ(Cli("XRANGE s - +"), Entries({9, 10}));
  EXPECT_EQ(Cli("XTRIM s MAXLEN -1"), "(error) ERR The MAXLEN argument must be >= 0.");
  EXPECT_THAT(Cli("XTRIM s MAXLEN 1 LIMIT 5"), HasSubstr("LIMIT cannot be used without the special ~ option"));
  EXPECT_THAT(Cli("XTRIM s MAXLEN 1 MINID 1"), HasSubstr("at the same time are not compatible"));
}

TEST_F(StreamTest, ApproximateTrimmingTakesWholeSteps) {
  Add("s", 1, 1050);
  EXPECT_EQ(Cli("XTRIM s MAXLEN ~ 951"), Integer(0));
  EXPECT_EQ(Cli("XTRIM s MAXLEN ~ 800"), Integer(200));
  EXPECT_EQ(Cli("XTRIM s MAXLEN ~ 0 LIMIT 99"), Integer(0));
  EXPECT_EQ(Cli("XTRIM s MAXLEN ~ 0 LIMIT 199"), Integer(100));
  EXPECT_EQ(Cli("XTRIM s MAXLEN 720"), Integer(30));
  EXPECT_EQ(Cli("XTRIM s MINID ~ 500"), Integer(70));
  EXPECT_EQ(Cli("XADD s MAXLEN ~ 400 1051 f v"), R"("1051-0")");
  EXPECT_EQ(Cli("XLEN s"), Integer(451));
  EXPECT_EQ(Cli("XTRIM s MAXLEN ~ 0 LIMIT 0"), Integer(451));

  Add("wide", 1, 10, std::string(5000, 'v'));
  EXPECT_EQ(Cli("XTRIM wide MAXLEN ~ 3"), Integer(7));
}

TEST_F(StreamTest, ReadGivesWhatFollowsEachId) {
  Add("a", 1, 3);
  Add("b", 1, 2);
  EXPECT_EQ(Cli("XREAD STREAMS a missing b 1 0 2"), Served("a", {2, 3}));
  EXPECT_EQ(Cli("XREAD STREAMS a b $ +"), Served("b", {2}));
  EXPECT_EQ(Cli("XREAD COUNT 1 BLOCK 5 STREAMS a 0"), Served("a", {1}));
  EXPECT_EQ(Cli("XREAD BLOCK -1 STREAMS a 0"), "(error) ERR timeout is negative");
  EXPECT_EQ(Cli("XREAD BLOCK 1.5 STREAMS a 0"), "(error) ERR timeout is not an integer or out of range");
  EXPECT_EQ(Cli("XREAD BLOCK 9223372036854775807 STREAMS a 0"), "(error) ERR timeout is out of range");
  EXPECT_THAT(Cli("XREAD STREAMS a b 0"), StartsWith("(error) ERR Unbalanced 'xread' list of streams"));
  EXPECT_EQ(Cli("COMMAND GETKEYS XREAD COUNT 1 STREAMS a b 0 0"), R"(["a", "b"])");
  Cli("HELLO 3");
  EXPECT_EQ(Cli("XREAD STREAMS a b 2 1"), fmt::format(R"({{"a": {}, "b": {}}})", Entries({3}), Entries({2})));
}

TEST_F(StreamTest, AGroupSharesEntriesOutAndSurvivesACrash) {
  EXPECT_THAT(Cli("XGROUP CREATE s g 0"), StartsWith("(error) ERR The XGROUP subcommand requires the key to exist"));
  EXPECT_EQ(Cli("XGROUP CREATE s g $ MKSTREAM"), "OK");
  EXPECT_EQ(Cli("XGROUP CREATE s g 0"), "(error) BUSYGROUP Consumer Group name already exists");
  Add("s", 1, 5);
  EXPECT_EQ(Cli("XREADGROUP GROUP g bo COUNT 2 STREAMS s >"), Served("s", {1, 2}));
  EXPECT_EQ(Cli("XREADGROUP GROUP g al COUNT 2 STREAMS s >"), Served("s", {3, 4}));
  EXPECT_EQ(Cli("XREADGROUP GROUP g cy NOACK STREAMS s >"), Served("s", {5}));
  EXPECT_EQ(Cli("XACK s g 1 1 5"), Integer(1));
  Crash();
  AdvanceMs(7);
  EXPECT_EQ(Cli("XREADGROUP GROUP g bo STREAMS s >"), "(nil)");
  EXPECT_EQ(Cli("XPENDING s g"), R"([(integer) 3, "2-0", "4-0", [["al", "2"], ["bo", "1"]]])");
  Cli("XDEL s 4");
  EXPECT_EQ(Cli("XREADGROUP GROUP g al STREAMS s 0"), R"([["s", [["3-0", ["f", "v"]], ["4-0", (nil)]]]])");
  EXPECT_EQ(Cli("XPENDING s g - + 9 al"),
            R"([["3-0", "al", (integer) 0, (integer) 2], ["4-0", "al", (integer) 7, (integer) 1]])");
  EXPECT_EQ(Cli("XPENDING s g IDLE 7 (2 + 9"), R"([["4-0", "al", (integer) 7, (integer) 1]])");
  EXPECT_EQ(Cli("XGROUP DELCONSUMER s g al"), Integer(2));
  EXPECT_EQ(Cli("XGROUP CREATECONSUMER s g bo"), Integer(0));
  EXPECT_EQ(Cli("XINFO CONSUMERS s g"),
            R"([["name", "bo", "pending", (integer) 1, "idle", (integer) 0, "inactive", (integer) 7], )"
            R"(["name", "cy", "pending", (integer) 0, "idle", (integer) 7, "inactive", (integer) -1]])");
  EXPECT_EQ(Cli("XGROUP SETID s g 0"), "OK");
  EXPECT_EQ(Cli("XREADGROUP GROUP g cy COUNT 2 STREAMS s >"), Served("s", {1, 2}));
  EXPECT_EQ(Cli("XPENDING s g"), R"([(integer) 2, "1-0", "2-0", [["cy", "2"]]])");
  EXPECT_EQ(Cli("XGROUP DESTROY s g"), Integer(1));
  EXPECT_EQ(Cli("XPENDING s g"), "(error) NOGROUP No such key 's' or consumer group 'g'");
}

TEST_F(StreamTest, ARefusedReadDeliversNothing) {
  Add("s", 1, 1);
  Cli("XGROUP CREATE s g 0");
  Cli("SET text v");
  EXPECT_EQ(Cli("XREADGROUP GROUP g al STREAMS s text > >"), kWrongTypeReply);
  EXPECT_THAT(Cli("XREADGROUP GROUP g al STREAMS s missing > >"), StartsWith("(error) NOGROUP"));
  EXPECT_EQ(Cli("XINFO CONSUMERS s g"), "[]");
  EXPECT_EQ(Cli("XREADGROUP GROUP g al STREAMS s s > >"), Served("s", {1}));
}

TEST_F(StreamTest, OnlyIdleEntriesAreClaimed) {
  Add("s", 1, 6);
  Cli("XGROUP CREATE s g 0");
  Cli("XREADGROUP GROUP g al COUNT 5 STREAMS s >");
  AdvanceMs(99);
  EXPECT_EQ(Cli("XCLAIM s g bo 100 1"), "[]");
  AdvanceMs(1);
  EXPECT_EQ(Cli("XCLAIM s g bo 100 1 6"), Entries({1}));
  EXPECT_EQ(Cli("XCLAIM s g bo 100 6 7 FORCE JUSTID IDLE 30 RETRYCOUNT 8 LASTID 6"), R"(["6-0"])");
  EXPECT_EQ(Cli("XPENDING s g - + 9 bo"),
            R"([["1-0", "bo", (integer) 0, (integer) 2], ["6-0", "bo", (integer) 30, (integer) 8]])");
  EXPECT_EQ(Cli("XCLAIM s g bo 0 1 SOON"), "(error) ERR Unrecognized XCLAIM option 'SOON'");
  Cli("XDEL s 2 4");
  EXPECT_EQ(Cli("XAUTOCLAIM s g cy 100 - COUNT 3"), R"(["5-0", )" + Entries({3}) + R"(, ["2-0", "4-0"]])");
  EXPECT_EQ(Cli("XAUTOCLAIM s g cy 100 5-0 JUSTID"), R"(["0-0", ["5-0"], []])");
  EXPECT_EQ(Cli("XPENDING s g"), R"([(integer) 4, "1-0", "6-0", [["bo", "2"], ["cy", "2"]]])");
}

TEST_F(StreamTest, LagIsUnknownWhileADeletionLiesAhead) {
  Add("s", 1, 5);
  Cli("XGROUP CREATE s g 0");
  EXPECT_EQ(Cli("XINFO GROUPS s"), R"([["name", "g", "consumers", (integer) 0, "pending", (integer) 0, )"
                                   R"("last-delivered-id", "0-0", "entries-read", (nil), "lag", (integer) 5]])");
  Cli("XREADGROUP GROUP g al COUNT 2 STREAMS s >");
  EXPECT_EQ(Field("XINFO GROUPS s", "lag"), "3");
  Cli("XDEL s 4");
  EXPECT_EQ(Field("XINFO GROUPS s", "lag"), "(nil)");
  Cli("XREADGROUP GROUP g al STREAMS s >");
  EXPECT_EQ(Field("XINFO GROUPS s", "lag"), "0");
  EXPECT_EQ(Field("XINFO STREAM s FULL", "entries-read"), "5");
  EXPECT_EQ(Field("XINFO STREAM s FULL COUNT 1", "pel-count"), "4");
  EXPECT_EQ(Field("XINFO STREAM s FULL", "seen-time"), std::to_string(NowMs()));
}

TEST_F(StreamTest, ColdReadsGrowWithTheLogarithmOfTheLength) {
  const std::string value(200, 'v');
  for (const auto& [key, length] : {std::pair("short", 200), std::pair("long", 20'000)}) {
    Add(key, 1, length, value);
    Cli({"XGROUP", "CREATE", key, "g", "0"});
    Cli({"XREADGROUP", "GROUP", "g", "al", "STREAMS", key, ">"});
  }
  // A hundred times the entries add a level or two to each tree.
  const uint64_t range_reads = ColdReads("XRANGE short 100 + COUNT 2", Entries({100, 101}, value));
  EXPECT_GT(range_reads, 0U);
  EXPECT_LE(ColdReads("XRANGE long 9000 + COUNT 2", Entries({9000, 9001}, value)), range_reads + 2);
  EXPECT_LE(ColdReads("XPENDING long g", R"([(integer) 20000, "1-0", "20000-0", [["al", "20000"]]])"), 3U);
  EXPECT_LE(ColdReads("XPENDING long g 9000 + 1 al", R"([["9000-0", "al", (integer) 0, (integer) 1]])"), 7U);
  EXPECT_LE(ColdReads("XACK long g 9000", Integer(1)), 7U);
}

constexpr size_t kSmallTransactionBytes = 3 << 20;

TEST_F(StreamTest, MoreIsTrimmedThanATransactionCanStage) {
  const std::string value(1300, 'v');
  Add("s", 1, 16'000, value);
  Cli("XGROUP CREATE s g 0");
  Cli("XREADGROUP GROUP g al COUNT 1 STREAMS s >");
  Cli("PEXPIRE s 5000");
  engine().core().max_transaction_bytes = kSmallTransactionBytes;
  EXPECT_EQ(Cli("XTRIM s MAXLEN 5000"), Integer(11'000));
  EXPECT_EQ(Cli("XRANGE s - + COUNT 1"), Entries({11'001}, value));
  EXPECT_EQ(Cli("XTRIM s MAXLEN 2"), Integer(4998));
  Crash();
  EXPECT_EQ(Cli("XRANGE s - +"), Entries({15'999, 16'000}, value));
  EXPECT_EQ(Cli("XPENDING s g"), R"([(integer) 1, "1-0", "1-0", [["al", "1"]]])");
  EXPECT_EQ(Field("XINFO STREAM s", "entries-added"), "16000");
  EXPECT_EQ(Cli("PTTL s"), Integer(5000));
}

TEST_F(StreamTest, PendingListsOutgrowWhatATransactionCanStage) {
  // With this name each pending entry fills a page.
  const std::string hoarder(700, 'h');
  constexpr int kEntries = 10'000;
  Add("s", 1, kEntries);
  Cli("XGROUP CREATE s other 0");
  Cli("XREADGROUP GROUP other al COUNT 1 STREAMS s >");
  Cli("XGROUP CREATE s g 0");
  engine().core().max_transaction_bytes = kSmallTransactionBytes;
  EXPECT_EQ(Strings("XREADGROUP GROUP g " + hoarder + " STREAMS s >").size(), 1U + 3 * kEntries);
  EXPECT_EQ(Cli("COPY s copy"), Integer(1));
  EXPECT_EQ(Cli("XCLAIM s g al 0 777 JUSTID"), R"(["777-0"])");
  EXPECT_EQ(Cli("XGROUP DELCONSUMER s g " + hoarder), Integer(kEntries - 1));
  EXPECT_EQ(Cli("XGROUP DESTROY copy g"), Integer(1));
  Crash();
  EXPECT_EQ(Cli("XPENDING s g"), R"([(integer) 1, "777-0", "777-0", [["al", "1"]]])");
  EXPECT_EQ(Field("XINFO STREAM copy", "groups"), "1");
  for (const std::string key : {"s", "copy"}) {
    EXPECT_EQ(Cli("XPENDING " + key + " other"), R"([(integer) 1, "1-0", "1-0", [["al", "1"]]])");
    EXPECT_EQ(Cli("XLEN " + key), Integer(kEntries));
  }
}

}  // namespace
}  // namespace scoria
