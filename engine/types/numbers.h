#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

// Numbers as Redis keeps them in strings.

// No longer text is a number.
inline constexpr size_t kMaxIntegerChars = 20;
inline constexpr size_t kMaxLongDoubleChars = 5119;

// Takes only what IntegerText would write: no spaces, plus sign, leading zeros or "-0".
std::optional<int64_t> ParseInteger(std::string_view text);

// An integer in decimal, with no allocation.
class IntegerText {
 public:
  explicit IntegerText(int64_t value);

  std::string_view view() const { return {digits_.data(), size_}; }

 private:
  std::array<char, kMaxIntegerChars> digits_;
  size_t size_;
};

// Takes all that strtod does, but for leading spaces, NaN, and numbers too large or too small to hold.
std::optional<double> ParseDouble(std::string_view text);
// As Redis reads the ends of a range of scores: all that strtod takes up to the first zero byte, but for NaN. No text
// at all is 0.
std::optional<double> ParseDoubleLoosely(std::string_view text);

// Takes all that strtold does, but for leading spaces, NaN, and numbers too large or too small to hold.
std::optional<long double> ParseLongDouble(std::string_view text);
// Writes a finite number with no exponent, rounded to 17 decimals, less its trailing zeros.
std::string FormatLongDouble(long double value);

// Both refuse a sum that a counter cannot hold.
Result<int64_t> AddIntegers(int64_t value, int64_t delta);
Result<long double> AddLongDoubles(long double value, long double delta);

}  // namespace scoria
