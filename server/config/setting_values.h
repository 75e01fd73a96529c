#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

// The kinds of value that settings take. Errors are in the words of Redis's CONFIG SET, and never repeat the value.

Result<int64_t> ParseIntegerValue(std::string_view value, int64_t min, int64_t max);
// Permission bits in octal, such as 770.
Result<int> ParseFileMode(std::string_view value);
Result<bool> ParseYesOrNo(std::string_view value);
// The index of `value`, in any letter case, among `choices`.
Result<size_t> ParseChoice(std::string_view value, std::span<const std::string_view> choices);
// Bytes, from a whole number and a unit: k, m and g are powers of 1000, and kb, mb and gb of 1024.
Result<size_t> ParseMemorySize(std::string_view value);

bool EqualsIgnoringCase(std::string_view a, std::string_view b);

}  // namespace scoria
