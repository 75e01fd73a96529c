#include <gmock/gmock.h>

#include <atomic>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class ClientControlTest : public testing::Test {
 protected:
  void AwaitBlocked(int count) {
    const std::string line = "\nblocked_clients:" + to_string(count) + "\r";
    ASSERT_TRUE(Eventually([&] { return admin.Call({"INFO", "clients"}).text.find(line) != std::string::npos; }));
  }
  std::string Listed() { return admin.Call({"CLIENT", "LIST", "ID", id}).text; }

  Server server{{{"io-threads", "3"}}};
  Client admin = server.Connect();
  Client other = server.Connect();
  const std::string id = other.Call({"CLIENT", "ID"}).text;
  const std::string address = "127.0.0.1:" + to_string(other.socket().LocalPort());
};

TEST_F(ClientControlTest, ListShowsTheStateOfAClientOnAnotherLoop) {
  other.Pipeline(
      {{"CLIENT", "SETNAME", "n"}, {"SELECT", "2"}, {"CLIENT", "NO-TOUCH", "on"}, {"WATCH", "k"}, {"MULTI"}, {"PING"}});
  EXPECT_THAT(Listed(), HasSubstr("id=" + id + " addr=" + address + " laddr=127.0.0.1:" + to_string(server.port())));
  EXPECT_THAT(Listed(), testing::ContainsRegex(
                            " name=n .* flags=xT db=2 sub=0 psub=0 ssub=0 multi=1 watch=1 .* cmd=ping user=default "));
  other.Pipeline({{"RESET"}, {"PSUBSCRIBE", "a*"}});
  EXPECT_THAT(admin.Call({"CLIENT", "LIST", "TYPE", "pubsub"}).text, HasSubstr(" flags=P db=0 sub=0 psub=1 "));
  EXPECT_THAT(admin.Call({"CLIENT", "LIST", "TYPE", "normal"}).text, Not(HasSubstr(address)));
}

TEST_F(ClientControlTest, KillClosesOnlyWhatMatchesEveryFilter) {
  admin.Call({"ACL", "SETUSER", "app", "on", "nopass", "+@all"});
  other.Call({"AUTH", "app", "x"});
  EXPECT_EQ(admin.Call({"CLIENT", "KILL", "ID", id, "USER", "default"}).Number(), 0);
  EXPECT_EQ(admin.Call({"CLIENT", "KILL", "ID", id, "MAXAGE", "10000"}).Number(), 0);
  EXPECT_EQ(admin.Call({"CLIENT", "KILL", "ID", id, "LADDR", address}).Number(), 0);
  EXPECT_EQ(admin.Call({"CLIENT", "KILL", "USER", "app", "TYPE", "normal", "ADDR", address}).Number(), 1);
  EXPECT_EQ(other.ReadUntilClosed(), "");
  EXPECT_EQ(admin.Call({"CLIENT", "KILL", address}).text, "ERR No such client");
  admin.Send({{"CLIENT", "KILL", "ID", admin.Call({"CLIENT", "ID"}).text, "SKIPME", "no"}, {"PING"}});
  EXPECT_EQ(admin.ReadUntilClosed(), ":1\r\n");
}

TEST_F(ClientControlTest, UnblockEndsAWaitAsATimeoutOrAnError) {
  EXPECT_EQ(admin.Call({"CLIENT", "UNBLOCK", id}).Number(), 0);
  other.Send({{"BLPOP", "k", "0"}});
  AwaitBlocked(1);
  EXPECT_THAT(Listed(), HasSubstr(" flags=b "));
  EXPECT_EQ(admin.Call({"CLIENT", "UNBLOCK", id, "ERROR"}).Number(), 1);
  EXPECT_THAT(other.Read().text, HasSubstr("UNBLOCKED"));
  EXPECT_THAT(admin.Call({"INFO", "commandstats"}).text, testing::ContainsRegex("blpop:calls=1,[^\r]*failed_calls=1"));
  other.Send({{"WAIT", "1", "0"}});
  AwaitBlocked(1);
  EXPECT_EQ(admin.Call({"CLIENT", "UNBLOCK", id}).Number(), 1);
  EXPECT_EQ(other.Read().raw, ":0\r\n");
}

TEST_F(ClientControlTest, WaitAofSyncsWhateverThePolicy) {
  const auto syncs = [&] {
    const std::string info = admin.Call({"INFO", "storage"}).text;
    return std::stoll(info.substr(info.find("journal_syncs:") + 14));
  };
  admin.Pipeline({{"CONFIG", "SET", "appendfsync", "no"}, {"SET", "k", "v"}});
  const int64_t before = syncs();
  admin.Call({"SET", "k", "w"});
  EXPECT_THAT(admin.Call({"WAITAOF", "1", "1", "1"}).Texts(), ElementsAre("1", "0"));
  EXPECT_GT(syncs(), before);
}

TEST_F(ClientControlTest, RepliesCanBeTurnedOffOrSkipped) {
  other.Send({{"CLIENT", "REPLY", "OFF"},
              {"INCR", "n"},
              {"KEYS", "*"},
              {"NOSUCH"},
              {"CLIENT", "REPLY", "SKIP"},
              {"CLIENT", "REPLY", "ON"},
              {"CLIENT", "REPLY", "SKIP"},
              {"INCR", "n"},
              {"INCR", "n"},
              {"QUIT"}});
  EXPECT_EQ(other.ReadUntilClosed(), "+OK\r\n:3\r\n+OK\r\n");
}

TEST_F(ClientControlTest, APauseOfWritesLetsReadsThroughAndDropsTheWriteOfAClientThatLeaves) {
  admin.Call({"CLIENT", "PAUSE", "100000", "WRITE"});
  other.Send({{"GET", "k"}, {"SET", "k", "v"}, {"GET", "k"}});
  EXPECT_TRUE(other.Read().IsNil());
  {
    Client leaver = server.Connect();
    leaver.Send({{"SET", "lost", "v"}});
    AwaitBlocked(2);
  }
  AwaitBlocked(1);
  EXPECT_EQ(admin.Call({"CLIENT", "UNBLOCK", id}).Number(), 0);
  EXPECT_EQ(admin.Call({"DBSIZE"}).Number(), 0);
  admin.Call({"CLIENT", "UNPAUSE"});
  EXPECT_EQ(other.Read(2).back().text, "v");
  EXPECT_EQ(admin.Call({"DBSIZE"}).Number(), 1);
  AwaitBlocked(0);
}

TEST_F(ClientControlTest, APauseEndsByItself) {
  EXPECT_EQ(admin.Pipeline({{"CLIENT", "PAUSE", "20", "ALL"}, {"INCR", "n"}}).back().Number(), 1);
}

TEST_F(ClientControlTest, NoWriteCommitsOncePauseHasAnswered) {
  std::atomic<bool> is_done = false;
  const auto write = [&](const std::vector<Command>& commands) {
    return [&, commands] {
      for (Client writer = server.Connect(); !is_done;) writer.Pipeline(commands);
    };
  };
  const auto watch = [&] {
    for (int round = 0; round < 50; ++round) {
      admin.Call({"CLIENT", "PAUSE", "100000", "WRITE"});
      const Reply before = admin.Call({"MGET", "a", "b"});
      for (int look = 0; look < 5; ++look) EXPECT_EQ(admin.Call({"MGET", "a", "b"}).raw, before.raw);
      admin.Call({"CLIENT", "UNPAUSE"});
      EXPECT_TRUE(Eventually([&] { return admin.Call({"MGET", "a", "b"}).raw != before.raw; }));
    }
    is_done = true;
  };
  // KEYS keeps the second on a worker.
  RunTogether({write(std::vector<Command>(50, {"INCR", "a"})),
               write({{"MULTI"}, {"KEYS", "*"}, {"INCR", "b"}, {"EXEC"}}), watch});
}

TEST_F(ClientControlTest, AWaiterWhoseTurnItIsGetsPastAPause) {
  other.Send({{"BLPOP", "q", "0"}});
  AwaitBlocked(1);
  admin.Pipeline({{"MULTI"}, {"LPUSH", "q", "v"}, {"CLIENT", "PAUSE", "100000", "WRITE"}, {"EXEC"}});
  EXPECT_EQ(admin.Call({"LLEN", "q"}).Number(), 0);
  EXPECT_THAT(other.Read().Texts(), ElementsAre("q", "v"));
}

TEST_F(ClientControlTest, AMonitorSeesEachCommandOnceAndNoPassword) {
  EXPECT_EQ(admin.Call({"MONITOR"}).raw, kOk);
  other.Pipeline({{"AUTH", "me", "secret"},
                  {"CONFIG", "GET", "port"},
                  {"MULTI"},
                  {"SET", "k", "a\r\n"},
                  {"KEYS", "*"},
                  {"EXEC"},
                  {"BLPOP", "q", "0.001"},
                  {"PING"}});
  for (const char* words : {R"x("AUTH" "(redacted)" "(redacted)")x", R"("MULTI")", R"("SET" "k" "a\r\n")",
                            R"("KEYS" "*")", R"("EXEC")", R"("BLPOP" "q" "0.001")", R"("PING")"}) {
    EXPECT_THAT(admin.Read().text, EndsWith(" [0 " + address + "] " + words));
  }
  EXPECT_EQ(admin.Call({"RESET"}).text, "RESET");
  other.Call({"PING"});
  EXPECT_EQ(admin.Call({"PING"}).raw, kPong);
}

TEST_F(ClientControlTest, ASlowCommandIsALatencySpike) {
  admin.Call({"CONFIG", "SET", "latency-monitor-threshold", "1"});
  admin.Call({"MSET", "a", Noise(10000, 1), "b", Noise(10000, 2)});
  ASSERT_TRUE(Eventually([&] {
    admin.Call({"LCS", "a", "b", "IDX"});
    return !admin.Call({"LATENCY", "HISTORY", "command"}).elements.empty();
  }));
  EXPECT_EQ(admin.Call({"LATENCY", "LATEST"}).elements.at(0).elements.at(0).text, "command");
  EXPECT_THAT(admin.Call({"LATENCY", "GRAPH", "command"}).text, HasSubstr(" ms ####"));
  EXPECT_THAT(admin.Call({"LATENCY", "DOCTOR"}).text, HasSubstr("latency spikes"));
  EXPECT_EQ(admin.Call({"LATENCY", "RESET", "command", "other"}).Number(), 1);
}

TEST_F(ClientControlTest, TheLimitsOnRequestsAndMessagesAreSettings) {
  admin.Call({"CONFIG", "SET", "proto-max-bulk-len", "1mb", "client-output-buffer-limit", "pubsub 100 0 0"});
  other.Call({"SUBSCRIBE", "c"});
  admin.Call({"PUBLISH", "c", std::string(200, 'x')});
  EXPECT_EQ(other.ReadUntilClosed(), "");
  Client sender = server.Connect();
  sender.socket().Write("*1\r\n$1048577\r\n");
  EXPECT_THAT(sender.Read().text, HasSubstr("invalid bulk length"));
  admin.Call({"CONFIG", "SET", "client-query-buffer-limit", "1mb"});
  admin.socket().Write("*1\r\n$1048576\r\n");
  EXPECT_THAT(admin.Read().text, HasSubstr("request is larger than 1048576 bytes"));
}

TEST(ConfigRewriteTest, ATransactionWritesWhatItHasSet) {
  const TempDir folder;
  const Socket port = Socket::ReservePort();
  const std::string path = folder.Path("scoria.conf");
  const std::string text =
      "# Mine.\nbind 127.0.0.1\nport " + to_string(port.LocalPort()) + "\ndir " + folder.Path("data") + "\n";
  WriteFile(path, text);
  Process process({ServerProgram(), path}, folder.Path("output"));
  ASSERT_TRUE(Eventually([&] { return ReadFile(folder.Path("output")).find("Ready") != std::string::npos; }));
  Client client(Socket::ConnectToPort(port.LocalPort()));
  EXPECT_EQ(
      client.Pipeline({{"MULTI"}, {"CONFIG", "SET", "timeout", "50"}, {"CONFIG", "REWRITE"}, {"EXEC"}}).back().raw,
      "*2\r\n+OK\r\n+OK\r\n");
  EXPECT_EQ(ReadFile(path), text + "timeout 50\n");
  EXPECT_EQ(client.Pipeline({{"CONFIG", "SET", "timeout", "60"}, {"CONFIG", "REWRITE"}}).back().raw, kOk);
  EXPECT_EQ(ReadFile(path), text + "timeout 60\n");
}

}  // namespace
}  // namespace scoria::harness
