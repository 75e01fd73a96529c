#include "engine/types/geo_area.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace scoria {
namespace {

using encoding::GeoCell;

constexpr double kEarthRadiusMetres = 6372797.560856;
constexpr double kHalfEquatorMetres = 20037726.37;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

double Radians(double degrees) { return degrees * kRadiansPerDegree; }

double MetresAlongMeridian(GeoPoint from, GeoPoint to) {
  return kEarthRadiusMetres * std::abs(Radians(to.latitude) - Radians(from.latitude));
}

struct Bounds {
  double west;
  double east;
  double south;
  double north;
};

Bounds BoundsOf(const GeoArea& area) {
  const auto [longitude, latitude] = area.centre;
  const double rise = area.half_height * area.metres_per_unit / kEarthRadiusMetres / kRadiansPerDegree;
  // The side nearer to the pole spans more degrees.
  const double shrinkage = std::cos(Radians(latitude < 0 ? latitude - rise : latitude + rise));
  const double reach = area.half_width * area.metres_per_unit / kEarthRadiusMetres / shrinkage / kRadiansPerDegree;
  return {longitude - reach, longitude + reach, latitude - rise, latitude + rise};
}

// A depth whose cells are a little larger than the area.
int EstimateDepth(const GeoArea& area) {
  const double radius = area.shape == GeoArea::Shape::kCircle
                            ? area.half_width
                            : std::sqrt(area.half_width * area.half_width + area.half_height * area.half_height);
  double metres = radius * area.metres_per_unit;
  if (metres == 0) return GeoCell::kMaxDepth;
  // Cells grow narrow towards the poles.
  const double latitude = std::abs(area.centre.latitude);
  int depth = latitude > 80 ? -3 : latitude > 66 ? -2 : -1;
  for (; metres < kHalfEquatorMetres && depth < GeoCell::kMaxDepth; ++depth) metres *= 2;
  return std::max(depth, 1);
}

bool NeighboursFallShort(GeoCell middle, const Bounds& bounds) {
  const GeoPoint low = middle.Neighbour(-1, -1).SouthWest();
  const GeoPoint high = middle.Neighbour(1, 1).NorthEast();
  return low.longitude > bounds.west || low.latitude > bounds.south || high.longitude < bounds.east ||
         high.latitude < bounds.north;
}

struct Step {
  int east;
  int north;
};

constexpr Step kSearchOrder[] = {{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};

// Whether the bounds end within `middle` on a side that `step` crosses.
bool LeadsOutOfBounds(GeoCell middle, Step step, const Bounds& bounds) {
  const GeoPoint low = middle.SouthWest();
  const GeoPoint high = middle.NorthEast();
  return (step.east < 0 && low.longitude < bounds.west) || (step.east > 0 && high.longitude > bounds.east) ||
         (step.north < 0 && low.latitude < bounds.south) || (step.north > 0 && high.latitude > bounds.north);
}

}  // namespace

// The haversine formula.
double MetresBetween(GeoPoint from, GeoPoint to) {
  const double across = std::sin((Radians(to.longitude) - Radians(from.longitude)) / 2);
  if (across == 0) return MetresAlongMeridian(from, to);
  const double up = std::sin((Radians(to.latitude) - Radians(from.latitude)) / 2);
  const double haversine =
      up * up + std::cos(Radians(from.latitude)) * std::cos(Radians(to.latitude)) * across * across;
  // Rounding can take opposite points beyond the domain of asin.
  return 2 * kEarthRadiusMetres * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

std::optional<double> GeoArea::DistanceIfInside(GeoPoint point) const {
  if (shape == Shape::kBox) {
    if (MetresAlongMeridian(point, centre) > half_height * metres_per_unit) return std::nullopt;
    if (MetresBetween(point, {centre.longitude, point.latitude}) > half_width * metres_per_unit) return std::nullopt;
  }
  const double metres = MetresBetween(centre, point);
  if (shape == Shape::kCircle && metres > half_width * metres_per_unit) return std::nullopt;
  return metres;
}

GeoArea::Cells GeoArea::CoveringCells() const {
  const Bounds bounds = BoundsOf(*this);
  GeoCell middle = GeoCell::Containing(centre, EstimateDepth(*this));
  if (middle.depth > 1 && NeighboursFallShort(middle, bounds)) middle = GeoCell::Containing(centre, middle.depth - 1);

  Cells cells;
  for (const Step step : kSearchOrder) {
    // At depth 1, the neighbours on opposite sides are the same cell.
    if (middle.depth > 1 && LeadsOutOfBounds(middle, step, bounds)) continue;
    const GeoCell cell = middle.Neighbour(step.east, step.north);
    if (std::find(cells.begin(), cells.end(), cell) == cells.end()) cells.push_back(cell);
  }
  return cells;
}

}  // namespace scoria
