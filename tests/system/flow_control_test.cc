#include <gtest/gtest.h>

#include <thread>

#include "tests/system/support.h"

namespace scoria::harness {
namespace {

class FlowControlTest : public testing::Test {
 protected:
  // One loop, so that a stalled client and a healthy one are sure to share it.
  Server server{Settings{{"io-threads", "1"}, {"maxmemory", "1gb"}}};
  Client client = server.Connect();
};

TEST_F(FlowControlTest, ClientThatDoesNotReadNeitherGrowsTheServerNorBlocksOthers) {
  const std::string value = Noise(kMegabyte, 1);
  ASSERT_EQ(client.Call({"SET", "big", value}).raw, kOk);
  const int64_t peak_before = server.PeakResidentBytes();

  Client stalled = server.Connect();
  stalled.Send(std::vector<Command>(1000, {"GET", "big"}));
  for (int i = 1; i <= 100; ++i) {
    ASSERT_EQ(client.Call({"INCR", "n"}).Number(), i);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (!kSanitized) {
    EXPECT_LT(server.PeakResidentBytes() - peak_before, 150 * kMegabyte);
  }
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(stalled.Read().text == value) << i;
}

TEST_F(FlowControlTest, LongPipelineWrittenBeforeAnyReadDoesNotDeadlock) {
  constexpr int kCommands = 10'000;
  std::vector<Command> pipeline(kCommands);
  for (int i = 0; i < kCommands; ++i) pipeline[i] = {"GETSET", "k", Noise(2100, i)};
  const std::vector<Reply> replies = client.Pipeline(pipeline);
  for (int i = 1; i < kCommands; ++i) ASSERT_TRUE(replies[i].text == pipeline[i - 1][2]) << i;
}

TEST_F(FlowControlTest, HugeStringComesBackIntactAndInItsTurn) {
  const std::string value = Noise(30 * kMegabyte, 2);
  const auto replies = client.Pipeline({{"SET", "k", value}, {"GET", "k"}, {"DEL", "k"}, {"PING"}});
  EXPECT_EQ(replies[0].raw, kOk);
  EXPECT_TRUE(replies[1].text == value) << replies[1];
  EXPECT_EQ(replies[2].raw, ":1\r\n");
  EXPECT_EQ(replies[3].raw, kPong);
}

TEST_F(FlowControlTest, SlowReaderOfAHugeListHoldsNoLockAndSeesOneState) {
  constexpr int kElements = 3000;
  Load(client, kElements, [](int i) { return Command{"RPUSH", "list", Noise(10'000, i)}; });
  Client slow = server.Connect();
  slow.Send({{"LRANGE", "list", "0", "-1"}});
  slow.AwaitBytes();

  EXPECT_EQ(client.Call({"LSET", "list", "-1", "changed"}).raw, kOk);
  EXPECT_EQ(client.Call({"DEL", "list"}).Number(), 1);
  const Reply range = slow.Read();
  ASSERT_EQ(range.elements.size(), kElements);
  for (int i = 0; i < kElements; ++i) ASSERT_TRUE(range.elements[i].text == Noise(10'000, i)) << i;
}

TEST_F(FlowControlTest, ClientsThatLeaveInMidReplyDoNoHarm) {
  ASSERT_EQ(client.Call({"SET", "big", Noise(8 * kMegabyte, 3)}).raw, kOk);
  for (int i = 0; i < 10; ++i) {
    Client leaving = server.Connect();
    leaving.Send({{"SET", "k", "v"}, {"GET", "big"}, {"GET", "big"}});
    if (i % 2 == 0) leaving.AwaitBytes();
  }
  EXPECT_EQ(client.Call({"APPEND", "big", "!"}).Number(), 8 * kMegabyte + 1);
}

}  // namespace
}  // namespace scoria::harness
