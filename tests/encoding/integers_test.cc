#include "encoding/bytes/integers.h"

#include <gtest/gtest.h>

#include <vector>

#include "encoding/bytes/hash.h"
#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

template <typename Number, typename... Arguments>
std::string Encoded(void (*put)(std::string&, Number, Arguments...), std::type_identity_t<Number> number,
                    std::type_identity_t<Arguments>... arguments) {
  std::string out;
  put(out, number, arguments...);
  return out;
}

// Ascending, and on both sides of every change in length.
std::vector<uint64_t> EdgeNumbers() {
  std::vector<uint64_t> numbers = {0};
  for (int bit = 1; bit < 64; ++bit) numbers.insert(numbers.end(), {(uint64_t{1} << bit) - 1, uint64_t{1} << bit});
  numbers.push_back(UINT64_MAX);
  return numbers;
}

TEST(IntegersTest, GoldenBytes) {
  EXPECT_EQ(Hex(Encoded(PutVarint<std::string>, 0)), "00");
  EXPECT_EQ(Hex(Encoded(PutVarint<std::string>, 300)), "ac 02");
  EXPECT_EQ(Hex(Encoded(PutVarint<std::string>, UINT64_MAX)), "ff ff ff ff ff ff ff ff ff 01");
  EXPECT_EQ(Hex(Encoded(PutSigned<std::string>, -2)), "03");
  EXPECT_EQ(Hex(Encoded(PutSigned<std::string>, 64)), "80 01");
  EXPECT_EQ(Hex(Encoded(PutSized<std::string>, "ab")), "02 61 62");
  EXPECT_EQ(Hex(Encoded(PutFixed<std::string>, 300, 3)), "2c 01 00");
  EXPECT_EQ(Hex(Encoded(PutBigEndian<std::string>, 300, 3)), "00 01 2c");
  EXPECT_EQ(Hex(Encoded(PutOrdered<std::string>, 0)), "00");
  EXPECT_EQ(Hex(Encoded(PutOrdered<std::string>, 300)), "02 01 2c");
}

TEST(IntegersTest, EveryFormComesBack) {
  for (const uint64_t number : EdgeNumbers()) {
    std::string out;
    PutVarint(out, number);
    EXPECT_EQ(out.size(), VarintSize(number));
    PutSigned(out, static_cast<int64_t>(number));
    PutSigned(out, static_cast<int64_t>(~number));
    PutFixed(out, number, 8);
    PutBigEndian(out, number, 8);
    PutOrdered(out, number);
    std::string_view in = out;
    EXPECT_EQ(TakeVarint(in), number);
    EXPECT_EQ(TakeSigned(in), static_cast<int64_t>(number));
    EXPECT_EQ(TakeSigned(in), static_cast<int64_t>(~number));
    EXPECT_EQ(TakeFixed(in, 8), number);
    EXPECT_EQ(TakeBigEndian(in, 8), number);
    EXPECT_EQ(TakeOrdered(in), number);
    EXPECT_EQ(in, "");
  }
}

TEST(IntegersTest, TheOrderedFormSortsAsNumbersDo) {
  std::string previous;
  for (const uint64_t number : EdgeNumbers()) {
    const std::string bytes = Encoded(PutOrdered<std::string>, number);
    EXPECT_LT(previous, bytes) << number;
    previous = bytes;
  }
}

TEST(IntegersTest, ATruncatedNumberIsZeroAndUsesUpTheInput) {
  std::string_view varint = "\xac";
  std::string_view fixed = "ab";
  std::string_view ordered = "\x02\x01";
  EXPECT_EQ(TakeVarint(varint), 0);
  EXPECT_EQ(TakeFixed(fixed, 3), 0);
  EXPECT_EQ(TakeOrdered(ordered), 0);
  EXPECT_EQ(varint.size() + fixed.size() + ordered.size(), 0);
}

TEST(HashTest, IsXxh3) {
  EXPECT_EQ(Hash("", 0), 0x2d06800538d394c2);
  EXPECT_EQ(Hash("abc", 0), 0x78af5f94892f3950);
  EXPECT_EQ(Hash("scoria", 7), 0x9dfc1f2bbc4cf923);
  EXPECT_EQ(Hash(std::string(1000, 'x'), 7), 0xa6b046c257309584);
}

}  // namespace
}  // namespace scoria::encoding
