#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scoria::encoding {

struct FunctionInfo {
  std::string name;
  uint32_t flags = 0;
  std::optional<std::string> description;
};

struct FunctionLibrary {
  std::vector<FunctionInfo> functions;
  std::string_view source;
};

// A library of Lua functions. What its source registers comes first, so that listing it runs no Lua.
//   | count: varint | that many functions | source: all remaining bytes |
//   function: | name: sized | flags: varint | has a description: 1 byte | description: sized, if so |
// Example: the function "f" with flags 1 and no description, from the source "#!", is 01 | 01 66 01 00 | 23 21.
std::string EncodeFunctionLibrary(std::span<const FunctionInfo> functions, std::string_view source);
// Nothing if the bytes are damaged. The source is a view of them.
std::optional<FunctionLibrary> DecodeFunctionLibrary(std::string_view bytes);

}  // namespace scoria::encoding
