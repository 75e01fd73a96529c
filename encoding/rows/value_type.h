#pragma once

#include <cstdint>

namespace scoria {

// The numbers are stored in header rows.
enum class ValueType : uint8_t {
  kNone = 0,
  kString = 1,
  kList = 2,
  kHash = 3,
  kSet = 4,
  kSortedSet = 5,
  kStream = 6,
  kBloom = 7,
  kCuckoo = 8
};

// The deadline of a key that never expires.
inline constexpr int64_t kNoDeadline = 0;

}  // namespace scoria
