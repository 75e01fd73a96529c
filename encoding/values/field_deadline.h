#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "encoding/bytes/integers.h"
#include "encoding/bytes/small_bytes.h"

namespace scoria::encoding {

inline constexpr size_t kFieldDeadlineBytes = 6;

// When a field of a hash expires. Byte order is (deadline, field) order. With no field, it is the deadline alone, which
// sorts before every entry of that time.
//   | Unix time in milliseconds: 6 bytes, big-endian | field: all remaining bytes |
// Example: (1000, "f") is 00 00 00 00 03 e8 | 66.
struct FieldDeadline {
  int64_t deadline_ms = 0;
  std::string_view field;
};

inline std::string EncodeFieldDeadline(int64_t deadline_ms, std::string_view field = {}) {
  std::string out;
  PutBigEndian(out, deadline_ms, kFieldDeadlineBytes);
  out.append(field);
  return out;
}

inline FieldDeadline DecodeFieldDeadline(std::string_view in) {
  const auto deadline_ms = static_cast<int64_t>(TakeBigEndian(in, kFieldDeadlineBytes));
  return {deadline_ms, in};
}

// The fields of a hash that have expired but are still stored: all whose deadlines are not after `through_ms`.
// No bytes at all say that there are none.
//   | varint: count | varint: through_ms |
// Example: 3 fields through 1000 is 03 | e8 07.
struct ExpiredFields {
  uint64_t count = 0;
  int64_t through_ms = 0;
};

inline SmallBytes EncodeExpiredFields(const ExpiredFields& expired) {
  SmallBytes out;
  if (expired.count == 0) return out;
  PutVarint(out, expired.count);
  PutVarint(out, expired.through_ms);
  return out;
}

inline ExpiredFields DecodeExpiredFields(std::string_view in) {
  const uint64_t count = TakeVarint(in);
  return {count, static_cast<int64_t>(TakeVarint(in))};
}

}  // namespace scoria::encoding
