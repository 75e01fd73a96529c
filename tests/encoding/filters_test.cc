#include "encoding/values/filters.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

TEST(FilterFormatTest, BloomShape) {
  const std::string bytes = BloomShape{3, 0.25, 2, {{100, 1, 4}}}.Encode();
  EXPECT_EQ(Hex(bytes), "03 00 00 00 00 00 00 00 00 00 00 00 00 00 d0 3f 02 64 01 04");
  EXPECT_EQ(BloomShape::Decode(bytes).value_or(BloomShape()).Encode(), bytes);
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(BloomShape::Decode(bytes.substr(0, size)));
  for (const BloomShape& shape : {BloomShape{101, 0.25, 2, {{100, 1, 4}}},
                                  {3, NAN, 2, {{100, 1, 4}}},
                                  {3, 0.25, 0, {{100, 1, 4}, {100, 1, 4}}},
                                  {3, 0.25, 2, {{100, 1, 65}}},
                                  {3, 0.25, 2, {{100, uint64_t{1} << 55, 4}}}}) {
    EXPECT_FALSE(BloomShape::Decode(shape.Encode())) << Hex(shape.Encode());
  }
}

TEST(FilterFormatTest, CuckooShape) {
  const std::string bytes = CuckooShape{3, 1, 1, 2, 9, 1, 20}.Encode();
  EXPECT_EQ(Hex(bytes), "03 00 00 00 00 00 00 00 01 00 00 00 00 00 00 00 01 02 09 01 00 14 00");
  EXPECT_EQ(CuckooShape::Decode(bytes).value_or(CuckooShape()).Encode(), bytes);
  for (const CuckooShape& shape : {CuckooShape{-1, 1, 1, 2, 9, 1, 20},
                                   {3, 1, 33, 2, 9, 1, 20},
                                   {3, 1, 1, 0, 9, 1, 20},
                                   {3, 1, 1, 2, 0, 1, 20},
                                   {3, 1, 1, 2, 9, 3, 20},
                                   {3, 1, 9, 2, 9, 32768, 20}}) {
    EXPECT_FALSE(CuckooShape::Decode(shape.Encode())) << Hex(shape.Encode());
  }
}

// Stored tables depend on these.
TEST(FilterFormatTest, ItemsKeepTheirPlaces) {
  const BloomShape::Layer layer{100, 1000, 3};
  BloomItem::BitBuffer buffer;
  const std::span<const uint16_t> bits = BloomItem("a").Bits(layer, buffer);
  EXPECT_EQ(std::vector(bits.begin(), bits.end()), (std::vector<uint16_t>{3375, 166, 1921}));
  EXPECT_EQ(BloomItem("a").BlockOffset(layer), 719 * 512);

  const CuckooItem item = CuckooItem::Of("a");
  EXPECT_EQ(Hex({&item.fingerprint, 1}), "82");
  EXPECT_EQ(item.bucket, 0x361e964e1f);
  EXPECT_EQ(item.InOtherBucket().bucket, 0x20146242b6);
}

TEST(FilterFormatTest, DumpChunk) {
  std::string contents;
  PutTableRun(contents, {300, "ab"});
  const std::string chunk = SealDumpChunk(contents, ValueType::kBloom, 303);
  EXPECT_EQ(Hex(chunk), "ac 02 02 61 62 94 a5 aa 13 18 7e da 58");
  EXPECT_EQ(UnsealDumpChunk(chunk, ValueType::kBloom, 303), contents);
  EXPECT_FALSE(UnsealDumpChunk(chunk, ValueType::kCuckoo, 303));
}

}  // namespace
}  // namespace scoria::encoding
