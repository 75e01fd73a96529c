#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/engine.h"
#include "tests/commands/command_test.h"

namespace scoria {

inline constexpr std::string_view kWrongTypeReply =
    "(error) WRONGTYPE Operation against a key holding the wrong kind of value";
inline constexpr std::string_view kSyntaxReply = "(error) ERR syntax error";
inline constexpr std::string_view kNotIntegerReply = "(error) ERR value is not an integer or out of range";

// What the tests of the data types share: large values, and counts of disk reads.
class DataTest : public CommandTest {
 protected:
  using Words = std::vector<std::string>;

  static std::string Integer(int64_t value) { return "(integer) " + std::to_string(value); }

  // `prefix` with each number from `first` up to but not including `end`.
  static Words Numbered(const std::string& prefix, int first, int end) {
    Words words;
    for (int i = first; i < end; ++i) words.push_back(prefix + std::to_string(i));
    return words;
  }

  // Each word twice, as a name and as its value.
  static Words Doubled(const Words& words) {
    Words pairs;
    for (const std::string& word : words) pairs.insert(pairs.end(), 2, word);
    return pairs;
  }

  static Words Sorted(Words words) {
    std::sort(words.begin(), words.end());
    return words;
  }

  // Runs `command` as often as it takes to pass it all of `arguments`, an even number at a time.
  void Load(const Words& command, const Words& arguments) {
    constexpr ptrdiff_t kBatch = 1000;
    for (auto next = arguments.begin(); next != arguments.end();) {
      const auto end = next + std::min(kBatch, arguments.end() - next);
      Words words = command;
      words.insert(words.end(), next, end);
      ASSERT_THAT(Cli(words), testing::Not(testing::StartsWith("(error)")));
      next = end;
    }
  }

  void LoadHash(const std::string& key, int fields) { Load({"HSET", key}, Doubled(Numbered("f", 0, fields))); }
  void LoadList(const std::string& key, const Words& elements) { Load({"RPUSH", key}, elements); }

  // Runs a command of the SCAN family, adds the page to `found`, and returns the next cursor.
  std::string ScanPageInto(Words& found, const std::string& line) {
    Words page = Strings(line);
    found.insert(found.end(), std::next(page.begin()), page.end());
    return page.front();
  }

  // Checks that `draw` returns each of `size` words about equally often. Draws have no seed, so the bound is one that
  // chance all but never passes.
  template <typename Draw>
  static void ExpectEvenDraws(int size, const Draw& draw) {
    constexpr int kDrawsOfEach = 40;
    std::map<std::string, int> counts;
    for (int total = 0; total < kDrawsOfEach * size;) {
      const Words drawn = draw();
      ASSERT_FALSE(drawn.empty());
      for (const std::string& word : drawn) ++counts[word];
      total += static_cast<int>(drawn.size());
    }
    ASSERT_EQ(counts.size(), size);
    double squares = 0;
    for (const auto& [word, count] : counts) squares += (count - kDrawsOfEach) * (count - kDrawsOfEach);
    EXPECT_LT(squares / kDrawsOfEach, 1.5 * size + 60) << "chi-squared";
  }

  // Checks a command's reply on an empty cache, and returns how many times it went to the disk.
  uint64_t ColdReads(std::string_view line, std::string_view expected) {
    Restart();
    const uint64_t before = engine().Stats().store_reads;
    EXPECT_EQ(Cli(line), expected) << line;
    return engine().Stats().store_reads - before;
  }
};

}  // namespace scoria
