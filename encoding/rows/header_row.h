#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "encoding/bytes/small_bytes.h"
#include "encoding/rows/value_type.h"

namespace scoria::encoding {

// The value of a key's header row.
//   | flags | deadline | inner deadline | due - filed | collection id | part count, part sizes | parts 1..n | part 0 |
// The low four bits of `flags` are the type. Bit 4 says that the deadline is present, bit 7 the inner deadline, bit 5
// the id and bit 6 the part table. `due` is the earlier of the two deadlines, and its field is present if either is.
// Times and the id are varints, the part count is one byte and each part's size is four. Part 0 takes the rest.
// Example: a list with deadline 1000, filed under 990, with collection id 7 is 32 | e8 07 0a | 07 | part 0.
// Example: a hash with deadline 1000 and inner deadline 900, filed under 890, is 93 | e8 07 | 84 07 | 0a | part 0.
struct Header {
  // When the key next needs the sweeper, or kNoDeadline.
  int64_t due_ms() const {
    if (inner_deadline_ms == kNoDeadline) return deadline_ms;
    return deadline_ms == kNoDeadline ? inner_deadline_ms : std::min(deadline_ms, inner_deadline_ms);
  }

  ValueType type = ValueType::kNone;
  int64_t deadline_ms = kNoDeadline;
  // Nothing inside the value, such as a field of a hash, expires before this.
  int64_t inner_deadline_ms = kNoDeadline;
  // The time in the key's expiry row. It is never later than due_ms().
  int64_t filed_ms = kNoDeadline;
  // 0 while the whole value is packed into this row.
  uint64_t collection_id = 0;
  bool has_part_table = false;
};

// These two cover the fields up to the collection id. What follows is the body.
SmallBytes EncodeHeader(const Header& header);
// Returns the number of bytes that it took.
size_t DecodeHeader(std::string_view row, Header* header);

inline constexpr size_t kPartSizeBytes = 4;
inline constexpr int kMaxParts = 8;

// Where the size of part `index`, which is not 0, stands in a body that has a part table.
inline size_t PartSizeOffset(int index) { return 1 + (index - 1) * kPartSizeBytes; }
// A part of a body that has a part table. One beyond the table is empty, and lies where it would be added.
std::string_view FindPart(std::string_view body, int index);

}  // namespace scoria::encoding
