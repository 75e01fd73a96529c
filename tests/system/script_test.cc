#include <gtest/gtest.h>

#include <deque>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;

class ScriptServerTest : public testing::Test {
 protected:
  void Kill(const std::string& container) {
    ASSERT_TRUE(Eventually([&] { return other.Call({container, "KILL"}).raw == kOk; }));
  }
  void ExpectKilled() { EXPECT_EQ(runner.Read().text, "ERR Script killed by user with SCRIPT KILL..."); }

  // One loop, so that a script which held it up would hold up everyone.
  Server server{{{"io-threads", "1"}}};
  Client runner = server.Connect();
  Client other = server.Connect();
};

TEST_F(ScriptServerTest, AnyEndlessScriptCanBeKilledAndLeavesNoTrace) {
  for (const std::string endless :
       {"while true do pcall(function() while true do end end) end", "xpcall(error, function() while true do end end)",
        "string.find(('a'):rep(99), ('a*'):rep(30) .. 'b')",
        "local function f(n) if n > 0 then coroutine.wrap(f)(n - 1) coroutine.wrap(f)(n - 1) end end f(60)",
        "local t = {} for i = 1, 60 do t = {t, t} end return t"}) {
    runner.Send({{"EVAL", "redis.call('set', 'k', 1) " + endless, "0"}});
    Kill("SCRIPT");
    ExpectKilled();
    EXPECT_EQ(other.Call({"EXISTS", "k"}).Number(), 0) << endless;
  }
}

TEST_F(ScriptServerTest, OthersGetBusyOnlyOnceAThresholdIsSet) {
  runner.Call({"FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() while true do end end)"});
  runner.Send({{"FCALL", "f", "0"}});
  ASSERT_TRUE(Eventually([&] { return other.Call({"SCRIPT", "KILL"}).text.starts_with("BUSY"); }));
  EXPECT_EQ(other.Call({"SET", "k", "v"}).raw, kOk);
  EXPECT_EQ(other.Call({"FLUSHALL"}).raw, kOk);
  EXPECT_NE(other.Call({"FUNCTION", "STATS"}).raw.find("duration_ms"), std::string::npos);
  other.Call({"CONFIG", "SET", "lua-time-limit", "10"});
  ASSERT_TRUE(Eventually([&] { return other.Call({"PING"}).text.starts_with("BUSY"); }));
  Kill("FUNCTION");
  EXPECT_EQ(other.Call({"PING"}).raw, kPong);
  ExpectKilled();
}

TEST_F(ScriptServerTest, EndlessScriptsLeaveWorkersFreeAndLetTheServerStop) {
  std::deque<Client> clients;
  for (int i = 0; i < 60; ++i) clients.emplace_back(server.Connect()).Send({{"EVAL", "while true do end", "0"}});
  ASSERT_TRUE(Eventually([&] { return other.Call({"FUNCTION", "KILL"}).text.starts_with("BUSY"); }));
  EXPECT_EQ(other.Call({"KEYS", "*"}).raw, "*0\r\n");
  server.Stop();
}

TEST_F(ScriptServerTest, APauseOfWritesHoldsOnlyScriptsThatMayWrite) {
  runner.Call({"FUNCTION", "LOAD",
               "#!lua name=l\nredis.register_function{function_name='f', callback=function() return 1 end, "
               "flags={'no-writes'}}"});
  other.Call({"CLIENT", "PAUSE", "600000", "WRITE"});
  EXPECT_EQ(runner.Call({"FCALL", "f", "0"}).Number(), 1);
  EXPECT_EQ(runner.Call({"EVAL", "#!lua flags=no-writes\nreturn 2", "0"}).Number(), 2);
  runner.Send({{"EVAL", "return redis.call('incr', 'n')", "0"}});
  for (int round = 0; round < 20; ++round) EXPECT_EQ(other.Call({"EXISTS", "n"}).Number(), 0);
  other.Call({"CLIENT", "UNPAUSE"});
  EXPECT_EQ(runner.Read().Number(), 1);
}

TEST_F(ScriptServerTest, ALogLineIsWrittenOnceAndCannotForgeAnother) {
  runner.Call({"EVAL", "redis.log(redis.LOG_WARNING, 'one\\ntwo', 3) for i = 1, 200000 do end", "0"});
  const std::string log = server.Output();
  EXPECT_NE(log.find("Script: one\\ntwo 3\n"), std::string::npos) << log;
  EXPECT_EQ(log.find("Script:"), log.rfind("Script:"));
}

TEST(ScriptConcurrencyTest, TransfersBetweenUndeclaredKeysKeepTheTotal) {
  const Server server{{{"io-threads", "3"}, {"appendfsync", "no"}}};
  const std::string script =
      "redis.call('decr', ARGV[1]) for i = 1, ARGV[3] do end redis.call('incr', ARGV[2]) redis.call('incr', 'done') "
      "local sum = 0 for i = 0, 4 do sum = sum + (redis.call('get', i) or 0) end return sum";
  std::vector<std::function<void()>> tasks;
  tasks.reserve(4);
  for (int task = 0; task < 4; ++task) {
    tasks.emplace_back([&, task] {
      Client client = server.Connect();
      for (int i = 0; i < 200; ++i) {
        const std::string delay = i % 10 == 0 ? "50000" : "0";
        ASSERT_EQ(client.Call({"EVAL", script, "0", to_string((i + task) % 5), to_string(i * task % 5), delay}).raw,
                  ":0\r\n");
      }
    });
  }
  RunTogether(tasks);
  EXPECT_EQ(server.Connect().Call({"GET", "done"}).text, "800");
}

TEST(ScriptConcurrencyTest, AFunctionNeverSeesWhatWasWrittenWithItsReplacement) {
  const Server server{{{"io-threads", "2"}, {"appendfsync", "no"}}};
  Client writer = server.Connect();
  const auto replace = [&](int version) {
    const std::string source =
        "#!lua name=l\nredis.register_function('f', function() for i = 1, 50000 do end "
        "return redis.call('get', 'version') - " +
        to_string(version) + " end)";
    writer.Pipeline(
        {{"MULTI"}, {"FUNCTION", "LOAD", "REPLACE", source}, {"SET", "version", to_string(version)}, {"EXEC"}});
  };
  replace(0);
  Client caller = server.Connect();
  for (int version = 1; version <= 200; ++version) {
    caller.Send({{"FCALL", "f", "0"}});
    replace(version);
    ASSERT_EQ(caller.Read().raw, ":0\r\n");
  }
}

}  // namespace
}  // namespace scoria::harness
