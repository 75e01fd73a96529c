#include "encoding/values/hyperloglog.h"

#include <gtest/gtest.h>

#include "tests/encoding/hex.h"

namespace scoria::encoding::hll {
namespace {

std::string Raised(std::string sketch, Observation observation) {
  Edit edit;
  EXPECT_EQ(PlanRaise(sketch, observation, edit), Outcome::kEdited);
  return sketch.replace(edit.offset, edit.removed, std::string_view(edit.inserted));
}

TEST(HyperLogLogFormatTest, SparseRunsSplitAndJoin) {
  std::string sketch = Raised(std::string(EmptySketch()), {100, 3});
  EXPECT_EQ(Hex(sketch), "48 59 4c 4c 01 00 00 00 00 00 00 00 00 00 00 00 40 63 88 7f 9a");
  EXPECT_EQ(DescribeRuns(sketch), "Z:100 v:3,1 Z:16283");
  sketch = Raised(Raised(sketch, {102, 3}), {101, 3});
  EXPECT_EQ(Hex(sketch.substr(kHeaderBytes)), "40 63 8a 7f 98");
  Edit edit;
  EXPECT_EQ(PlanRaise(sketch, {101, 2}, edit), Outcome::kUnchanged);
  EXPECT_EQ(PlanRaise(sketch, {101, 33}, edit), Outcome::kNeedsDense);
  EXPECT_EQ(PlanRaise(sketch.substr(0, sketch.size() - 1), {200, 1}, edit), Outcome::kDamaged);
}

TEST(HyperLogLogFormatTest, DenseRegistersFillBytesFromTheLowestBit) {
  const std::string sketch = Raised(DenseSketch(EmptySketch(), {1, 0, 51}), {1, 7});
  EXPECT_EQ(sketch.size(), 12304);
  EXPECT_EQ(Hex(sketch.substr(0, 20)), "48 59 4c 4c 00 00 00 00 00 00 00 00 00 00 00 00 c1 31 03 00");
}

}  // namespace
}  // namespace scoria::encoding::hll
