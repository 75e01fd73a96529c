#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace scoria::rdb {

class Writer;

// Redis's CRC-64: Jones's polynomial, reflected. `crc` is that of the bytes before, or 0.
uint64_t Crc64(uint64_t crc, std::string_view bytes);

// What DUMP and FUNCTION DUMP return.
//   | body | RDB version: le16 | CRC-64 of both: le64 |
// Example: the string "v" is 00 01 76 | 0c 00 | 5a 7e fa 72 e3 12 14 87.

// Ends the body that `out` was given, and flushes.
void SealPayload(Writer& out);
// The body, unless the checksum is wrong or the version is newer than kNewestVersion.
std::optional<std::string_view> UnsealPayload(std::string_view payload);

}  // namespace scoria::rdb
