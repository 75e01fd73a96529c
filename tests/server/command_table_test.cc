#include "server/command/command_table.h"

#include <gtest/gtest.h>

#include "server/command/error_text.h"

namespace scoria {
namespace {

using Request = std::vector<std::string_view>;

constexpr Command kCommands[] = {
    {.name = "get", .arity = 2},
    {.name = "del", .arity = -2},
    {.name = "client", .arity = -2},
    {.name = "client|id", .arity = 2},
};

// The name of the command found, or the error.
std::string Find(const Request& words) {
  static const CommandTable kTable({{"test", kCommands}});
  const Result<const Command*> command = kTable.Find(words);
  return command.ok() ? std::string((*command)->name) : ErrorText(command.status(), "");
}

Request KeysOf(KeySpec spec, const Request& words) {
  Request keys;
  AppendKeys({.keys = spec}, words, keys);
  return keys;
}

TEST(CommandTableTest, FindsCommandsInAnyLetterCase) {
  EXPECT_EQ(Find({"GeT", "k"}), "get");
  EXPECT_EQ(Find({"del", "a", "b"}), "del");
  EXPECT_EQ(Find({"CLIENT", "Id"}), "client|id");
}

TEST(CommandTableTest, ChecksTheNumberOfWords) {
  EXPECT_EQ(Find({"GET", "a", "b"}), "ERR wrong number of arguments for 'get' command");
  EXPECT_EQ(Find({"DEL"}), "ERR wrong number of arguments for 'del' command");
  EXPECT_EQ(Find({"CLIENT"}), "ERR wrong number of arguments for 'client' command");
  EXPECT_EQ(Find({"CLIENT", "ID", "x"}), "ERR wrong number of arguments for 'client|id' command");
}

TEST(CommandTableTest, QuotesWhatItDoesNotKnow) {
  EXPECT_EQ(Find({"Foo", "a", "b"}), "ERR unknown command 'Foo', with args beginning with: 'a' 'b' ");
  EXPECT_EQ(Find({""}), "ERR unknown command '', with args beginning with: ");
  EXPECT_EQ(Find({"client|id"}), "ERR unknown command 'client|id', with args beginning with: ");
  EXPECT_EQ(Find({"client", "Foo"}), "ERR unknown subcommand 'Foo'. Try CLIENT HELP.");
}

TEST(CommandTableTest, QuotesOnlyTheStartOfLongWords) {
  const std::string word(1000, 'x');
  const std::string start = word.substr(0, 128);
  EXPECT_EQ(Find({word, word, "b"}), "ERR unknown command '" + start + "', with args beginning with: '" + start + "' ");
}

TEST(AppendKeysTest, FollowsRanges) {
  EXPECT_EQ(KeysOf({}, {"ping", "a"}), Request{});
  EXPECT_EQ(KeysOf(KeyAt(1), {"set", "a", "1"}), Request{"a"});
  EXPECT_EQ(KeysOf(KeyAt(2), {"short", "a"}), Request{});
  EXPECT_EQ(KeysOf(KeysFrom(1, -1, 2), {"mset", "a", "1", "b", "2"}), (Request{"a", "b"}));
  EXPECT_EQ(KeysOf(KeysFrom(1, -2), {"blpop", "a", "b", "0"}), (Request{"a", "b"}));
}

TEST(AppendKeysTest, TrustsOnlyACountThatFits) {
  EXPECT_EQ(KeysOf(KeysCountedAt(1), {"lmpop", "2", "a", "b", "left"}), (Request{"a", "b"}));
  EXPECT_EQ(KeysOf(KeysCountedAt(1), {"lmpop"}), Request{});
  for (const char* count : {"0", "-1", "3", "x", "9223372036854775807"}) {
    EXPECT_EQ(KeysOf(KeysCountedAt(1), {"lmpop", count, "a", "left"}), Request{}) << count;
  }
}

TEST(AppendKeysTest, TakesHalfOfWhatFollowsStreams) {
  EXPECT_EQ(KeysOf(KeysAfterStreams(1), {"xread", "count", "1", "Streams", "a", "b", "0", "0"}), (Request{"a", "b"}));
  EXPECT_EQ(KeysOf(KeysAfterStreams(4), {"xreadgroup", "noack", "group", "streams", "streams", "streams", "a", ">"}),
            Request{"a"});
  EXPECT_EQ(KeysOf(KeysAfterStreams(1), {"xread", "count", "1", "streams"}), Request{});
  EXPECT_EQ(KeysOf(KeysAfterStreams(1), {"xread", "a", "group"}), Request{});
}

TEST(ErrorTextTest, StartsWithTheErrorsCode) {
  EXPECT_EQ(ErrorText(Error::kWrongArity, "mset"), "ERR wrong number of arguments for 'mset' command");
  EXPECT_EQ(ErrorText(Status::Invalid("no such key"), "rename"), "ERR no such key");
  EXPECT_EQ(ErrorText({Error::kCoded, "NOPROTO no"}, "hello"), "NOPROTO no");
  EXPECT_EQ(ErrorText({Error::kTooLarge, "too large"}, "set"), "OOM too large");
  EXPECT_EQ(ErrorText({Error::kDamaged, "bad row"}, "get"), "IOERR bad row");
}

}  // namespace
}  // namespace scoria
