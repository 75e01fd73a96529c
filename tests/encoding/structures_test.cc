#include <gtest/gtest.h>

#include "encoding/structures/bytes_top.h"
#include "encoding/structures/map_top.h"
#include "encoding/structures/tree_page.h"
#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

using namespace std::string_view_literals;

TEST(MapTopTest, GoldenBytes) {
  EXPECT_EQ(Hex(EncodeMapTop(1, true)), "02");
  EXPECT_EQ(Hex(EncodeMapTop(600, false)), "b1 09");
  const MapTop packed = DecodeMapTop("\2\1f\1v");
  EXPECT_EQ(packed.size, 1);
  EXPECT_TRUE(packed.is_packed);
  EXPECT_EQ(packed.elements, "\1f\1v");
  EXPECT_EQ(DecodeMapTop("\xb1\x09").size, 600);
  EXPECT_FALSE(DecodeMapTop("\xb1\x09").is_packed);
}

TEST(BytesTopTest, GoldenBytes) {
  EXPECT_EQ(Hex(kShortBytesTag), "00");
  EXPECT_EQ(DecodeBytesTop("\0hi"sv).contents, "hi");
  EXPECT_EQ(DecodeBytesTop("\0hi"sv).size, 2);
  EXPECT_EQ(Hex(EncodeLongBytesTop(12, 5000)), "0c 88 27");
  EXPECT_EQ(DecodeBytesTop("\x0c\x88\x27").chunk_bits, 12);
  EXPECT_EQ(DecodeBytesTop("\x0c\x88\x27").size, 5000);
}

TEST(TreePageTest, GoldenElements) {
  std::string leaf;
  PutSized(leaf, "a");
  PutSized(leaf, "bc");
  EXPECT_EQ(Hex(leaf), "01 61 02 62 63");
  EXPECT_EQ(ElementsSize(leaf, 1), 2);
  EXPECT_EQ(ElementsSize(leaf, 2), 5);
}

TEST(TreePageTest, GoldenChildren) {
  std::string page;
  PutChild(page, {2, 3, 0, "m"});
  EXPECT_EQ(Hex(page), "02 00 00 00 00 00 03 00 00 00 00 00 00 00 01 6d");
  EXPECT_EQ(Hex(EncodeChildCounts({.count = 300, .trim = 5})), "2c 01 00 00 00 00 05 00");
  PutChild(page, {9, 300, 5, ""});
  std::string_view in = page;
  EXPECT_EQ(TakeChild(in).separator, "m");
  const Child trimmed = TakeChild(in);
  EXPECT_EQ(trimmed.page, 9);
  EXPECT_EQ(trimmed.count, 300);
  EXPECT_EQ(trimmed.skipped(), 4);
  EXPECT_EQ(in, "");
}

TEST(TreePageTest, GoldenTops) {
  TreeTop top;
  EXPECT_EQ(Hex(EncodeTreeTop({.front_count = 1})), "00 01 00");
  EXPECT_EQ(DecodeTreeTop("\0\1\0\1a"sv, &top), 3);
  EXPECT_EQ(top.size(), 1);
  EXPECT_EQ(top.front_bytes, 2);

  const std::string tall(EncodeTreeTop({1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(Hex(tall), "01 02 00 03 00 00 00 04 00 05 00 00 00 06 00 00 00 00 00 07 00 00 00 00 00");
  EXPECT_EQ(DecodeTreeTop(tall + "rest", &top), tall.size());
  EXPECT_EQ(Hex(EncodeTreeTop(top)), Hex(tall));
  EXPECT_EQ(top.size(), 2 + 4 + 6);
}

TEST(StructuresTest, NoBytesAreAnEmptyStructure) {
  TreeTop top;
  EXPECT_EQ(DecodeTreeTop("", &top), 0);
  EXPECT_EQ(top.size(), 0);
  EXPECT_EQ(DecodeMapTop("").size, 0);
  EXPECT_TRUE(DecodeMapTop("").is_packed);
  EXPECT_EQ(DecodeBytesTop("").size, 0);
}

}  // namespace
}  // namespace scoria::encoding
