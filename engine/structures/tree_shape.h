#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

enum class Direction { kForward, kBackward };

// A positional tree has its elements where the caller puts them. A sorted one keeps them in byte order.
enum class TreeOrder { kPositional, kSorted };

// How large pages grow. It is no part of the format: a tree of one shape can be changed under another.
struct TreeShape {
  size_t leaf_bytes = 2048;
  size_t fan_out = 64;
  // A short tree stays so up to this size, if that is more than an end may hold.
  size_t short_bytes = 0;
};

// Returns whether to go on. It must not change the key.
using ElementVisitor = absl::FunctionRef<Result<bool>(std::string_view element)>;

}  // namespace scoria
