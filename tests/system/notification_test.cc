#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <set>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;
using testing::ElementsAre;
using testing::HasSubstr;

// The differential tester compares the notifications of all the commands that Redis 7.4 has. These are the rest.
class NotificationTest : public testing::Test {
 protected:
  void SetUp() override { listener.Call({"PSUBSCRIBE", "__keyspace@0__:*"}); }

  // The events that a line of commands causes, each as "key event".
  std::string EventsOf(const std::string& commands) {
    for (const auto& command : absl::StrSplit(commands, "; ")) client.Call(absl::StrSplit(command, ' '));
    std::string events;
    for (Reply reply = listener.Call({"PING"}); reply.elements.size() == 4; reply = listener.Read()) {
      events.append(events.empty() ? "" : ", ").append(Describe(reply));
    }
    return events;
  }

  static std::string Describe(const Reply& message) {
    const std::string& channel = message.elements.at(2).text;
    return channel.substr(channel.find(':') + 1) + " " + message.elements.at(3).text;
  }

  Server server{{{"notify-keyspace-events", "KAmn"}, {"cache-size", "1"}}};
  Client client = server.Connect();
  Client listener = server.Connect();
};

TEST_F(NotificationTest, TheNewerHashCommandsNotifyOnceForAllTheirFields) {
  EXPECT_EQ(EventsOf("HSETEX h EX 100 FIELDS 3 a 1 b 2 c 3"), "h new, h hset, h hexpire");
  EXPECT_EQ(EventsOf("HSETEX h FNX FIELDS 1 a 1; HGETDEL h FIELDS 1 x; HGETEX h FIELDS 1 a"), "");
  EXPECT_EQ(EventsOf("HGETEX h PERSIST FIELDS 2 a b; HGETEX h PERSIST FIELDS 1 a"), "h hpersist");
  EXPECT_EQ(EventsOf("HGETEX h EX 9 FIELDS 1 a; HGETEX h EXAT 1 FIELDS 1 a"), "h hexpire, h hdel");
  EXPECT_EQ(EventsOf("HGETDEL h FIELDS 2 b c"), "h hdel, h del");
  EXPECT_EQ(EventsOf("HSETEX h EXAT 1 FIELDS 2 a 1 b 2"), "h new, h hset, h hdel, h del");
}

TEST_F(NotificationTest, FieldsExpireUnreadAndTheLastTakesTheKey) {
  EventsOf("HSET h a 1 b 2");
  for (const char* field : {"a", "b"}) {
    client.Call({"HPEXPIRE", "h", "20", "FIELDS", "1", field});
    EXPECT_EQ(Describe(listener.Read()), "h hexpire");
    EXPECT_EQ(Describe(listener.Read()), "h hexpired");
  }
  EXPECT_EQ(Describe(listener.Read()), "h del");
}

TEST_F(NotificationTest, SortMissesTheKeysThatItsPatternsName) {
  EXPECT_EQ(EventsOf("RPUSH l 2 1; SORT l BY w* STORE s"),
            "l new, l rpush, w2 keymiss, w1 keymiss, s new, s sortstore");
}

TEST_F(NotificationTest, ATransactionNotifiesOnceHoweverManyAttemptsItTakes) {
  EXPECT_EQ(EventsOf("MULTI; GET k; SET k v PXAT 1; KEYS *; EXEC"), "k keymiss, k new, k set, k expire, k expired");
}

TEST_F(NotificationTest, TheSettingChoosesClassesAndChannels) {
  EXPECT_EQ(EventsOf("CONFIG SET notify-keyspace-events Kl; SET k v; RPUSH l a; LPOP l"), "l rpush, l lpop");
  EXPECT_EQ(EventsOf("CONFIG SET notify-keyspace-events EA; SET k v"), "");
  EXPECT_THAT(client.Call({"CONFIG", "SET", "notify-keyspace-events", "Kq"}).text, HasSubstr("Invalid event class"));
  EXPECT_EQ(client.Call({"CONFIG", "GET", "notify-keyspace-events"}).Texts().at(1), "AE");
  client.Call({"CONFIG", "SET", "notify-keyspace-events", "mnKg$lshzxetd"});
  EXPECT_EQ(client.Call({"CONFIG", "GET", "notify-keyspace-events"}).Texts().at(1), "AnKm");
}

TEST_F(NotificationTest, KeysThatAreOnlyOnDiskAndNeverReadExpireOnceEach) {
  constexpr int kKeys = 300;
  client.Call({"CONFIG", "SET", "notify-keyspace-events", ""});
  // The keys must outlast a restart. If it is so slow that they do not, they get longer.
  for (int time_to_live_ms = 600;; time_to_live_ms *= 2) {
    Load(client, kKeys, [&](int i) { return Command{"SET", to_string(i), "v", "PX", to_string(time_to_live_ms)}; });
    server.Stop();
    server.Start();
    listener = server.Connect();
    client = server.Connect();
    listener.Call({"PSUBSCRIBE", "__keyspace@0__:*"});
    if (client.Call({"DBSIZE"}).Number() == kKeys) break;
    ASSERT_TRUE(Eventually([&] { return client.Call({"DBSIZE"}).Number() == 0; }));
  }
  std::set<std::string> events;
  for (int i = 0; i < kKeys; ++i) events.insert(Describe(listener.Read()));
  for (int i = 0; i < kKeys; ++i) ASSERT_TRUE(events.contains(to_string(i) + " expired")) << i;
  EXPECT_EQ(EventsOf("PING"), "");
}

// What two Java libraries send, replayed.
class JavaClientTest : public testing::Test {
 protected:
  Client ConnectAsLettuce() {
    Client client = server.Connect();
    const Reply hello = client.Call({"HELLO", "3", "AUTH", "default", "pw", "SETNAME", "c"});
    EXPECT_EQ(hello.type, '%');
    std::map<std::string, Reply> fields;
    for (size_t i = 0; i < hello.elements.size(); i += 2) fields[hello.elements[i].text] = hello.elements[i + 1];
    EXPECT_EQ(fields["id"].type, ':');
    EXPECT_EQ(fields["mode"].text, "standalone");
    EXPECT_THAT(fields["version"].text, testing::MatchesRegex("7\\.[0-9]+\\.[0-9]+"));
    EXPECT_EQ(fields["role"].text, "master");
    EXPECT_EQ(client.Call({"SELECT", "2"}).raw, kOk);
    const std::vector<Reply> replies = client.Pipeline({{"CLIENT", "SETINFO", "lib-name", "Lettuce"},
                                                        {"CLIENT", "SETINFO", "lib-ver", "7.0.0.RELEASE/abcdef0"},
                                                        {"CLIENT", "MAINT_NOTIFICATIONS", "ON"},
                                                        {"CLIENT", "ID"}});
    EXPECT_EQ(replies[0].raw + replies[1].raw, std::string(kOk) + kOk);
    EXPECT_TRUE(replies[2].IsError());
    EXPECT_EQ(replies[3].raw, fields["id"].raw);
    return client;
  }

  Server server{Settings{{"requirepass", "pw"}}};
};

TEST_F(JavaClientTest, LettuceConnects) { EXPECT_EQ(ConnectAsLettuce().Call({"CLIENT", "GETNAME"}).text, "c"); }

TEST_F(JavaClientTest, SpringSessionHearsOfASessionThatExpires) {
  Client client = ConnectAsLettuce();
  Client listener = ConnectAsLettuce();
  EXPECT_THAT(client.Call({"CONFIG", "GET", "notify-keyspace-events"}).Texts(),
              ElementsAre("notify-keyspace-events", ""));
  EXPECT_EQ(client.Call({"CONFIG", "SET", "notify-keyspace-events", "Egx"}).raw, kOk);
  listener.Call({"SUBSCRIBE", "__keyevent@2__:del", "__keyevent@2__:expired"});
  listener.Read();

  for (const auto& [id, time_to_live_ms] : {std::pair{"left", "9000000"}, {"idle", "50"}}) {
    const std::string session = std::string("spring:session:sessions:") + id;
    const std::string marker = std::string("spring:session:sessions:expires:") + id;
    client.Pipeline({{"HMSET", session, "creationTime", "1"},
                     {"PEXPIRE", session, "9000000"},
                     {"APPEND", marker, ""},
                     {"PEXPIRE", marker, time_to_live_ms}});
  }
  const Reply expired = listener.Read();
  EXPECT_EQ(expired.type, '>');
  EXPECT_THAT(expired.Texts(),
              ElementsAre("message", "__keyevent@2__:expired", "spring:session:sessions:expires:idle"));
  client.Call({"DEL", "spring:session:sessions:expires:left"});
  EXPECT_THAT(listener.Read().Texts(),
              ElementsAre("message", "__keyevent@2__:del", "spring:session:sessions:expires:left"));
}

}  // namespace
}  // namespace scoria::harness
