#pragma once

#include <algorithm>
#include <cstdint>

#include "encoding/rows/row_key.h"
#include "engine/base/random.h"

namespace scoria {

// One try at picking among rows whose numbers are hashes. The row after a random number would favour those that follow
// a gap. Instead, take a random range of numbers and a random place in it, and try again if no row is there: every row
// then has the same chance. A range holds 8 rows on average, and more than 24 once in a million. One try in three
// works.
struct UniformPick {
  static constexpr uint64_t kPlaces = 24;

  explicit UniformPick(uint64_t row_count) {
    const uint64_t ranges = row_count <= kPlaces ? 1 : row_count / 8;
    const uint64_t width = (encoding::kNumberLimit + ranges - 1) / ranges;
    first = std::min(RandomBelow(ranges) * width, encoding::kNumberLimit - 1);
    end = std::min(first + width, encoding::kNumberLimit);
    rows_before = RandomBelow(std::clamp<uint64_t>(row_count, 1, kPlaces));
  }

  uint64_t first;
  uint64_t end;
  uint64_t rows_before;
};

}  // namespace scoria
