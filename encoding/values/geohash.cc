#include "encoding/values/geohash.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace scoria::encoding {
namespace {

// Element n keeps the lower half of each group of 2 << n bits.
constexpr uint64_t kLowerHalves[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                     0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};

uint64_t SpreadToEvenBits(uint64_t bits) {
  for (int n = 4; n >= 0; --n) bits = (bits | bits << (1 << n)) & kLowerHalves[n];
  return bits;
}

uint32_t GatherEvenBits(uint64_t bits) {
  bits &= kLowerHalves[0];
  for (int n = 0; n <= 4; ++n) bits = (bits | bits >> (1 << n)) & kLowerHalves[n + 1];
  return static_cast<uint32_t>(bits);
}

uint64_t Interleave(uint32_t column, uint32_t row) { return SpreadToEvenBits(column) << 1 | SpreadToEvenBits(row); }

double CellsAcross(int depth) { return static_cast<double>(uint64_t{1} << depth); }

// These two convert along an axis that runs from -limit to limit.
uint32_t IndexOf(double degrees, double limit, int depth) {
  return static_cast<uint32_t>((degrees + limit) / (2 * limit) * CellsAcross(depth));
}

double EdgeOf(uint32_t index, double limit, int depth) { return index / CellsAcross(depth) * (2 * limit) - limit; }

double ScoreAt(uint64_t cell_number, int depth) {
  return static_cast<double>(cell_number << 2 * (GeoCell::kMaxDepth - depth));
}

// ZADD can give any score. Those that no integer holds come out as they do in Redis on x86-64.
uint64_t CellNumberOf(double score) {
  if (score < 0) return static_cast<int64_t>(std::max(score, -0x1p63));
  return score < 0x1p64 ? static_cast<uint64_t>(score) : 0;
}

}  // namespace

bool IsOnMap(GeoPoint point) {
  return std::abs(point.longitude) <= kMaxLongitude && std::abs(point.latitude) <= kMaxLatitude;
}

GeoCell GeoCell::Containing(GeoPoint point, int depth) {
  return {IndexOf(point.longitude, kMaxLongitude, depth), IndexOf(point.latitude, kMaxLatitude, depth), depth};
}

GeoPoint GeoCell::SouthWest() const { return {EdgeOf(column, kMaxLongitude, depth), EdgeOf(row, kMaxLatitude, depth)}; }
GeoPoint GeoCell::NorthEast() const { return GeoCell{column + 1, row + 1, depth}.SouthWest(); }

GeoCell GeoCell::Neighbour(int east, int north) const {
  const auto moved = [this](uint32_t index, int step) { return step == 0 ? index : (index + step) % (1U << depth); };
  return {moved(column, east), moved(row, north), depth};
}

double GeoCell::FirstScore() const { return ScoreAt(Interleave(column, row), depth); }
double GeoCell::EndScore() const { return ScoreAt(Interleave(column, row) + 1, depth); }

double GeoScore(GeoPoint point) { return GeoCell::Containing(point, GeoCell::kMaxDepth).FirstScore(); }

GeoPoint PointOfGeoScore(double score) {
  const uint64_t number = CellNumberOf(score);
  const GeoCell cell{GatherEvenBits(number >> 1), GatherEvenBits(number)};
  const GeoPoint low = cell.SouthWest();
  const GeoPoint high = cell.NorthEast();
  return {std::clamp((low.longitude + high.longitude) / 2, -kMaxLongitude, kMaxLongitude),
          std::clamp((low.latitude + high.latitude) / 2, -kMaxLatitude, kMaxLatitude)};
}

std::string GeohashText(GeoPoint point) {
  constexpr std::string_view kDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
  constexpr int kDigitBits = 5;
  constexpr int kDepth = 25;
  constexpr double kPoleLatitude = 90;
  const uint64_t number =
      Interleave(IndexOf(point.longitude, kMaxLongitude, kDepth), IndexOf(point.latitude, kPoleLatitude, kDepth));
  std::string text;
  for (int shift = 2 * kDepth - kDigitBits; shift >= 0; shift -= kDigitBits) {
    text.push_back(kDigits[(number >> shift) % kDigits.size()]);
  }
  return text + '0';
}

}  // namespace scoria::encoding
