#include <gtest/gtest.h>

#include "encoding/journal/frame.h"
#include "encoding/journal/patch.h"
#include "encoding/journal/record.h"
#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

constexpr uint64_t kTag = 0x1122334455667788;

RowKey Named(std::string_view name) {
  RowKey key;
  key.name = name;
  return key;
}

std::string RecordOfEveryKind() {
  std::string record;
  RecordWriter writer(record);
  writer.Row(EffectKind::kPut, Family::kExpiry, Named("a"), "");
  writer.Row(EffectKind::kPatch, Family::kTrees, Named("b"), "p");
  writer.Row(EffectKind::kDelete, Family::kMaps, Named("c"));
  writer.Row(EffectKind::kOwner, Family::kHeaders, Named("d"));
  writer.Row(EffectKind::kDelete, Family::kBytes, Named("e"));
  writer.Counts(9, -1, 2);
  writer.Database(300, 15);
  writer.IdsUsed(301);
  writer.Finish();
  return record;
}

TEST(PatchTest, SplicesApplyInOrder) {
  std::string patch;
  AppendSplice(patch, 3, 2, "x");
  EXPECT_EQ(Hex(patch), "03 02 01 78");
  AppendSplice(patch, 5, 0, "yz");
  AppendSplice(patch, 0, 1, "");
  std::string row = "abcdef";
  ASSERT_TRUE(ApplyPatch(patch, row));
  EXPECT_EQ(row, "bcxfyz");
}

TEST(PatchTest, OneThatIsTruncatedOrDoesNotFitIsRefused) {
  std::string patch;
  AppendSplice(patch, 3, 2, "xy");
  for (std::string row : {"ab", "abcd"}) EXPECT_FALSE(ApplyPatch(patch, row));
  for (size_t size = 1; size < patch.size(); ++size) {
    std::string row = "abcdef";
    EXPECT_FALSE(ApplyPatch(patch.substr(0, size), row)) << size;
  }
}

TEST(RecordTest, GoldenBytes) {
  std::string record = "left over";
  RecordWriter writer(record);
  writer.Row(EffectKind::kPut, Family::kHeaders, Named("k"), "v");
  writer.Finish();
  EXPECT_EQ(Hex(record), "05 00 00 00 11 01 6b 01 76");
  EXPECT_EQ(Hex(RecordOfEveryKind()),
            "1d 00 00 00 12 01 61 00 24 01 62 01 70 33 01 63 41 01 64 35 01 65 50 09 01 04 60 ac 02 0f 70 ad 02");
}

TEST(RecordTest, EffectsComeBack) {
  const std::string record = RecordOfEveryKind();
  std::string_view stream = record;
  std::string_view in = TakeRecord(stream).value_or("");
  EXPECT_EQ(stream, "");
  std::vector<Effect> effects;
  while (const std::optional<Effect> effect = TakeEffect(in)) effects.push_back(*effect);
  ASSERT_EQ(effects.size(), 8);
  EXPECT_EQ(effects[1].kind, EffectKind::kPatch);
  EXPECT_EQ(effects[1].family, Family::kTrees);
  EXPECT_EQ(effects[1].key, "b");
  EXPECT_EQ(effects[1].bytes, "p");
  EXPECT_EQ(effects[3].key, "d");
  EXPECT_EQ(effects[5].id, 9);
  EXPECT_EQ(effects[5].keys, -1);
  EXPECT_EQ(effects[5].volatile_keys, 2);
  EXPECT_EQ(effects[6].id, 300);
  EXPECT_EQ(effects[6].database_index, 15);
  EXPECT_EQ(effects[7].id, 301);
}

TEST(RecordTest, APartialRecordStaysInTheStream) {
  const std::string record = RecordOfEveryKind();
  for (size_t size = 0; size < record.size(); ++size) {
    std::string_view stream(record.data(), size);
    EXPECT_FALSE(TakeRecord(stream));
    EXPECT_EQ(stream.size(), size);
  }
}

TEST(RecordTest, MalformedEffectsAreRefused) {
  for (std::string_view effect : {"\x11", "\x11\x02k", "\x11\x01k", "\x11\x01k\x02v", "\x36\x01k", "\x81\x01k"}) {
    const std::string shown = Hex(effect);
    EXPECT_FALSE(TakeEffect(effect)) << shown;
  }
}

TEST(FrameTest, GoldenBytes) {
  EXPECT_EQ(SegmentTag(7, 1), 0xa6b5aa3eef10acc4);
  std::string bytes;
  AppendFrame(bytes, kTag, {300, 2, 1000, "hi"});
  EXPECT_EQ(Hex(bytes),
            "88 77 66 55 44 33 22 11 96 0e fe 0b 97 0e 3d b2 "
            "2c 01 00 00 00 00 00 00 02 00 00 00 00 00 00 00 e8 03 00 00 00 00 02 00 00 00 68 69");
  EXPECT_EQ(bytes.size(), kFrameHeaderBytes + 2);
  const Frame frame = DecodeFrame(bytes, kTag).value_or(Frame());
  EXPECT_EQ(frame.position, 300);
  EXPECT_EQ(frame.synced, 2);
  EXPECT_EQ(frame.time_ms, 1000);
  EXPECT_EQ(frame.payload, "hi");
}

TEST(FrameTest, AnyFlippedBitOrMissingByteIsNoticed) {
  std::string bytes;
  AppendFrame(bytes, kTag, {300, 2, 1000, "payload"});
  EXPECT_FALSE(DecodeFrame(bytes, kTag + 1));
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    EXPECT_FALSE(DecodeFrame(damaged, kTag)) << bit;
    EXPECT_FALSE(DecodeFrame(bytes.substr(0, bit / 8), kTag)) << bit;
  }
}

TEST(FrameTest, ASearchPassesOverDamageAndOtherSegmentsFrames) {
  std::string bytes;
  AppendFrame(bytes, kTag, {0, 0, 0, "torn"});
  bytes.pop_back();
  AppendFrame(bytes, kTag + 1, {0, 0, 0, "stale"});
  AppendFrame(bytes, kTag, {4, 0, 0, "whole"});
  std::string_view rest = bytes;
  EXPECT_EQ(FindFrame(rest, kTag).value_or(Frame()).payload, "whole");
  EXPECT_FALSE(FindFrame(rest, kTag));
}

}  // namespace
}  // namespace scoria::encoding
