#include "encoding/values/geohash.h"

#include <gtest/gtest.h>

#include <cmath>

namespace scoria::encoding {
namespace {

TEST(GeohashTest, GoldenScoreAndText) {
  const double score = GeoScore({13.361389, 38.115556});
  EXPECT_EQ(score, 3479099956230698);
  EXPECT_EQ(GeoScore(PointOfGeoScore(score)), score);
  EXPECT_EQ(GeohashText(PointOfGeoScore(score)), "sqc8b49rny0");
  EXPECT_EQ(GeoScore({-kMaxLongitude, -kMaxLatitude}), 0);
}

TEST(GeohashTest, ACellIsARangeOfScoresAtEveryDepth) {
  const GeoPoint point = {-70.6, -33.4};
  for (int depth = 1; depth <= GeoCell::kMaxDepth; ++depth) {
    const GeoCell cell = GeoCell::Containing(point, depth);
    EXPECT_LE(cell.FirstScore(), GeoScore(point));
    EXPECT_GT(cell.EndScore(), GeoScore(point));
    EXPECT_EQ(cell.EndScore() - cell.FirstScore(), std::ldexp(1, 2 * (GeoCell::kMaxDepth - depth)));
  }
}

TEST(GeohashTest, AnyScoreIsAPointOnTheMap) {
  for (const double score : {-HUGE_VAL, -1e30, -1.5, 0.5, 0x1p52, 0x1p63, 1e30, HUGE_VAL}) {
    EXPECT_TRUE(IsOnMap(PointOfGeoScore(score))) << score;
  }
}

}  // namespace
}  // namespace scoria::encoding
