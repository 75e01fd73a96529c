#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace scoria {

// Redis 7.4's classes of command, in its order, and Redis 8's two for filters.
inline constexpr auto kCategoryNames = std::to_array<std::string_view>(
    {"keyspace", "read",        "write",      "set",         "sortedset", "list",  "hash",  "string",
     "bitmap",   "hyperloglog", "geo",        "stream",      "pubsub",    "admin", "fast",  "slow",
     "blocking", "dangerous",   "connection", "transaction", "scripting", "bloom", "cuckoo"});

// A bit for each of those.
using Categories = uint32_t;

// `name` is in lower case. 0 if there is no such category.
constexpr Categories CategoryNamed(std::string_view name) {
  for (size_t bit = 0; bit < kCategoryNames.size(); ++bit) {
    if (kCategoryNames[bit] == name) return 1U << bit;
  }
  return 0;
}

}  // namespace scoria
