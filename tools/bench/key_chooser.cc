#include "tools/bench/key_chooser.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace scoria::bench {
namespace {

constexpr double kSkew = 0.99;

double Weight(double rank) { return std::pow(rank, -kSkew); }

// The integral of Weight, and its inverse.
double AreaUpTo(double point) { return std::pow(point, 1 - kSkew) / (1 - kSkew); }
double PointAt(double area) { return std::pow(area * (1 - kSkew), 1 / (1 - kSkew)); }

// Steps of the golden ratio keep every prefix of the ranks evenly spread.
uint64_t ScatteringStride(uint32_t key_count) {
  auto stride = static_cast<uint64_t>(key_count / std::numbers::phi);
  while (std::gcd(stride, key_count) != 1) ++stride;
  return stride;
}

}  // namespace

KeyChooser::KeyChooser(Distribution distribution, uint32_t key_count)
    : distribution_(distribution),
      key_count_(key_count),
      stride_(ScatteringStride(key_count)),
      first_area_(AreaUpTo(1.5) - Weight(1)),
      last_area_(AreaUpTo(key_count + 0.5)),
      sure_distance_(2 - PointAt(AreaUpTo(2.5) - Weight(2))) {}

uint32_t KeyChooser::Next(Random& random) const {
  if (distribution_ == Distribution::kUniform) return random.Below(key_count_);
  return static_cast<uint32_t>(ZipfRank(random) * stride_ % key_count_);
}

// Rejection-inversion: draw from the continuous curve, round to a rank, and reject the sliver by which the area around
// that rank exceeds its weight. The result is exact, and nearly always costs one call to pow.
uint64_t KeyChooser::ZipfRank(Random& random) const {
  while (true) {
    const double area = first_area_ + random.Fraction() * (last_area_ - first_area_);
    const double point = PointAt(area);
    const double rank = std::clamp<double>(std::floor(point + 0.5), 1, key_count_);
    if (rank - point <= sure_distance_ || area >= AreaUpTo(rank + 0.5) - Weight(rank)) {
      return static_cast<uint64_t>(rank);
    }
  }
}

}  // namespace scoria::bench
