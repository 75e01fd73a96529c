#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;

constexpr int kClients = 8;
constexpr int kTurns = kSanitized ? 60 : 250;

class ConcurrencyTest : public testing::TestWithParam<Profile> {
 protected:
  // Has each of kClients connections take kTurns turns, all at once.
  void Race(const std::function<void(Client&, int client_number, int turn)>& take_turn) {
    std::vector<std::function<void()>> tasks(kClients);
    for (int number = 0; number < kClients; ++number) {
      tasks[number] = [&, number] {
        Client own = server.Connect();
        for (int turn = 0; turn < kTurns && !HasFailure(); ++turn) take_turn(own, number, turn);
      };
    }
    RunTogether(tasks);
  }

  void ExpectExactKeyCount(const std::string& database) {
    client.Call({"SELECT", database});
    EXPECT_EQ(client.Call({"DBSIZE"}).Number(), std::ssize(client.Call({"KEYS", "*"}).elements)) << database;
  }

  Server server{GetParam().settings};
  Client client = server.Connect();
};

TEST_P(ConcurrencyTest, EachIncrementGetsANumberOfItsOwn) {
  std::vector<std::vector<int64_t>> drawn(kClients);
  Race([&](Client& own, int number, int) {
    const auto replies = own.Pipeline({{"INCR", "n"}, {"HINCRBY", "h", "n", "2"}, {"APPEND", "s", "0123456789"}});
    drawn[number].push_back(replies[0].Number());
  });
  std::set<int64_t> distinct;
  for (const std::vector<int64_t>& numbers : drawn) {
    EXPECT_TRUE(std::is_sorted(numbers.begin(), numbers.end()));
    distinct.insert(numbers.begin(), numbers.end());
  }
  EXPECT_EQ(distinct.size(), kClients * kTurns);
  EXPECT_EQ(client.Call({"GET", "n"}).Number(), kClients * kTurns);
  EXPECT_EQ(client.Call({"HGET", "h", "n"}).Number(), 2 * kClients * kTurns);
  EXPECT_EQ(client.Call({"STRLEN", "s"}).Number(), 10 * kClients * kTurns);
}

TEST_P(ConcurrencyTest, OneClientWinsEachLock) {
  std::vector<int> wins(kClients);
  Race([&](Client& own, int number, int turn) {
    if (own.Call({"SET", "lock:" + to_string(turn), to_string(number), "NX"}).raw == kOk) ++wins[number];
  });
  for (int turn = 0; turn < kTurns; ++turn) --wins.at(client.Call({"GET", "lock:" + to_string(turn)}).Number());
  EXPECT_EQ(wins, std::vector<int>(kClients, 0));
}

TEST_P(ConcurrencyTest, MovesInOppositeDirectionsConserveElements) {
  constexpr int kLists = 3;
  constexpr int kElements = 600;
  const auto list = [](int number) { return "list:" + to_string(number % kLists); };
  const auto element = [](int number) { return to_string(number) + std::string(40, '.'); };
  Load(client, kElements, [&](int i) { return Command{"RPUSH", list(i), element(i)}; });
  Race([&](Client& own, int number, int turn) {
    const Reply moved = own.Call({"LMOVE", list(number + turn), list(2 * number + turn), "LEFT", "RIGHT"});
    EXPECT_FALSE(moved.IsError()) << moved;
  });
  std::multiset<std::string> found;
  for (int i = 0; i < kLists; ++i) {
    for (const std::string& text : client.Call({"LRANGE", list(i), "0", "-1"}).Texts()) found.insert(text);
  }
  EXPECT_EQ(found.size(), kElements);
  for (int i = 0; i < kElements; ++i) ASSERT_EQ(found.count(element(i)), 1) << i;
}

TEST_P(ConcurrencyTest, ReadersNeverSeeHalfOfAWrite) {
  Race([](Client& own, int number, int turn) {
    const std::string value = to_string(number) + ":" + to_string(turn);
    if (number % 4 == 0) {
      EXPECT_EQ(own.Call({"MSET", "a", value, "b", value, "c", value}).raw, kOk);
    } else if (number % 4 == 1) {
      own.Pipeline({{"MSET", "c", value, "b", value, "a", value}, {"DEL", "b", "a", "c"}});
    } else {
      const Reply values = own.Call({"MGET", "b", "c", "a"});
      EXPECT_EQ(values.Texts(), std::vector<std::string>(3, values.elements.at(0).text));
      EXPECT_EQ(own.Call({"DBSIZE"}).Number() % 3, 0);
    }
  });
}

TEST_P(ConcurrencyTest, FlushesLeaveWholeCommandsAndAnExactCount) {
  Race([](Client& own, int number, int turn) {
    if (number == 0) {
      EXPECT_EQ(own.Call({turn % 10 == 0 ? "FLUSHDB" : "PING"}).type, '+');
      return;
    }
    const std::string id = to_string(number) + ":" + to_string(turn);
    const auto replies =
        own.Pipeline({{"MSET", "a:" + id, "1", "b:" + id, "1"}, {"EXISTS", "a:" + id, "b:" + id}, {"DBSIZE"}});
    EXPECT_EQ(replies[0].raw, kOk);
    EXPECT_NE(replies[1].Number(), 1);
    EXPECT_EQ(replies[2].Number() % 2, 0);
  });
  ExpectExactKeyCount("0");
  const int64_t keys = client.Call({"DBSIZE"}).Number();
  server.Kill();
  server.Start();
  client = server.Connect();
  ExpectExactKeyCount("0");
  EXPECT_EQ(client.Call({"DBSIZE"}).Number(), keys);
}

TEST_P(ConcurrencyTest, SwapsLoseNoWrite) {
  Race([](Client& own, int number, int turn) {
    const Command write = {"SET", to_string(number) + ":" + to_string(turn), "v"};
    const auto replies = own.Pipeline(
        {{"SELECT", to_string(number % 2)}, {"INCR", "n"}, number < 2 ? Command{"SWAPDB", "0", "1"} : write});
    for (const Reply& reply : replies) EXPECT_FALSE(reply.IsError()) << reply;
  });
  int64_t increments = 0;
  int64_t keys = 0;
  for (const char* database : {"0", "1"}) {
    ExpectExactKeyCount(database);
    increments += client.Call({"INCRBY", "n", "0"}).Number();
    keys += client.Call({"DBSIZE"}).Number() - 1;
  }
  EXPECT_EQ(increments, kClients * kTurns);
  EXPECT_EQ(keys, (kClients - 2) * kTurns);
}

TEST_P(ConcurrencyTest, RecreatedHashHoldsNothingOfItsPredecessor) {
  Race([](Client& own, int number, int turn) {
    const std::string key = "h" + to_string(number);
    const std::vector<std::string> pair = {"f" + to_string(turn), std::string(turn % 2 == 0 ? 1 : 5000, 'x')};
    own.Call({"HSET", key, pair[0], pair[1]});
    EXPECT_EQ(own.Pipeline({{"HGETALL", key}, {"DEL", key}})[0].Texts(), pair);
  });
}

TEST_P(ConcurrencyTest, ReadersWhoShareALargeKeySeeWholeWritesOnly) {
  constexpr int kMembers = 2000;
  Load(client, kMembers, [](int i) { return Command{"ZADD", "z", to_string(i), to_string(i)}; });
  Race([](Client& own, int number, int turn) {
    const std::string member = to_string((number * kTurns + turn) * 7 % kMembers);
    if (number < 2) own.Call({"ZINCRBY", "z", "999", member});
    const auto replies = own.Pipeline({{"ZCOUNT", "z", "0", "1e9"}, {"ZRANK", "z", member}, {"ZSCAN", "z", "0"}});
    EXPECT_EQ(replies[0].Number(), int{kMembers});
    EXPECT_LT(replies[1].Number(), int{kMembers});
    EXPECT_FALSE(replies[2].IsError()) << replies[2];
  });
}

INSTANTIATE_TEST_SUITE_P(All, ConcurrencyTest,
                         testing::Values(Profile{"DefaultCache", {{"io-threads", "4"}}},
                                         Profile{"TinyCache", {{"io-threads", "4"}, {"cache-size", "1"}}}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace scoria::harness
