#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <optional>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;
using testing::HasSubstr;

class TrackingTest : public testing::Test {
 protected:
  void SetUp() override { reader.Call({"HELLO", "3"}); }

  // The keys of an invalidation, or "all".
  static std::string KeysOf(const Reply& message) {
    if (message.elements.back().IsNil()) return "all";
    std::string keys;
    for (const std::string& key : message.elements.back().Texts()) keys.append(keys.empty() ? "" : " ").append(key);
    return keys;
  }

  // Runs a line of commands, and returns the last one's reply. The invalidations that come before it are kept.
  Reply Run(Client& client, const std::string& commands) {
    Reply reply;
    for (const auto& command : absl::StrSplit(commands, "; ")) {
      for (reply = client.Call(absl::StrSplit(command, ' ')); reply.type == '>'; reply = client.Read()) {
        heard.append("[").append(KeysOf(reply)).append("]");
      }
    }
    return reply;
  }

  // The reader's invalidations up to the end of a line of commands.
  std::string Heard(Client& client, const std::string& commands) {
    Run(client, commands);
    Run(reader, "PING");
    return std::exchange(heard, {});
  }

  int64_t Info(const std::string& field) {
    const std::string info = writer.Call({"INFO"}).text;
    return std::stoll(info.substr(info.find("\n" + field + ":") + field.size() + 2));
  }

  Server server{{{"io-threads", "2"}, {"appendfsync", "everysec"}}};
  Client reader = server.Connect();
  Client writer = server.Connect();
  std::string heard;
};

TEST_F(TrackingTest, AReadKeyIsInvalidatedOnceInWhicheverDatabaseItChanges) {
  Run(reader, "CLIENT TRACKING ON; MGET a b; INCR written");
  EXPECT_EQ(Heard(writer, "DEL a; SET written 1; SET other 1"), "");
  EXPECT_EQ(Heard(writer, "SET a 1; SET a 2; SELECT 1; SADD b x"), "[a][b]");
  EXPECT_EQ(Heard(writer, "FLUSHALL; SWAPDB 0 1"), "[all][all]");
  Run(reader, "GET a; RESET; HELLO 3");
  EXPECT_EQ(Heard(writer, "SET a 1"), "");
  EXPECT_EQ(Info("tracking_clients") + Info("tracking_total_keys"), 0);
}

TEST_F(TrackingTest, ReadsAndWritesOfATransactionCountInTheirOrder) {
  Run(reader, "CLIENT TRACKING ON");
  EXPECT_EQ(Heard(reader, "MULTI; GET a; SET a 1; SET b 1; GET b; SET c 1; GET c; SET c 2; EXEC"), "[a][c]");
  EXPECT_EQ(Heard(writer, "MSET a 1 b 1 c 1"), "[b]");
  EXPECT_EQ(Heard(reader, "CLIENT TRACKING ON NOLOOP; GET a; MULTI; SET a 2; GET a; EXEC"), "");
  EXPECT_EQ(Heard(writer, "SET a 3"), "[a]");
}

TEST_F(TrackingTest, ExpiryInvalidatesEvenForTheClientThatFindsIt) {
  for (const char* mode : {"NOLOOP", "NOLOOP BCAST"}) {
    Run(reader, std::string("CLIENT TRACKING OFF; CLIENT TRACKING ON ") + mode + "; MULTI; SET k v PX 5; GET k; EXEC");
    ASSERT_TRUE(Eventually([&] { return Run(reader, "EXPIRE k 9 NX; DBSIZE").Number() == 0; }));
    EXPECT_TRUE(Eventually([&] { return Heard(reader, "PING") == "[k]"; })) << mode;
  }
}

TEST_F(TrackingTest, CachingCoversOneCommandOrTransaction) {
  Run(reader, "CLIENT TRACKING ON OPTIN; GET a; CLIENT CACHING YES; CLIENT ID; GET b; GET c");
  Run(reader,
      "CLIENT CACHING YES; MULTI; GET d; GET e; EXEC; MULTI; GET f; CLIENT CACHING YES; GET g; KEYS *; EXEC; GET h");
  const std::string write_all = "MSET a 1 b 1 c 1 d 1 e 1 f 1 g 1 h 1";
  EXPECT_EQ(Heard(writer, write_all), "[b][d][e][g]");
  Run(reader, "CLIENT TRACKING OFF; CLIENT TRACKING ON OPTOUT; CLIENT CACHING NO; GET a; GET b");
  Run(reader, "CLIENT CACHING NO; NOSUCHCOMMAND; GET c");
  EXPECT_EQ(Heard(writer, write_all), "[b][c]");
}

TEST_F(TrackingTest, BroadcastSendsEachPrefixItsKeysTogether) {
  Run(reader, "CLIENT TRACKING ON BCAST PREFIX a: PREFIX b: NOLOOP");
  EXPECT_EQ(Heard(writer, "MSET b:1 v a:2 v a v c:1 v a:1 v a:2 w"), "[a:1 a:2][b:1]");
  EXPECT_EQ(Heard(reader, "SET a:1 own"), "");
  EXPECT_EQ(Info("tracking_total_prefixes"), 2);
}

TEST_F(TrackingTest, ARedirectReachesASubscriberUnderResp2UntilItLeaves) {
  Client target = server.Connect();
  const std::string id = target.Call({"CLIENT", "ID"}).text;
  Run(reader, "CLIENT TRACKING ON REDIRECT " + id + "; MGET a b c");
  EXPECT_EQ(Run(reader, "CLIENT GETREDIR").text, id);
  EXPECT_EQ(Heard(writer, "SET a 1"), "");
  EXPECT_EQ(target.Call({"SUBSCRIBE", "__redis__:invalidate"}).elements.at(0).text, "subscribe");
  Run(writer, "SET b 1");
  EXPECT_EQ(target.Read().raw, "*3\r\n$7\r\nmessage\r\n$20\r\n__redis__:invalidate\r\n*1\r\n$1\r\nb\r\n");
  target.Call({"QUIT"});
  Run(writer, "SET c 1");
  EXPECT_THAT(reader.Read().Texts(), testing::ElementsAre("tracking-redir-broken", id));
  EXPECT_THAT(Run(reader, "CLIENT TRACKINGINFO").elements.at(1).Texts(), testing::ElementsAre("on", "broken_redirect"));
}

TEST_F(TrackingTest, BadRequestsChangeNothing) {
  Run(reader, "CLIENT TRACKING ON BCAST PREFIX ab");
  const std::string before = Run(reader, "CLIENT TRACKINGINFO").raw;
  const std::pair<std::string, const char*> refusals[] = {
      {"TRACKING ON", "can't switch BCAST"},
      {"TRACKING ON PREFIX c", "requires BCAST"},
      {"TRACKING ON BCAST OPTIN", "not compatible"},
      {"TRACKING ON BCAST NOLOOP PREFIX c PREFIX a", "'a' overlaps with an existing prefix 'ab'"},
      {"TRACKING ON BCAST PREFIX c PREFIX de PREFIX def", "'de' overlaps with another provided prefix 'def'"},
      {"TRACKING OFF REDIRECT 99999", "does not exist"},
      {"TRACKING OFF REDIRECT", "syntax error"},
      {"TRACKING MAYBE", "syntax error"},
      {"CACHING YES", "only valid when tracking is enabled in OPTIN"},
  };
  for (const auto& [words, error] : refusals) EXPECT_THAT(Run(reader, "CLIENT " + words).text, HasSubstr(error));
  EXPECT_EQ(Run(reader, "CLIENT TRACKINGINFO").raw, before);
}

TEST_F(TrackingTest, EachKeyThatTheTableDropsIsInvalidated) {
  const auto invalidations = [&] { return std::count(heard.begin(), heard.end(), '['); };
  std::string read_all = "EXISTS";
  for (int i = 0; i < 3000; ++i) read_all += " " + to_string(i);
  Run(reader, "CLIENT TRACKING ON; CONFIG SET tracking-table-max-keys 2900; " + read_all + "; PING");
  EXPECT_EQ(invalidations(), 100);
  Run(writer, "CONFIG SET tracking-table-max-keys 10");
  EXPECT_TRUE(Eventually([&] { return Run(reader, "PING").text == "PONG" && invalidations() == 2990; }));
  EXPECT_EQ(Info("tracking_total_keys"), 10);

  Run(reader, "FLUSHALL; CONFIG SET tracking-table-max-keys 0 maxmemory 64mb");
  heard.clear();
  for (int i = 0; i < 50; ++i) Run(reader, "EXISTS " + to_string(i) + std::string(100'000, 'k'));
  Run(reader, "PING");
  EXPECT_LE(Info("tracking_total_keys") * 100'000, 4 * kMegabyte);
  EXPECT_EQ(Info("tracking_total_keys") + invalidations(), 50);
}

// A cache that hears of no change must hold the value that the writers have left.
TEST_F(TrackingTest, ACacheNeverKeepsAStaleValueUnderRacingWritesAndFlushes) {
  constexpr int kRounds = kSanitized ? 100 : 400;
  Run(writer, "CONFIG SET cache-size 1");
  for (int round = 0; round < kRounds; ++round) {
    const std::string value = to_string(round) + std::string(round % 8 == 0 ? 300'000 : 0, '.');
    writer.Send({{"SET", "k", value}, round % 3 == 0 ? Command{"FLUSHDB"} : Command{"APPEND", "k", "+"}});
    reader.Send({{"CLIENT", "TRACKING", "ON"}, {"GET", "k"}});
    writer.Read(2);
    reader.Send({{"PING"}});
    std::optional<Reply> cached;
    for (Reply reply = reader.Read(); reply.raw != kPong; reply = reader.Read()) {
      cached = reply.type == '>' ? std::nullopt : std::optional(reply);
    }
    if (cached) {
      ASSERT_TRUE(cached->text == writer.Call({"GET", "k"}).text) << round;
    }
    if (round % 2 == 0) Run(reader, "CLIENT TRACKING OFF");
  }
}

}  // namespace
}  // namespace scoria::harness
