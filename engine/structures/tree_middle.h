#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "encoding/structures/tree_page.h"
#include "engine/structures/tree_shape.h"
#include "engine/txn/part.h"

namespace scoria {

// Where a search within a row of elements ended.
struct ElementPlace {
  uint64_t index = 0;
  size_t offset = 0;
};

// a < b, with no call if the first eight bytes settle it, as a score or an ID does.
inline bool SortsBefore(std::string_view a, std::string_view b) {
  if (a.size() >= 8 && b.size() >= 8) [[likely]] {
    const uint64_t a_start = encoding::TakeBigEndian(a, 8);
    const uint64_t b_start = encoding::TakeBigEndian(b, 8);
    if (a_start != b_start) return a_start < b_start;
  }
  return a < b;
}

// The first of these sorted elements that does not sort before `bound`.
ElementPlace FindBound(std::string_view elements, std::string_view bound);
// How many bytes the first of these elements takes if it is `wanted`, and otherwise 0.
size_t SizeIfFirst(std::string_view elements, std::string_view wanted);
// Visits `count` elements from the one at `index` on. Returns whether to go on.
Result<bool> VisitElements(Transaction& txn, std::string_view elements, uint64_t index, uint64_t count,
                           Direction direction, ElementVisitor visit);

// The counted B+tree between a Tree's packed ends, for the length of one operation. Ranks count from its own start.
// It keeps `top` up to date, and the caller stores that. The root's children end the part's packed bytes.
class TreeMiddle {
 public:
  TreeMiddle(Part& part, encoding::TreeTop& top, size_t root_offset, TreeOrder order, TreeShape shape)
      : part_(part), top_(top), root_offset_(root_offset), order_(order), shape_(shape) {}

  // Returns whether to go on.
  Result<bool> Visit(uint64_t rank, uint64_t count, Direction direction, ElementVisitor visit);
  Result<uint64_t> LowerBound(std::string_view bound);
  // Whether the root alone shows that some element sorts before `bound`.
  bool SurelyStartsBefore(std::string_view bound) const;

  // `sized` is one element with its size before it. It takes the place of `replaced` elements, 0 or 1, at `rank`.
  Status Put(uint64_t rank, uint64_t replaced, std::string_view sized);
  Status InsertSorted(std::string_view element, std::string_view sized);
  // Returns whether the element was there.
  Result<bool> EraseSorted(std::string_view element);
  Status Erase(uint64_t rank, uint64_t count);
  // Adds a row of elements as new leaves at the start, which is kBackward, or at the end.
  Status Extend(Direction side, std::string_view elements);

 private:
  static constexpr uint64_t kRoot = 0;

  struct Page {
    BlobRef owner;
    std::string_view bytes;
  };
  // One child of one page, on the way from the root to a leaf.
  struct Step {
    uint64_t page;
    size_t offset;
    size_t size;
    encoding::Child child;  // Without its separator.
  };
  struct Path {
    absl::InlinedVector<Step, 6> steps;
    uint64_t first_rank = 0;  // Of the leaf.

    const encoding::Child& leaf() const { return steps.back().child; }
    uint64_t end_rank() const { return first_rank + leaf().count; }
  };

  Result<Page> Load(uint64_t page);
  // Only the elements that count.
  Result<Page> LoadLeaf(const encoding::Child& leaf);
  Status Splice(uint64_t page, size_t offset, size_t removed, std::string_view inserted);
  template <typename GoesFurther>
  Result<Path> Descend(GoesFurther goes_further);
  Result<Path> DescendToRank(uint64_t rank);
  Result<Path> DescendToBound(std::string_view bound);
  Result<Path> BisectLeaves(Path low, std::string_view bound);

  Status EditLeaf(Path& path, Page leaf, size_t offset, size_t removed, std::string_view inserted, int64_t growth);
  Status Recount(Path& path, size_t levels, int64_t growth);
  Status Rewrite(Path& path, size_t level, std::string contents, int64_t growth);
  Status JoinSibling(Step& step, bool is_leaf, std::string& contents, std::string& separator);
  Status ReplaceChildren(Path& path, size_t level, std::string_view children, int64_t growth);
  Status BalanceRoot();
  Result<std::string> WriteLeaves(std::string_view elements, uint64_t reused_page, std::string_view separator);
  Result<std::string> WriteInnerPages(std::string_view children, uint64_t reused_page, std::string_view separator);
  Status WritePage(uint64_t& reused_page, std::string_view bytes, encoding::Child child, std::string& children);

  size_t max_leaf_bytes() const { return shape_.leaf_bytes + shape_.leaf_bytes / 4; }

  Part& part_;
  encoding::TreeTop& top_;
  const size_t root_offset_;
  const TreeOrder order_;
  const TreeShape shape_;
};

}  // namespace scoria
