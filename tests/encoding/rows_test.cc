#include <gtest/gtest.h>

#include "encoding/rows/header_row.h"
#include "encoding/rows/meta_rows.h"
#include "encoding/rows/row_key.h"
#include "encoding/values/field_deadline.h"
#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

using namespace std::string_view_literals;

uint64_t Slot(std::string_view name) { return KeyPosition(name, 0) >> kKeyHashBits; }

TEST(RowKeyTest, GoldenBytes) {
  EXPECT_EQ(Hex(IdPrefix(300)), "02 01 2c");
  EXPECT_EQ(Hex(HeaderKey(1, 0x0102030405, "k").Joined()), "01 01 00 01 02 03 04 05 6b");
  EXPECT_EQ(Hex(ExpiryKey(1, 1000, "k").Joined()), "01 01 02 03 e8 6b");
  EXPECT_EQ(Hex(ElementKey(7, 0, {2, "f"}).Joined()), "01 07 00 00 00 00 00 00 02 66");
  EXPECT_EQ(Hex(ElementKey(7, 3, {kNumberLimit - 1}).Joined()), "01 07 03 ff ff ff ff ff ff");
  EXPECT_EQ(Hex(DeadIdKey(7).Joined()), "64 01 07");
}

TEST(RowKeyTest, KeysComeBack) {
  const std::string_view name = "a\0b"sv;
  const std::string header = HeaderKey(70000, 99, name).Joined();
  const std::string expiry = ExpiryKey(70000, 99, name).Joined();
  const std::string element = ElementKey(70000, 5, {99, name}).Joined();
  for (const RowId id : {DecodeHeaderKey(header), DecodeExpiryKey(expiry), DecodeElementKey(element)}) {
    EXPECT_EQ(id.number, 99);
    EXPECT_EQ(id.name, name);
  }
  EXPECT_EQ(IdOf(element), 70000);
  EXPECT_EQ(DecodeDeadIdKey(DeadIdKey(70000).Joined()), 70000);
}

TEST(RowKeyTest, TheRowsOfAnIdAreARange) {
  const std::string last = ElementKey(255, 255, {kNumberLimit - 1, "\xff\xff"}).Joined();
  EXPECT_LT(IdPrefix(255), last);
  EXPECT_LT(last, IdPrefix(256));
}

TEST(RowKeyTest, SlotsAreThoseOfRedisCluster) {
  EXPECT_EQ(Slot(""), 0);
  EXPECT_EQ(Slot("123456789"), 12739);
  EXPECT_EQ(Slot("foo"), 12182);
  EXPECT_EQ(Slot("bar"), 5061);
  EXPECT_EQ(Slot("somekey"), 11058);
  EXPECT_EQ(Slot("foo{hash_tag}"), 2515);
}

TEST(RowKeyTest, TheHashTagIsInTheFirstBracesUnlessTheyAreEmpty) {
  EXPECT_EQ(HashTag("{user}.feed"), "user");
  EXPECT_EQ(HashTag("a{b}{c}"), "b");
  EXPECT_EQ(HashTag("a{{b}}"), "{b");
  EXPECT_EQ(HashTag("a{}{b}"), "a{}{b}");
  EXPECT_EQ(HashTag("a}{b"), "a}{b");
}

TEST(RowKeyTest, APositionIsTheSlotAndThenTheLowBitsOfTheHash) {
  EXPECT_EQ(KeyPosition("foo", UINT64_MAX), (uint64_t{12183} << 34) - 1);
}

TEST(HeaderRowTest, GoldenBytes) {
  EXPECT_EQ(Hex(EncodeHeader({.type = ValueType::kString})), "01");
  EXPECT_EQ(Hex(EncodeHeader({.type = ValueType::kHash, .has_part_table = true})), "43");
  EXPECT_EQ(Hex(EncodeHeader({ValueType::kList, 1000, kNoDeadline, 990, 7})), "32 e8 07 0a 07");
  EXPECT_EQ(Hex(EncodeHeader({ValueType::kHash, 1000, 900, 890})), "93 e8 07 84 07 0a");
  EXPECT_EQ(Hex(EncodeHeader({ValueType::kHash, kNoDeadline, 900, 900})), "83 84 07 00");
}

TEST(HeaderRowTest, DecodingStopsAtTheBody) {
  const std::string start(EncodeHeader({ValueType::kList, INT64_MAX, 500, 1, UINT64_MAX, true}));
  Header header;
  EXPECT_EQ(DecodeHeader(start + "body", &header), start.size());
  EXPECT_EQ(header.type, ValueType::kList);
  EXPECT_EQ(header.deadline_ms, INT64_MAX);
  EXPECT_EQ(header.inner_deadline_ms, 500);
  EXPECT_EQ(header.filed_ms, 1);
  EXPECT_EQ(header.collection_id, UINT64_MAX);
  EXPECT_TRUE(header.has_part_table);
}

TEST(HeaderRowTest, PartZeroFollowsTheOthers) {
  const std::string_view body = "\2\3\0\0\0\2\0\0\0onetwzero"sv;
  EXPECT_EQ(FindPart(body, 1), "one");
  EXPECT_EQ(FindPart(body, 2), "tw");
  EXPECT_EQ(FindPart(body, 0), "zero");
  EXPECT_EQ(FindPart(body, 3), "");
  EXPECT_EQ(FindPart(body, 3).data(), FindPart(body, 0).data());
  EXPECT_EQ(PartSizeOffset(2), 5);
}

TEST(FieldDeadlineTest, GoldenBytes) {
  const std::string entry = EncodeFieldDeadline(1000, "f");
  EXPECT_EQ(Hex(entry), "00 00 00 00 03 e8 66");
  EXPECT_EQ(DecodeFieldDeadline(entry).deadline_ms, 1000);
  EXPECT_EQ(DecodeFieldDeadline(entry).field, "f");
  EXPECT_EQ(Hex(EncodeExpiredFields({3, 1000})), "03 e8 07");
  EXPECT_EQ(Hex(EncodeExpiredFields({0, 1000})), "");
  EXPECT_EQ(DecodeExpiredFields("\x03\xe8\x07").through_ms, 1000);
}

TEST(CheckpointTest, OnlyTheWholeRowDecodes) {
  const std::string row = EncodeCheckpoint({300, 2, 3, {{1, 5, 4}}});
  EXPECT_EQ(Hex(row), "ac 02 02 03 01 01 05 04");
  EXPECT_EQ(EncodeCheckpoint(DecodeCheckpoint(row).value_or(Checkpoint())), row);
  for (size_t size = 0; size < row.size(); ++size) EXPECT_FALSE(DecodeCheckpoint(row.substr(0, size))) << size;
  EXPECT_FALSE(DecodeCheckpoint(row + "x"));
}

TEST(MetaRowsTest, GoldenLetters) {
  EXPECT_EQ(kCheckpointKey, "c");
  EXPECT_EQ(kDeadCollection, "c");
  EXPECT_EQ(kDeadDatabase, "d");
  EXPECT_EQ(kUnfinishedCollection, "u");
}

}  // namespace
}  // namespace scoria::encoding
