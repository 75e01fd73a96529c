#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace scoria::encoding {

static_assert(std::endian::native == std::endian::little);

// The Put functions append to anything with push_back and append. The Take functions remove from the front of `in`;
// when it is too short they return 0 and leave it empty, so they never read out of bounds.

// Seven bits a byte, least significant first. The top bit says that more follow. Example: 300 is ac 02.
template <typename Out>
void PutVarint(Out& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

inline uint64_t TakeVarint(std::string_view& in) {
  uint64_t value = 0;
  for (int shift = 0; !in.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) [[likely]]
      return value;
  }
  in.remove_prefix(in.size());
  return 0;
}

inline size_t VarintSize(uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

// A varint whose lowest bit is the sign. Example: -2 is 03.
template <typename Out>
void PutSigned(Out& out, int64_t value) {
  PutVarint(out, (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
}

inline int64_t TakeSigned(std::string_view& in) {
  const uint64_t value = TakeVarint(in);
  return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
}

inline std::string_view TakeBytes(std::string_view& in, size_t size) {
  const std::string_view bytes(in.data(), size < in.size() ? size : in.size());
  in.remove_prefix(bytes.size());
  return bytes;
}

// A varint length, then that many bytes.
template <typename Out>
void PutSized(Out& out, std::string_view bytes) {
  PutVarint(out, bytes.size());
  out.append(bytes);
}

inline std::string_view TakeSized(std::string_view& in) {
  const uint64_t size = TakeVarint(in);
  return TakeBytes(in, size);
}

// Little-endian, in `size` bytes.
template <typename Out>
void PutFixed(Out& out, uint64_t value, size_t size) {
  out.append(std::string_view(reinterpret_cast<const char*>(&value), size));
}

inline uint64_t TakeFixed(std::string_view& in, size_t size) {
  const std::string_view bytes = TakeBytes(in, size);
  uint64_t value = 0;
  if (bytes.size() == size && size > 0) std::memcpy(&value, bytes.data(), size);
  return value;
}

// Big-endian, in `size` bytes, so that byte order is numeric order.
template <typename Out>
void PutBigEndian(Out& out, uint64_t value, size_t size) {
  const uint64_t swapped = __builtin_bswap64(value);
  out.append(std::string_view(reinterpret_cast<const char*>(&swapped) + 8 - size, size));
}

inline uint64_t TakeBigEndian(std::string_view& in, size_t size) {
  return size == 0 || size > 8 ? 0 : __builtin_bswap64(TakeFixed(in, size)) >> (64 - 8 * size);
}

// A length byte, then as few big-endian bytes as hold the number. Byte order is numeric order.
// Example: 300 is 02 01 2c.
template <typename Out>
void PutOrdered(Out& out, uint64_t value) {
  const size_t size = (std::bit_width(value) + 7) / 8;
  out.push_back(static_cast<char>(size));
  PutBigEndian(out, value, size);
}

inline uint64_t TakeOrdered(std::string_view& in) {
  const size_t size = TakeFixed(in, 1);
  return TakeBigEndian(in, size);
}

}  // namespace scoria::encoding
