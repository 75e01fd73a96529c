#include <map>
#include <random>
#include <set>

#include "engine/structures/map.h"
#include "engine/txn/transaction.h"
#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class HashExpiryTest : public DataTest {
 protected:
  // Gives the fields from f<first> up to but not including f<end> a time to live.
  void ExpireFields(const std::string& key, int first, int end, int64_t after_ms) {
    for (; first < end; first += 1000) {
      const Words fields = Numbered("f", first, std::min(end, first + 1000));
      Load({"HPEXPIRE", key, std::to_string(after_ms), "FIELDS", std::to_string(fields.size())}, fields);
    }
  }

  void RunUpkeep() { ASSERT_TRUE(engine().RunUpkeep().ok()); }

  // How many fields take up room, expired or not.
  uint64_t StoredFields(std::string_view name) {
    Transaction txn(engine().core());
    while (true) {
      txn.Begin(0, Pace::kWorker);
      const Result<Key*> key = txn.Open(name);
      if (key.ok()) return Map(**key).size();
      if (!txn.Abandon(key.status()).is_retry()) throw std::runtime_error("the key cannot be read");
    }
  }

  Words Walk(const std::string& key) {
    Words found;
    std::string cursor = "0";
    do {
      cursor = ScanPageInto(found, "HSCAN " + key + " " + cursor + " COUNT 150 NOVALUES");
    } while (cursor != "0");
    return Sorted(found);
  }
};

TEST_F(HashExpiryTest, AFieldLastsThroughTheMillisecondOfItsDeadline) {
  EXPECT_EQ(Cli("HSET h a 1 b 2"), Integer(2));
  EXPECT_EQ(Cli("HPEXPIRE h 1001 FIELDS 2 a z"), "[(integer) 1, (integer) -2]");
  EXPECT_THAT(Strings("HTTL h FIELDS 3 a b z"), ElementsAre("2", "-1", "-2"));
  EXPECT_THAT(Strings("HEXPIRETIME h FIELDS 1 a"), ElementsAre(std::to_string(NowMs() / 1000 + 2)));
  EXPECT_THAT(Strings("HPEXPIRETIME h FIELDS 1 a"), ElementsAre(std::to_string(NowMs() + 1001)));
  EXPECT_EQ(Cli("TTL h"), Integer(-1));
  Crash();
  AdvanceMs(1001);
  EXPECT_THAT(Strings("HPTTL h FIELDS 1 a"), ElementsAre("0"));
  EXPECT_EQ(Cli("HGET h a"), R"("1")");
  AdvanceMs(1);
  EXPECT_EQ(Cli("HLEN h"), Integer(1));
  EXPECT_EQ(Cli("HGETALL h"), R"(["b", "2"])");
  EXPECT_THAT(Strings("HTTL h FIELDS 1 a"), ElementsAre("-2"));
}

TEST_F(HashExpiryTest, ConditionsAreJudgedFieldByField) {
  EXPECT_EQ(Cli("HSET h a 1 b 2"), Integer(2));
  EXPECT_THAT(Strings("HEXPIRE h 100 NX FIELDS 2 a a"), ElementsAre("1", "0"));
  EXPECT_THAT(Strings("HEXPIRE h 200 XX FIELDS 2 a b"), ElementsAre("1", "0"));
  EXPECT_THAT(Strings("HEXPIRE h 200 GT FIELDS 2 a b"), ElementsAre("0", "0"));
  EXPECT_THAT(Strings("HEXPIRE h 300 LT FIELDS 2 a b"), ElementsAre("0", "1"));
  EXPECT_THAT(Strings("HPERSIST h FIELDS 3 a a z"), ElementsAre("1", "-1", "-2"));
  EXPECT_THAT(Strings("HEXPIREAT h 0 GT FIELDS 1 b"), ElementsAre("0"));
  EXPECT_THAT(Strings("HEXPIRE h 0 FIELDS 3 a b a"), ElementsAre("2", "2", "-2"));
  EXPECT_EQ(Cli("EXISTS h"), Integer(0));
}

TEST_F(HashExpiryTest, BadRequestsChangeNothing) {
  EXPECT_EQ(Cli("HSET h a 1"), Integer(1));
  EXPECT_EQ(Cli("SET s v"), "OK");
  EXPECT_EQ(Cli("HEXPIRE s x y z w"), kWrongTypeReply);
  EXPECT_EQ(Cli("HEXPIRE h x FIELDS 1 a"), kNotIntegerReply);
  EXPECT_EQ(Cli("HEXPIRE h -1 FIELDS 1 a"), "(error) ERR invalid expire time, must be >= 0");
  EXPECT_EQ(Cli("HPEXPIREAT h 70368744177664 FIELDS 1 a"), "(error) ERR invalid expire time in 'hpexpireat' command");
  EXPECT_THAT(Cli("HEXPIRE h 1 NX XX FIELDS 1 a"), HasSubstr("FIELDS is missing"));
  EXPECT_THAT(Cli("HGETDEL h FIELDS 1 a b"), HasSubstr("must match the number of arguments"));
  EXPECT_EQ(Cli("HGETEX s x y z"), kWrongTypeReply);
  EXPECT_EQ(Cli("HGETEX h FIELDS 1 a EX"), "(error) ERR missing expire time");
  EXPECT_EQ(Cli("HGETEX h FIELDS 2 a"), "(error) ERR wrong number of arguments");
  EXPECT_EQ(Cli("HGETEX h PERSIST FIELDS a"), "(error) ERR invalid number of fields");
  EXPECT_EQ(Cli("HGETEX h EX 1 PERSIST FIELDS 1 a"),
            "(error) ERR Only one of EX, PX, EXAT, PXAT or PERSIST arguments can be specified");
  EXPECT_EQ(Cli("HSETEX s x y z w"), "(error) ERR unknown argument: x");
  EXPECT_EQ(Cli("HSETEX h FIELDS 0 a 2"), "(error) ERR invalid number of fields");
  EXPECT_EQ(Cli("HSETEX h FIELDS 1 a 2 FIELDS 1 b 2"), "(error) ERR FIELDS keyword specified multiple times");
  EXPECT_EQ(Cli("HSETEX h FNX FXX FIELDS 1 a 2"), "(error) ERR Only one of FXX or FNX arguments can be specified");
  EXPECT_EQ(Cli("HGETALL h"), R"(["a", "1"])");
  EXPECT_THAT(Strings("HTTL h FIELDS 1 a"), ElementsAre("-1"));
}

TEST_F(HashExpiryTest, ReplacingAValueClearsItsDeadlineAndAddingToItDoesNot) {
  EXPECT_EQ(Cli("HSETEX h EX 100 FIELDS 6 a 1 b 1 c 1 d 1 e 1 f 1"), Integer(1));
  EXPECT_EQ(Cli("HSET h a 2"), Integer(0));
  EXPECT_EQ(Cli("HINCRBY h b 1"), Integer(2));
  EXPECT_EQ(Cli("HINCRBYFLOAT h c 0.5"), R"("1.5")");
  EXPECT_EQ(Cli("HSETNX h d 2"), Integer(0));
  EXPECT_EQ(Cli("HDEL h e"), Integer(1));
  EXPECT_EQ(Cli("HINCRBY h e 1"), Integer(1));
  EXPECT_EQ(Cli("HSETEX h FIELDS 1 f 2"), Integer(1));
  EXPECT_EQ(Cli("HSETEX h KEEPTTL FIELDS 2 d 3 g 1"), Integer(1));
  Restart();
  EXPECT_THAT(Strings("HTTL h FIELDS 7 a b c d e f g"), ElementsAre("-1", "100", "100", "100", "-1", "-1", "-1"));
}

TEST_F(HashExpiryTest, HSetExStoresAllItsFieldsOrNone) {
  EXPECT_EQ(Cli("HSETEX h FXX FIELDS 1 a 1"), Integer(0));
  EXPECT_EQ(Cli("HSETEX h EX 0 FIELDS 1 a 1"), Integer(1));
  EXPECT_EQ(Cli("EXISTS h"), Integer(0));
  EXPECT_EQ(Cli("HSETEX h FIELDS 2 a 1 a 2 PX 500 FNX"), Integer(1));
  EXPECT_EQ(Cli("HSETEX h FNX FIELDS 2 b 1 a 3"), Integer(0));
  EXPECT_EQ(Cli("HSETEX h FXX FIELDS 2 a 3 b 1"), Integer(0));
  EXPECT_EQ(Cli("HGETALL h"), R"(["a", "2"])");
  EXPECT_THAT(Strings("HPTTL h FIELDS 1 a"), ElementsAre("500"));
  EXPECT_EQ(Cli("HSETEX h FXX PXAT 0 FIELDS 1 a 4"), Integer(1));
  EXPECT_EQ(Cli("EXISTS h"), Integer(0));
}

TEST_F(HashExpiryTest, HGetExAndHGetDelAnswerBeforeTheyChangeAField) {
  EXPECT_EQ(Cli("HSET h a 1 b 2 c 3"), Integer(3));
  EXPECT_EQ(Cli("HGETEX h EX 10 FIELDS 3 a b z"), R"(["1", "2", (nil)])");
  EXPECT_EQ(Cli("HGETEX h FIELDS 1 a"), R"(["1"])");
  EXPECT_EQ(Cli("HGETEX h PERSIST FIELDS 1 b"), R"(["2"])");
  EXPECT_THAT(Strings("HTTL h FIELDS 3 a b z"), ElementsAre("10", "-1", "-2"));
  EXPECT_EQ(Cli("HGETEX h PXAT 0 FIELDS 2 c c"), R"(["3", (nil)])");
  EXPECT_EQ(Cli("HGETDEL h FIELDS 3 a b a"), R"(["1", "2", (nil)])");
  EXPECT_EQ(Cli("EXISTS h"), Integer(0));
}

TEST_F(HashExpiryTest, TheSweeperFollowsDeadlinesThroughRenameCopyAndMove) {
  for (const int size : {4, 1400}) {
    LoadHash("h", size);
    ExpireFields("h", 0, size / 2, 1000);
    ExpireFields("h", size / 2, size, 2000);
    EXPECT_EQ(Cli("COPY h copied"), Integer(1));
    EXPECT_EQ(Cli("COPY h moved"), Integer(1));
    EXPECT_EQ(Cli("MOVE moved 1"), Integer(1));
    EXPECT_EQ(Cli("RENAME h renamed"), "OK");
    Restart();
    AdvanceMs(1001);
    RunUpkeep();
    EXPECT_EQ(StoredFields("copied"), size / 2);
    EXPECT_EQ(StoredFields("renamed"), size / 2);
    Crash();
    AdvanceMs(1000);
    RunUpkeep();
    EXPECT_THAT(engine().Stats().keyspaces, IsEmpty());
  }
}

TEST_F(HashExpiryTest, KeyAndFieldDeadlinesAreIndependent) {
  EXPECT_EQ(Cli("HSETEX early PX 1000 FIELDS 1 a 1"), Integer(1));
  EXPECT_EQ(Cli("HSET early b 2"), Integer(1));
  EXPECT_EQ(Cli("HSETEX late PX 3000 FIELDS 1 a 1"), Integer(1));
  EXPECT_EQ(Cli("HSETEX persisted PX 3000 FIELDS 1 a 1"), Integer(1));
  EXPECT_THAT(Cli("INFO keyspace"), HasSubstr("keys=3,expires=0"));
  for (const char* key : {"early", "late", "persisted"}) EXPECT_EQ(Cli({"PEXPIRE", key, "2000"}), Integer(1));
  EXPECT_EQ(Cli("PERSIST persisted"), Integer(1));
  Crash();
  AdvanceMs(1001);
  RunUpkeep();
  EXPECT_EQ(StoredFields("early"), 1);
  EXPECT_THAT(Cli("INFO keyspace"), HasSubstr("keys=3,expires=2"));
  AdvanceMs(1000);
  RunUpkeep();
  EXPECT_THAT(Cli("INFO keyspace"), HasSubstr("keys=1,expires=0"));
  AdvanceMs(1000);
  RunUpkeep();
  EXPECT_EQ(Cli("DBSIZE"), Integer(0));
}

TEST_F(HashExpiryTest, ADeadlineThatWasExtendedOrReplacedDoesNotStrike) {
  for (const char* key : {"extended", "persisted", "replaced"})
    Load({"HSETEX", key, "PX", "1000", "FIELDS", "1"}, {"a", "1"});
  EXPECT_THAT(Strings("HPEXPIRE extended 2000 FIELDS 1 a"), ElementsAre("1"));
  EXPECT_THAT(Strings("HPERSIST persisted FIELDS 1 a"), ElementsAre("1"));
  EXPECT_EQ(Cli("SET replaced v KEEPTTL"), "OK");
  AdvanceMs(1001);
  RunUpkeep();
  EXPECT_EQ(Cli("DBSIZE"), Integer(3));
  AdvanceMs(1000);
  RunUpkeep();
  EXPECT_EQ(Sorted(Strings("KEYS *")), Words({"persisted", "replaced"}));
}

TEST_F(HashExpiryTest, AFieldSeenExpiredStaysSoWhenTheClockStepsBack) {
  for (const int size : {3, 5000}) {
    LoadHash("h", size);
    ExpireFields("h", 2, size, 1000);
    ExpireFields("h", 1, 2, 9000);
    EXPECT_EQ(Cli("PEXPIRE h 20000"), Integer(1));
    AdvanceMs(1001);
    EXPECT_EQ(Cli("HLEN h"), Integer(2));
    AdvanceMs(-1001);
    Crash();
    EXPECT_EQ(Cli("HGET h f2"), "(nil)");
    // Earlier than the deadline of those that have gone, yet still to come.
    EXPECT_THAT(Strings("HPEXPIRE h 500 FIELDS 2 f0 f2"), ElementsAre("1", "-2"));
    EXPECT_THAT(Strings("HPTTL h FIELDS 2 f0 f1"), ElementsAre("500", "9000"));
    EXPECT_EQ(Sorted(Strings("HKEYS h")), Words({"f0", "f1"}));
    EXPECT_EQ(Cli("PTTL h"), Integer(20000));
    AdvanceMs(9001);
    RunUpkeep();
    EXPECT_EQ(Cli("DBSIZE"), Integer(0));
  }
}

// Stepping the clock back keeps the sweeper away, so that the expired fields are sure to be still stored.
TEST_F(HashExpiryTest, ExpiredFieldsThatAwaitTheSweeperAreHiddenFromEveryCommand) {
  LoadHash("h", 8000);
  ExpireFields("h", 2000, 8000, 1000);
  AdvanceMs(1001);
  EXPECT_EQ(Cli("HLEN h"), Integer(2000));
  AdvanceMs(-1001);
  Restart();
  const Words shown = Sorted(Numbered("f", 0, 2000));
  EXPECT_EQ(Sorted(Strings("HGETALL h")), Doubled(shown));
  EXPECT_EQ(Walk("h"), shown);
  EXPECT_EQ(Sorted(Strings("HRANDFIELD h 8000")), shown);
  for (const char* count : {"50", "-50", "500"}) {
    const Words picks = Sorted(Strings(std::string("HRANDFIELD h ") + count));
    EXPECT_THAT(picks, SizeIs(std::abs(std::stoi(count))));
    EXPECT_TRUE(std::all_of(picks.begin(), picks.end(), [](auto& pick) { return std::stoi(pick.substr(1)) < 2000; }));
  }
  EXPECT_EQ(Cli("HMGET h f0 f9 f999 f7999"), R"(["f0", "f9", "f999", (nil)])");
  EXPECT_THAT(Strings("HPERSIST h FIELDS 1 f7999"), ElementsAre("-2"));
  EXPECT_EQ(Cli("HDEL h f7999 f0"), Integer(1));
  EXPECT_EQ(Cli("HSET h f7998 v"), Integer(1));
  EXPECT_EQ(Cli("HSETNX h f7997 v"), Integer(1));
  EXPECT_EQ(Cli("HINCRBY h f7996 5"), Integer(5));
  EXPECT_THAT(Strings("HTTL h FIELDS 3 f7998 f7997 f7996"), Each("-1"));
  EXPECT_EQ(Cli("COPY h copy"), Integer(1));
  EXPECT_EQ(Cli("HLEN copy"), Integer(2002));
  AdvanceMs(1001);
  RunUpkeep();
  EXPECT_EQ(StoredFields("h"), 2002);
  EXPECT_EQ(StoredFields("copy"), 2002);
}

TEST_F(HashExpiryTest, MoreFieldsMayExpireAtOnceThanATransactionCouldDelete) {
  LoadHash("h", 30'000);
  ExpireFields("h", 3, 30'000, 1000);
  EXPECT_EQ(Cli("COPY h emptied"), Integer(1));
  engine().SetMemoryLimit(64 << 20);
  AdvanceMs(1001);
  EXPECT_EQ(Cli("HLEN h"), Integer(3));
  EXPECT_EQ(Sorted(Strings("HKEYS h")), Numbered("f", 0, 3));
  const Words picks = Strings("HRANDFIELD h -200");
  EXPECT_THAT(std::set<std::string>(picks.begin(), picks.end()), ElementsAre("f0", "f1", "f2"));
  EXPECT_EQ(Cli("HDEL emptied f0 f1 f2"), Integer(3));
  EXPECT_EQ(Cli("EXISTS emptied"), Integer(0));
}

TEST_F(HashExpiryTest, ColdReadsAreFewWhateverTheSize) {
  EXPECT_EQ(Cli("HSETEX small EX 100 FIELDS 2 a 1 b 2"), Integer(1));
  LoadHash("large", 5000);
  ExpireFields("large", 0, 5000, 100'000);
  EXPECT_EQ(ColdReads("HTTL small FIELDS 1 a", "[(integer) 100]"), 1);
  EXPECT_EQ(ColdReads("HGET large f7", R"("f7")"), 2);
  EXPECT_EQ(ColdReads("HTTL large FIELDS 1 f7", "[(integer) 100]"), 2);
  EXPECT_LE(ColdReads("HEXPIRE large 200 FIELDS 1 f3000", "[(integer) 1]"), 7);
}

TEST_F(HashExpiryTest, MatchesAModelWhileFieldsComeAndGo) {
  std::mt19937 random(1);
  std::map<std::string, int64_t> deadlines;
  for (int step = 0; step < 400; ++step) {
    const int first = static_cast<int>(random() % 1500);
    const Words fields = Numbered("f", first, first + 1 + static_cast<int>(random() % 200));
    const auto after_ms = static_cast<int64_t>(1 + random() % 3000);
    switch (random() % 8) {
      case 0:
        Load({"HSET", "h"}, Doubled(fields));
        for (const std::string& field : fields) deadlines[field] = INT64_MAX;
        break;
      case 1:
        Load({"HDEL", "h"}, fields);
        for (const std::string& field : fields) deadlines.erase(field);
        break;
      case 2:
      case 3:
        AdvanceMs(after_ms / 4);
        std::erase_if(deadlines, [&](const auto& entry) { return entry.second < NowMs(); });
        break;
      default:
        Load({"HSETEX", "h", "PX", std::to_string(after_ms), "FIELDS", std::to_string(fields.size())}, Doubled(fields));
        for (const std::string& field : fields) deadlines[field] = NowMs() + after_ms;
    }
    if (step % 150 == 149) Crash();
    if (step % 40 == 39) RunUpkeep();
    ASSERT_EQ(Cli("HLEN h"), Integer(std::ssize(deadlines))) << step;
    if (step % 5 != 0) continue;
    Words expected;
    for (const auto& entry : deadlines) expected.push_back(entry.first);
    ASSERT_EQ(Sorted(Strings("HKEYS h")), expected) << step;
  }
}

}  // namespace
}  // namespace scoria
