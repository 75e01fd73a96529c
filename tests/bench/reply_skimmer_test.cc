#include "tools/bench/reply_skimmer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

namespace scoria::bench {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

std::vector<int64_t> Sizes(std::string_view stream, size_t read_bytes = SIZE_MAX) {
  ReplySkimmer skimmer;
  std::vector<int64_t> sizes;
  while (!stream.empty()) {
    std::string_view input = stream.substr(0, read_bytes);
    stream.remove_prefix(input.size());
    while (const std::optional<int64_t> size = skimmer.Next(input)) sizes.push_back(*size);
  }
  return sizes;
}

TEST(ReplySkimmerTest, FindsTheSameRepliesHoweverTheyAreSplit) {
  constexpr std::string_view kStream =
      "+PONG\r\n"
      ":101\r\n"
      "$0\r\n\r\n"
      "$-1\r\n"
      "*0\r\n"
      "*-1\r\n"
      "$12\r\n\r\n-ERR not\r\n\r\n"
      "*3\r\n$1\r\na\r\n*2\r\n:1\r\n$-1\r\n$2\r\nbc\r\n"
      "+OK\r\n";
  for (size_t read_bytes = 1; read_bytes <= kStream.size(); ++read_bytes) {
    EXPECT_THAT(Sizes(kStream, read_bytes), ElementsAre(4, 101, 0, ReplySkimmer::kNil, 0, ReplySkimmer::kNil, 12, 3, 2))
        << read_bytes << " bytes at a time";
  }
}

TEST(ReplySkimmerTest, AReplyCountsOnlyOnceItsLastByteArrives) {
  EXPECT_THAT(Sizes("*2\r\n$1\r\na\r\n$1\r\nb\r"), IsEmpty());
}

TEST(ReplySkimmerTest, AnErrorFailsWithItsTextEvenInsideAnArray) {
  EXPECT_THAT([] { Sizes("-OOM full\r\n"); }, ThrowsMessage<std::runtime_error>(HasSubstr("OOM full")));
  EXPECT_THAT([] { Sizes("*2\r\n:1\r\n-ERR no\r\n"); }, ThrowsMessage<std::runtime_error>(HasSubstr("ERR no")));
}

TEST(ReplySkimmerTest, RejectsWhatIsNotResp) {
  for (const char* stream : {"HTTP/1.1 400\r\n", "$x\r\n", "*1a\r\n", ":\r\n", "+OK\n", "\r\n"}) {
    EXPECT_THAT([&] { Sizes(stream); }, ThrowsMessage<std::runtime_error>(HasSubstr("not RESP"))) << stream;
  }
}

}  // namespace
}  // namespace scoria::bench
