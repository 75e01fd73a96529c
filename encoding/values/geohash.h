#pragma once

#include <cstdint>
#include <string>

namespace scoria::encoding {

// In degrees.
struct GeoPoint {
  double longitude = 0;
  double latitude = 0;
};

// The map is Web Mercator's, which leaves out the poles.
inline constexpr double kMaxLongitude = 180;
inline constexpr double kMaxLatitude = 85.05112878;

bool IsOnMap(GeoPoint point);

// A square of the grid that halving the map `depth` times in each direction gives, counted from the south-west.
// As in Redis, a point on the map's eastern or northern edge lies in a cell just beyond the grid.
struct GeoCell {
  static constexpr int kMaxDepth = 26;

  // `point` is on the map.
  static GeoCell Containing(GeoPoint point, int depth);

  GeoPoint SouthWest() const;
  GeoPoint NorthEast() const;
  // Each step is -1, 0 or 1. The grid wraps around in both directions.
  GeoCell Neighbour(int east, int north) const;
  // The scores of the cell's points run from the first up to but not including the second.
  double FirstScore() const;
  double EndScore() const;

  bool operator==(const GeoCell&) const = default;

  uint32_t column = 0;
  uint32_t row = 0;
  int depth = kMaxDepth;
};

// A place's score in a sorted set is the number of its deepest cell. Bits alternate, so any cell is a range of scores.
//   | column bit 25 | row bit 25 | column bit 24 | row bit 24 | ... | column bit 0 | row bit 0 |
// Example: 13.361389 east, 38.115556 north is 3479099956230698.
double GeoScore(GeoPoint point);
// The middle of that cell. Any score, however it was made, gives a point on the map.
GeoPoint PointOfGeoScore(double score);

// The standard geohash, whose grid reaches the poles: 50 bits in base 32, then the "0" that Redis adds.
// Example: the point of the score above is "sqc8b49rny0".
std::string GeohashText(GeoPoint point);

}  // namespace scoria::encoding
