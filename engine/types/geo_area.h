#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>

#include "encoding/values/geohash.h"

namespace scoria {

using encoding::GeoPoint;

// Along a great circle of the sphere that Redis takes the Earth to be.
double MetresBetween(GeoPoint from, GeoPoint to);

// A circle or a box on the map. Its arithmetic is done in Redis's order, so that both round alike at the boundary.
struct GeoArea {
  enum class Shape { kCircle, kBox };
  using Cells = absl::InlinedVector<encoding::GeoCell, 9>;

  // Metres from the centre, or nothing if `point` lies outside.
  std::optional<double> DistanceIfInside(GeoPoint point) const;
  // The distinct cells in which to look, in the order that gives Redis's unsorted results.
  Cells CoveringCells() const;

  GeoPoint centre;
  Shape shape = Shape::kCircle;
  // Both are a circle's radius.
  double half_width = 0;
  double half_height = 0;
  double metres_per_unit = 1;
};

}  // namespace scoria
