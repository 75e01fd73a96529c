#include "encoding/rdb/payload.h"

#include <array>

#include "encoding/rdb/format.h"
#include "encoding/rdb/writer.h"

namespace scoria::rdb {
namespace {

constexpr uint64_t kReflectedPolynomial = 0x95ac9329ac4bc9b5;
constexpr size_t kVersionBytes = 2;
constexpr size_t kChecksumBytes = 8;

// Table k has the remainder of each byte with k zero bytes after it, so eight bytes are taken in one step.
constexpr auto kTables = [] {
  std::array<std::array<uint64_t, 256>, 8> tables{};
  for (size_t byte = 0; byte < 256; ++byte) {
    uint64_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder % 2 * kReflectedPolynomial);
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

uint64_t Crc64(uint64_t crc, std::string_view bytes) {
  while (bytes.size() >= 8) {
    const uint64_t word = crc ^ encoding::TakeFixed(bytes, 8);
    crc = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) crc ^= kTables[7 - i][(word >> (8 * i)) & 0xff];
  }
  for (const unsigned char byte : bytes) crc = kTables[0][(crc ^ byte) & 0xff] ^ (crc >> 8);
  return crc;
}

void SealPayload(Writer& out) {
  out.LittleEndian(kWrittenVersion, kVersionBytes);
  out.Finish();
}

std::optional<std::string_view> UnsealPayload(std::string_view payload) {
  if (payload.size() < kVersionBytes + kChecksumBytes) return std::nullopt;
  std::string_view footer = payload;
  const std::string_view body = encoding::TakeBytes(footer, payload.size() - kVersionBytes - kChecksumBytes);
  if (encoding::TakeFixed(footer, kVersionBytes) > kNewestVersion) return std::nullopt;
  const uint64_t checksum = Crc64(0, payload.substr(0, payload.size() - kChecksumBytes));
  if (encoding::TakeFixed(footer, kChecksumBytes) != checksum) return std::nullopt;
  return body;
}

}  // namespace scoria::rdb
