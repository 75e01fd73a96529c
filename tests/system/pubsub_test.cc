#include <gmock/gmock.h>

#include "tests/harness/wait.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;
using testing::ElementsAre;
using testing::HasSubstr;

class PubSubTest : public testing::Test {
 protected:
  Server server{{{"io-threads", "2"}, {"maxmemory", kSanitized ? "4gb" : "128mb"}}};
  Client publisher = server.Connect();
  Client subscriber = server.Connect();
};

TEST_F(PubSubTest, AMessageReachesChannelsAndPatternsButNotShardChannels) {
  subscriber.Pipeline({{"SUBSCRIBE", "news"}, {"PSUBSCRIBE", "n*"}, {"SSUBSCRIBE", "news"}});
  EXPECT_EQ(publisher.Call({"PUBLISH", "news", "a"}).Number(), 2);
  EXPECT_EQ(publisher.Call({"SPUBLISH", "news", "b"}).Number(), 1);
  EXPECT_THAT(subscriber.Read().Texts(), ElementsAre("message", "news", "a"));
  EXPECT_THAT(subscriber.Read().Texts(), ElementsAre("pmessage", "n*", "news", "a"));
  EXPECT_THAT(subscriber.Read().Texts(), ElementsAre("smessage", "news", "b"));
  EXPECT_THAT(subscriber.Call({"GET", "k"}).text, HasSubstr("Can't execute 'get'"));
  EXPECT_THAT(subscriber.Call({"PING"}).Texts(), ElementsAre("pong", ""));
  EXPECT_EQ(subscriber.Call({"RESET"}).text, "RESET");
  EXPECT_EQ(publisher.Call({"PUBLISH", "news", "c"}).Number(), 0);
}

TEST_F(PubSubTest, UnderResp3ASubscriberGetsPushesAndRunsAnyCommand) {
  subscriber.Call({"HELLO", "3"});
  EXPECT_EQ(subscriber.Call({"SUBSCRIBE", "c"}).type, '>');
  EXPECT_EQ(subscriber.Call({"PUBLISH", "c", "own"}).Number(), 1);
  EXPECT_EQ(subscriber.Read().raw, ">3\r\n$7\r\nmessage\r\n$1\r\nc\r\n$3\r\nown\r\n");
}

TEST_F(PubSubTest, WhatWasPublishedBeforeAnUnsubscribeArrivesBeforeItsConfirmation) {
  for (int round = 0; round < 200; ++round) {
    subscriber.Call({"SUBSCRIBE", "c"});
    publisher.Send({{"PUBLISH", "c", to_string(round)}});
    Reply reply = subscriber.Call({"UNSUBSCRIBE"});
    if (publisher.Read().Number() == 1) {
      ASSERT_THAT(reply.Texts(), ElementsAre("message", "c", to_string(round)));
      reply = subscriber.Read();
    }
    ASSERT_THAT(reply.Texts(), ElementsAre("unsubscribe", "c", "0"));
  }
}

TEST_F(PubSubTest, ATransactionPublishesOnceAndOnlyIfItRuns) {
  subscriber.Call({"SUBSCRIBE", "c"});
  publisher.Pipeline({{"WATCH", "k"}, {"SET", "k", "v"}, {"MULTI"}, {"PUBLISH", "c", "never"}, {"EXEC"}});
  // KEYS makes the first attempt fail, after the message has been staged.
  publisher.Pipeline({{"MULTI"}, {"PUBLISH", "c", "once"}, {"KEYS", "*"}, {"EXEC"}, {"PUBLISH", "c", "last"}});
  EXPECT_EQ(subscriber.Read().Texts().back(), "once");
  EXPECT_EQ(subscriber.Read().Texts().back(), "last");
}

TEST_F(PubSubTest, ASubscriberThatDoesNotReadIsDroppedAndOthersGoOn) {
  Client reader = server.Connect();
  for (Client* client : {&subscriber, &reader}) client->Call({"SUBSCRIBE", "c"});
  const std::string message(kMegabyte, 'x');
  int64_t receivers = 2;
  for (int sent = 0; sent < 200 && receivers == 2; ++sent) {
    receivers = publisher.Call({"PUBLISH", "c", message}).Number();
    ASSERT_EQ(reader.Read().elements.at(2).text.size(), message.size());
  }
  EXPECT_EQ(receivers, 1);
  EXPECT_THAT(server.Output(), HasSubstr("has not read"));
}

}  // namespace
}  // namespace scoria::harness
