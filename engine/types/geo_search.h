#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/types/geo_area.h"
#include "engine/types/sorter.h"
#include "engine/types/zset.h"

namespace scoria {

struct GeoMatch {
  std::string_view member;
  double score = 0;
  double distance = 0;  // From the area's centre, in its unit.
};

// A search of a sorted set whose scores are places.
// Cost: O(log n) for each of up to nine cells, plus the places in them, plus any sorting. Memory is bounded.
struct GeoSearch {
  // It must not change the set.
  using Visitor = absl::FunctionRef<Status(const GeoMatch& match)>;

  // Returns how many places it visited.
  Result<int64_t> Run(Transaction& txn, ZSet& places, Visitor visit) const;

  GeoArea area;
  std::optional<Sorter::Order> order;  // By distance.
  std::optional<int64_t> count;
  // Takes the first `count` places that it meets. Otherwise they are the nearest, or the farthest in descending order.
  bool takes_any = false;
};

}  // namespace scoria
