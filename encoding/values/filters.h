#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "encoding/bytes/small_bytes.h"
#include "encoding/rows/value_type.h"

namespace scoria::encoding {

// A Bloom or Cuckoo filter is a shape and a table. The table holds the filter's layers back to back, oldest first.
// Items are hashed with fixed seeds, so a table means the same on every server.

// Offsets in a table serve as cursors even where numbers are doubles.
inline constexpr uint64_t kMaxTableBytes = uint64_t{1} << 47;
// Of a first layer, and of how much larger each layer is than the one before.
inline constexpr int64_t kMaxFilterCapacity = int64_t{1} << 30;
inline constexpr int64_t kMaxExpansion = 32768;

//   | items: le64 | error rate: le64, a double | varint expansion | layers |
//   layer: | varint capacity | varint blocks | probes: 1 byte |
// Example: 3 items, rate 0.25, expansion 2 and a layer for 100 in one block with 4 probes is
// 03 00 00 00 00 00 00 00 | 00 00 00 00 00 00 d0 3f | 02 | 64 01 04.
struct BloomShape {
  static constexpr ValueType kType = ValueType::kBloom;
  static constexpr size_t kBlockBytes = 512;
  static constexpr size_t kMaxLayers = 1024;
  static constexpr int kMaxProbes = 64;

  struct Layer {
    int64_t capacity = 0;
    uint64_t blocks = 0;
    int probes = 0;  // How many bits an item sets.

    uint64_t bytes() const { return blocks * kBlockBytes; }
  };

  int64_t items = 0;
  double error_rate = 0;
  int64_t expansion = 0;  // 0 if the filter may not grow.
  std::vector<Layer> layers;

  // Nothing unless the shape is sound.
  static std::optional<BloomShape> Decode(std::string_view in);
  std::string Encode() const;
  // The start of the encoding, which holds all that changes between one new layer and the next.
  SmallBytes EncodeCounts() const;

  bool IsSound() const;
  int64_t capacity() const;
  uint64_t table_bytes() const;
};

// Where an item's bits are. In each layer they lie in one block, and bit 0 is the lowest of the block's first byte.
class BloomItem {
 public:
  using BitBuffer = std::array<uint16_t, BloomShape::kMaxProbes>;

  explicit BloomItem(std::string_view item);

  // From the start of the layer, in bytes.
  uint64_t BlockOffset(const BloomShape::Layer& layer) const;
  std::span<const uint16_t> Bits(const BloomShape::Layer& layer, BitBuffer& buffer) const;

 private:
  uint64_t block_hash_;
  uint64_t bits_hash_;
};

//   | items: le64 | deletions: le64 | layers: 1 byte | bucket size: 1 byte | log2 of the first layer's buckets: 1 byte
//   | | expansion: le16 | most iterations: le16 |
// A bucket has a byte for each slot: a fingerprint, or 0 if it is free.
// Example: 3 items, 1 deletion, one layer of 512 buckets of 2, expansion 1 and 20 iterations is
// 03 00 00 00 00 00 00 00 | 01 00 00 00 00 00 00 00 | 01 | 02 | 09 | 01 00 | 14 00.
struct CuckooShape {
  static constexpr ValueType kType = ValueType::kCuckoo;
  static constexpr int kMaxLayers = 32;
  static constexpr int kMaxBucketSize = 255;
  static constexpr int kMaxIterations = 65535;

  int64_t items = 0;
  int64_t deletions = 0;
  int layers = 0;
  int bucket_size = 0;
  int first_bucket_bits = 0;
  int expansion = 0;  // A power of two, or 0 if the filter may not grow.
  int max_iterations = 0;

  // As for BloomShape.
  static std::optional<CuckooShape> Decode(std::string_view in);
  std::string Encode() const;
  SmallBytes EncodeCounts() const;

  bool IsSound() const;
  uint64_t buckets(int layer) const;
  uint64_t table_bytes() const;
};

// A fingerprint and one of the two buckets that may hold it. A layer takes as many low bits of `bucket` as it needs,
// so items that look alike in one layer do so in all older ones.
struct CuckooItem {
  char fingerprint = 0;
  uint64_t bucket = 0;

  static CuckooItem Of(std::string_view item);
  // Its two buckets differ in every layer.
  CuckooItem InOtherBucket() const;
};

// A chunk of a filter's dump. The checksum's seed is 256 times the chunk's iterator, plus the filter's type.
//   | contents | checksum of the contents: le64 |
// The chunk with iterator 1 contains the shape. Any other contains runs of the table, each
//   | varint offset | varint size | bytes |
struct TableRun {
  uint64_t offset = 0;
  std::string_view bytes;
};

void PutTableRun(std::string& contents, TableRun run);
// Nothing unless `contents` starts with a whole run that is not empty.
std::optional<TableRun> TakeTableRun(std::string_view& contents);

std::string SealDumpChunk(std::string contents, ValueType type, int64_t iterator);
std::optional<std::string_view> UnsealDumpChunk(std::string_view chunk, ValueType type, int64_t iterator);

}  // namespace scoria::encoding
