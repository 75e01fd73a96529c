#include "engine/types/ranks.h"

#include <algorithm>

namespace scoria {
namespace {

int64_t FromFront(int64_t index, int64_t size) { return index < 0 ? size + index : index; }

}  // namespace

std::optional<int64_t> RankOfIndex(int64_t index, int64_t size) {
  const int64_t rank = FromFront(index, size);
  if (rank < 0 || rank >= size) return std::nullopt;
  return rank;
}

RankRange ElementRange(int64_t start, int64_t stop, int64_t size) {
  const int64_t first = std::max<int64_t>(FromFront(start, size), 0);
  const int64_t last = std::min(FromFront(stop, size), size - 1);
  if (first > last) return {};
  return {first, last - first + 1};
}

RankRange ByteRange(int64_t start, int64_t stop, int64_t size) {
  if (start < 0 && start > stop) return {};
  return ElementRange(start, std::max<int64_t>(FromFront(stop, size), 0), size);
}

}  // namespace scoria
