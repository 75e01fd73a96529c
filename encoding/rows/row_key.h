#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "encoding/bytes/small_bytes.h"

namespace scoria::encoding {

// The column families. The numbers are stored in the journal.
enum class Family : uint8_t { kMeta, kHeaders, kExpiry, kMaps, kTrees, kBytes };
inline constexpr int kFamilyCount = 6;
inline constexpr Family kElementFamilies[] = {Family::kMaps, Family::kTrees, Family::kBytes};

// Positions and row numbers have 48 bits, so they serve as cursors even where numbers are doubles.
inline constexpr uint64_t kNumberLimit = uint64_t{1} << 48;
inline constexpr int kKeyHashBits = 34;

// A row's key in two pieces, so that it need not be joined on the way to the journal.
struct RowKey {
  SmallBytes prefix;
  std::string_view name;

  size_t size() const { return prefix.size() + name.size(); }
  std::string Joined() const { return std::string(std::string_view(prefix)).append(name); }
};

// The keys below start with an id in the ordered form of integers.h, so all the rows of one id are a range.
std::string IdPrefix(uint64_t id);
uint64_t IdOf(std::string_view row_key);

// The part of a key's name that decides its cluster slot: what stands in its first {braces}, or else all of it.
std::string_view HashTag(std::string_view name);
// Redis Cluster's slot, 14 bits, then the low 34 bits of `name_hash`.
uint64_t KeyPosition(std::string_view name, uint64_t name_hash);

// A header row. A cluster slot is a range, and a SCAN cursor is a position.
//   | database id | position: 6 bytes, big-endian | the key's name |
// Example: id 1, position 0x0102030405, "k" is 01 01 | 00 01 02 03 04 05 | 6b.
RowKey HeaderKey(uint64_t database_id, uint64_t position, std::string_view name);

// An expiry row, whose value is empty. A database's rows are in deadline order.
//   | database id | deadline, ordered form | the key's name |
// Example: id 1, deadline 1000, "k" is 01 01 | 02 03 e8 | 6b.
RowKey ExpiryKey(uint64_t database_id, int64_t deadline_ms, std::string_view name);

// Which structure of a value a row belongs to.
struct PartId {
  Family family;
  uint8_t index;
};

// A row within its part: a map's hash and name, a tree's page number or a string's chunk number.
struct RowId {
  uint64_t number = 0;
  std::string_view name;
};

// A row of a structure.
//   | collection id | part: 1 byte | number: 6 bytes, big-endian | name |
// Example: id 7, part 0, number 2, "f" is 01 07 | 00 | 00 00 00 00 00 02 | 66.
RowKey ElementKey(uint64_t collection_id, uint8_t part, RowId id);

// Each gives the position, the deadline or the row's number, and the name.
RowId DecodeHeaderKey(std::string_view row_key);
RowId DecodeExpiryKey(std::string_view row_key);
RowId DecodeElementKey(std::string_view row_key);

}  // namespace scoria::encoding
