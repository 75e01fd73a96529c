#include "encoding/values/function_library.h"

#include <gtest/gtest.h>

namespace scoria::encoding {
namespace {

using namespace std::string_view_literals;

TEST(FunctionLibraryTest, HasItsDrawnLayoutAndRefusesACutRecord) {
  const std::vector<FunctionInfo> functions = {{"f", 1, std::nullopt}, {"g", 0, "d"}};
  constexpr std::string_view kBytes = "\2\1f\1\0\1g\0\1\1d#!"sv;
  EXPECT_EQ(EncodeFunctionLibrary(functions, "#!"), kBytes);
  const FunctionLibrary decoded = DecodeFunctionLibrary(kBytes).value_or(FunctionLibrary());
  EXPECT_EQ(EncodeFunctionLibrary(decoded.functions, decoded.source), kBytes);
  for (size_t size = 0; size <= kBytes.find('#'); ++size) EXPECT_FALSE(DecodeFunctionLibrary(kBytes.substr(0, size)));
}

}  // namespace
}  // namespace scoria::encoding
