#include <gtest/gtest.h>

#include <atomic>
#include <set>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;

constexpr int kRounds = 4;
constexpr int kStepsPerPipeline = 8;
constexpr int kTokens = 200;

// Writes numbered steps to keys of its own, so that what survives a crash shows how far it got.
class Writer {
 public:
  explicit Writer(std::string prefix) : prefix_(std::move(prefix)) {}

  void Prepare(Client& client) const {
    Load(client, kTokens, [&](int i) { return Command{"RPUSH", Key(i % 2 == 0 ? "left" : "right"), Token(i)}; });
    client.Call({"HSET", Key("here"), "token", "t"});
  }

  void Write(Client& client) {
    std::vector<Command> pipeline;
    const int64_t last = acknowledged_ + kStepsPerPipeline;
    for (int64_t step = acknowledged_ + 1; step <= last; ++step) {
      for (Command& command : Step(step)) pipeline.push_back(std::move(command));
    }
    client.Send(pipeline);
    for (size_t i = 1; i <= pipeline.size(); ++i) {
      const Reply reply = client.Read();
      if (reply.IsError()) throw std::runtime_error(Printable(pipeline[i - 1]) + " gave " + reply.text);
      if (i % (pipeline.size() / kStepsPerPipeline) == 0) ++acknowledged_;
    }
  }

  void Watch(Client& client) {
    const Reply reply = client.Call({"GET", Key("done")});
    if (!reply.IsNil()) seen_ = reply.Number();
  }

  // Checks what a restarted server holds, then undoes the step that the crash cut short, so that writing can go on.
  void CheckAndResume(Client& client) {
    SCOPED_TRACE(prefix_);
    const int64_t done = client.Call({"GET", Key("done")}).Number();
    ASSERT_GE(done, acknowledged_) << "an acknowledged write is lost";
    ASSERT_GE(done, seen_) << "a value that a reader saw is lost";
    CheckGrowingKeys(client, done);
    CheckTwoKeyCommands(client, done);

    client.Call({"LTRIM", Key("log"), "0", to_string(done - 1)});
    if (client.Call({"EXISTS", Key("there")}).Number() == 1) client.Call({"RENAME", Key("there"), Key("here")});
    acknowledged_ = done;
  }

  int64_t acknowledged() const { return acknowledged_; }

 private:
  std::string Key(const std::string& name) const { return prefix_ + ":" + name; }
  static std::string Token(int number) { return to_string(number) + std::string(60, '.'); }
  static std::string Payload(int64_t step) { return Noise(100, step); }

  std::vector<Command> Step(int64_t step) const {
    const std::string number = to_string(step);
    return {{"SET", Key("item:" + number), Payload(step)},
            {"DEL", Key("item:" + to_string(step - 20))},
            {"HSET", Key("hash"), number, Payload(step)},
            {"RPUSH", Key("log"), Payload(step)},
            {"SETRANGE", Key("text"), to_string((step - 1) * 100), Payload(step)},
            {"MSET", Key("a"), number, Key("b"), number},
            {"LMOVE", Key("left"), Key("right"), "LEFT", "RIGHT"},
            {"LMOVE", Key("right"), Key("left"), "LEFT", "RIGHT"},
            {"RENAME", Key("here"), Key("there")},
            {"RENAME", Key("there"), Key("here")},
            {"SET", Key("done"), number}};
  }

  void CheckGrowingKeys(Client& client, int64_t done) const {
    const std::vector<std::string> log = client.Call({"LRANGE", Key("log"), "0", "-1"}).Texts();
    const std::vector<std::string> pairs = client.Call({"HGETALL", Key("hash")}).Texts();
    const std::string text = client.Call({"GET", Key("text")}).text;
    EXPECT_EQ(client.Call({"LLEN", Key("log")}).Number(), std::ssize(log));
    EXPECT_EQ(client.Call({"HLEN", Key("hash")}).Number(), std::ssize(pairs) / 2);
    std::map<std::string, std::string> hash;
    for (size_t i = 0; i < pairs.size(); i += 2) hash[pairs[i]] = pairs[i + 1];
    for (const int64_t steps : {std::ssize(log), std::ssize(hash), std::ssize(text) / 100}) {
      ASSERT_TRUE(steps == done || steps == done + 1) << steps << " steps are there, and " << done << " were done";
    }
    for (int64_t step = 1; step <= done; ++step) {
      const std::string payload = Payload(step);
      ASSERT_EQ(log[step - 1], payload) << step;
      ASSERT_EQ(hash[to_string(step)], payload) << step;
      ASSERT_EQ(text.substr((step - 1) * 100, 100), payload) << step;
    }
    EXPECT_EQ(client.Call({"GET", Key("item:" + to_string(done))}).text, Payload(done));
    EXPECT_TRUE(client.Call({"GET", Key("item:" + to_string(done - 20))}).IsNil()) << "a deleted key came back";
  }

  void CheckTwoKeyCommands(Client& client, int64_t done) const {
    const Reply pair = client.Call({"MGET", Key("a"), Key("b")});
    EXPECT_EQ(pair.elements.at(0).text, pair.elements.at(1).text) << "MSET is torn";
    EXPECT_GE(pair.elements.at(0).Number(), done);
    EXPECT_EQ(client.Call({"EXISTS", Key("here"), Key("there")}).Number(), 1) << "RENAME is torn";

    std::multiset<std::string> tokens;
    for (const char* list : {"left", "right"}) {
      for (const std::string& token : client.Call({"LRANGE", Key(list), "0", "-1"}).Texts()) tokens.insert(token);
    }
    EXPECT_EQ(tokens.size(), kTokens) << "LMOVE is torn";
    for (int i = 0; i < kTokens; ++i) ASSERT_EQ(tokens.count(Token(i)), 1) << "LMOVE is torn";
  }

  std::string prefix_;
  std::atomic<int64_t> acknowledged_ = 0;
  std::atomic<int64_t> seen_ = 0;
};

// A task that repeats `action` on a connection of its own until the server dies.
std::function<void()> UntilKilled(const Server& server, const std::function<void(Client&)>& action) {
  return [&server, action] {
    try {
      Client client = server.Connect();
      while (true) action(client);
    } catch (const Disconnected&) {
      return;
    }
  };
}

using CrashTest = testing::TestWithParam<Profile>;

TEST_P(CrashTest, KillingUnderLoadTakesNothingBack) {
  Settings settings = GetParam().settings;
  settings["io-threads"] = "2";
  Server server(settings);
  Writer writers[] = {Writer("w0"), Writer("w1"), Writer("w2")};
  Client client = server.Connect();
  for (const Writer& writer : writers) writer.Prepare(client);

  for (int round = 1; round <= kRounds && !HasFailure(); ++round) {
    SCOPED_TRACE("round " + to_string(round));
    std::vector<std::function<void()>> tasks;
    for (Writer& writer : writers) {
      tasks.push_back(UntilKilled(server, [&writer](Client& own) { writer.Write(own); }));
      tasks.push_back(UntilKilled(server, [&writer](Client& own) { writer.Watch(own); }));
    }
    tasks.emplace_back([&] {
      for (const Writer& writer : writers) {
        EXPECT_TRUE(Eventually([&] { return writer.acknowledged() >= round * (kSanitized ? 80 : 400); }));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(round * 10));
      server.Kill();
    });
    RunTogether(tasks);

    server.Start();
    client = server.Connect();
    const std::vector<std::string> scanned = client.Walk({"SCAN"}, {"COUNT", "100"});
    EXPECT_EQ(client.Call({"DBSIZE"}).Number(), std::ssize(std::set(scanned.begin(), scanned.end())));
    for (Writer& writer : writers) writer.CheckAndResume(client);
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, CrashTest,
    testing::Values(Profile{"Always", {{"appendfsync", "always"}}}, Profile{"Everysec", {{"appendfsync", "everysec"}}},
                    Profile{"AlwaysTinyCache", {{"appendfsync", "always"}, {"cache-size", "1"}}},
                    Profile{"EverysecTinyCache", {{"appendfsync", "everysec"}, {"cache-size", "1"}}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace scoria::harness
