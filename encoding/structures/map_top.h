#pragma once

#include <cstdint>
#include <string_view>

#include "encoding/bytes/integers.h"
#include "encoding/bytes/small_bytes.h"

namespace scoria::encoding {

// What a map packs into the header row. No bytes at all are an empty map.
//   | varint: twice the size, plus 1 if the elements have rows of their own | elements, if they have not |
//   element: | varint size | name | varint size | value |
// Example: the packed map of "f" to "v" is 02 | 01 66 | 01 76.
struct MapTop {
  uint64_t size = 0;
  bool is_packed = true;
  std::string_view elements;
};

inline SmallBytes EncodeMapTop(uint64_t size, bool is_packed) {
  SmallBytes out;
  PutVarint(out, 2 * size + (is_packed ? 0 : 1));
  return out;
}

inline MapTop DecodeMapTop(std::string_view packed) {
  const uint64_t number = TakeVarint(packed);
  return {number / 2, number % 2 == 0, packed};
}

}  // namespace scoria::encoding
