#include "encoding/values/stream.h"

#include <gtest/gtest.h>

#include <vector>

#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

using namespace std::string_literals;

TEST(StreamEncodingTest, StateHasItsGoldenBytes) {
  const SmallBytes bytes = EncodeStreamState({{1, 2}, 3, {4, 5}, 6, 7});
  EXPECT_EQ(Hex(bytes),
            "01 00 00 00 00 00 00 00 02 00 00 00 00 00 00 00 03 00 00 00 00 00 00 00 "
            "04 00 00 00 00 00 00 00 05 00 00 00 00 00 00 00 06 00 00 00 00 00 07");
  EXPECT_EQ(Hex(EncodeStreamState(DecodeStreamState(bytes))), Hex(bytes));
}

TEST(StreamEncodingTest, RecordsHaveTheirGoldenBytes) {
  const std::string_view strings[] = {"f", "v"};
  EXPECT_EQ(Hex(EncodeStreamEntry({300, 0}, strings)), "02 01 2c 00 02 01 66 01 76");
  EXPECT_EQ(Hex(EncodeGroup({"g", 1, {5, 0}})), "67 00 00 01 01 05 00 01");
  EXPECT_EQ(Hex(EncodeConsumer(1, {"c", 2, 3})), "01 01 63 00 00 02 06 01");
  EXPECT_EQ(Hex(EncodePending(1, {{5, 0}, 3, 1, 2}, "c")), "01 01 01 05 00 03 01 02 63");
  EXPECT_EQ(Hex(StreamIdKey(StreamPrefix(1, 2), {5, 0})), "01 01 01 02 01 05 00");
  EXPECT_EQ(Hex(StreamNameKey({}, "a\0b"s)), "61 00 ff 62 00 00");
}

TEST(StreamEncodingTest, NamesKeepTheirOrderWhateverFollowsThem) {
  const std::vector<std::string> names = {"", "\0"s, "\0\0"s, "\0\xff"s, "a", "a\0"s, "a\1", "b", "\xff"};
  std::string previous;
  for (const std::string& name : names) {
    EXPECT_LT(previous, StreamNameKey({}, name));
    previous = EncodeGroup({name, UINT64_MAX});
    EXPECT_EQ(DecodeGroup(previous).name, name);
  }
}

TEST(StreamEncodingTest, IdsKeepTheirOrder) {
  const StreamId ids[] = {{0, 0}, {0, 255}, {0, 256}, {0, UINT64_MAX}, {1, 0}, {256, 0}, StreamId::Max()};
  std::string previous;
  for (const StreamId id : ids) {
    const std::string key(StreamIdKey(StreamPrefix(1, 2), id));
    EXPECT_LT(previous, key);
    EXPECT_EQ(DecodeOwnedId(key), id);
    previous = key;
  }
  EXPECT_LT(previous, std::string_view(StreamPrefixEnd(StreamPrefix(1, 2))));
}

}  // namespace
}  // namespace scoria::encoding
