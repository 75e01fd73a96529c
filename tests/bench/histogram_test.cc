#include "tools/bench/histogram.h"

#include <gtest/gtest.h>

namespace scoria::bench {
namespace {

TEST(HistogramTest, SmallValuesAreExact) {
  Histogram histogram;
  for (uint64_t value = 1; value <= 200; ++value) histogram.Add(value);
  EXPECT_EQ(histogram.count(), 200);
  EXPECT_EQ(histogram.Percentile(0), 1);
  EXPECT_EQ(histogram.Percentile(50), 100);
  EXPECT_EQ(histogram.Percentile(99), 198);
  EXPECT_EQ(histogram.Percentile(100), 200);
}

TEST(HistogramTest, LargeValuesAreOverstatedByLessThanOnePercent) {
  for (uint64_t value = 255; value < UINT64_MAX / 2; value += value / 3) {
    Histogram histogram;
    histogram.Add(value);
    histogram.Add(UINT64_MAX);
    EXPECT_GE(histogram.Percentile(50), value);
    EXPECT_LE(histogram.Percentile(50), value + value / 100);
    EXPECT_EQ(histogram.Percentile(100), UINT64_MAX);
  }
}

TEST(HistogramTest, ARareStallShowsOnlyInTheTail) {
  Histogram histogram;
  histogram.Add(100, 995);
  histogram.Add(7'000'001, 5);
  EXPECT_EQ(histogram.Percentile(99), 100);
  EXPECT_EQ(histogram.Percentile(99.9), 7'000'001);
}

TEST(HistogramTest, AValueAddedNoTimesLeavesItEmpty) {
  Histogram histogram;
  histogram.Add(500, 0);
  EXPECT_EQ(histogram.max(), 0);
  EXPECT_EQ(histogram.Percentile(50), 0);
}

}  // namespace
}  // namespace scoria::bench
