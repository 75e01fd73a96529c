#include "server/resp/reply_writer.h"

#include <gtest/gtest.h>

#include <functional>

namespace scoria {
namespace {

using Write = std::function<void(ReplyWriter&)>;

std::string Written(int protocol, const Write& write) {
  std::string out;
  ReplyWriter reply(out, protocol);
  write(reply);
  return out;
}

// What a client gets of a reply that has to spill.
std::string WrittenThroughAFile(const Write& write) {
  const std::string folder = testing::TempDir();
  std::string tail;
  ReplyWriter reply(tail, 2, &folder);
  write(reply);
  EXPECT_TRUE(reply.status().ok()) << reply.status().message();
  EXPECT_LT(tail.capacity(), 1U << 20);
  const std::unique_ptr<SpilledReply> spilled = reply.TakeSpilled();
  if (spilled == nullptr) return "the reply did not spill";
  std::string front;
  while (!spilled->is_drained() && spilled->ReadNext(front).ok()) {
  }
  return front + tail;
}

void WriteNestedArrays(ReplyWriter& reply, int groups, int elements) {
  const uint64_t outer = reply.Mark();
  for (int group = 0; group < groups; ++group) {
    const uint64_t inner = reply.Mark();
    for (int i = 0; i < elements; ++i) reply.Bulk(std::to_string(i));
    reply.InsertAt(inner, [&](ReplyWriter& front) { front.Array(elements); });
  }
  reply.InsertAt(outer, [&](ReplyWriter& front) { front.Array(groups); });
}

TEST(ReplyWriterTest, PicksTheFormOfEachProtocol) {
  const Write write = [](ReplyWriter& reply) {
    reply.Map(1);
    reply.Set(2);
    reply.Null();
    reply.NullArray();
    reply.Verbatim("hi");
  };
  EXPECT_EQ(Written(2, write), "*2\r\n*2\r\n$-1\r\n*-1\r\n$2\r\nhi\r\n");
  EXPECT_EQ(Written(3, write), "%1\r\n~2\r\n_\r\n_\r\n=6\r\ntxt:hi\r\n");
}

TEST(ReplyWriterTest, WritesTheLongestInteger) {
  EXPECT_EQ(Written(2, [](ReplyWriter& reply) { reply.Integer(INT64_MIN); }), ":-9223372036854775808\r\n");
}

TEST(ReplyWriterTest, ErrorTextCannotForgeAReply) {
  EXPECT_EQ(Written(2, [](ReplyWriter& reply) { reply.Error("ERR a\r\n+OK"); }), "-ERR a  +OK\r\n");
}

TEST(ReplyWriterTest, DiscardKeepsEarlierReplies) {
  std::string out = "+OK\r\n";
  ReplyWriter reply(out, 2);
  reply.Bulk("half done");
  reply.Discard();
  EXPECT_EQ(out, "+OK\r\n");
}

TEST(ReplyWriterTest, InsertsSizesBeforeTheirElements) {
  EXPECT_EQ(Written(2, [](ReplyWriter& reply) { WriteNestedArrays(reply, 2, 1); }),
            "*2\r\n*1\r\n$1\r\n0\r\n*1\r\n$1\r\n0\r\n");
}

TEST(ReplyWriterTest, SpillingChangesNoByte) {
  const Write writes[] = {
      [](ReplyWriter& reply) { reply.Bulk(std::string(3 << 20, 'x')); },
      [](ReplyWriter& reply) { WriteNestedArrays(reply, 3, 100'000); },
      [](ReplyWriter& reply) { WriteNestedArrays(reply, 2'000, 100); },
  };
  // Not EXPECT_EQ, which would print megabytes.
  for (const Write& write : writes) EXPECT_TRUE(WrittenThroughAFile(write) == Written(2, write));
}

TEST(ReplyWriterTest, ReportsAFailedSpillUntilItIsDiscarded) {
  const std::string folder = testing::TempDir() + "/no/such/folder";
  std::string out;
  ReplyWriter reply(out, 2, &folder);
  reply.Bulk(std::string(1 << 20, 'x'));
  EXPECT_EQ(reply.status().error(), Error::kIo);
  reply.Discard();
  EXPECT_TRUE(reply.status().ok());
  EXPECT_EQ(out, "");
}

}  // namespace
}  // namespace scoria
