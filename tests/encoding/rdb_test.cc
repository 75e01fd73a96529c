#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "encoding/rdb/format.h"
#include "encoding/rdb/packed.h"
#include "encoding/rdb/payload.h"
#include "encoding/rdb/reader.h"
#include "encoding/rdb/writer.h"
#include "tests/encoding/hex.h"

namespace scoria::rdb {
namespace {

using encoding::Hex;
using encoding::Unhex;

constexpr size_t kLimit = 1 << 20;

std::string Written(const std::function<void(Writer&)>& write) {
  std::string bytes;
  Writer out([&](std::string_view piece) { return !bytes.append(piece).empty(); });
  write(out);
  out.Flush();
  return bytes;
}

// Its source yields a byte at a time.
Reader Trickling(const std::string& bytes) {
  return {[rest = std::string_view(bytes)]() mutable { return encoding::TakeBytes(rest, 1); }, kLimit};
}

std::string JoinedPieces(Reader& in) {
  StringPieces pieces(in);
  std::string text;
  for (std::string_view piece; !(piece = pieces.Next()).empty();) text += piece;
  return text;
}

TEST(RdbTest, PayloadsEndAsThoseOfRedisDo) {
  EXPECT_EQ(Crc64(0, "123456789"), 0xe9c6d914c4b8d9ca);
  EXPECT_EQ(Crc64(Crc64(0, "1234"), "56789"), 0xe9c6d914c4b8d9ca);
  std::string payload = Written([](Writer& out) {
    out.Byte(0);
    out.String("v");
    SealPayload(out);
  });
  EXPECT_EQ(Hex(payload), "00 01 76 0c 00 5a 7e fa 72 e3 12 14 87");
  EXPECT_EQ(UnsealPayload(payload), Unhex("00 01 76"));
  EXPECT_EQ(UnsealPayload(payload.substr(4)), std::nullopt);
  payload[2] = 'w';
  EXPECT_EQ(UnsealPayload(payload), std::nullopt);

  for (const int version : {6, kNewestVersion, kNewestVersion + 1}) {
    payload = Written([&](Writer& out) {
      out.LittleEndian(version, 2);
      out.Finish();
    });
    EXPECT_EQ(UnsealPayload(payload).has_value(), version <= kNewestVersion);
  }
}

TEST(RdbTest, LengthsTakeTheShortestForm) {
  const std::pair<uint64_t, const char*> cases[] = {{63, "3f"},
                                                    {300, "41 2c"},
                                                    {16383, "7f ff"},
                                                    {16384, "80 00 00 40 00"},
                                                    {uint64_t{1} << 32, "81 00 00 00 01 00 00 00 00"}};
  for (const auto& each : cases) {
    const std::string bytes = Written([&](Writer& out) { out.Length(each.first); });
    EXPECT_EQ(Hex(bytes), each.second);
    EXPECT_EQ(Trickling(bytes).Length(), each.first);
  }
}

TEST(RdbTest, StringsArePlainIntegersOrCompressed) {
  const std::pair<std::string, const char*> cases[] = {{"", "00"},
                                                       {"al", "02 61 6c"},
                                                       {"-128", "c0 80"},
                                                       {"300", "c1 2c 01"},
                                                       {"-2147483648", "c2 00 00 00 80"},
                                                       {"-0", "02 2d 30"},
                                                       {"01", "02 30 31"},
                                                       {std::string(30, 'a'), "c3 09 1e 01 61 61 e0 11 00 01 61 61"}};
  for (const auto& each : cases) {
    const std::string bytes = Written([&](Writer& out) { out.String(each.first); });
    EXPECT_EQ(Hex(bytes), each.second);
    std::string buffer;
    Reader in = Trickling(bytes);
    EXPECT_EQ(in.String(buffer), each.first);
    EXPECT_TRUE(in.ok() && in.AtEnd());
    EXPECT_EQ(in.offset(), bytes.size());
  }
}

TEST(RdbTest, LongStringsComeInPiecesWhateverTheLimit) {
  std::string text;
  for (int i = 0; text.size() < 3 * StringPieces::kPieceBytes; ++i) text += std::string(i % 400, 'x') + char(i * i);
  const std::string compressed = Written([&](Writer& out) { out.String(text); });
  const std::string plain = Written([&](Writer& out) { out.Length(text.size()); }) + text;
  for (const std::string& bytes : {compressed, plain}) {
    Reader in(bytes, 100);
    EXPECT_TRUE(JoinedPieces(in) == text);
    EXPECT_TRUE(in.ok() && in.AtEnd());

    Reader cut(std::string_view(bytes).substr(0, bytes.size() - 1), 100);
    JoinedPieces(cut);
    EXPECT_EQ(cut.fault(), Reader::Fault::kDamaged);

    std::string buffer;
    Reader whole(bytes, text.size() - 1);
    EXPECT_EQ(whole.String(buffer), "");
    EXPECT_EQ(whole.fault(), Reader::Fault::kTooLarge);
  }
}

TEST(RdbTest, FalseLengthsCostNoMemory) {
  for (const char* hex : {"81 7f ff ff ff ff ff ff ff 61", "c3 02 80 7f ff ff ff 00 61", "c3 00 00", "c3 02 02 00 61",
                          "c3 80 7f ff ff ff 80 7f ff ff ff 00 61", "c3 02 03 20 00", "82", "c4", "c1 00"}) {
    const std::string bytes = Unhex(hex);
    std::string buffer;
    Reader in(bytes, SIZE_MAX);
    EXPECT_EQ(in.String(buffer), "");
    EXPECT_EQ(in.fault(), Reader::Fault::kDamaged) << hex;
    EXPECT_LT(buffer.capacity(), 100);

    Reader again(bytes, SIZE_MAX);
    JoinedPieces(again);
    EXPECT_EQ(again.fault(), Reader::Fault::kDamaged) << hex;
  }
}

TEST(RdbTest, ListpacksHoldIntegersAndTextsOfEverySize) {
  ListpackBuilder example;
  example.AddInteger(5);
  example.AddInteger(-1);
  example.AddText("al");
  EXPECT_EQ(Hex(ListpackBuilder::Joined(example, {})), "10 00 00 00 03 00 05 01 df ff 02 82 61 6c 03 ff");

  const int64_t integers[] = {127, 128, 4095, 4096, -4097, 32768, 1 << 23, int64_t{1} << 31, INT64_MIN};
  const size_t sizes[] = {0, 63, 64, 125, 126, 4095, 4096, 16377, 16378};
  ListpackBuilder front;
  ListpackBuilder back;
  for (const int64_t integer : integers) front.AddInteger(integer);
  for (const size_t size : sizes) back.AddText(std::string(size, 'x'));
  const std::string bytes = ListpackBuilder::Joined(front, back);
  EXPECT_EQ(Hex(bytes.substr(bytes.size() - 5)), "78 00 ff ff ff");  // 16383 takes Redis three bytes.

  Reader in("", kLimit);
  PackedCursor cursor(in, Packing::kListpack, bytes);
  std::string buffer;
  for (const int64_t integer : integers) EXPECT_EQ(cursor.Integer(), integer);
  for (const size_t size : sizes) EXPECT_EQ(cursor.Text(buffer), std::string(size, 'x'));
  EXPECT_TRUE(cursor.AtEnd() && in.ok());
}

}  // namespace
}  // namespace scoria::rdb
