#include "tests/commands/command_test.h"

namespace scoria {
namespace {

constexpr std::string_view kNoKey = "(error) NOPERM No permissions to access a key";
constexpr std::string_view kNoChannel = "(error) NOPERM No permissions to access a channel";
constexpr std::string_view kWrongPair = "(error) WRONGPASS invalid username-password pair or user is disabled.";

class AclTest : public CommandTest {
 protected:
  void LogInWith(const std::string& rules) {
    ASSERT_EQ(Cli("ACL SETUSER al on >pw +acl +@transaction " + rules), "OK");
    ASSERT_EQ(Cli("AUTH al pw"), "OK");
  }

  // The count, reason, context, object and user of the newest entry.
  std::string LastDenial() {
    const std::vector<std::string> entry = Strings("ACL LOG 1");
    return entry.at(1) + " " + entry.at(3) + " " + entry.at(5) + " " + entry.at(7) + " " + entry.at(9);
  }
};

TEST_F(AclTest, ANewUserIsOffAndMayDoNothing) {
  EXPECT_EQ(Cli("ACL SETUSER al >pw"), "OK");
  EXPECT_EQ(Cli("AUTH al pw"), kWrongPair);
  EXPECT_EQ(Cli("ACL WHOAMI"), R"("default")");
  EXPECT_EQ(Cli("ACL SETUSER al on"), "OK");
  EXPECT_EQ(Cli("AUTH al other"), kWrongPair);
  EXPECT_EQ(Cli("AUTH al pw"), "OK");
  EXPECT_EQ(Cli("PING"), "(error) NOPERM User al has no permissions to run the 'ping' command");
  EXPECT_EQ(Cli("RESET"), "RESET");
  EXPECT_EQ(Cli("ACL USERS"), R"(["al", "default"])");
}

TEST_F(AclTest, ReadingAndWritingAreSeparateRights) {
  LogInWith("+@all %R~in:* %W~out:*");
  EXPECT_EQ(Cli("GET in:1"), "(nil)");
  EXPECT_EQ(Cli("SET in:1 v"), kNoKey);
  EXPECT_EQ(Cli("SET out:1 v"), "OK");
  EXPECT_EQ(Cli("SET out:1 v GET"), kNoKey);
  EXPECT_EQ(Cli("STRLEN out:1"), "(integer) 1");
  EXPECT_EQ(Cli("COPY in:1 out:2"), "(integer) 0");
  EXPECT_EQ(Cli("COPY out:1 in:1"), kNoKey);
  EXPECT_EQ(LastDenial(), "2 key toplevel out:1 al");
  EXPECT_EQ(Cli("GET other"), kNoKey);
  EXPECT_NE(Cli("ACL LOG 1").find(" cmd=get user=al "), std::string::npos);
}

TEST_F(AclTest, OneSelectorMustAllowTheWholeRequest) {
  LogInWith("(+mget ~a) (+mget ~b +select|1)");
  EXPECT_EQ(Cli("MGET a"), "[(nil)]");
  EXPECT_EQ(Cli("MGET b"), "[(nil)]");
  EXPECT_EQ(Cli("MGET a b"), kNoKey);
  EXPECT_EQ(Cli("SELECT 1"), "OK");
  EXPECT_EQ(Cli("SELECT 2"), "(error) NOPERM User al has no permissions to run the 'select' command");
}

TEST_F(AclTest, APatternToSubscribeToMustBeTheUsersOwn) {
  LogInWith("+@pubsub &news.*");
  EXPECT_EQ(Cli("PUBLISH news.1 m"), "(integer) 0");
  EXPECT_EQ(Cli("PUBLISH other m"), kNoChannel);
  EXPECT_EQ(Cli("SUBSCRIBE news.1 other"), kNoChannel);
  EXPECT_EQ(Cli("PSUBSCRIBE news.1*"), kNoChannel);
  EXPECT_EQ(Cli("PSUBSCRIBE news.*"), R"(["psubscribe", "news.*", (integer) 1])");
}

TEST_F(AclTest, SortFollowsPatternsOnlyForThoseWhoMayReadAll) {
  LogInWith("+@all ~list");
  const std::string denied = " option of SORT denied due to insufficient ACL permissions.";
  EXPECT_EQ(Cli("SORT list BY nosort"), "[]");
  EXPECT_EQ(Cli("SORT list BY w*"), "(error) ERR BY" + denied);
  EXPECT_EQ(Cli("SORT list STORE other"), kNoKey);
  for (const char* line : {"MULTI", "SORT_RO list LIMIT 0 1 GET v*"}) Cli(line);
  EXPECT_EQ(Cli("EXEC"), "[(error) ERR GET" + denied + "]");
  EXPECT_EQ(Cli("ACL SETUSER al %R~*"), "OK");
  EXPECT_EQ(Cli("SORT list BY w* GET v*"), "[]");
}

TEST_F(AclTest, ARefusalWhileQueueingSpoilsTheTransaction) {
  LogInWith("+set ~a");
  for (const char* line : {"MULTI", "SET a 1"}) Cli(line);
  EXPECT_EQ(Cli("SET b 1"), kNoKey);
  EXPECT_EQ(Cli("EXEC"), "(error) EXECABORT Transaction discarded because of previous errors.");
  EXPECT_EQ(LastDenial(), "1 key multi b al");
}

TEST_F(AclTest, ChangesInOneTransactionBuildOnEachOther) {
  for (const char* line : {"MULTI", "ACL SETUSER al on", "ACL SETUSER al nopass +ping", "ACL USERS"}) Cli(line);
  EXPECT_EQ(Cli("EXEC"), R"([OK, OK, ["al", "default"]])");
  EXPECT_EQ(Cli("AUTH al any"), "OK");
  EXPECT_EQ(Cli("PING"), "PONG");
}

TEST_F(AclTest, UsersOutliveFlushesAndCrashes) {
  EXPECT_EQ(Cli("ACL SETUSER al on >pw %R~* %W~* ~a +@read -debug (+set ~b &c)"), "OK");
  EXPECT_EQ(Cli("ACL SETUSER bo on nopass"), "OK");
  EXPECT_EQ(Cli("ACL DELUSER bo nobody"), "(integer) 1");
  const std::string users = Cli("ACL LIST");
  EXPECT_EQ(Cli("FLUSHALL"), "OK");
  Crash();
  EXPECT_EQ(Cli("ACL LIST"), users);
  Restart();
  EXPECT_EQ(Cli("DBSIZE"), "(integer) 0");
  EXPECT_EQ(Cli("AUTH bo any"), kWrongPair);
  EXPECT_EQ(Cli("AUTH al pw"), "OK");
  EXPECT_EQ(Cli("SET b 1"), "OK");
}

TEST_F(AclTest, RequirepassIsThePasswordOfTheDefaultUser) {
  EXPECT_EQ(Cli("CONFIG SET requirepass first"), "OK");
  for (const char* line : {"MULTI", "ACL SETUSER default >second", "ACL SETUSER default -keys"}) Cli(line);
  EXPECT_EQ(Cli("EXEC"), "[OK, OK]");
  for (const char* line : {"AUTH first", "AUTH second"}) EXPECT_EQ(Cli(line), "OK");
  EXPECT_EQ(Cli("CONFIG SET requirepass third"), "OK");
  EXPECT_EQ(Cli("AUTH second"), kWrongPair);
  EXPECT_EQ(Cli("AUTH third"), "OK");
  EXPECT_EQ(Cli("KEYS *"), "(error) NOPERM User default has no permissions to run the 'keys' command");
}

TEST_F(AclTest, WithTheDefaultUserOffEveryoneMustLogIn) {
  EXPECT_EQ(Cli("ACL SETUSER default off"), "OK");
  EXPECT_EQ(Cli("PING"), "PONG");
  Reconnect();
  EXPECT_EQ(Cli("PING"), "(error) NOAUTH Authentication required.");
  EXPECT_EQ(Cli("AUTH default any"), kWrongPair);
}

TEST_F(AclTest, ABadRuleChangesNothing) {
  const std::string users = Cli("ACL LIST");
  EXPECT_EQ(Cli("ACL SETUSER default off +nothing"),
            "(error) ERR Error in ACL SETUSER modifier '+nothing': Unknown command or category name in ACL");
  EXPECT_EQ(Cli("ACL SETUSER al (~a))"), "(error) ERR Error in ACL SETUSER modifier '(~a))': Syntax error");
  EXPECT_EQ(Cli({"ACL", "SETUSER", "al", '~' + std::string(70'000, 'k')}),
            "(error) ERR a user may have 4096 rules and 65536 bytes of them at most");
  EXPECT_EQ(Cli("ACL SETUSER 'a l'"), "(error) ERR Usernames can't contain spaces or null characters");
  EXPECT_EQ(Cli("ACL DELUSER default"), "(error) ERR The 'default' user cannot be removed");
  EXPECT_EQ(Cli("ACL LIST"), users);
}

TEST_F(AclTest, NoErrorOrLogEntryHoldsAPassword) {
  for (const char* line : {"ACL SETUSER al <hunter2", "ACL SETUSER al hunter2", "ACL SETUSER al #hunter2",
                           "ACL SETUSER al (+get >hunter2)", "ACL SETUSER al (>hunter2", "AUTH default:hunter2 x",
                           "AUTH hunter2 default", "HELLO 3 AUTH al my hunter2"}) {
    const std::string reply = Cli(line);
    EXPECT_TRUE(reply.starts_with("(error)")) << line;
    EXPECT_EQ(reply.find("hunter2"), std::string::npos) << reply;
  }
  EXPECT_EQ(LastDenial(), "2 auth toplevel AUTH (unknown)");
  EXPECT_EQ(Cli("ACL LOG").find("hunter2"), std::string::npos);
}

TEST_F(AclTest, TheLogIsBounded) {
  EXPECT_EQ(Cli("CONFIG SET acllog-max-len 2"), "OK");
  LogInWith("+get");
  for (const std::string& key : {std::string("a"), std::string("b"), std::string(5000, 'c')}) Cli({"GET", key});
  EXPECT_EQ(Strings("ACL LOG").size(), 2 * 20);
  EXPECT_EQ(LastDenial(), "1 key toplevel " + std::string(1024, 'c') + " al");
  EXPECT_EQ(Cli("ACL LOG RESET"), "OK");
  EXPECT_EQ(Cli("ACL LOG"), "[]");
}

TEST_F(AclTest, UsersTakeBoundedMemory) {
  EXPECT_EQ(Cli("CONFIG SET maxmemory 64mb"), "OK");
  std::string reply = "OK";
  for (int user = 0; user < 100 && reply == "OK"; ++user)
    reply = Cli({"ACL", "SETUSER", std::to_string(user), '~' + std::string(60'000, 'k')});
  EXPECT_EQ(reply, "(error) OOM users would take more than 4194304 bytes, the limit that maxmemory sets");
  EXPECT_EQ(Cli("ACL SETUSER 0 reset"), "OK");
}

TEST_F(AclTest, GenpassRoundsUpToWholeDigits) {
  EXPECT_EQ(Strings("ACL GENPASS").front().size(), 64);
  EXPECT_EQ(Strings("ACL GENPASS 5").front().size(), 2);
  EXPECT_NE(Cli("ACL GENPASS"), Cli("ACL GENPASS"));
}

}  // namespace
}  // namespace scoria
