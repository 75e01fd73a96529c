#include "tools/bench/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>

namespace scoria::bench {
namespace {

// A bucket is named by a value's leading 8 bits and the number of bits after them.
constexpr size_t kBucketsPerDoubling = 128;

size_t BucketOf(uint64_t value) {
  const size_t dropped_bits = std::bit_width(value / (2 * kBucketsPerDoubling));
  return dropped_bits * kBucketsPerDoubling + (value >> dropped_bits);
}

uint64_t UpperEdge(size_t bucket) {
  const size_t dropped_bits = std::max<size_t>(bucket / kBucketsPerDoubling, 1) - 1;
  const uint64_t leading_bits = bucket - dropped_bits * kBucketsPerDoubling;
  return ((leading_bits + 1) << dropped_bits) - 1;
}

}  // namespace

Histogram::Histogram() : buckets_(BucketOf(UINT64_MAX) + 1) {}

void Histogram::Add(uint64_t value, uint64_t times) {
  if (times == 0) return;
  buckets_[BucketOf(value)] += times;
  count_ += times;
  max_ = std::max(max_, value);
}

uint64_t Histogram::Percentile(double percent) const {
  const auto wanted = static_cast<uint64_t>(std::ceil(static_cast<double>(count_) * percent / 100));
  uint64_t seen = 0;
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen > 0 && seen >= wanted) return std::min(UpperEdge(bucket), max_);
  }
  return max_;
}

}  // namespace scoria::bench
