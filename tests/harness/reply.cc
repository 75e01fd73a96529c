#include "tests/harness/reply.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <stdexcept>

namespace scoria::harness {

int64_t Reply::Number() const {
  int64_t number = 0;
  if ((type != ':' && type != '$') || IsNil() || !absl::SimpleAtoi(text, &number)) {
    throw std::runtime_error("expected a number, got " + Printable(raw));
  }
  return number;
}

std::vector<std::string> Reply::Texts() const {
  if (IsError()) throw std::runtime_error("expected an array, got " + Printable(raw));
  std::vector<std::string> texts;
  texts.reserve(elements.size());
  for (const Reply& element : elements) texts.push_back(element.text);
  return texts;
}

std::string Encode(const Command& command) {
  std::string bytes = absl::StrCat("*", command.size(), "\r\n");
  for (const std::string& word : command) absl::StrAppend(&bytes, "$", word.size(), "\r\n", word, "\r\n");
  return bytes;
}

std::string Printable(std::string_view bytes, size_t limit) {
  std::string text = absl::StrCat("\"", absl::CHexEscape(std::string(bytes.substr(0, limit))), "\"");
  if (bytes.size() > limit) absl::StrAppend(&text, "...(", bytes.size(), " bytes)");
  return text;
}

std::string Printable(const Command& command) {
  constexpr size_t kMaxWords = 12;
  std::string text;
  for (size_t i = 0; i < command.size() && i < kMaxWords; ++i) {
    absl::StrAppend(&text, i == 0 ? "" : " ", Printable(command[i], 40));
  }
  if (command.size() > kMaxWords) absl::StrAppend(&text, " ...(", command.size(), " words)");
  return text;
}

std::ostream& operator<<(std::ostream& out, const Reply& reply) { return out << Printable(reply.raw); }

}  // namespace scoria::harness
