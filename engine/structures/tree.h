#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/txn/part.h"

namespace scoria {

enum class Direction { kForward, kBackward };

// How large pages grow. It is no part of the format: a tree of one shape can be changed under another.
struct TreeShape {
  size_t leaf_bytes = 2048;
  size_t fan_out = 64;
};

// A sequence of byte strings, addressed by rank from 0. Its two ends are packed into the header row, so a short
// sequence has no other row, and work at either end of a long one seldom needs any. The middle is a counted B+tree.
// The key must exist before a write. Cost: O(log n) pages for each call, plus the elements that it covers.
class Tree {
 public:
  // Returns whether to go on. It must not change the key.
  using Visitor = absl::FunctionRef<Result<bool>(std::string_view element)>;

  // A positional tree has its elements where the caller puts them. A sorted one keeps them in byte order.
  enum class Order { kPositional, kSorted };

  explicit Tree(Key& key, Order order = Order::kPositional, int part = 0, TreeShape shape = {});

  uint64_t size() const;

  // Visits up to `count` elements, starting at `rank`, which is below size() unless `count` is 0.
  Status Visit(uint64_t rank, uint64_t count, Direction direction, Visitor visit);
  Result<std::string> At(uint64_t rank);

  // Puts `element` before the one at `rank`, or last if `rank` is size(). For positional trees.
  Status Insert(uint64_t rank, std::string_view element);
  // For positional trees.
  Status Replace(uint64_t rank, std::string_view element);
  // The range lies within the tree. It reads only the pages at its edges, and stages a deletion for each page between.
  Status Erase(uint64_t rank, uint64_t count);

  // For sorted trees, whose elements are distinct.
  Status InsertSorted(std::string_view element);
  // How many elements sort before `bound`.
  Result<uint64_t> LowerBound(std::string_view bound);

 private:
  Part part_;
  Order order_;
  TreeShape shape_;
};

}  // namespace scoria
