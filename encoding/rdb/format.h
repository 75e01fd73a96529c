#pragma once

#include <cstdint>

#include "encoding/bytes/integers.h"

// The numbers of Redis's RDB format, in which it writes both snapshots and the payloads of DUMP.
namespace scoria::rdb {

inline constexpr int kWrittenVersion = 12;  // Redis 7.4
inline constexpr int kNewestVersion = 14;   // Redis 8.8

// The first bytes of lengths and strings.
inline constexpr uint8_t kLength14 = 0x40;
inline constexpr uint8_t kLength32 = 0x80;
inline constexpr uint8_t kLength64 = 0x81;
inline constexpr uint8_t kInteger8 = 0xc0;
inline constexpr uint8_t kCompressed = 0xc3;

// The byte before a value. Only release candidates of Redis 7.4 wrote the two drafts.
enum class Type : uint8_t {
  kString = 0,
  kList = 1,
  kSet = 2,
  kZSetWithText = 3,
  kHash = 4,
  kZSet = 5,
  kModule = 7,
  kHashZipmap = 9,
  kListZiplist = 10,
  kSetIntset = 11,
  kZSetZiplist = 12,
  kHashZiplist = 13,
  kListOfZiplists = 14,
  kStream1 = 15,
  kHashListpack = 16,
  kZSetListpack = 17,
  kListOfListpacks = 18,
  kStream2 = 19,
  kSetListpack = 20,
  kStream3 = 21,
  kTimedHashDraft = 22,
  kTimedHashListpackDraft = 23,
  kTimedHash = 24,
  kTimedHashListpack = 25,
  kStream4 = 26,
  kStream5 = 27,
  kArray = 28,
};

// The value of the low `bits` bits in two's complement.
inline int64_t SignExtended(uint64_t value, size_t bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

}  // namespace scoria::rdb
