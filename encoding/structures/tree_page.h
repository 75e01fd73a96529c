#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "encoding/bytes/integers.h"
#include "encoding/bytes/small_bytes.h"

namespace scoria::encoding {

// A leaf, and each packed end of a tree, is a row of elements: | varint size | bytes | for each.
// Example: "a" and "bc" are 01 61 | 02 62 63.

// TakeSized, with a short cut for sizes of one byte. Every search of a page waits on it for each element.
inline std::string_view TakeElement(std::string_view& in) {
  if (const size_t size = in.empty() ? 0 : static_cast<uint8_t>(in.front()); size < 0x80 && size < in.size())
      [[likely]] {
    const std::string_view element(in.data() + 1, size);
    in.remove_prefix(size + 1);
    return element;
  }
  return TakeSized(in);
}

// How many bytes the first `count` elements take.
inline size_t ElementsSize(std::string_view elements, uint64_t count) {
  std::string_view rest = elements;
  for (; count > 0; --count) TakeElement(rest);
  return elements.size() - rest.size();
}

// An inner page, and the root, is a row of children. Numbers are little-endian.
//   | page: 6 | count: 6 | trim: 2 | varint size | separator |
// `count` is how many elements lie beneath. In a sorted tree none of them sorts before `separator` and all of the
// previous child's do; a first child's means nothing. A separator is cut to kMaxSeparatorBytes, and one of that size
// says nothing of elements that start with it: they may lie on either side.
// A leaf can lose elements at its ends without being rewritten:
// `trim` is then 1 plus the number lost at the front, and any beyond `count` are lost too. Otherwise it is 0.
// Example: page 2 with 3 elements, untrimmed, from "m" on is 02 00 00 00 00 00 | 03 00 00 00 00 00 | 00 00 | 01 6d.
struct Child {
  uint64_t page = 0;
  uint64_t count = 0;
  uint64_t trim = 0;
  std::string_view separator;

  uint64_t skipped() const { return trim == 0 ? 0 : trim - 1; }
};

inline constexpr size_t kChildCountOffset = 6;
inline constexpr size_t kMaxSeparatorBytes = 64;

// The count and the trim, which is all that most changes touch.
inline SmallBytes EncodeChildCounts(const Child& child) {
  SmallBytes out;
  PutFixed(out, child.count, 6);
  PutFixed(out, child.trim, 2);
  return out;
}

inline void PutChild(std::string& out, const Child& child) {
  PutFixed(out, child.page, kChildCountOffset);
  out.append(EncodeChildCounts(child));
  PutSized(out, child.separator.substr(0, kMaxSeparatorBytes));
}

inline Child TakeChild(std::string_view& in) {
  constexpr size_t kNumbersBytes = kChildCountOffset + 8;
  constexpr uint64_t kLow48Bits = (uint64_t{1} << 48) - 1;
  if (in.size() < kNumbersBytes) [[unlikely]] {
    in.remove_prefix(in.size());
    return {};
  }
  uint64_t page = 0;
  uint64_t counts = 0;
  std::memcpy(&page, in.data(), sizeof page);
  std::memcpy(&counts, in.data() + kChildCountOffset, sizeof counts);
  in.remove_prefix(kNumbersBytes);
  return {page & kLow48Bits, counts & kLow48Bits, counts >> 48, TakeElement(in)};
}

// What a tree packs into the header row. No bytes at all are an empty tree. Numbers are little-endian.
//   short: | 00 | count: 2 | elements |
//   long:  | height | front count: 2 | front size: 4 | back count: 2 | back size: 4 | middle count: 6 | last page: 6 |
//          | front elements | back elements | the root's children |
// The height is 1 when the root's children are leaves. Pages are numbered from 1.
// Example: the short tree of "a" is 00 | 01 00 | 01 61.
struct TreeTop {
  uint64_t height = 0;
  uint64_t front_count = 0;
  uint64_t front_bytes = 0;
  uint64_t back_count = 0;
  uint64_t back_bytes = 0;
  uint64_t middle_count = 0;
  uint64_t last_page = 0;

  uint64_t size() const { return front_count + middle_count + back_count; }
};

// These two cover what comes before the elements. DecodeTreeTop returns the number of bytes that it took.
SmallBytes EncodeTreeTop(const TreeTop& top);
size_t DecodeTreeTop(std::string_view packed, TreeTop* top);

}  // namespace scoria::encoding
