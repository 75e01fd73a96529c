#pragma once

#include <cstdint>
#include <span>

#include "engine/txn/transaction.h"
#include "engine/types/bit_kernels.h"

namespace scoria {

// Both replace `target`, which may be a source, with a string as long as the longest source, and return that length.
// An empty result deletes it. Sources are strings or missing, and read as zeros beyond their ends.
// Memory is bounded, and the result stores no chunk of zeros.

// There is at least one source. Cost: the chunks that the sources store.
Result<int64_t> StoreCombinedBitmaps(BitOperation operation, std::span<Key* const> sources, Key& target);
// Cost: the source's length.
Result<int64_t> StoreInvertedBitmap(Key& source, Key& target);

}  // namespace scoria
