// The servers that can be compared, and the settings that each one gets.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scoria::bench {

// Passed as `--name value`.
using Settings = std::map<std::string, std::string>;

struct Conditions {
  bool is_loading = false;  // Loading is not measured, so it may use whatever is quickest.
  bool fsync = false;       // Before each write is acknowledged.
  uint64_t cap_bytes = 0;   // Of RAM and page cache. 0 in hot runs.
  uint64_t scoria_maxmemory_bytes = 0;
  bool bypass_cache = false;  // Every row is to come from the store.
};

struct Product {
  std::string_view name;
  std::string_view title;
  std::string_view default_program;
  bool serves_from_disk;
  std::string_view version_field;                   // In INFO.
  std::vector<std::string_view> background_fields;  // In INFO. All are 0 when no background work is left.
  std::string_view reads_field;                     // In INFO, if any: how often it has read from its tables.
  Settings (*settings)(const Conditions& conditions, const std::string& log_file);
};

std::span<const Product> AllProducts();

// Fails if there is none of that name.
const Product& FindProduct(std::string_view name);

}  // namespace scoria::bench
