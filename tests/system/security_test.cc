#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <optional>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

bool Has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

// The first thing said to a client at 127.0.0.2, which protected mode takes for another machine.
std::string AnswerToStranger(int port) {
  const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in from = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
  const sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(::bind(socket, reinterpret_cast<const sockaddr*>(&from), sizeof from), 0);
  EXPECT_EQ(::connect(socket, reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
  ::send(socket, "PING\r\n", 6, MSG_NOSIGNAL);
  std::string answer(512, '\0');
  answer.resize(std::max<ssize_t>(::recv(socket, answer.data(), answer.size(), 0), 0));
  ::close(socket);
  return answer.substr(0, answer.find_first_of(" \r"));
}

class SecurityTest : public testing::Test {
 protected:
  // On the same data, after a crash.
  void Start(Settings settings = {}) {
    if (server) server->Kill();
    settings.insert({{"dir", temp.Path("data")}, {"io-threads", "2"}});
    server.emplace(std::move(settings));
  }

  void StartWithUsers(const std::string& lines) {
    WriteFile(temp.Path("users"), lines);
    Start({{"aclfile", temp.Path("users")}});
  }

  Client LogIn(const std::string& user, const std::string& password = "pw") {
    Client client = server->Connect();
    EXPECT_EQ(client.Call({"AUTH", user, password}).raw, kOk);
    return client;
  }

  bool Admits(const std::string& user, const std::string& password) {
    return !server->Connect().Call({"AUTH", user, password}).IsError();
  }

  void Admin(const Command& command) {
    const Reply reply = LogIn("default").Call(command);
    EXPECT_FALSE(reply.IsError()) << reply;
  }

  TempDir temp;
  std::optional<Server> server;
};

TEST_F(SecurityTest, ProtectedModeHoldsWhileTheDefaultUserNeedsNoPassword) {
  Start();
  EXPECT_EQ(AnswerToStranger(server->port()), "-DENIED");
  Admin({"ACL", "SETUSER", "default", ">pw"});
  EXPECT_EQ(AnswerToStranger(server->port()), "-NOAUTH");
  Admin({"ACL", "SETUSER", "default", "nopass"});
  EXPECT_EQ(AnswerToStranger(server->port()), "-DENIED");
  Admin({"CONFIG", "SET", "protected-mode", "no"});
  EXPECT_EQ(AnswerToStranger(server->port()), "+PONG");
}

TEST_F(SecurityTest, ConfigSetCannotChooseWhereFilesAreWritten) {
  Start();
  for (const char* name : {"dir", "logfile", "unixsocket", "aclfile", "dbfilename", "user"})
    EXPECT_TRUE(server->Connect().Call({"CONFIG", "SET", name, temp.Path("elsewhere")}).IsError()) << name;
  EXPECT_NE(::access(temp.Path("elsewhere").c_str(), F_OK), 0);
}

TEST_F(SecurityTest, DeletingAUserClosesItsConnections) {
  Start({{"user", "al on >pw ~* +@all"}});
  Client idle = LogIn("al");
  Client blocked = LogIn("al");
  blocked.Send({{"BLPOP", "list", "0"}});
  Client own = LogIn("al");
  own.Send({{"ACL", "DELUSER", "al"}, {"PING"}});
  EXPECT_EQ(own.ReadUntilClosed(), ":1\r\n");
  EXPECT_EQ(idle.ReadUntilClosed(), "");
  EXPECT_THROW(blocked.Read(), Disconnected);
}

TEST_F(SecurityTest, OnlySubscribersWhoLoseAChannelAreClosed) {
  Start({{"user", "al on >pw &a &b &p* +@all"}});
  Client keeps = LogIn("al");
  Client loses = LogIn("al");
  Client pattern = LogIn("al");
  keeps.Call({"SUBSCRIBE", "a"});
  loses.Call({"SSUBSCRIBE", "b"});
  pattern.Call({"PSUBSCRIBE", "p*"});
  Admin({"ACL", "SETUSER", "al", "resetchannels", "&a", "&p?"});
  Admin({"SPUBLISH", "b", "secret"});
  Admin({"PUBLISH", "a", "news"});
  EXPECT_EQ(keeps.Read().Texts().back(), "news");
  EXPECT_EQ(loses.ReadUntilClosed(), "");
  EXPECT_EQ(pattern.ReadUntilClosed(), "");
}

TEST_F(SecurityTest, QueuedAndBlockedCommandsAreCheckedAgain) {
  Start({{"user", "al on >pw ~* +@all"}});
  Client blocked = LogIn("al");
  blocked.Send({{"BLPOP", "list", "0"}});
  Client queued = LogIn("al");
  // KEYS makes the first attempt fail.
  queued.Pipeline({{"MULTI"}, {"SET", "a", "1"}, {"CONFIG", "SET", "timeout", "9"}, {"SET", "b", "1"}, {"KEYS", "*"}});
  Client admin = server->Connect();
  ASSERT_TRUE(Eventually([&] { return Has(admin.Call({"INFO", "clients"}).text, "blocked_clients:1"); }));
  Admin({"ACL", "SETUSER", "al", "resetkeys", "~a", "-config"});

  const std::vector<std::string> replies = queued.Call({"EXEC"}).Texts();
  EXPECT_EQ(replies.at(0), "OK");
  EXPECT_TRUE(replies.at(1).ends_with("no permission to execute the command or subcommand"));
  EXPECT_TRUE(replies.at(2).ends_with("no permission to touch the specified keys"));
  EXPECT_EQ(admin.Call({"ACL", "LOG"}).elements.at(0).elements.at(1).Number(), 1);
  EXPECT_EQ(admin.Call({"CONFIG", "GET", "timeout"}).Texts().back(), "0");

  Admin({"RPUSH", "list", "x"});
  EXPECT_EQ(blocked.Read().text, "NOPERM No permissions to access a key");
  EXPECT_EQ(admin.Call({"LLEN", "list"}).Number(), 1);
}

TEST_F(SecurityTest, CommandsWinUntilTheConfigurationChanges) {
  const std::string users = "# Staff\nuser al on >first\nuser bo on >first\nuser cy on >first\n";
  StartWithUsers(users);
  Admin({"ACL", "SETUSER", "al", "resetpass", ">second"});
  Admin({"ACL", "DELUSER", "bo"});
  Admin({"ACL", "SETUSER", "di", "on", ">first"});
  StartWithUsers(users);
  EXPECT_TRUE(Admits("al", "second") && !Admits("al", "first") && !Admits("bo", "first") && Admits("di", "first"));
  EXPECT_TRUE(Has(server->Output(), "'bo' is in the configuration, but ACL DELUSER deleted it"));

  StartWithUsers("user al on >third\nuser bo on >third\n");
  EXPECT_TRUE(Admits("al", "third") && !Admits("al", "second") && Admits("bo", "third") && !Admits("cy", "first"));
  EXPECT_TRUE(Has(server->Output(), "'bo' was deleted, and comes back"));
  EXPECT_FALSE(Has(server->Output(), "third"));
}

TEST_F(SecurityTest, ALostPasswordHasAWayOut) {
  Start({{"requirepass", "pw"}});
  Admin({"ACL", "SETUSER", "default", "resetpass", ">lost"});
  Start({{"requirepass", "pw"}});
  EXPECT_TRUE(Admits("default", "lost") && !Admits("default", "pw"));
  Start({{"requirepass", "new"}});
  EXPECT_FALSE(Admits("default", "lost"));
  LogIn("default", "new").Call({"ACL", "SETUSER", "default", "off"});
  Start({{"requirepass", "newer"}});
  EXPECT_FALSE(Admits("default", "newer"));
  Start({{"user", "default on >pw +@all"}});
  EXPECT_TRUE(Admits("default", "pw"));
}

TEST_F(SecurityTest, RemovingRequirepassRemovesOnlyThatPassword) {
  Start({{"requirepass", "pw"}});
  Admin({"CONFIG", "SET", "requirepass", ""});
  Start({{"requirepass", "pw"}});
  EXPECT_FALSE(Admits("default", "any"));
  Start();
  EXPECT_TRUE(Admits("default", "any"));
  Start({{"requirepass", "pw"}});
  Admin({"ACL", "SETUSER", "default", ">other"});
  Start();
  EXPECT_TRUE(Admits("default", "other") && !Admits("default", "pw"));
}

TEST_F(SecurityTest, TheFileIsSavedAndLoadedWhole) {
  StartWithUsers("user al on >pw +@all\n");
  Admin({"ACL", "SETUSER", "bo", "on", ">hunter2", "(+get ~a)"});
  Admin({"ACL", "SAVE"});
  const std::string saved = ReadFile(temp.Path("users"));
  EXPECT_TRUE(Has(saved, "(~a resetchannels -@all +get)\n") && !Has(saved, "hunter2"));

  Client admin = server->Connect();
  WriteFile(temp.Path("users"), "user cy on >pw\nuser di hunter2\n");
  EXPECT_TRUE(
      admin.Call({"ACL", "LOAD"}).text.ends_with("line 2: Error in ACL SETUSER modifier '(redacted)': Syntax error"));
  EXPECT_FALSE(Admits("cy", "pw"));

  Client stays = LogIn("al");
  Admin({"ACL", "SETUSER", "cy", "on", ">pw"});
  Client goes = LogIn("cy");
  WriteFile(temp.Path("users"), saved);
  Admin({"ACL", "LOAD"});
  EXPECT_EQ(goes.ReadUntilClosed(), "");
  EXPECT_EQ(stays.Call({"PING"}).raw, kPong);

  server->Stop();
  WriteFile(temp.Path("users"), "user al\nuser al\n");
  EXPECT_FALSE(server->TryStart());
  EXPECT_TRUE(Has(server->Output(), "line 2: Duplicate user 'al'"));
}

}  // namespace
}  // namespace scoria::harness
