#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "encoding/rows/row_key.h"

namespace scoria::encoding {

// The row "c" of the meta family: which prefix of the journal the store holds, and the totals at that point.
//   | position | segment | next id | database count | for each database: id, keys, keys with a deadline |
// All are varints. Example: position 300 in segment 2, next id 3, one database of id 1 with 5 and 4 keys is
// ac 02 | 02 | 03 | 01 | 01 05 04.
struct Checkpoint {
  struct Database {
    uint64_t id = 0;
    int64_t keys = 0;
    int64_t volatile_keys = 0;
  };

  uint64_t position = 0;
  uint64_t segment = 0;  // Where replay starts.
  uint64_t next_id = 1;
  std::vector<Database> databases;
};

inline constexpr std::string_view kCheckpointKey = "c";
std::string EncodeCheckpoint(const Checkpoint& checkpoint);
std::optional<Checkpoint> DecodeCheckpoint(std::string_view row);

// A row of the meta family for each id whose rows are to be reclaimed.
//   key: | "d" | id, ordered form |      value: one of the letters below
// Example: the key for id 7 is 64 | 01 07.
inline constexpr std::string_view kDeadIdsBegin = "d";
inline constexpr std::string_view kDeadIdsEnd = "e";
inline constexpr std::string_view kDeadCollection = "c";
inline constexpr std::string_view kDeadDatabase = "d";
// A collection that a transaction is building in pieces. It is dead if the process that began it has ended.
inline constexpr std::string_view kUnfinishedCollection = "u";

RowKey DeadIdKey(uint64_t id);
uint64_t DecodeDeadIdKey(std::string_view row_key);

}  // namespace scoria::encoding
