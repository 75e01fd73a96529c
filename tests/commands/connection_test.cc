#include <gmock/gmock.h>

#include "tests/commands/command_test.h"

namespace scoria {
namespace {

using testing::_;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr char kWrongPassword[] = "(error) WRONGPASS invalid username-password pair or user is disabled.";

using ConnectionTest = CommandTest;

TEST_F(ConnectionTest, PingAndEchoAnswer) {
  EXPECT_EQ(Cli("PING"), "PONG");
  EXPECT_EQ(Cli("PING 'a b'"), R"("a b")");
  EXPECT_EQ(Cli("PING a b"), "(error) ERR wrong number of arguments for 'ping' command");
  EXPECT_EQ(Cli("ECHO ''"), R"("")");
  EXPECT_EQ(Cli("QUIT now"), "OK");
}

TEST_F(ConnectionTest, SelectKeepsDatabasesApart) {
  EXPECT_EQ(Cli("SET k zero"), "OK");
  EXPECT_EQ(Cli("SELECT 15"), "OK");
  EXPECT_EQ(Cli("SELECT 16"), "(error) ERR DB index is out of range");
  EXPECT_EQ(Cli("SELECT -1"), "(error) ERR DB index is out of range");
  EXPECT_EQ(Cli("SELECT x"), "(error) ERR value is not an integer or out of range");
  EXPECT_EQ(Cli("GET k"), "(nil)");
  EXPECT_EQ(Cli("SELECT 0"), "OK");
  EXPECT_EQ(Cli("GET k"), R"("zero")");
}

TEST_F(ConnectionTest, HelloDescribesTheServerInTheProtocolAskedFor) {
  EXPECT_THAT(Strings("HELLO"), ElementsAre("server", "redis", "version", "7.4.0", "proto", "2", "id", _, "mode",
                                            "standalone", "role", "master", "modules"));
  EXPECT_THAT(Cli("HELLO 3"), StartsWith(R"({"server": "redis", "version": "7.4.0", "proto": (integer) 3)"));
  EXPECT_THAT(Cli("HELLO"), StartsWith("{"));
  EXPECT_THAT(Cli("HELLO 2"), StartsWith("["));
}

TEST_F(ConnectionTest, RefusedHelloChangesNothing) {
  EXPECT_EQ(Cli("HELLO 4"), "(error) NOPROTO unsupported protocol version");
  EXPECT_EQ(Cli("HELLO x"), "(error) ERR Protocol version is not an integer or out of range");
  EXPECT_EQ(Cli("HELLO 3 SETNAME c AUTH default"), "(error) ERR Syntax error in HELLO option 'AUTH'");
  EXPECT_EQ(Cli("HELLO 3 SETNAME c AUTH nobody x"), kWrongPassword);
  EXPECT_EQ(Cli("CLIENT GETNAME"), "(nil)");
  EXPECT_THAT(Cli("HELLO"), StartsWith("["));
}

TEST_F(ConnectionTest, HelloLogsInAndNamesTheConnection) {
  EXPECT_EQ(Cli("CONFIG SET requirepass secret"), "OK");
  Reconnect();
  EXPECT_THAT(Cli("HELLO 3"), StartsWith("(error) NOAUTH HELLO must be called"));
  EXPECT_THAT(Cli("HELLO 3 AUTH default secret SETNAME web"), StartsWith("{"));
  EXPECT_EQ(Cli("CLIENT GETNAME"), R"("web")");
}

TEST_F(ConnectionTest, OnlyTheWholePasswordLogsIn) {
  EXPECT_EQ(Cli("CONFIG SET requirepass secret"), "OK");
  EXPECT_EQ(Cli("PING"), "PONG");
  Reconnect();
  for (const std::string guess : {"''", "secre", "secretsecret", "Secret", "other secret", "DEFAULT secret"}) {
    EXPECT_EQ(Cli("AUTH " + guess), kWrongPassword) << guess;
  }
  EXPECT_THAT(Cli("PING"), StartsWith("(error) NOAUTH"));
  EXPECT_EQ(Cli("AUTH secret"), "OK");
  EXPECT_EQ(Cli("AUTH wrong"), kWrongPassword);
  EXPECT_EQ(Cli("PING"), "PONG");
}

TEST_F(ConnectionTest, AuthWithNoPasswordSetFollowsRedis) {
  EXPECT_THAT(Cli("AUTH x"), HasSubstr("without any password configured"));
  EXPECT_EQ(Cli("AUTH default x"), "OK");
  EXPECT_EQ(Cli("AUTH a b c"), "(error) ERR syntax error");
}

TEST_F(ConnectionTest, ResetUndoesTheHandshakeButKeepsTheId) {
  const std::string id = Cli("CLIENT ID");
  EXPECT_EQ(Cli("SET k zero"), "OK");
  EXPECT_THAT(Cli("HELLO 3 SETNAME web"), StartsWith("{"));
  EXPECT_EQ(Cli("SELECT 1"), "OK");
  EXPECT_EQ(Cli("CONFIG SET requirepass secret"), "OK");
  EXPECT_EQ(Cli("RESET"), "RESET");
  EXPECT_THAT(Cli("GET k"), StartsWith("(error) NOAUTH"));
  EXPECT_EQ(Cli("AUTH secret"), "OK");
  EXPECT_EQ(Cli("GET k"), R"("zero")");
  EXPECT_EQ(Cli("CLIENT GETNAME"), "(nil)");
  EXPECT_THAT(Cli("HELLO"), StartsWith("["));
  EXPECT_EQ(Cli("CLIENT ID"), id);
}

TEST_F(ConnectionTest, NamesArePrintableWords) {
  EXPECT_EQ(Cli("CLIENT SETNAME web"), "OK");
  for (const std::string name : {"'a b'", R"("a\n")", R"("\xc3\xa9")"}) {
    EXPECT_EQ(Cli("CLIENT SETNAME " + name),
              "(error) ERR Client names cannot contain spaces, newlines or special characters.");
  }
  EXPECT_EQ(Cli("CLIENT GETNAME"), R"("web")");
  EXPECT_EQ(Cli("CLIENT SETNAME ''"), "OK");
  EXPECT_EQ(Cli("CLIENT GETNAME"), "(nil)");
}

TEST_F(ConnectionTest, SetInfoTakesTheLibrarysNameAndVersion) {
  EXPECT_EQ(Cli("CLIENT SETINFO LIB-NAME redis-py"), "OK");
  EXPECT_EQ(Cli("CLIENT SETINFO lib-ver 5.0"), "OK");
  EXPECT_EQ(Cli("CLIENT SETINFO lib-ver '5 0'"),
            "(error) ERR lib-ver cannot contain spaces, newlines or special characters.");
  EXPECT_EQ(Cli("CLIENT SETINFO color red"), "(error) ERR Unrecognized option 'color'");
}

TEST_F(ConnectionTest, HelpListsTheSubcommands) {
  EXPECT_THAT(Strings("client help"), Contains("SETNAME"));
  EXPECT_THAT(Strings("CONFIG HELP"), Contains("SET"));
  EXPECT_THAT(Strings("COMMAND HELP"), Contains("GETKEYS"));
}

}  // namespace
}  // namespace scoria
