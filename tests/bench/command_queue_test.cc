#include "tools/bench/command_queue.h"

#include <gtest/gtest.h>

#include <set>
#include <string>

namespace scoria::bench {
namespace {

TEST(CommandQueueTest, CommandsLeftOverStartTheNextBatch) {
  CommandQueue queue;
  queue.Command("PING", 0);
  queue.Command("HGET", 2).Add(Key{"k:", 0x1f, 2}).Add("user").ExpectAtLeast(32);
  EXPECT_EQ(queue.BytesOfFirst(1), "*1\r\n$4\r\nPING\r\n");

  queue.DropFirst(1);
  ASSERT_EQ(queue.size(), 1);
  EXPECT_EQ(queue.BytesOfFirst(1), "*3\r\n$4\r\nHGET\r\n$18\r\nk:0000001f00000002\r\n$4\r\nuser\r\n");
  EXPECT_EQ(queue[0].min_reply_size, 32);
}

TEST(CommandQueueTest, RandomTextUsesAllVisibleCharactersAndNeverRepeats) {
  constexpr size_t kBytes = 20'003;
  const std::string header = "*2\r\n$4\r\nECHO\r\n$20003\r\n";
  Random random(1);
  CommandQueue queue;
  queue.Command("ECHO", 1).AddRandomText(random, kBytes);
  const std::string_view command = queue.BytesOfFirst(1);
  ASSERT_TRUE(command.starts_with(header));
  ASSERT_EQ(command.substr(header.size() + kBytes), "\r\n");

  const std::string_view text = command.substr(header.size(), kBytes);
  const std::set<char> characters(text.begin(), text.end());
  EXPECT_EQ(characters.size(), 94);
  EXPECT_EQ(*characters.begin(), '!');
  EXPECT_EQ(*characters.rbegin(), '~');

  std::set<std::string_view> snippets;
  for (size_t offset = 0; offset + 6 <= kBytes; ++offset) snippets.insert(text.substr(offset, 6));
  EXPECT_EQ(snippets.size(), kBytes - 5);
}

}  // namespace
}  // namespace scoria::bench
