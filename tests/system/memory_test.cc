#include <gtest/gtest.h>

#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;

constexpr int64_t kMaxMemory = 128 * kMegabyte;
constexpr int64_t kAllowedBytes = kMaxMemory * 115 / 100;

class MemoryTest : public testing::Test {
 protected:
  void SetUp() override {
    if (kSanitized) GTEST_SKIP() << "A sanitizer's own memory hides the server's.";
  }

  Server server{Settings{{"maxmemory", to_string(kMaxMemory)}}};
};

TEST_F(MemoryTest, DataOfThreeTimesTheCapIsLoadedAndReadWithinIt) {
  constexpr int kValueBytes = 2000;
  constexpr int kPerType = kMaxMemory / kValueBytes;
  const auto load = [&](const std::function<Command(int)>& command_at) {
    return [this, command_at] {
      Client client = server.Connect();
      Load(client, kPerType, command_at);
    };
  };
  RunTogether({load([](int i) {
                 return Command{"SET", "string:" + to_string(i), Noise(kValueBytes, i)};
               }),
               load([](int i) {
                 return Command{"HSET", "hash", to_string(i), Noise(kValueBytes, i)};
               }),
               load([](int i) {
                 return Command{"RPUSH", "list:" + to_string(i % 100), Noise(kValueBytes, i)};
               })});
  EXPECT_LE(server.PeakResidentBytes(), kAllowedBytes) << "while loading";

  const auto read = [&](int first) {
    return [this, first] {
      Client client = server.Connect();
      for (int i = first; i < kPerType; i += 8) {
        const std::string value = Noise(kValueBytes, i);
        for (const Reply& reply : client.Pipeline({{"GET", "string:" + to_string(i)},
                                                   {"HGET", "hash", to_string(i)},
                                                   {"LINDEX", "list:" + to_string(i % 100), to_string(i / 100)}})) {
          ASSERT_TRUE(reply.text == value) << i << ": " << reply;
        }
      }
    };
  };
  RunTogether({read(0), read(1), read(2)});
  EXPECT_LE(server.PeakResidentBytes(), kAllowedBytes) << "while reading";

  server.Kill();
  server.Start();
  EXPECT_EQ(server.Connect().Call({"DBSIZE"}).Number(), kPerType + 101);
  EXPECT_LE(server.PeakResidentBytes(), kAllowedBytes) << "while recovering";
}

// Here the server's bookkeeping outweighs the data.
TEST_F(MemoryTest, ManySmallKeysStayWithinTheCap) {
  constexpr int kKeysPerCommand = 20;
  constexpr int kCommands = 40'000;
  Client client = server.Connect();
  Load(client, kCommands, [](int i) {
    Command set = {"MSET"};
    for (int key = i * kKeysPerCommand; key < (i + 1) * kKeysPerCommand; ++key) {
      set.push_back(to_string(key));
      set.emplace_back(40, 'v');
    }
    return set;
  });
  EXPECT_EQ(client.Call({"DBSIZE"}).Number(), kCommands * kKeysPerCommand);
  EXPECT_LE(server.PeakResidentBytes(), kAllowedBytes);
}

}  // namespace
}  // namespace scoria::harness
