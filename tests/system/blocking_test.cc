#include <gmock/gmock.h>

#include <atomic>
#include <list>
#include <mutex>
#include <set>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class BlockingTest : public testing::Test {
 protected:
  void AwaitBlocked(size_t count) {
    const std::string line = "blocked_clients:" + to_string(count) + "\r";
    ASSERT_TRUE(Eventually([&] { return client.Call({"INFO", "clients"}).text.find(line) != std::string::npos; }));
  }

  // A new client, which has blocked after all earlier ones.
  Client& Block(const Command& command) {
    Client& waiter = waiters.emplace_back(server.Connect());
    waiter.Send({command});
    AwaitBlocked(waiters.size());
    return waiter;
  }

  Server server{{{"io-threads", "3"}}};
  Client client = server.Connect();
  std::list<Client> waiters;
};

TEST_F(BlockingTest, WaitersAreServedOldestFirstAndBeforeAPipelinedPop) {
  for (int count = 0; count < 5; ++count) Block({"BLPOP", "q", "0"});
  const std::vector<Reply> replies = client.Pipeline({{"RPUSH", "q", "0", "1", "2"},
                                                      {"LPOP", "q"},
                                                      {"RPUSH", "q", "3"},
                                                      {"LLEN", "q"},
                                                      {"RPUSH", "q", "4", "5"},
                                                      {"LPOP", "q"}});
  EXPECT_TRUE(replies[1].IsNil());
  EXPECT_EQ(replies[3].Number(), 0);
  EXPECT_EQ(replies[5].text, "5");
  int next = 0;
  for (Client& waiter : waiters) EXPECT_THAT(waiter.Read().Texts(), ElementsAre("q", to_string(next++)));
}

TEST_F(BlockingTest, AWaiterOnSeveralKeysLeavesWhatOthersAreOwed) {
  Client& first = Block({"BLPOP", "a", "0"});
  Client& second = Block({"BLPOP", "a", "b", "0"});
  client.Pipeline({{"MULTI"}, {"RPUSH", "b", "for second"}, {"RPUSH", "a", "for first"}, {"EXEC"}});
  EXPECT_THAT(first.Read().Texts(), ElementsAre("a", "for first"));
  EXPECT_THAT(second.Read().Texts(), ElementsAre("b", "for second"));
}

TEST_F(BlockingTest, AWaiterThatHasGoneTakesNothing) {
  Block({"BRPOPLPUSH", "q", "taken", "0"});
  Client& stays = Block({"BLPOP", "q", "0"});
  waiters.pop_front();
  AwaitBlocked(1);
  client.Call({"RPUSH", "q", "a", "b"});
  EXPECT_THAT(stays.Read().Texts(), ElementsAre("q", "a"));
  EXPECT_THAT(client.Call({"LRANGE", "q", "0", "-1"}).Texts(), ElementsAre("b"));
}

TEST_F(BlockingTest, ATimeoutEndsTheWaitAndThePipelineGoesOn) {
  const std::vector<Reply> replies = client.Pipeline({{"BLMOVE", "a", "b", "LEFT", "LEFT", "0.01"}, {"PING"}});
  EXPECT_EQ(replies[0].raw, "*-1\r\n");
  EXPECT_EQ(replies[1].raw, kPong);
}

TEST_F(BlockingTest, OnlyAValueOfItsTypeThatOutlastsATransactionEndsTheWait) {
  Client& waiter = Block({"BLPOP", "q", "0"});
  client.Pipeline({{"MULTI"}, {"RPUSH", "q", "gone"}, {"DEL", "q"}, {"EXEC"}, {"SET", "q", "string"}, {"DEL", "q"}});
  client.Pipeline({{"SELECT", "1"}, {"RPUSH", "q", "swapped in"}, {"SWAPDB", "0", "1"}});
  EXPECT_THAT(waiter.Read().Texts(), ElementsAre("q", "swapped in"));
}

TEST_F(BlockingTest, AnElementPassesAlongAChainOfMovesAndSurvivesACrash) {
  Block({"BRPOPLPUSH", "b", "c", "0"});
  Block({"BRPOPLPUSH", "a", "b", "0"});
  client.Call({"RPUSH", "a", "x"});
  for (Client& waiter : waiters) EXPECT_EQ(waiter.Read().text, "x");
  server.Kill();
  server.Start();
  EXPECT_THAT(server.Connect().Call({"KEYS", "*"}).Texts(), ElementsAre("c"));
}

TEST_F(BlockingTest, SortedSetWaitersTakeOneMemberEach) {
  Client& lowest = Block({"BZPOPMIN", "z", "0"});
  Client& highest = Block({"BZMPOP", "0", "1", "z", "MAX"});
  client.Call({"ZADD", "z", "1", "a", "2", "b", "3", "c"});
  EXPECT_THAT(lowest.Read().Texts(), ElementsAre("z", "a", "1"));
  EXPECT_THAT(highest.Read().raw, HasSubstr("\r\nc\r\n"));
}

TEST_F(BlockingTest, AStreamEntryReachesAllReadersAndOneConsumerOfAGroup) {
  client.Pipeline({{"XADD", "s", "1", "f", "old"}, {"XGROUP", "CREATE", "s", "g", "$"}});
  Client& first = Block({"XREADGROUP", "GROUP", "g", "first", "BLOCK", "0", "STREAMS", "s", ">"});
  Client& second = Block({"XREADGROUP", "GROUP", "g", "second", "BLOCK", "0", "STREAMS", "s", ">"});
  Client& reader = Block({"XREAD", "BLOCK", "0", "STREAMS", "s", "$"});
  Client& other_reader = Block({"XREAD", "BLOCK", "0", "STREAMS", "absent", "s", "0", "1"});
  client.Pipeline({{"XADD", "s", "2", "f", "new"}, {"XGROUP", "DESTROY", "s", "g"}});
  for (Client* served : {&first, &reader, &other_reader})
    EXPECT_THAT(served->Read().raw, AllOf(HasSubstr("new"), Not(HasSubstr("old"))));
  EXPECT_THAT(second.Read().raw, HasSubstr("-NOGROUP"));
}

TEST_F(BlockingTest, EachElementPushedInATransactionArrivesOnce) {
  constexpr int kPairs = 8;
  constexpr int kEach = kSanitized ? 50 : 300;
  std::mutex mutex;
  std::set<std::string> arrived;
  std::vector<std::function<void()>> tasks;
  for (int pair = 0; pair < kPairs; ++pair) {
    tasks.emplace_back([&, pair] {
      Client own = server.Connect();
      for (int next = 0; next < kEach; ++next)
        own.Pipeline({{"MULTI"}, {"LPUSH", "q", to_string(pair * kEach + next)}, {"EXEC"}});
    });
    tasks.emplace_back([&] {
      Client own = server.Connect();
      for (int next = 0; next < kEach / 2; ++next) {
        for (const Reply& reply : own.Pipeline({{"BRPOP", "q", "0"}, {"BRPOP", "other", "q", "0"}})) {
          const std::lock_guard lock(mutex);
          EXPECT_TRUE(arrived.insert(reply.elements.at(1).text).second);
        }
      }
    });
  }
  RunTogether(tasks);
  EXPECT_EQ(arrived.size(), kPairs * kEach);
}

}  // namespace
}  // namespace scoria::harness
