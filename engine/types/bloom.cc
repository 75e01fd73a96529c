#include "engine/types/bloom.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace scoria {
namespace {

using encoding::BloomItem;
using encoding::BloomShape;
using Block = std::array<char, BloomShape::kBlockBytes>;

constexpr double kBlockBits = BloomShape::kBlockBytes * 8;
// As in Redis, a looser rate counts as the highest. Near the lowest, items' hashes themselves begin to collide.
constexpr double kHighestRate = 0.25;
constexpr double kLowestRate = 1e-15;
// Layers are sized for this share of the rate, so that chance does not take a filter beyond it.
constexpr double kMargin = 0.8;
constexpr size_t kWorkForSizing = 64 << 10;

// The false-positive rate with `load` items in the average block. Loads follow a Poisson distribution, and crowded
// blocks lose more than sparse ones gain.
double RateAtLoad(double load, int probes) {
  const double stays_clear = std::pow(1 - 1 / kBlockBits, probes);
  const auto first = static_cast<int>(std::max(0.0, load - 6 * std::sqrt(load)));
  double clear_share = std::pow(stays_clear, first);
  double weight = 1;
  double weights = 0;
  double sum = 0;
  // It ends once even blocks with all bits set would add nothing to speak of.
  for (int items = first; items <= load + 1 || weight > sum * 1e-4; ++items) {
    weights += weight;
    sum += weight * std::pow(1 - clear_share, probes);
    clear_share *= stays_clear;
    weight *= load / (items + 1);
  }
  return sum / weights;
}

// Starts from the size of a classic Bloom filter, and adds what the blocks cost.
BloomShape::Layer SizeLayer(int64_t capacity, double rate) {
  // Items that are taken for duplicates do not count towards the capacity, so more arrive than it says.
  const double items = static_cast<double>(capacity) / (1 - rate);
  const double halvings = -std::log2(rate);
  const int probes = std::min(static_cast<int>(std::lround(halvings)), BloomShape::kMaxProbes);
  auto blocks = static_cast<uint64_t>(std::ceil(items * halvings * std::numbers::log2e / kBlockBits));
  while (RateAtLoad(items / static_cast<double>(blocks), probes) > rate) blocks += blocks / 64 + 1;
  return {capacity, blocks, probes};
}

// Layers take 1/2, 1/6, 1/12 and so on of the rate. That sums to 1 as halving does, but leaves late layers smaller.
double RateOfNextLayer(const BloomShape& shape) {
  const size_t number = shape.layers.size() + 1;
  return kMargin * shape.error_rate / static_cast<double>(shape.expansion == 0 ? 1 : number * (number + 1));
}

bool IsSet(const Block& block, uint16_t bit) { return (block[bit / 8] >> bit % 8 & 1) != 0; }

}  // namespace

Status Bloom::Create(const Settings& settings) {
  return AddLayer({.error_rate = settings.error_rate, .expansion = settings.expansion}, settings.capacity);
}

Status Bloom::AddLayer(BloomShape shape, int64_t capacity) {
  SCORIA_TRY(txn().Spend(kWorkForSizing));
  shape.error_rate = std::clamp(shape.error_rate, kLowestRate, kHighestRate);
  shape.layers.push_back(SizeLayer(capacity, RateOfNextLayer(shape)));
  SCORIA_ASSIGN(const bool fits, Reshape(std::move(shape)));
  return fits ? Status::Ok() : Status::Invalid("problem inserting into filter");
}

Result<bool> Bloom::Contains(std::string_view item) {
  SCORIA_TRY(txn().Spend(item.size()));
  return Contains(BloomItem(item));
}

// The newest layer comes first, as it is usually the largest.
Result<bool> Bloom::Contains(const BloomItem& item) {
  uint64_t start = table_.size();
  for (auto layer = shape_.layers.rbegin(); layer != shape_.layers.rend(); ++layer) {
    start -= layer->bytes();
    Block block;
    SCORIA_TRY(table_.CopyOut(start + item.BlockOffset(*layer), block));
    BloomItem::BitBuffer buffer;
    const std::span<const uint16_t> bits = item.Bits(*layer, buffer);
    if (std::all_of(bits.begin(), bits.end(), [&](uint16_t bit) { return IsSet(block, bit); })) return true;
  }
  return false;
}

Result<bool> Bloom::Add(std::string_view item) {
  SCORIA_TRY(txn().Spend(item.size()));
  const BloomItem hashed(item);
  SCORIA_ASSIGN(const bool is_there, Contains(hashed));
  if (is_there) return false;
  if (shape_.items == shape_.capacity()) {
    if (shape_.expansion == 0) return Status::Invalid("non scaling filter is full");
    SCORIA_TRY(AddLayer(shape_, shape_.layers.back().capacity * shape_.expansion));
  }

  const BloomShape::Layer& layer = shape_.layers.back();
  const uint64_t offset = table_.size() - layer.bytes() + hashed.BlockOffset(layer);
  Block block;
  SCORIA_TRY(table_.CopyOut(offset, block));
  BloomItem::BitBuffer buffer;
  // Byte by byte, so that the journal gets a few bytes rather than the block.
  for (const uint16_t bit : hashed.Bits(layer, buffer)) {
    if (IsSet(block, bit)) continue;
    char& byte = block[bit / 8];
    byte = static_cast<char>(byte | 1 << bit % 8);
    SCORIA_TRY(table_.Write(offset + bit / 8, {&byte, 1}));
  }
  ++shape_.items;
  SCORIA_TRY(SaveCounts());
  return true;
}

}  // namespace scoria
