#include "engine/types/cardinality.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

namespace scoria {
namespace {

namespace hll = encoding::hll;

constexpr int kSaturatedValue = 64 - hll::kIndexBits + 1;

// The correction for the share of registers that are still zero, which is below 1.
double Sigma(double share) {
  double sum = share;
  for (double weight = 1;; weight *= 2) {
    share *= share;
    const double next = sum + share * weight;
    if (next == sum) return sum;
    sum = next;
  }
}

// The correction for saturated registers, given the share of the others.
double Tau(double share) {
  if (share == 0 || share == 1) return 0;
  double sum = 1 - share;
  for (double weight = 0.5;; weight /= 2) {
    share = std::sqrt(share);
    const double next = sum - (1 - share) * (1 - share) * weight;
    if (next == sum) return sum / 3;
    sum = next;
  }
}

}  // namespace

int64_t EstimateCardinality(const hll::Histogram& histogram) {
  if (histogram[0] == hll::kRegisters) return 0;
  constexpr double kCount = hll::kRegisters;
  constexpr double kAlpha = std::numbers::log2e / 2;
  double denominator = kCount * Tau((kCount - histogram[kSaturatedValue]) / kCount);
  for (int value = kSaturatedValue - 1; value > 0; --value) denominator = (denominator + histogram[value]) / 2;
  denominator += kCount * Sigma(histogram[0] / kCount);
  // Only registers that were written by hand can stand for more than a reply holds.
  constexpr double kNumerator = kAlpha * kCount * kCount;
  return denominator > kNumerator / 0x1p63 ? std::llround(kNumerator / denominator) : INT64_MAX;
}

int64_t EstimateCardinality(const hll::Registers& registers) {
  hll::Histogram histogram{};
  for (const uint8_t value : registers) ++histogram[value];
  return EstimateCardinality(histogram);
}

bool PassesSelfTest() {
  constexpr double kSixStandardErrors = 6 * 0.0081;
  hll::Registers expected{};
  std::string sketch(hll::EmptySketch());
  int64_t seen = 0;
  for (int64_t goal = 1; goal <= 100'000; goal *= 10) {
    for (; seen < goal; ++seen) {
      const hll::Observation observation = hll::Observe(std::to_string(seen));
      expected[observation.index] = std::max(expected[observation.index], observation.value);
      hll::Edit edit;
      const hll::Outcome outcome = hll::PlanRaise(sketch, observation, edit);
      if (outcome == hll::Outcome::kEdited) sketch.replace(edit.offset, edit.removed, std::string_view(edit.inserted));
      if (outcome == hll::Outcome::kNeedsDense) sketch = hll::DenseSketch(sketch, expected);
    }
    hll::Registers found{};
    if (!hll::RaiseAll(found, sketch) || found != expected) return false;
    const double ratio = static_cast<double>(EstimateCardinality(found)) / static_cast<double>(seen);
    if (std::abs(ratio - 1) > kSixStandardErrors) return false;
  }
  return true;
}

}  // namespace scoria
