#pragma once

#include <cstdint>
#include <string_view>

#include "encoding/bytes/integers.h"
#include "encoding/bytes/small_bytes.h"

namespace scoria::encoding {

// What a byte string packs into the header row. No bytes at all are an empty string.
//   short: | 00 | the string |
//   long:  | log2 of the chunk size | varint size |
// Chunk n is the row numbered n. What a chunk lacks at its end, or all of a missing one, is zeros.
// Example: "hi" is 00 | 68 69, and 5,000 bytes in chunks of 4,096 are 0c | 88 27.
struct BytesTop {
  int chunk_bits = 0;
  uint64_t size = 0;
  std::string_view contents;  // Of a short string.
};

inline constexpr std::string_view kShortBytesTag{"\0", 1};

inline SmallBytes EncodeLongBytesTop(int chunk_bits, uint64_t size) {
  SmallBytes out;
  PutFixed(out, chunk_bits, 1);
  PutVarint(out, size);
  return out;
}

inline BytesTop DecodeBytesTop(std::string_view packed) {
  const auto chunk_bits = static_cast<int>(TakeFixed(packed, 1) % 32);
  if (chunk_bits == 0) return {0, packed.size(), packed};
  return {chunk_bits, TakeVarint(packed), {}};
}

}  // namespace scoria::encoding
