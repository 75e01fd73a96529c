#pragma once

#include <string>
#include <string_view>

namespace scoria::encoding {

// A change to a row's bytes: any number of splices, applied in order. Two patches joined are a patch.
//   | offset | bytes removed | size of the insertion | the insertion |      (the numbers are varints)
// Example: replacing 2 bytes at offset 3 with "x" is 03 | 02 | 01 | 78.
void AppendSplice(std::string& patch, size_t offset, size_t removed, std::string_view inserted);

// False if the patch does not fit the row.
[[nodiscard]] bool ApplyPatch(std::string_view patch, std::string& row);

}  // namespace scoria::encoding
