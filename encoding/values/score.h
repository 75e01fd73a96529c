#pragma once

#include <bit>
#include <cstdint>

namespace scoria::encoding {

// A double as a number with the same order, to be stored big-endian. Negatives have every bit inverted and the rest
// only the sign bit. -0 becomes +0. Example: 1.5 is 0xbff8000000000000.
inline uint64_t OrderedScore(double score) {
  const auto bits = std::bit_cast<uint64_t>(score + 0.0);
  return (bits >> 63) != 0 ? ~bits : bits | uint64_t{1} << 63;
}

inline double ScoreOfOrdered(uint64_t ordered) {
  return std::bit_cast<double>((ordered >> 63) != 0 ? ordered ^ uint64_t{1} << 63 : ~ordered);
}

}  // namespace scoria::encoding
