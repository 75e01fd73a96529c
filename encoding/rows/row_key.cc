#include "encoding/rows/row_key.h"

#include <array>

#include "encoding/bytes/integers.h"

namespace scoria::encoding {
namespace {

constexpr size_t kNumberBytes = 6;
constexpr uint16_t kSlotCount = 16384;

// CRC-16/XMODEM, which Redis Cluster uses for slots.
constexpr std::array<uint16_t, 256> kCrcOfByte = [] {
  std::array<uint16_t, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    unsigned crc = byte << 8;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0);
    table[byte] = static_cast<uint16_t>(crc);
  }
  return table;
}();

uint64_t SlotOf(std::string_view name) {
  uint16_t crc = 0;
  for (const char byte : HashTag(name)) {
    crc = static_cast<uint16_t>(crc << 8) ^ kCrcOfByte[(crc >> 8) ^ static_cast<uint8_t>(byte)];
  }
  return crc % kSlotCount;
}

RowKey KeyUnder(uint64_t id, std::string_view name) {
  RowKey key;
  PutOrdered(key.prefix, id);
  key.name = name;
  return key;
}

}  // namespace

std::string IdPrefix(uint64_t id) { return KeyUnder(id, {}).Joined(); }

uint64_t IdOf(std::string_view row_key) { return TakeOrdered(row_key); }

std::string_view HashTag(std::string_view name) {
  const size_t open = name.find('{');
  if (open == std::string_view::npos) return name;
  const size_t close = name.find('}', open);
  if (close == std::string_view::npos || close == open + 1) return name;
  return name.substr(open + 1, close - open - 1);
}

uint64_t KeyPosition(std::string_view name, uint64_t name_hash) {
  return SlotOf(name) << kKeyHashBits | name_hash % (uint64_t{1} << kKeyHashBits);
}

RowKey HeaderKey(uint64_t database_id, uint64_t position, std::string_view name) {
  RowKey key = KeyUnder(database_id, name);
  PutBigEndian(key.prefix, position, kNumberBytes);
  return key;
}

RowKey ExpiryKey(uint64_t database_id, int64_t deadline_ms, std::string_view name) {
  RowKey key = KeyUnder(database_id, name);
  PutOrdered(key.prefix, deadline_ms);
  return key;
}

RowKey ElementKey(uint64_t collection_id, uint8_t part, RowId id) {
  RowKey key = KeyUnder(collection_id, id.name);
  PutFixed(key.prefix, part, 1);
  PutBigEndian(key.prefix, id.number, kNumberBytes);
  return key;
}

RowId DecodeHeaderKey(std::string_view row_key) {
  TakeOrdered(row_key);
  const uint64_t position = TakeBigEndian(row_key, kNumberBytes);
  return {position, row_key};
}

RowId DecodeExpiryKey(std::string_view row_key) {
  TakeOrdered(row_key);
  const uint64_t deadline_ms = TakeOrdered(row_key);
  return {deadline_ms, row_key};
}

RowId DecodeElementKey(std::string_view row_key) {
  TakeOrdered(row_key);
  TakeFixed(row_key, 1);
  const uint64_t number = TakeBigEndian(row_key, kNumberBytes);
  return {number, row_key};
}

}  // namespace scoria::encoding
