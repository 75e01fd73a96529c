#include <bitset>
#include <random>

#include "engine/types/bit_kernels.h"
#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using BitmapTest = DataTest;

constexpr std::string_view kBadOffsetReply = "(error) ERR bit offset is not an integer or out of range";

TEST_F(BitmapTest, BitmapsAreStrings) {
  EXPECT_EQ(Cli("GETBIT b 7"), Integer(0));
  EXPECT_EQ(Cli("SETBIT b 1 1"), Integer(0));
  EXPECT_EQ(Cli("SETBIT b 7 1"), Integer(0));
  EXPECT_EQ(Cli("SETBIT b 7 1"), Integer(1));
  EXPECT_EQ(Cli("APPEND b b"), Integer(2));
  EXPECT_EQ(Cli("EXPIRE b 100"), Integer(1));
  EXPECT_EQ(Cli("SETBIT b 23 0"), Integer(0));
  Crash();
  EXPECT_EQ(Cli("GET b"), R"("Ab\x00")");
  EXPECT_EQ(Cli("TTL b"), Integer(100));
  EXPECT_EQ(Cli("GETBIT b 9"), Integer(1));
  EXPECT_EQ(Cli("GETBIT b 4294967295"), Integer(0));
}

TEST_F(BitmapTest, RangesAreInBytesOrBits) {
  EXPECT_EQ(Cli(R"(SET b "\xff\xf0\x00")"), "OK");
  EXPECT_EQ(Cli("BITCOUNT b"), Integer(12));
  EXPECT_EQ(Cli("BITCOUNT b 1 -1"), Integer(4));
  EXPECT_EQ(Cli("BITCOUNT b 5 9 BIT"), Integer(5));
  EXPECT_EQ(Cli("BITCOUNT b 2 1"), Integer(0));
  EXPECT_EQ(Cli("BITCOUNT none"), Integer(0));
  EXPECT_EQ(Cli("BITPOS b 0"), Integer(12));
  EXPECT_EQ(Cli("BITPOS b 1 2"), Integer(-1));
  EXPECT_EQ(Cli("BITPOS b 1 7 15 BIT"), Integer(7));
  EXPECT_EQ(Cli("BITPOS none 0"), Integer(0));
  EXPECT_EQ(Cli("BITPOS none 1"), Integer(-1));
  EXPECT_EQ(Cli(R"(SET ones "\xff")"), "OK");
  EXPECT_EQ(Cli("BITPOS ones 0"), Integer(8));
  EXPECT_EQ(Cli("BITPOS ones 0 0 -1"), Integer(-1));
}

TEST_F(BitmapTest, OperationsPadShorterSourcesAndReplaceTheTarget) {
  EXPECT_EQ(Cli(R"(MSET a "\x0f\xff" b "\x3c")"), "OK");
  EXPECT_EQ(Cli("RPUSH out x"), Integer(1));
  EXPECT_EQ(Cli("EXPIRE out 100"), Integer(1));
  EXPECT_EQ(Cli("BITOP AND out a b"), Integer(2));
  EXPECT_EQ(Cli("GET out"), R"("\x0c\x00")");
  EXPECT_EQ(Cli("TTL out"), Integer(-1));
  EXPECT_EQ(Cli("BITOP OR out a b none"), Integer(2));
  EXPECT_EQ(Cli("GET out"), R"("?\xff")");
  EXPECT_EQ(Cli("BITOP XOR out out a"), Integer(2));
  EXPECT_EQ(Cli("BITOP NOT out out"), Integer(2));
  EXPECT_EQ(Cli("GET out"), R"("\xcf\xff")");
  EXPECT_EQ(Cli("BITOP OR out none"), Integer(0));
  EXPECT_EQ(Cli("EXISTS out"), Integer(0));
}

TEST_F(BitmapTest, FieldsWrapSaturateOrFail) {
  EXPECT_THAT(Strings("BITFIELD f SET u8 #1 250 INCRBY u8 8 10 GET i4 12"), testing::ElementsAre("0", "4", "4"));
  EXPECT_THAT(Strings("BITFIELD f OVERFLOW SAT INCRBY u8 8 999 INCRBY i8 8 -999 OVERFLOW FAIL INCRBY i8 8 -1"),
              testing::ElementsAre("255", "-128", "(nil)"));
  // Across the edge of a chunk.
  EXPECT_THAT(Strings("BITFIELD f SET i64 262141 -2 INCRBY i64 262141 -9223372036854775807"),
              testing::ElementsAre("0", "9223372036854775807"));
  Restart();
  EXPECT_THAT(Strings("BITFIELD_RO f GET u63 262142 GET u8 8"), testing::ElementsAre("9223372036854775807", "128"));
  EXPECT_EQ(Cli("BITFIELD none GET u8 0"), "[(integer) 0]");
  EXPECT_EQ(Cli("EXISTS none"), Integer(0));
}

TEST_F(BitmapTest, BadInputChangesNothing) {
  EXPECT_EQ(Cli("SETBIT b 4294967296 1"), kBadOffsetReply);
  EXPECT_EQ(Cli("GETBIT b -1"), kBadOffsetReply);
  EXPECT_EQ(Cli("SETBIT b 0 2"), "(error) ERR bit is not an integer or out of range");
  EXPECT_EQ(Cli("BITFIELD b SET u8 0 1 GET u8 #536870912"), kBadOffsetReply);
  EXPECT_THAT(Cli("BITFIELD b SET u8 0 1 GET u64 0"), testing::StartsWith("(error) ERR Invalid bitfield type"));
  EXPECT_EQ(Cli("BITFIELD b SET u8 0 1 OVERFLOW NO"), "(error) ERR Invalid OVERFLOW type specified");
  EXPECT_EQ(Cli("BITFIELD_RO b SET u8 0 1"), "(error) ERR BITFIELD_RO only supports the GET subcommand");
  EXPECT_EQ(Cli("BITCOUNT b 0"), kSyntaxReply);
  EXPECT_EQ(Cli("BITPOS b 2"), "(error) ERR The bit argument must be 1 or 0.");
  EXPECT_EQ(Cli("BITOP NOT b x y"), "(error) ERR BITOP NOT must be called with a single source key.");
  EXPECT_EQ(Cli("RPUSH l x"), Integer(1));
  for (const char* line : {"SETBIT l 0 1", "GETBIT l 0", "BITCOUNT l", "BITPOS l 1", "BITOP OR b l", "BITFIELD l"}) {
    EXPECT_EQ(Cli(line), kWrongTypeReply) << line;
  }
  EXPECT_EQ(Cli("EXISTS b"), Integer(0));
}

TEST_F(BitmapTest, GapsCostNeitherSpaceNorReads) {
  EXPECT_EQ(Cli("SETBIT a 4294967295 1"), Integer(0));
  EXPECT_EQ(Cli("SETBIT a 1000000 1"), Integer(0));
  EXPECT_EQ(Cli("SETBIT b 4294967295 1"), Integer(0));
  EXPECT_EQ(Cli("SETBIT b 2000000000 1"), Integer(0));
  EXPECT_EQ(Cli("STRLEN a"), Integer(512 << 20));
  EXPECT_LE(ColdReads("GETBIT a 4294967295", Integer(1)), 2);
  EXPECT_LE(ColdReads("BITCOUNT a", Integer(2)), 2);
  EXPECT_LE(ColdReads("BITPOS a 1 200000", Integer(4294967295)), 2);
  EXPECT_LE(ColdReads("BITPOS a 0 1000000 -1 BIT", Integer(1000001)), 2);
  EXPECT_LE(ColdReads("BITOP XOR xor a b", Integer(512 << 20)), 12);
  EXPECT_LE(ColdReads("BITOP AND and a b", Integer(512 << 20)), 12);
  EXPECT_EQ(Cli("BITCOUNT xor"), Integer(2));
  EXPECT_EQ(Cli("BITPOS xor 1 200000"), Integer(2000000000));
  EXPECT_EQ(Cli("BITPOS and 1"), Integer(4294967295));
  EXPECT_LT(engine().Stats().journal_position, 64 << 10);
}

TEST_F(BitmapTest, AResultOfSeveralMegabytesSurvivesACrash) {
  EXPECT_EQ(Cli("SETBIT a 24000000 1"), Integer(0));
  EXPECT_EQ(Cli("BITOP NOT a a"), Integer(3000001));
  Crash();
  EXPECT_EQ(Cli("BITCOUNT a"), Integer(24000007));
  EXPECT_EQ(Cli("BITPOS a 0"), Integer(24000000));
}

TEST(BitKernelsTest, EveryInstructionSetAgreesWithPlainLoops) {
  std::minstd_rand random(1);
  std::string bytes(600, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
  for (const BitKernels& kernels : SupportedBitKernels()) {
    for (size_t size = 0; size < 280; ++size) {
      SCOPED_TRACE(std::string(kernels.name) + " on " + std::to_string(size));
      const std::string_view operand = std::string_view(bytes).substr(300 + size % 13, size);
      size_t ones = 0;
      for (const char byte : operand) ones += std::bitset<8>(byte).count();
      ASSERT_EQ(kernels.count_ones(operand), ones);

      const auto check = [&](BitOperation operation, auto plain) {
        std::string result = bytes;
        std::string expected = bytes;
        kernels.combine(operation, &result[size % 7], operand);
        std::transform(operand.begin(), operand.end(), &expected[size % 7], &expected[size % 7], plain);
        EXPECT_EQ(result, expected);
      };
      check(BitOperation::kAnd, std::bit_and<char>());
      check(BitOperation::kOr, std::bit_or<char>());
      check(BitOperation::kXor, std::bit_xor<char>());
    }
  }
}

}  // namespace
}  // namespace scoria
