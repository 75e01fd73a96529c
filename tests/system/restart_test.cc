#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "tests/system/support.h"

namespace scoria::harness {
namespace {

namespace fs = std::filesystem;
using std::to_string;

class RestartTest : public testing::Test {
 protected:
  // Runs `check` now, after a crash, which replays the journal, and after a clean stop, which leaves all on disk.
  void CheckAcrossRestarts(const std::function<void()>& check) {
    check();
    for (const bool crash : {true, false}) {
      SCOPED_TRACE(crash ? "after SIGKILL" : "after SIGTERM");
      crash ? server.Kill() : server.Stop();
      server.Start();
      client = server.Connect();
      check();
    }
  }

  Server server;
  Client client = server.Connect();
};

TEST_F(RestartTest, EditedListsKeepTheirOrder) {
  client.Pipeline({{"RPUSH", "l", "p", "q", "r", "q", "s", "q"}, {"LREM", "l", "1", "q"}});
  Load(client, 200, [](int i) { return Command{"RPUSH", "m", to_string(i)}; });
  client.Call({"LTRIM", "m", "5", "-6"});
  CheckAcrossRestarts([&] {
    EXPECT_EQ(client.Call({"LRANGE", "l", "0", "-1"}).Texts(), Command({"p", "r", "q", "s", "q"}));
    const Reply trimmed = client.Call({"LRANGE", "m", "0", "-1"});
    ASSERT_EQ(trimmed.elements.size(), 190);
    for (int i = 0; i < 190; ++i) ASSERT_EQ(trimmed.elements[i].Number(), i + 5);
  });
}

TEST_F(RestartTest, SwappedDatabasesStaySwapped) {
  EXPECT_TRUE(client.Pipeline({{"SELECT", "3"}, {"SET", "k", "v"}, {"SELECT", "4"}, {"GET", "k"}})[3].IsNil());
  client.Call({"SWAPDB", "3", "4"});
  CheckAcrossRestarts([&] {
    EXPECT_TRUE(client.Pipeline({{"SELECT", "3"}, {"GET", "k"}})[1].IsNil());
    EXPECT_EQ(client.Pipeline({{"SELECT", "4"}, {"GET", "k"}})[1].text, "v");
  });
}

TEST_F(RestartTest, KeyCountStaysExactWhenAColdKeyIsOverwritten) {
  client.Pipeline({{"MSET", "a", "1", "b", "2", "c", "3"}, {"DEL", "b"}});
  CheckAcrossRestarts([&] { EXPECT_EQ(client.Pipeline({{"SET", "a", "9"}, {"DBSIZE"}})[1].Number(), 2); });
}

TEST_F(RestartTest, CounterKeepsItsTimeToLive) {
  client.Call({"SET", "n", "1", "EX", "1000"});
  CheckAcrossRestarts([&] {
    const auto replies = client.Pipeline({{"GET", "n"}, {"INCR", "n"}, {"TTL", "n"}});
    EXPECT_EQ(replies[1].Number(), replies[0].Number() + 1);
    EXPECT_NEAR(replies[2].Number(), 900, 100);
  });
}

TEST_F(RestartTest, DeletedFieldsNeverReturnUnderANewHash) {
  int generation = 0;
  CheckAcrossRestarts([&] {
    client.Call({++generation % 2 == 0 ? "FLUSHALL" : "FLUSHDB"});
    Load(client, 1000, [&](int i) { return Command{"HSET", "h", to_string(generation * 1000 + i), "v"}; });
    EXPECT_EQ(client.Call({"HKEYS", "h"}).elements.size(), 1000);
  });
}

// Each page is asked for on another connection, while other keys come and go.
TEST_F(RestartTest, ScanCursorOutlivesItsConnectionAndTheServer) {
  constexpr int kKeys = 5000;
  Load(client, kKeys, [](int i) { return Command{"SET", "lasting:" + to_string(i), "v"}; });
  std::set<std::string> seen;
  std::string cursor = "0";
  int pages = 0;
  do {
    ASSERT_LT(++pages, kKeys);
    if (pages == 10) {
      server.Kill();
      server.Start();
    }
    const Reply page = server.Connect().Pipeline({{"SET", "passing:" + to_string(pages), "v"},
                                                  {"DEL", "passing:" + to_string(pages - 3)},
                                                  {"SCAN", cursor, "MATCH", "lasting:*", "COUNT", "100"}})[2];
    cursor = page.elements.at(0).text;
    ASSERT_LT(std::stoull(cursor), uint64_t{1} << 53) << "JavaScript would round this cursor";
    for (const std::string& key : page.elements.at(1).Texts()) seen.insert(key);
  } while (cursor != "0");
  EXPECT_EQ(seen.size(), kKeys);
}

// Removes a file, or flips a byte in the middle of what has been written to it.
void Damage(const fs::path& file, bool remove) {
  if (remove) {
    fs::remove(file);
    return;
  }
  std::string bytes = ReadFile(file);
  const size_t last_written = bytes.find_last_not_of('\0');
  if (last_written == std::string::npos) return;
  bytes[last_written / 2] ^= 0x55;
  WriteFile(file, bytes);
}

TEST_F(RestartTest, DamagedDirectoryIsNeverPassedOffAsWhole) {
  constexpr int kKeys = 300;
  Load(client, kKeys, [](int i) { return Command{"SET", to_string(i), Noise(200, i)}; });
  server.Stop();
  const TempDir temp;
  const fs::path intact = temp.Path("intact");
  fs::rename(server.DataDir(), intact);
  std::vector<Command> reads(kKeys);
  for (int i = 0; i < kKeys; ++i) reads[i] = {"GET", to_string(i)};

  int noticed = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(intact)) {
    if (!entry.is_regular_file()) continue;
    const fs::path name = fs::relative(entry.path(), intact);
    for (const bool remove : {false, true}) {
      SCOPED_TRACE(name.string() + (remove ? " is missing" : " has a flipped byte"));
      fs::remove_all(server.DataDir());
      fs::copy(intact, server.DataDir(), fs::copy_options::recursive);
      Damage(server.DataDir() / name, remove);
      if (!server.TryStart()) {
        ++noticed;
        continue;
      }
      const std::vector<Reply> replies = server.Connect().Pipeline(reads);
      server.Kill();
      int wrong = 0;
      for (int i = 0; i < kKeys; ++i) {
        noticed += replies[i].IsError();
        wrong += !replies[i].IsError() && replies[i].text != Noise(200, i);
      }
      EXPECT_EQ(wrong, 0);
    }
  }
  EXPECT_GT(noticed, 0) << "no damage reached the data";
}

}  // namespace
}  // namespace scoria::harness
