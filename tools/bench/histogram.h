#pragma once

#include <cstdint>
#include <vector>

namespace scoria::bench {

// Counts values in buckets whose width is under 1% of their value.
class Histogram {
 public:
  Histogram();

  void Add(uint64_t value, uint64_t times = 1);

  // The upper edge of the bucket that holds the percentile, but no more than max(). 0 when empty.
  uint64_t Percentile(double percent) const;
  uint64_t count() const { return count_; }
  uint64_t max() const { return max_; }

 private:
  std::vector<uint64_t> buckets_;
  uint64_t count_ = 0;
  uint64_t max_ = 0;
};

}  // namespace scoria::bench
