#include <gmock/gmock.h>

#include "server/commands/all_commands.h"
#include "tests/commands/command_test.h"

namespace scoria {
namespace {

using testing::_;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;

using IntrospectionTest = CommandTest;

void ExpectCompleteEntries(std::span<const CommandTable::Entry> entries) {
  for (const CommandTable::Entry& entry : entries) {
    const Command& command = *entry.command;
    SCOPED_TRACE(command.name);
    EXPECT_EQ(AllCommands().FindByName(command.name), &entry);
    EXPECT_NE(command.summary, "");
    EXPECT_NE(command.cost, "");
    const bool needs_subcommand = !entry.subcommands.empty() && !AcceptsWordCount(command, 1);
    EXPECT_EQ((command.run != nullptr) + (command.call != nullptr) + (command.control != nullptr),
              needs_subcommand ? 0 : 1);
    ExpectCompleteEntries(entry.subcommands);
  }
}

TEST(AllCommandsTest, EachHasItsOwnNameOneHandlerAndDocs) { ExpectCompleteEntries(AllCommands().entries()); }

TEST_F(IntrospectionTest, InfoHasRedisShape) {
  EXPECT_THAT(
      Strings("COMMAND INFO GET"),
      testing::ElementsAreArray(
          {"get",   "2",     "readonly", "fast",         "1",    "1",       "1",    "@read", "@string", "@fast",
           "flags", "RO",    "access",   "begin_search", "type", "index",   "spec", "index", "1",       "find_keys",
           "type",  "range", "spec",     "lastkey",      "0",    "keystep", "1",    "limit", "0"}));
  EXPECT_THAT(Strings("COMMAND INFO lmpop"), IsSupersetOf({"movablekeys", "keynum"}));
  EXPECT_THAT(Strings("COMMAND INFO config"), Contains("config|get"));
  EXPECT_EQ(Cli("COMMAND INFO nothing get|key config|get|key"), "[(nil), (nil), (nil)]");
}

TEST_F(IntrospectionTest, NoNamesMeanEveryCommand) {
  EXPECT_THAT(Strings("COMMAND"), IsSupersetOf({"get", "hello", "client|id"}));
  EXPECT_EQ(Cli("COMMAND INFO"), Cli("COMMAND"));
  EXPECT_THAT(Strings("COMMAND DOCS"), IsSupersetOf({"get", "hello", "client|id"}));
  EXPECT_EQ(Cli("COMMAND COUNT"), "(integer) " + std::to_string(AllCommands().entries().size()));
}

TEST_F(IntrospectionTest, DocsLeaveOutUnknownCommands) {
  EXPECT_THAT(Strings("COMMAND DOCS nothing ECHO"),
              ElementsAre("echo", "summary", _, "group", "connection", "complexity", "O(1)"));
}

TEST_F(IntrospectionTest, ListFilters) {
  EXPECT_THAT(Strings("COMMAND LIST"), IsSupersetOf({"get", "config|get"}));
  EXPECT_THAT(Strings("COMMAND LIST FILTERBY PATTERN CONFIG|?ET"), UnorderedElementsAre("config|get", "config|set"));
  EXPECT_THAT(Strings("COMMAND LIST FILTERBY ACLCAT Hash"), AllOf(Contains("hget"), Not(Contains("get"))));
  EXPECT_THAT(Strings("COMMAND LIST FILTERBY ACLCAT dangerous"), IsSupersetOf({"flushall", "shutdown"}));
  EXPECT_EQ(Cli("COMMAND LIST FILTERBY MODULE json"), "[]");
  EXPECT_EQ(Cli("COMMAND LIST FILTERBY COLOR red"), "(error) ERR syntax error");
}

TEST_F(IntrospectionTest, GetKeysPicksOutTheKeys) {
  EXPECT_EQ(Cli("COMMAND GETKEYS MSET a 1 b 2"), R"(["a", "b"])");
  EXPECT_EQ(Cli("COMMAND GETKEYS LMPOP 2 a b LEFT"), R"(["a", "b"])");
  EXPECT_EQ(Cli("COMMAND GETKEYS LMPOP 5 a LEFT"), "(error) ERR Invalid arguments specified for command");
  EXPECT_EQ(Cli("COMMAND GETKEYS GET"), "(error) ERR Invalid number of arguments specified for command");
  EXPECT_EQ(Cli("COMMAND GETKEYS PING"), "(error) ERR The command has no key arguments");
  EXPECT_EQ(Cli("COMMAND GETKEYS nothing"), "(error) ERR Invalid command specified");
}

}  // namespace
}  // namespace scoria
