#include "encoding/values/filters.h"

#include <algorithm>
#include <bit>

#include "encoding/bytes/hash.h"
#include "encoding/bytes/integers.h"

namespace scoria::encoding {
namespace {

constexpr size_t kChecksumBytes = 8;
constexpr size_t kCuckooShapeBytes = 23;
constexpr int kBlockBitsLog2 = std::countr_zero(BloomShape::kBlockBytes * 8);
// Keeps a table of the largest buckets within kMaxTableBytes.
constexpr int kMaxBucketBits = 38;
constexpr int64_t kMaxCount = INT64_MAX / 2;

bool Within(int64_t value, int64_t min, int64_t max) { return value >= min && value <= max; }

int BucketBits(const CuckooShape& shape, int layer) {
  return shape.first_bucket_bits + layer * std::countr_zero<unsigned>(shape.expansion);
}

uint64_t Checksum(std::string_view contents, ValueType type, int64_t iterator) {
  return Hash(contents, static_cast<uint64_t>(iterator) << 8 | static_cast<uint8_t>(type));
}

}  // namespace

std::optional<BloomShape> BloomShape::Decode(std::string_view in) {
  BloomShape shape;
  shape.items = static_cast<int64_t>(TakeFixed(in, 8));
  shape.error_rate = std::bit_cast<double>(TakeFixed(in, 8));
  shape.expansion = static_cast<int64_t>(TakeVarint(in));
  shape.layers.reserve(std::min(in.size() / 3, kMaxLayers));
  while (!in.empty() && shape.layers.size() <= kMaxLayers) {
    shape.layers.push_back({static_cast<int64_t>(TakeVarint(in)), TakeVarint(in), static_cast<int>(TakeFixed(in, 1))});
  }
  if (!shape.IsSound()) return std::nullopt;
  return shape;
}

std::string BloomShape::Encode() const {
  std::string out(EncodeCounts());
  PutFixed(out, std::bit_cast<uint64_t>(error_rate), 8);
  PutVarint(out, expansion);
  for (const Layer& layer : layers) {
    PutVarint(out, layer.capacity);
    PutVarint(out, layer.blocks);
    PutFixed(out, layer.probes, 1);
  }
  return out;
}

SmallBytes BloomShape::EncodeCounts() const {
  SmallBytes out;
  PutFixed(out, items, 8);
  return out;
}

bool BloomShape::IsSound() const {
  const auto is_sound = [](const Layer& layer) {
    return Within(layer.capacity, 1, kMaxTableBytes) && layer.blocks > 0 &&
           layer.blocks <= kMaxTableBytes / kBlockBytes && Within(layer.probes, 1, kMaxProbes);
  };
  return error_rate > 0 && error_rate < 1 && Within(expansion, 0, kMaxExpansion) &&
         Within(std::ssize(layers), 1, expansion == 0 ? 1 : kMaxLayers) &&
         std::all_of(layers.begin(), layers.end(), is_sound) && table_bytes() <= kMaxTableBytes &&
         Within(items, 0, capacity());
}

int64_t BloomShape::capacity() const {
  int64_t sum = 0;
  for (const Layer& layer : layers) sum += layer.capacity;
  return sum;
}

uint64_t BloomShape::table_bytes() const {
  uint64_t sum = 0;
  for (const Layer& layer : layers) sum += layer.bytes();
  return sum;
}

BloomItem::BloomItem(std::string_view item) : block_hash_(Hash(item, 0)), bits_hash_(Hash(item, 1)) {}

uint64_t BloomItem::BlockOffset(const BloomShape::Layer& layer) const {
  return block_hash_ % layer.blocks * BloomShape::kBlockBytes;
}

// Each is the top of a step of Knuth's 64-bit congruential generator. The usual two hashes, added over and over, have
// too few patterns in a block this small.
std::span<const uint16_t> BloomItem::Bits(const BloomShape::Layer& layer, BitBuffer& buffer) const {
  const std::span<uint16_t> bits = std::span(buffer).first(layer.probes);
  uint64_t state = bits_hash_;
  for (uint16_t& bit : bits) {
    bit = state >> (64 - kBlockBitsLog2);
    state = state * 6364136223846793005 + 1442695040888963407;
  }
  return bits;
}

std::optional<CuckooShape> CuckooShape::Decode(std::string_view in) {
  if (in.size() != kCuckooShapeBytes) return std::nullopt;
  const auto count = [&] { return static_cast<int64_t>(TakeFixed(in, 8)); };
  const auto number = [&](size_t size) { return static_cast<int>(TakeFixed(in, size)); };
  const CuckooShape shape{count(), count(), number(1), number(1), number(1), number(2), number(2)};
  if (!shape.IsSound()) return std::nullopt;
  return shape;
}

std::string CuckooShape::Encode() const {
  std::string out(EncodeCounts());
  PutFixed(out, layers, 1);
  PutFixed(out, bucket_size, 1);
  PutFixed(out, first_bucket_bits, 1);
  PutFixed(out, expansion, 2);
  PutFixed(out, max_iterations, 2);
  return out;
}

SmallBytes CuckooShape::EncodeCounts() const {
  SmallBytes out;
  PutFixed(out, items, 8);
  PutFixed(out, deletions, 8);
  return out;
}

bool CuckooShape::IsSound() const {
  return Within(items, 0, kMaxCount) && Within(deletions, 0, kMaxCount) && Within(bucket_size, 1, kMaxBucketSize) &&
         Within(max_iterations, 1, kMaxIterations) && std::popcount<unsigned>(expansion) <= 1 &&
         Within(layers, 1, expansion == 0 ? 1 : kMaxLayers) && first_bucket_bits > 0 &&
         BucketBits(*this, layers - 1) <= kMaxBucketBits && table_bytes() <= kMaxTableBytes;
}

uint64_t CuckooShape::buckets(int layer) const { return uint64_t{1} << BucketBits(*this, layer); }

uint64_t CuckooShape::table_bytes() const {
  uint64_t sum = 0;
  for (int layer = 0; layer < layers; ++layer) sum += buckets(layer) * bucket_size;
  return sum;
}

CuckooItem CuckooItem::Of(std::string_view item) {
  const uint64_t hash = Hash(item, 0);
  return {static_cast<char>((hash >> kMaxBucketBits) % 255 + 1), hash % (uint64_t{1} << kMaxBucketBits)};
}

CuckooItem CuckooItem::InOtherBucket() const {
  const uint64_t spread = static_cast<uint8_t>(fingerprint) * 0x9e3779b97f4a7c15 >> (64 - kMaxBucketBits);
  return {fingerprint, bucket ^ (spread | 1)};
}

void PutTableRun(std::string& contents, TableRun run) {
  PutVarint(contents, run.offset);
  PutSized(contents, run.bytes);
}

std::optional<TableRun> TakeTableRun(std::string_view& contents) {
  const uint64_t offset = TakeVarint(contents);
  const uint64_t size = TakeVarint(contents);
  if (size == 0 || size > contents.size()) return std::nullopt;
  return TableRun{offset, TakeBytes(contents, size)};
}

std::string SealDumpChunk(std::string contents, ValueType type, int64_t iterator) {
  PutFixed(contents, Checksum(contents, type, iterator), kChecksumBytes);
  return contents;
}

std::optional<std::string_view> UnsealDumpChunk(std::string_view chunk, ValueType type, int64_t iterator) {
  if (chunk.size() <= kChecksumBytes) return std::nullopt;
  const std::string_view contents = TakeBytes(chunk, chunk.size() - kChecksumBytes);
  if (TakeFixed(chunk, kChecksumBytes) != Checksum(contents, type, iterator)) return std::nullopt;
  return contents;
}

}  // namespace scoria::encoding
