#include "encoding/values/function_library.h"

#include "encoding/bytes/integers.h"

namespace scoria::encoding {

std::string EncodeFunctionLibrary(std::span<const FunctionInfo> functions, std::string_view source) {
  std::string bytes;
  PutVarint(bytes, functions.size());
  for (const FunctionInfo& function : functions) {
    PutSized(bytes, function.name);
    PutVarint(bytes, function.flags);
    PutFixed(bytes, function.description ? 1 : 0, 1);
    if (function.description) PutSized(bytes, *function.description);
  }
  return bytes.append(source);
}

std::optional<FunctionLibrary> DecodeFunctionLibrary(std::string_view bytes) {
  FunctionLibrary library;
  for (uint64_t count = TakeVarint(bytes); count > 0 && !bytes.empty(); --count) {
    FunctionInfo& function = library.functions.emplace_back();
    function.name = TakeSized(bytes);
    function.flags = static_cast<uint32_t>(TakeVarint(bytes));
    if (TakeFixed(bytes, 1) != 0) function.description = TakeSized(bytes);
  }
  if (library.functions.empty() || bytes.empty()) return std::nullopt;
  library.source = bytes;
  return library;
}

}  // namespace scoria::encoding
