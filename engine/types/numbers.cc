#include "engine/types/numbers.h"

#include <fast_float/fast_float.h>

#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace scoria {
namespace {

using LongDoubleBuffer = std::array<char, kMaxLongDoubleChars + 1>;

// Leaves whatever is unusual to strtod: a plus sign, hexadecimal, and numbers at the limits of the type.
std::optional<double> ParseOrdinaryDouble(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !(std::isnormal(value) || text == "0")) return std::nullopt;
  return value;
}

// `text` is followed by a zero byte.
template <typename Float>
std::optional<Float> ParseStrictly(std::string_view text, Float (*convert)(const char*, char**)) {
  if (text.empty() || std::isspace(static_cast<unsigned char>(text.front())) != 0) return std::nullopt;
  char* stop = nullptr;
  errno = 0;
  const Float value = convert(text.data(), &stop);
  // A subnormal number sets ERANGE too, and is accepted.
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (stop != text.data() + text.size() || out_of_range || std::isnan(value)) return std::nullopt;
  return value;
}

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

std::optional<double> ParseDouble(std::string_view text) {
  if (const std::optional<double> value = ParseOrdinaryDouble(text)) return value;
  return ParseStrictly(std::string(text), std::strtod);
}

std::optional<double> ParseDoubleLoosely(std::string_view text) {
  if (const std::optional<double> value = ParseOrdinaryDouble(text)) return value;
  const std::string terminated(text);
  char* stop = nullptr;
  const double value = std::strtod(terminated.c_str(), &stop);
  if (*stop != '\0' || std::isnan(value)) return std::nullopt;
  return value;
}

std::optional<long double> ParseLongDouble(std::string_view text) {
  if (text.size() > kMaxLongDoubleChars) return std::nullopt;
  LongDoubleBuffer terminated;
  terminated[text.copy(terminated.data(), text.size())] = '\0';
  return ParseStrictly({terminated.data(), text.size()}, std::strtold);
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
