#include "server/command/arg_cursor.h"

#include <algorithm>
#include <optional>
#include <string>

#include "engine/types/numbers.h"

namespace scoria {
namespace {

char ToLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

Status OutOfRange(int64_t min, int64_t max) {
  // The missing "be" is Redis's.
  return Status::Invalid("value is out of range, value must between " + std::to_string(min) + " and " +
                         std::to_string(max));
}

}  // namespace

bool IsKeyword(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char given, char wanted) { return ToLower(given) == wanted; });
}

int64_t ArgCursor::Integer() {
  const std::optional<int64_t> value = ParseInteger(String());
  if (!value) Fail(Error::kNotInteger);
  return value.value_or(0);
}

int64_t ArgCursor::IntegerIn(int64_t min, int64_t max, std::string_view complaint) {
  const std::optional<int64_t> value = ParseInteger(String());
  if (value && *value >= min && *value <= max) return *value;
  if (!complaint.empty()) {
    Fail(Status::Invalid(std::string(complaint)));
  } else {
    Fail(value ? OutOfRange(min, max) : Error::kNotInteger);
  }
  return 0;
}

double ArgCursor::Double(std::string_view complaint) {
  const std::optional<double> value = ParseDouble(String());
  if (!value) Fail(complaint.empty() ? Error::kNotFloat : Status::Invalid(std::string(complaint)));
  return value.value_or(0);
}

long double ArgCursor::LongDouble() {
  const std::optional<long double> value = ParseLongDouble(String());
  if (!value) Fail(Error::kNotFloat);
  return value.value_or(0);
}

bool ArgCursor::Take(std::string_view keyword) {
  if (done() || !IsKeyword(words_[next_], keyword)) return false;
  ++next_;
  return true;
}

Args ArgCursor::Strings(size_t count) {
  if (count > remaining()) {
    Fail(Error::kSyntax);
    return {};
  }
  const Args taken = words_.subspan(next_, count);
  next_ += count;
  return taken;
}

}  // namespace scoria
