#include "encoding/values/score_entry.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

TEST(ScoreEntryTest, GoldenBytes) {
  EXPECT_EQ(Hex(ScoreEntry(1.5, "al")), "bf f8 00 00 00 00 00 00 61 6c");
  EXPECT_EQ(Hex(ScoreEntry(-1.5)), "40 07 ff ff ff ff ff ff");
  EXPECT_EQ(Hex(ScoreEntry(-0.0)), "80 00 00 00 00 00 00 00");
}

TEST(ScoreEntryTest, ByteOrderIsTheOrderOfScores) {
  const std::string member(500, '\xff');
  std::string previous;
  for (const double score : {-HUGE_VAL, -2.0, -5e-324, 0.0, 5e-324, 1.0, HUGE_VAL}) {
    const std::string entry(ScoreEntry(score, member));
    EXPECT_EQ(ScoreOfEntry(entry), score);
    EXPECT_EQ(MemberOfEntry(entry), member);
    EXPECT_LE(previous, std::string(ScoreEntry(score)));
    previous = ScoreEntry::After(score);
    EXPECT_LT(entry, previous);
  }
}

}  // namespace
}  // namespace scoria::encoding
