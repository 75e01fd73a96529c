#include "server/resp/split_words.h"

#include <absl/strings/ascii.h>

#include <charconv>

namespace scoria {
namespace {

constexpr std::string_view kLetters = "nrtba\"\\";
constexpr std::string_view kMeanings = "\n\r\t\b\a\"\\";

bool IsSpace(char c) { return absl::ascii_isspace(static_cast<unsigned char>(c)); }

// A vertical tab or a form feed may come between words, but does not end one.
bool EndsBareWord(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

char TakeByte(std::string_view& rest) {
  const char byte = rest.front();
  rest.remove_prefix(1);
  return byte;
}

// `rest` follows a backslash in double quotes, and is not empty.
char TakeEscape(std::string_view& rest) {
  const char letter = TakeByte(rest);
  unsigned char byte = 0;
  if (letter == 'x' && rest.size() >= 2 &&
      std::from_chars(rest.data(), rest.data() + 2, byte, 16).ptr == rest.data() + 2) {
    rest.remove_prefix(2);
    return static_cast<char>(byte);
  }
  const size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? letter : kMeanings[index];
}

// `rest` follows the opening `quote`.
bool TakeQuoted(char quote, std::string_view& rest, std::string& word) {
  while (!rest.empty()) {
    const char byte = TakeByte(rest);
    if (byte == quote) return rest.empty() || IsSpace(rest.front());
    if (byte == '\\' && quote == '"' && !rest.empty()) {
      word += TakeEscape(rest);
    } else if (byte == '\\' && rest.starts_with('\'')) {
      word += TakeByte(rest);
    } else {
      word += byte;
    }
  }
  return false;
}

bool TakeWord(std::string_view& rest, std::string& word) {
  while (!rest.empty() && !EndsBareWord(rest.front())) {
    const char byte = TakeByte(rest);
    if (byte == '"' || byte == '\'') return TakeQuoted(byte, rest, word);
    word += byte;
  }
  return true;
}

}  // namespace

std::optional<std::vector<std::string>> SplitWords(std::string_view line) {
  std::vector<std::string> words;
  while (!line.empty()) {
    if (IsSpace(line.front())) {
      line.remove_prefix(1);
    } else if (!TakeWord(line, words.emplace_back())) {
      return std::nullopt;
    }
  }
  return words;
}

void AppendQuoted(std::string_view word, std::string& out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += '"';
  for (const char c : word) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_isprint(byte) && c != '"' && c != '\\') {
      out += c;
    } else if (const size_t index = kMeanings.find(c); index != std::string_view::npos) {
      out += {'\\', kLetters[index]};
    } else {
      out += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  out += '"';
}

}  // namespace scoria
