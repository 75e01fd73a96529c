#pragma once

#include <cstdint>

#include "tools/bench/random.h"

namespace scoria::bench {

enum class Distribution { kUniform, kZipf };

// Picks key numbers below `key_count`, which must be positive. Takes constant time and space.
// With kZipf, the key of rank r (from 1) has weight r^-0.99. Ranks are scattered over the key space, so that popular
// keys do not share disk blocks.
class KeyChooser {
 public:
  KeyChooser(Distribution distribution, uint32_t key_count);

  uint32_t Next(Random& random) const;
  uint32_t key_count() const { return key_count_; }

 private:
  uint64_t ZipfRank(Random& random) const;

  Distribution distribution_;
  uint32_t key_count_;
  uint64_t stride_;  // Coprime to `key_count_`, so that each rank has a key of its own.
  double first_area_;
  double last_area_;
  double sure_distance_;  // A point at most this far below its rank is accepted without the exact test.
};

}  // namespace scoria::bench
