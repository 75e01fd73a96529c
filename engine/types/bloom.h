#pragma once

#include <cstdint>
#include <string_view>

#include "engine/types/filter.h"

namespace scoria {

// A Bloom filter that gains a layer whenever it holds as many items as it was sized for.
// Invariant: the false-positive rates of all its layers, once full, add up to less than the rate that was asked for.
// Cost: for each item, one chunk read in each layer, and one written.
class Bloom : public Filter<encoding::BloomShape> {
 public:
  struct Settings {
    double error_rate = 0.01;  // Between 0 and 1.
    int64_t capacity = 100;
    int64_t expansion = 2;  // 0 if the filter may not grow.
  };

  using Filter::Filter;
  static Result<Bloom> Open(Transaction& txn, std::string_view name) { return OpenAs<Bloom>(txn, name); }

  // The key is missing, and the settings lie within the limits of encoding/values/filters.h.
  Status Create(const Settings& settings);

  Result<bool> Contains(std::string_view item);
  // The key exists. Returns false if the item seemed to be there already. A full filter refuses any other.
  Result<bool> Add(std::string_view item);

 private:
  Result<bool> Contains(const encoding::BloomItem& item);
  Status AddLayer(encoding::BloomShape shape, int64_t capacity);
};

}  // namespace scoria
