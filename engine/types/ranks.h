#pragma once

#include <cstdint>
#include <optional>

namespace scoria {

// Redis's indexes, which count from the end when negative, turned into positions within `size` elements.

struct RankRange {
  int64_t first = 0;
  int64_t count = 0;

  int64_t end() const { return first + count; }
};

std::optional<int64_t> RankOfIndex(int64_t index, int64_t size);

// The elements from `start` to `stop` inclusive, as LRANGE reads them. An empty range starts at 0.
RankRange ElementRange(int64_t start, int64_t stop, int64_t size);
// The same for GETRANGE, where a `stop` before the beginning stands for the first byte.
RankRange ByteRange(int64_t start, int64_t stop, int64_t size);

}  // namespace scoria
