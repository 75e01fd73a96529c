#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/structures/tree_shape.h"
#include "engine/txn/part.h"

namespace scoria {

// A sequence of byte strings, addressed by rank from 0. Its two ends are packed into the header row, so a short
// sequence has no other row, and work at either end of a long one seldom needs any. The middle is a counted B+tree.
// The key must exist before a write. Cost: O(log n) pages for each call, plus the elements that it covers.
class Tree {
 public:
  using Visitor = ElementVisitor;
  using Order = TreeOrder;

  explicit Tree(Key& key, Order order = Order::kPositional, int part = 0, TreeShape shape = {});

  uint64_t size() const;
  // All the elements, each with its size before it, if the tree is short. A change to the key ends the view's life.
  std::optional<std::string_view> short_elements() const;

  // Visits up to `count` elements, starting at `rank`, which is below size() unless `count` is 0.
  Status Visit(uint64_t rank, uint64_t count, Direction direction, Visitor visit);
  Result<std::string> At(uint64_t rank);

  // Puts `element` before the one at `rank`, or last if `rank` is size(). A sorted tree takes only a new last.
  Status Insert(uint64_t rank, std::string_view element);
  // In a sorted tree, only what follows a key may change, and searches are then for keys alone.
  Status Replace(uint64_t rank, std::string_view element);
  // The range lies within the tree. It reads only the pages at its edges, and stages a deletion for each page between.
  Status Erase(uint64_t rank, uint64_t count);

  // For sorted trees, whose elements are distinct.
  Status InsertSorted(std::string_view element);
  // Returns whether the element was there.
  Result<bool> EraseSorted(std::string_view element);
  // How many elements sort before `bound`.
  Result<uint64_t> LowerBound(std::string_view bound);

 private:
  class Editor;

  Status Put(uint64_t rank, uint64_t replaced, std::string_view element);

  Part part_;
  Order order_;
  TreeShape shape_;
};

}  // namespace scoria
