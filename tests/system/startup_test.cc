#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <optional>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class StartupTest : public testing::Test {
 protected:
  // Runs the server to its end, and returns its exit status.
  int RunToExit(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), ServerProgram());
    return Process(arguments, temp.Path("output")).Wait();
  }

  // Returns what a server that refuses to start prints.
  std::string Refusal(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--bind", "127.0.0.1", "--port", Port()});
    const int status = RunToExit(arguments);
    EXPECT_TRUE(status > 0 && status < 128) << status << "\n" << Output();
    return Output();
  }

  std::string Output() const { return ReadFile(temp.Path("output")); }
  std::string Port() const { return std::to_string(reserved.LocalPort()); }

  TempDir temp;
  Socket reserved = Socket::ReservePort();
};

TEST_F(StartupTest, HelpListsTheSettings) {
  EXPECT_EQ(RunToExit({"--help"}), 0);
  EXPECT_THAT(Output(), AllOf(HasSubstr("port"), HasSubstr("maxmemory"), HasSubstr("appendfsync")));
}

TEST_F(StartupTest, PrintsItsVersion) {
  EXPECT_EQ(RunToExit({"--version"}), 0);
  EXPECT_THAT(Output(), ContainsRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
}

TEST_F(StartupTest, BadLineOfAConfigFileIsNamed) {
  for (const std::string line : {"no-such-setting 1", "databases many", "appendfsync sometimes", "logfile \"open"}) {
    WriteFile(temp.Path("bad.conf"), "# A comment.\n\ntimeout 0\n" + line + "\n");
    EXPECT_THAT(Refusal({temp.Path("bad.conf")}), ContainsRegex("(line |bad\\.conf:)4")) << line;
  }
}

TEST_F(StartupTest, BadArgumentIsNamed) {
  EXPECT_THAT(Refusal({"--no-such-setting", "1"}), HasSubstr("no-such-setting"));
  EXPECT_THAT(Refusal({"--maxmemory", "plenty"}), HasSubstr("maxmemory"));
  EXPECT_THAT(Refusal({temp.Path("missing.conf")}), HasSubstr("missing.conf"));
}

TEST_F(StartupTest, ArgumentsOverrideTheConfigFile) {
  std::filesystem::create_directory(temp.Path("my data"));
  WriteFile(temp.Path("good.conf"), "bind 127.0.0.1\nDATABASES 2\ntimeout 500\ndir \"" + temp.Path("my data") + "\"\n");
  Process server({ServerProgram(), temp.Path("good.conf"), "--port", Port(), "--timeout", "700"}, temp.Path("output"));
  std::optional<Client> client;
  ASSERT_TRUE(Eventually([&] {
    try {
      return client.emplace(Socket::ConnectToPort(reserved.LocalPort())).Call({"PING"}).raw == kPong;
    } catch (const Disconnected&) {
      return server.HasExited();
    }
  }));
  ASSERT_FALSE(server.HasExited()) << Output();
  EXPECT_EQ(client->Call({"CONFIG", "GET", "timeout"}).Texts(), Command({"timeout", "700"}));
  EXPECT_EQ(client->Call({"SELECT", "1"}).raw, kOk);
  EXPECT_EQ(client->Call({"SELECT", "2"}).raw, "-ERR DB index is out of range\r\n");
  server.Signal(SIGINT);
  EXPECT_EQ(server.Wait(), 0) << Output();
  EXPECT_FALSE(std::filesystem::is_empty(temp.Path("my data")));
}

TEST_F(StartupTest, RefusesADirectoryInUse) {
  Server first;
  EXPECT_THAT(Refusal({"--dir", first.DataDir()}), HasSubstr(first.DataDir()));
  EXPECT_EQ(first.Connect().Call({"SET", "k", "v"}).raw, kOk);
}

TEST_F(StartupTest, RefusesAPortInUse) {
  Server first;
  const std::string port = std::to_string(first.port());
  EXPECT_EQ(RunToExit({"--port", port, "--bind", "127.0.0.1", "--dir", temp.Path("")}), 1);
  EXPECT_THAT(Output(), HasSubstr(port));
}

TEST_F(StartupTest, SigtermStopsItDespiteUnfinishedClients) {
  Server server;
  Client client = server.Connect();
  EXPECT_EQ(client.Call({"SET", "k", "v"}).raw, kOk);
  client.socket().Write("*2\r\n$3\r\nGET\r\n");
  server.Stop();
  EXPECT_EQ(client.ReadUntilClosed(), "");
  server.Start();
  EXPECT_EQ(server.Connect().Call({"GET", "k"}).text, "v");
}

TEST_F(StartupTest, ShutdownExitsWithoutAReplyAndKeepsTheData) {
  Server server;
  Client client = server.Connect();
  EXPECT_EQ(client.Call({"SHUTDOWN", "SOMEDAY"}).raw, "-ERR syntax error\r\n");
  EXPECT_EQ(client.Call({"SET", "k", "v"}).raw, kOk);
  client.Send({{"SHUTDOWN"}});
  EXPECT_EQ(client.ReadUntilClosed(), "");
  EXPECT_EQ(server.WaitForExit(), 0) << server.Output();
  server.Start();
  EXPECT_EQ(server.Connect().Call({"GET", "k"}).text, "v");
}

TEST_F(StartupTest, UnixSocketServesAndIsReplacedAfterACrash) {
  const std::string path = temp.Path("socket");
  Server server(Settings{{"unixsocket", path}});
  EXPECT_EQ(Client(Socket::ConnectToPath(path)).Call({"SET", "k", "v"}).raw, kOk);
  server.Kill();
  server.Start();
  EXPECT_EQ(Client(Socket::ConnectToPath(path)).Call({"GET", "k"}).text, "v");
  server.Stop();
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(StartupTest, RequirepassGuardsEveryConnection) {
  Server server(Settings{{"requirepass", "sesame"}});
  Client client = server.Connect();
  const std::string refusal = "-NOAUTH Authentication required.\r\n";
  EXPECT_EQ(client.Call({"SET", "k", "v"}).raw, refusal);
  EXPECT_THAT(client.Call({"HELLO", "3"}).raw, StartsWith("-NOAUTH "));
  EXPECT_EQ(client.Call({"AUTH", "barley"}).raw, "-WRONGPASS invalid username-password pair or user is disabled.\r\n");
  EXPECT_EQ(client.Call({"AUTH", "sesame"}).raw, kOk);
  EXPECT_TRUE(client.Call({"GET", "k"}).IsNil());
  EXPECT_EQ(server.Connect().Call({"GET", "k"}).raw, refusal);
  EXPECT_EQ(client.Call({"RESET"}).raw, "+RESET\r\n");
  EXPECT_EQ(client.Call({"GET", "k"}).raw, refusal);
}

TEST_F(StartupTest, MaxclientsTurnsAwayTheNextConnection) {
  Server server(Settings{{"maxclients", "2"}, {"io-threads", "2"}});
  std::vector<Client> clients;
  // A place is free only once the server has noticed that its last holder left.
  const auto admit = [&] {
    try {
      Client client = server.Connect();
      if (client.Call({"PING"}).raw != kPong) return false;
      clients.push_back(std::move(client));
      return true;
    } catch (const Disconnected&) {
      return false;
    }
  };
  ASSERT_TRUE(Eventually(admit));
  ASSERT_TRUE(Eventually(admit));
  EXPECT_EQ(server.Connect().ReadUntilClosed(), "-ERR max number of clients reached\r\n");
  clients.pop_back();
  EXPECT_TRUE(Eventually(admit));
}

TEST_F(StartupTest, TimeoutClosesOnlyIdleConnections) {
  Server server(Settings{{"timeout", "2"}});
  Client busy = server.Connect();
  Client idle = server.Connect();
  std::atomic<bool> closed = false;
  RunTogether({[&] {
                 EXPECT_EQ(idle.ReadUntilClosed(), "");
                 closed = true;
               },
               [&] { EXPECT_TRUE(Eventually([&] { return busy.Call({"PING"}).raw == kPong && closed; })); }});
  EXPECT_EQ(busy.Call({"PING"}).raw, kPong);
}

TEST_F(StartupTest, LogfileTakesTheLogAndNoPassword) {
  Server server(Settings{{"logfile", temp.Path("log")}, {"loglevel", "debug"}, {"requirepass", "sesame"}});
  EXPECT_EQ(server.Connect().Call({"AUTH", "sesame"}).raw, kOk);
  server.Stop();
  EXPECT_THAT(ReadFile(temp.Path("log")), AllOf(HasSubstr(std::to_string(server.port())), Not(HasSubstr("sesame"))));
  EXPECT_EQ(server.Output(), "");
}

}  // namespace
}  // namespace scoria::harness
