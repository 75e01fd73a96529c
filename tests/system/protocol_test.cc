#include <gmock/gmock.h>

#include <thread>

#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using testing::HasSubstr;

class ProtocolTest : public testing::Test {
 protected:
  // Sends `bytes` on a new connection, and returns what arrives until the server closes it.
  std::string Exchange(const std::string& bytes) const {
    Client own = server.Connect();
    own.socket().Write(bytes);
    return own.ReadUntilClosed();
  }

  static std::string ProtocolError(const std::string& text) { return "-ERR Protocol error: " + text + "\r\n"; }

  Server server;
  Client client = server.Connect();
};

TEST_F(ProtocolTest, InlineCommandsTakeQuotesAndEscapes) {
  EXPECT_EQ(Exchange("PING\r\n\r\n  ping \n"
                     "SET \"a b\" \"\\x41\\n\"\r\nGET 'a b'\r\nECHO 'it\\'s'\r\nECHO \"\"\r\nQUIT\r\n"),
            "+PONG\r\n+PONG\r\n+OK\r\n$2\r\nA\n\r\n$4\r\nit's\r\n$0\r\n\r\n+OK\r\n");
}

TEST_F(ProtocolTest, EmptyArraysAreIgnored) { EXPECT_EQ(Exchange("*0\r\n*-1\r\nQUIT\r\n"), kOk); }

TEST_F(ProtocolTest, RequestsMayArriveAByteAtATime) {
  for (const char byte : Encode({"SET", "k", "two\r\nlines"}) + "STRLEN k\r\n" + Encode({"GET", "k"})) {
    client.socket().Write({&byte, 1});
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_EQ(client.Read().raw, kOk);
  EXPECT_EQ(client.Read().raw, ":10\r\n");
  EXPECT_EQ(client.Read().text, "two\r\nlines");
}

TEST_F(ProtocolTest, MalformedRequestGetsAnErrorAndAClosedConnection) {
  const std::string too_long(64 * 1024 + 1, '1');
  const std::pair<std::string, std::string> cases[] = {
      {"*x\r\n", "invalid multibulk length"},
      {"*2147483648\r\n", "invalid multibulk length"},
      {"*1\r\n:1\r\n", "expected '$', got ':'"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$x\r\n", "invalid bulk length"},
      {"*1\r\n$536870913\r\n", "invalid bulk length"},
      {"ECHO \"open\r\n", "unbalanced quotes in request"},
      {"ECHO \"a\"b\r\n", "unbalanced quotes in request"},
      {too_long, "too big inline request"},
      {"*" + too_long, "too big mbulk count string"},
      {"*1\r\n$" + too_long, "too big bulk count string"},
  };
  for (const auto& [request, error] : cases) EXPECT_EQ(Exchange(request), ProtocolError(error)) << Printable(request);
  EXPECT_EQ(client.Call({"PING"}).raw, kPong);
}

TEST_F(ProtocolTest, RepliesBeforeAnErrorOrAQuitAreSentAndNothingAfterRuns) {
  EXPECT_EQ(Exchange("INCR n\r\n*x\r\nINCR n\r\n"), ":1\r\n" + ProtocolError("invalid multibulk length"));
  EXPECT_EQ(Exchange("INCR n\r\nQUIT\r\nINCR n\r\n"), ":2\r\n+OK\r\n");
  EXPECT_EQ(client.Call({"GET", "n"}).text, "2");
}

TEST_F(ProtocolTest, UnauthenticatedClientsGetSmallLimits) {
  ASSERT_EQ(client.Call({"CONFIG", "SET", "requirepass", "sesame"}).raw, kOk);
  EXPECT_EQ(Exchange("*11\r\n"), ProtocolError("unauthenticated multibulk length"));
  EXPECT_EQ(Exchange("*1\r\n$16385\r\n"), ProtocolError("unauthenticated bulk length"));
  EXPECT_EQ(Exchange("AUTH sesame\r\n" + Encode({"SET", "k", std::string(20'000, 'v')}) + "QUIT\r\n"),
            "+OK\r\n+OK\r\n+OK\r\n");
}

TEST_F(ProtocolTest, HalfClosedClientGetsItsReplies) {
  client.socket().Write("SET k v\r\nGET k\r\n*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$5\r\ncut");
  client.socket().CloseForWriting();
  EXPECT_EQ(client.ReadUntilClosed(), "+OK\r\n$1\r\nv\r\n");
  EXPECT_EQ(server.Connect().Call({"GET", "k"}).text, "v");
}

TEST_F(ProtocolTest, HelloSwitchesTheProtocolInMidPipeline) {
  const auto replies = client.Pipeline(
      {{"GET", "k"}, {"HELLO", "3"}, {"GET", "k"}, {"HELLO", "4"}, {"HGETALL", "k"}, {"RESET"}, {"HGETALL", "k"}});
  EXPECT_EQ(replies[0].raw, "$-1\r\n");
  EXPECT_EQ(replies[2].raw, "_\r\n");
  EXPECT_EQ(replies[3].raw, "-NOPROTO unsupported protocol version\r\n");
  EXPECT_EQ(replies[4].raw, "%0\r\n");
  EXPECT_EQ(replies[6].raw, "*0\r\n");
}

TEST_F(ProtocolTest, HandshakeOfAClientLibraryWorks) {
  ASSERT_EQ(client.Call({"CONFIG", "SET", "requirepass", "sesame"}).raw, kOk);
  client = server.Connect();
  const Reply hello = client.Call({"HELLO", "3", "AUTH", "default", "sesame", "SETNAME", "app"});
  ASSERT_EQ(hello.type, '%') << hello;
  EXPECT_THAT(hello.Texts(), testing::ElementsAre("server", "redis", "version", testing::StartsWith("7.4."), "proto",
                                                  "3", "id", client.Call({"CLIENT", "ID"}).text, "mode", "standalone",
                                                  "role", "master", "modules", "0"));
  EXPECT_EQ(client.Call({"CLIENT", "SETINFO", "LIB-NAME", "library"}).raw, kOk);
  EXPECT_EQ(client.Call({"CLIENT", "GETNAME"}).text, "app");
  const Reply info = client.Call({"INFO", "server"});
  EXPECT_EQ(info.type, '=');
  EXPECT_THAT(info.text, HasSubstr("\r\nredis_version:7.4."));
}

}  // namespace
}  // namespace scoria::harness
