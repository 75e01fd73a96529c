#include "tools/bench/key_chooser.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace scoria::bench {
namespace {

std::vector<int> CountDraws(Distribution distribution, uint32_t key_count, int draws) {
  const KeyChooser chooser(distribution, key_count);
  Random random(1);
  std::vector<int> counts(key_count);
  for (int draw = 0; draw < draws; ++draw) ++counts.at(chooser.Next(random));
  return counts;
}

TEST(KeyChooserTest, ZipfFrequenciesFollowThePowerLaw) {
  constexpr int kKeys = 50;
  constexpr int kDraws = 1'000'000;
  std::vector<int> counts = CountDraws(Distribution::kZipf, kKeys, kDraws);
  std::sort(counts.begin(), counts.end(), std::greater());

  double total_weight = 0;
  for (int rank = 1; rank <= kKeys; ++rank) total_weight += std::pow(rank, -0.99);
  for (int rank = 1; rank <= kKeys; ++rank) {
    const double expected = kDraws * std::pow(rank, -0.99) / total_weight;
    EXPECT_NEAR(counts[rank - 1], expected, 4 * std::sqrt(expected)) << "rank " << rank;
  }
}

TEST(KeyChooserTest, ZipfReachesEveryKeyWhateverTheirNumber) {
  for (uint32_t key_count = 1; key_count <= 40; ++key_count) {
    const std::vector<int> counts = CountDraws(Distribution::kZipf, key_count, 5000);
    EXPECT_EQ(std::count(counts.begin(), counts.end(), 0), 0) << key_count << " keys";
  }
}

TEST(KeyChooserTest, PopularKeysAreFarApart) {
  const std::vector<int> counts = CountDraws(Distribution::kZipf, 100'000, 100'000);
  std::vector<int> popular_keys;
  for (int key = 0; key < std::ssize(counts); ++key) {
    if (counts[key] > 400) popular_keys.push_back(key);
  }
  ASSERT_GT(popular_keys.size(), 10);
  for (size_t index = 1; index < popular_keys.size(); ++index) {
    EXPECT_GT(popular_keys[index] - popular_keys[index - 1], 1000);
  }
}

TEST(KeyChooserTest, UniformKeysAreEquallyLikely) {
  for (const int count : CountDraws(Distribution::kUniform, 10, 100'000)) EXPECT_NEAR(count, 10'000, 400);
}

}  // namespace
}  // namespace scoria::bench
