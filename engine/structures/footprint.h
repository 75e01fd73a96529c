#pragma once

#include <cstdint>

#include "engine/txn/key.h"

namespace scoria {

// About how many bytes a value of any type takes in its rows, before compression. A small structure is measured
// exactly, and a large one by a number of rows in proportion to `samples`, which is positive.
Result<uint64_t> EstimateValueBytes(Key& key, uint64_t samples);

}  // namespace scoria
