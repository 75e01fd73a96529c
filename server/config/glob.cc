#include "server/config/glob.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

namespace scoria {
namespace {

// Signed, so that bytes above 127 sort first in a range, as they do in Redis on x86.
using Byte = signed char;

Byte Fold(Byte byte, bool ignore_case) {
  return ignore_case ? static_cast<Byte>(absl::ascii_tolower(static_cast<unsigned char>(byte))) : byte;
}

Byte TakeByte(std::string_view& pattern) {
  const auto byte = static_cast<Byte>(pattern.front());
  pattern.remove_prefix(1);
  return byte;
}

bool TakeIf(std::string_view& pattern, char wanted) {
  if (!pattern.starts_with(wanted)) return false;
  pattern.remove_prefix(1);
  return true;
}

// `pattern` follows a '['. Redis's oddities: a set needs no closing bracket, a range may run backwards or end in ']',
// and an escaped byte keeps its letter case.
bool TakeSet(std::string_view& pattern, Byte byte, bool ignore_case) {
  const bool is_negated = TakeIf(pattern, '^');
  const Byte folded = Fold(byte, ignore_case);
  bool found = false;
  while (!pattern.empty() && !TakeIf(pattern, ']')) {
    const Byte first = TakeByte(pattern);
    if (first == '\\' && !pattern.empty()) {
      found |= TakeByte(pattern) == byte;
    } else {
      const Byte last = pattern.size() >= 2 && TakeIf(pattern, '-') ? TakeByte(pattern) : first;
      found |= Fold(std::min(first, last), ignore_case) <= folded && folded <= Fold(std::max(first, last), ignore_case);
    }
  }
  return found != is_negated;
}

// Takes an element other than a star, each of which stands for one byte, and tells whether `byte` will do.
bool TakeElement(std::string_view& pattern, Byte byte, bool ignore_case) {
  if (TakeIf(pattern, '?')) return true;
  if (TakeIf(pattern, '[')) return TakeSet(pattern, byte, ignore_case);
  if (pattern.size() >= 2) TakeIf(pattern, '\\');
  return Fold(TakeByte(pattern), ignore_case) == Fold(byte, ignore_case);
}

}  // namespace

bool GlobMatch(std::string_view pattern, std::string_view text, bool ignore_case) {
  if (text.empty()) return pattern.empty();
  // Only the latest star ever needs to grow: it can cover whatever an earlier one could.
  std::optional<std::string_view> after_star;
  size_t star_end = 0;
  for (size_t at = 0; at < text.size();) {
    if (TakeIf(pattern, '*')) {
      if (pattern.empty()) return true;
      after_star = pattern;
      star_end = at;
    } else if (!pattern.empty() && TakeElement(pattern, static_cast<Byte>(text[at]), ignore_case)) {
      ++at;
    } else if (after_star) {
      pattern = *after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace scoria
