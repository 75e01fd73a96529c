#include <gtest/gtest.h>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;
using std::chrono::milliseconds;

class ExpiryTest : public testing::Test {
 protected:
  bool KeyCountFallsTo(int64_t count) {
    return Eventually([&] { return client.Call({"DBSIZE"}).Number() == count; });
  }

  Server server{Settings{{"cache-size", "1"}}};
  Client client = server.Connect();
};

TEST_F(ExpiryTest, ColdKeysExpireWithoutBeingRead) {
  client.Call({"SELECT", "5"});
  Load(client, 2000, [](int i) { return Command{"SET", to_string(i), "v", "PX", i % 10 == 0 ? "9000000" : "500"}; });
  EXPECT_TRUE(KeyCountFallsTo(200));
  EXPECT_EQ(client.Call({"KEYS", "*0"}).elements.size(), 200);
}

TEST_F(ExpiryTest, DeadlinesRunOnAcrossACrash) {
  Load(client, 500, [](int i) { return Command{"SET", to_string(i), "v", "PX", "700"}; });
  client.Call({"SET", "lasting", "v", "PXAT", "9000000000123"});
  server.Kill();
  server.Start();
  client = server.Connect();
  EXPECT_TRUE(KeyCountFallsTo(1));
  EXPECT_EQ(client.Call({"PEXPIRETIME", "lasting"}).Number(), 9'000'000'000'123);
}

TEST_F(ExpiryTest, SweeperFollowsTheLatestDeadlineAndName) {
  for (const char* key : {"extended", "persisted", "overwritten", "old name", "moved"}) {
    client.Send({{"SET", key, "v", "PX", "1500"}});
  }
  client.Send({{"PEXPIRE", "extended", "9000000"},
               {"PERSIST", "persisted"},
               {"SET", "overwritten", "w"},
               {"RENAME", "old name", "new name"},
               {"MOVE", "moved", "1"},
               {"SET", "shortened", "v", "PX", "9000000"},
               {"PEXPIRE", "shortened", "100"},
               {"SET", "extended a little", "v", "PX", "1500"},
               {"PEXPIRE", "extended a little", "1800"}});
  for (const Reply& reply : client.Read(14)) ASSERT_TRUE(reply.raw == kOk || reply.raw == ":1\r\n") << reply;

  EXPECT_TRUE(KeyCountFallsTo(3));
  EXPECT_EQ(client.Call({"EXISTS", "extended", "persisted", "overwritten"}).Number(), 3);
  client.Call({"SELECT", "1"});
  EXPECT_TRUE(KeyCountFallsTo(0));
}

TEST_F(ExpiryTest, RescueAtTheDeadlineKeepsAllFieldsOrNone) {
  constexpr int kFields = 2000;
  Command fill = {"HSET", "h"};
  for (int i = 0; i < kFields; ++i) fill.insert(fill.end(), {to_string(i), "v"});
  for (int wait_ms = 14; wait_ms < 26; ++wait_ms) {
    client.Pipeline({fill, {"PEXPIRE", "h", "20"}});
    std::this_thread::sleep_for(milliseconds(wait_ms));
    const Command rescue = wait_ms % 2 == 0 ? Command{"PEXPIRE", "h", "600000"} : Command{"PERSIST", "h"};
    const int64_t fields = client.Call(rescue).Number() * kFields;
    std::this_thread::sleep_for(milliseconds(20));
    EXPECT_EQ(client.Call({"HLEN", "h"}).Number(), fields);
    EXPECT_EQ(std::ssize(client.Call({"HKEYS", "h"}).elements), fields);
  }
}

}  // namespace
}  // namespace scoria::harness
