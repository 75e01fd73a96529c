#include <random>

#include "tests/commands/data_test.h"
#include "tests/commands/rdb_samples.h"
#include "tests/harness/server.h"

namespace scoria {
namespace {

using encoding::Hex;
using encoding::Unhex;
using rdb::kSampleActive;
using rdb::kSampleConsumer;
using rdb::kSampleEntries;
using rdb::kSampleId;
using rdb::kSamplePending;
using rdb::Sealed;
using testing::StartsWith;

constexpr std::string_view kBadFormat = "(error) ERR Bad data format";
constexpr std::string_view kBadChecksum = "(error) ERR DUMP payload version or checksum are wrong";

class DumpTest : public DataTest {
 protected:
  std::string Dump(const std::string& key) { return Strings("DUMP " + key).at(0); }
  std::string Body(const std::string& key) {
    const std::string payload = Dump(key);
    return payload.substr(0, payload.size() - 10);
  }
  std::string Restore(const std::string& key, const std::string& payload) {
    return Cli({"RESTORE", key, "0", payload, "REPLACE"});
  }
  std::string RestoreHex(const std::string& hex) { return Restore("k", Sealed(Unhex(hex))); }

  std::string Contents(const std::string& key) {
    const std::string type = Cli("TYPE " + key);
    if (type == "string") return Cli("GET " + key);
    if (type == "list") return Cli("LRANGE " + key + " 0 -1");
    if (type == "set") return Cli("SMEMBERS " + key);
    if (type == "zset") return Cli("ZRANGE " + key + " 0 -1 WITHSCORES");
    if (type == "hash") return Cli("HGETALL " + key);
    if (type == "stream") return Cli("XRANGE " + key + " - +");
    return type == "none" ? type : Cli((type == "MBbloomCF" ? "CF.INFO " : "BF.INFO ") + key);
  }

  // The start of a stream whose one group, "g", comes next.
  static std::string UpToPending(const std::string& type) {
    return type + " " + kSampleEntries + "05 01 05 02 03 01 01 67 05 01 01 ";
  }
};

TEST_F(DumpTest, RestoresWhatItDumpedWithTheGivenDeadline) {
  EXPECT_EQ(Cli("DUMP k"), "(nil)");
  Cli("SET k v EX 5");
  const std::string payload = Dump("k");
  EXPECT_EQ(Hex(payload), Hex(Sealed(Unhex("00 01 76"))));
  EXPECT_EQ(Cli({"RESTORE", "k", "0", payload}), "(error) BUSYKEY Target key name already exists.");
  EXPECT_EQ(Cli({"RESTORE", "k", "0", payload, "replace", "IDLETIME", "9"}), "OK");
  EXPECT_EQ(Cli("PTTL k"), Integer(-1));
  EXPECT_EQ(Cli({"RESTORE", "soon", "1500", payload, "FREQ", "255"}), "OK");
  EXPECT_EQ(Cli({"RESTORE", "later", std::to_string(NowMs() + 9000), payload, "ABSTTL"}), "OK");
  EXPECT_EQ(Cli({"RESTORE", "k", "1", payload, "ABSTTL", "REPLACE"}), "OK");
  Crash();
  EXPECT_EQ(Cli("MGET k soon later"), R"([(nil), "v", "v"])");
  EXPECT_EQ(Cli("PTTL later"), Integer(9000));
  AdvanceMs(1501);
  ASSERT_TRUE(engine().RunUpkeep().ok());
  EXPECT_EQ(Cli("DBSIZE"), Integer(1));
}

TEST_F(DumpTest, RefusesBadArguments) {
  EXPECT_EQ(Cli("RESTORE k 0 x IDLETIME 1 FREQ 1"), kSyntaxReply);
  EXPECT_EQ(Cli("RESTORE k 0 x FREQ"), kSyntaxReply);
  EXPECT_EQ(Cli("RESTORE k 0 x FREQ 256"), "(error) ERR Invalid FREQ value, must be >= 0 and <= 255");
  EXPECT_EQ(Cli("RESTORE k 0 x IDLETIME -1"), "(error) ERR Invalid IDLETIME value, must be >= 0");
  EXPECT_EQ(Cli("RESTORE k x x"), kNotIntegerReply);
  EXPECT_EQ(Cli("RESTORE k -1 x"), "(error) ERR Invalid TTL value, must be >= 0");
  EXPECT_EQ(Cli("RESTORE k 0 x"), kBadChecksum);
  EXPECT_EQ(Restore("k", Sealed(Unhex("00 00")).replace(0, 1, "\x01")), kBadChecksum);
  EXPECT_EQ(Cli({"RESTORE", "k", "9223372036854775807", Sealed(Unhex("00 00"))}),
            "(error) ERR invalid expire time in 'restore' command");
  EXPECT_EQ(Cli("DBSIZE"), Integer(0));
}

TEST_F(DumpTest, ReadsEveryFormAndWritesItBack) {
  for (const rdb::Sample& sample : rdb::Samples()) {
    SCOPED_TRACE(sample.hex);
    ASSERT_EQ(Restore("k", sample.payload()), "OK");
    ASSERT_EQ(Restore("copy", Dump("k")), "OK");
    const int type = sample.payload()[0];
    for (const std::string key : {"k", "copy"}) {
      EXPECT_EQ(Cli("TYPE " + key), sample.type);
      EXPECT_EQ(Contents(key), sample.contents);
      if (type >= 22) {
        EXPECT_EQ(Cli("HPEXPIRETIME " + key + " FIELDS 2 f n"), "[(integer) 5000000000000, (integer) -1]");
      } else if (sample.type == "stream") {
        EXPECT_EQ(Strings("XPENDING " + key + " g - + 9 c"), Words({"5-1", "c", std::to_string(NowMs() - 1000), "2"}));
      }
    }
    if (type <= 5 && type != 3) {
      EXPECT_EQ(Hex(Body("k")), sample.hex);
    }
  }
}

TEST_F(DumpTest, ReadsTheStreamsOfRedis8) {
  const std::string unowned = "01 " + kSamplePending + "01 " + kSampleConsumer + kSampleActive;
  const std::string idempotency = "40 64 40 64 01 02 70 70 01 02 69 69 05 01 01 00";
  EXPECT_EQ(RestoreHex(UpToPending("1a") + unowned + "01 " + kSampleId + idempotency), "OK");
  EXPECT_EQ(Cli("XPENDING k g"), R"([(integer) 1, "5-1", "5-1", [["c", "1"]]])");
  EXPECT_EQ(RestoreHex(UpToPending("1b") + unowned + "00 01 " + kSampleId + idempotency), "OK");
  EXPECT_EQ(Cli("XPENDING k g"), R"([(integer) 1, "5-1", "5-1", [["", "1"]]])");
  EXPECT_EQ(Cli("XCLAIM k g c 0 5-1 JUSTID"), R"(["5-1"])");
}

TEST_F(DumpTest, LargeValuesMakeTheRoundTripFromDisk) {
  const Words names = Numbered(std::string(100, 'e'), 0, 3000);
  LoadList("list", names);
  Load({"SADD", "set"}, names);
  Load({"HSET", "hash"}, Doubled(names));
  Cli({"HEXPIRE", "hash", "100", "FIELDS", "1", names[7]});
  Load({"ZADD", "zset"}, Doubled(Numbered("", 0, 3000)));
  Cli("SETRANGE sparse 3000000 x");
  std::mt19937 random(1);
  std::string noise(600'000, 0);
  for (char& byte : noise) byte = static_cast<char>(random());
  Cli({"SET", "noise", noise});
  for (int i = 1; i <= 400; ++i) Cli({"XADD", "stream", std::to_string(i), i % 3 == 0 ? "f" : "g", names[i]});
  Cli("XDEL stream 9");
  for (const std::string group : {"b", "a"}) {
    Cli("XGROUP CREATE stream " + group + " 0");
    for (const char* consumer : {"y", "x", "y"})
      Cli("XREADGROUP GROUP " + group + " " + consumer + " COUNT 90 STREAMS stream >");
  }
  Cli("XGROUP CREATECONSUMER stream a idle");

  Restart();
  const Words keys = Strings("KEYS *");
  for (const std::string& key : keys) ASSERT_EQ(Restore(key + "2", Dump(key)), "OK") << key;
  Crash();
  ASSERT_EQ(keys.size(), 7);
  for (const std::string& key : keys) EXPECT_TRUE(Contents(key) == Contents(key + "2")) << key;
  EXPECT_LT(Dump("sparse").size(), 50'000);
  EXPECT_EQ(Cli({"HTTL", "hash2", "FIELDS", "2", names[7], names[8]}), "[(integer) 100, (integer) -1]");
  EXPECT_EQ(Cli("XINFO STREAM stream2 FULL COUNT 0"), Cli("XINFO STREAM stream FULL COUNT 0"));
}

TEST_F(DumpTest, ExpiredFieldsAreLeftOut) {
  LoadHash("h", 100);
  Words expire = {"HPEXPIRE", "h", "10", "FIELDS", "98"};
  for (const std::string& field : Numbered("f", 2, 100)) expire.push_back(field);
  Cli(expire);
  Cli("HPEXPIRE h 50 FIELDS 1 f0");
  Cli("HPEXPIRE h 70 FIELDS 1 f1");
  const std::string early = Dump("h");
  AdvanceMs(20);
  for (const std::string& payload : {early, Dump("h")}) {
    EXPECT_EQ(Restore("copy", payload), "OK");
    EXPECT_EQ(Cli("HLEN copy"), Integer(2));
    EXPECT_EQ(Cli("HPTTL copy FIELDS 2 f0 f1"), "[(integer) 30, (integer) 50]");
  }
  AdvanceMs(100);
  EXPECT_EQ(Cli("DUMP h"), "(nil)");
  EXPECT_EQ(Restore("copy", early), "OK");
  EXPECT_EQ(Cli("EXISTS copy"), Integer(0));
}

TEST_F(DumpTest, FiltersMakeTheRoundTripAndOtherModulesAreNamed) {
  Load({"BF.MADD", "bloom"}, Numbered("item", 0, 500));
  Load({"CF.INSERT", "cuckoo", "ITEMS"}, Numbered("item", 0, 500));
  for (const std::string key : {"bloom", "cuckoo"}) {
    EXPECT_EQ(Restore(key + "2", Dump(key)), "OK");
    EXPECT_EQ(Contents(key + "2"), Contents(key));
  }
  EXPECT_EQ(Cli("BF.MEXISTS bloom2 item0 item499 other"), "[(integer) 1, (integer) 1, (integer) 0]");
  EXPECT_EQ(Cli("CF.MEXISTS cuckoo2 item0 item499 other"), "[(integer) 1, (integer) 1, (integer) 0]");
  EXPECT_EQ(RestoreHex("07 81 30 16 e5 a2 89 be f8 04 00"),
            "(error) ERR Bad data format: the module type MBbloom-- is not supported");
  EXPECT_EQ(RestoreHex("1c 01 00 00 03 01 78"), "(error) ERR Bad data format: the array type is not supported");
}

TEST_F(DumpTest, RefusesValuesThatBreakTheRulesOfTheirType) {
  const std::string stream = UpToPending("15");
  const std::string owner = kSampleConsumer + kSampleActive + "01 " + kSampleId;
  const std::string other_owner = "01 64" + owner.substr(5);
  const std::string node = kSampleEntries.substr(3, kSampleEntries.size() - 12);
  const std::pair<const char*, std::string> cases[] = {
      {"no type", ""},
      {"unknown type", "08 00"},
      {"bytes after the value", "00 01 61 00"},
      {"string beyond 512 MB", "00 80 20 00 00 01 61"},
      {"bomb", "00 c3 05 80 10 00 00 00 00 61 e0 ff 00"},
      {"count beyond the data", "01 81 ff ff ff ff ff ff ff ff 01 61"},
      {"empty list", "01 00"},
      {"list of empty nodes", "12 01 02 07 07 00 00 00 00 00 ff"},
      {"empty intset", "0b 08 02 00 00 00 00 00 00 00"},
      {"unsorted intset", "0b 0c 02 00 00 00 02 00 00 00 02 00 01 00"},
      {"listpack with a false count", "14 09 09 00 00 00 02 00 01 01 ff"},
      {"field without a value", "10 09 09 00 00 00 01 00 01 01 ff"},
      {"member twice", "02 02 01 37 c0 07"},
      {"field twice", "04 02 01 66 00 01 66 00"},
      {"scored member twice", "03 02 01 61 01 31 01 61 01 32"},
      {"NaN", "05 01 01 61 00 00 00 00 00 00 f8 7f"},
      {"NaN as text", "03 01 01 61 fd"},
      {"deadline beyond 48 bits", "18 ff ff ff ff ff ff ff ff 01 05 01 66 00"},
      {"false length of a stream", "0f 01 " + node + "03 06 00 00"},
      {"last ID below an entry", "0f 01 " + node + "02 05 09 00"},
      {"node twice", "0f 02 " + node + node + "04 06 00 00"},
      {"group twice", "0f 00 00 00 00 02 01 67 00 00 00 00 01 67 00 00 00 00"},
      {"pending with no owner", stream + "01 " + kSamplePending + "00"},
      {"pending twice", stream + "02 " + kSamplePending + kSamplePending + "01 " + owner},
      {"owned but not pending", stream + "00 01 " + owner},
      {"two owners", stream + "01 " + kSamplePending + "02 " + owner + other_owner},
      {"consumer twice", stream + "01 " + kSamplePending + "02 " + owner + kSampleConsumer + kSampleActive + "00"},
  };
  ASSERT_EQ(RestoreHex("0f 01 " + node + "02 06 00 00"), "OK");
  ASSERT_EQ(RestoreHex(stream + "01 " + kSamplePending + "01 " + other_owner), "OK");
  Cli("SET k old");
  for (const auto& [name, hex] : cases) EXPECT_EQ(RestoreHex(hex), kBadFormat) << name;
  EXPECT_EQ(Cli("GET k"), R"("old")");
}

TEST_F(DumpTest, RefusesWhatWouldOutgrowMemory) {
  Cli({"RPUSH", "list", std::string(1'000'000, 'x')});
  const std::string inflating = Dump("list");
  Cli("XGROUP CREATE s g 0 MKSTREAM");
  for (int i = 0; i < 20; ++i) Cli("XADD s * f v");
  Cli({"XREADGROUP", "GROUP", "g", std::string(100'000, 'c'), "STREAMS", "s", ">"});
  const std::string repeating = Dump("s");
  engine().SetMemoryLimit(7'000'000);
  EXPECT_THAT(Restore("k", inflating), StartsWith("(error) OOM an element takes more than"));
  EXPECT_THAT(Restore("k", repeating), StartsWith("(error) OOM"));
  EXPECT_EQ(Cli("EXISTS k"), Integer(0));
}

TEST_F(DumpTest, MutatedPayloadsAreRefusedOrGiveSoundValues) {
  Words bodies;
  for (const rdb::Sample& sample : rdb::Samples()) bodies.push_back(Unhex(sample.hex));
  Cli("BF.ADD bloom a");
  bodies.push_back(Body("bloom"));
  bodies.push_back(
      Unhex(UpToPending("1b") + "01 " + kSamplePending + "00 01 " + kSampleId + "01 01 01 00 01 00 05 01 01 00"));

  constexpr int kRounds = harness::kSanitized ? 3000 : 20'000;
  constexpr std::string_view kEdges("\x00\x01\x02\x3f\x40\x7f\x80\x81\xc3\xf0\xf4\xfe\xff", 13);
  std::mt19937 random(1);
  int accepted = 0;
  Cli("SET k old");
  for (int round = 0; round < kRounds; ++round) {
    std::string body = bodies[random() % bodies.size()];
    do {
      const size_t at = random() % (body.size() + 1);
      const char byte = random() % 2 == 0 ? kEdges[random() % kEdges.size()] : static_cast<char>(random());
      const size_t kind = random() % 8;
      body.replace(at, kind == 0 ? 0 : kind == 1 ? random() % 20 : 1, kind == 1 ? 0 : 1, byte);
    } while (random() % 3 == 0);
    SCOPED_TRACE(Hex(body));
    if (const std::string reply = Restore("k", Sealed(body)); reply != "OK") {
      ASSERT_THAT(reply, StartsWith(std::string(kBadFormat)));
      ASSERT_EQ(Cli("GET k"), R"("old")");
      continue;
    }
    ++accepted;
    if (Cli("EXISTS k") == Integer(1)) {
      ASSERT_EQ(Restore("copy", Dump("k")), "OK");
      ASSERT_EQ(Contents("copy"), Contents("k"));
      ASSERT_EQ(Cli("XINFO STREAM copy FULL"), Cli("XINFO STREAM k FULL"));
    }
    Cli("SET k old");
  }
  EXPECT_GT(accepted, kRounds / 20);
  EXPECT_LT(accepted, kRounds / 2);
}

}  // namespace
}  // namespace scoria
