#include "engine/types/numbers.h"

#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace scoria {
namespace {

using LongDoubleBuffer = std::array<char, kMaxLongDoubleChars + 1>;

}  // namespace

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  const char first_digit = text[text[0] == '-' ? 1 : 0];
  if (first_digit == '0' && text.size() > 1) return std::nullopt;
  return value;
}

IntegerText::IntegerText(int64_t value) {
  size_ = std::to_chars(digits_.data(), digits_.data() + digits_.size(), value).ptr - digits_.data();
}

std::optional<long double> ParseLongDouble(std::string_view text) {
  if (text.empty() || text.size() > kMaxLongDoubleChars) return std::nullopt;
  if (std::isspace(static_cast<unsigned char>(text.front())) != 0) return std::nullopt;
  LongDoubleBuffer terminated;
  terminated[text.copy(terminated.data(), text.size())] = '\0';

  char* stop = nullptr;
  errno = 0;
  const long double value = std::strtold(terminated.data(), &stop);
  // A subnormal number sets ERANGE too, and is accepted.
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (stop != terminated.data() + text.size() || out_of_range || std::isnan(value)) return std::nullopt;
  return value;
}

std::string FormatLongDouble(long double value) {
  LongDoubleBuffer buffer;
  std::string_view text(buffer.data(), std::snprintf(buffer.data(), buffer.size(), "%.17Lf", value));
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

Result<int64_t> AddIntegers(int64_t value, int64_t delta) {
  int64_t sum = 0;
  if (__builtin_add_overflow(value, delta, &sum)) return Status::Invalid("increment or decrement would overflow");
  return sum;
}

Result<long double> AddLongDoubles(long double value, long double delta) {
  const long double sum = value + delta;
  if (!std::isfinite(sum)) return Status::Invalid("increment would produce NaN or Infinity");
  return sum;
}

}  // namespace scoria
