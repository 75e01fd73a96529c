#pragma once

#include <string>
#include <string_view>

namespace scoria::encoding {

// Bytes as the format comments show them, such as "ac 02".
inline std::string Hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) {
    if (!text.empty()) text += ' ';
    text += {kDigits[byte / 16], kDigits[byte % 16]};
  }
  return text;
}

inline std::string Unhex(std::string_view text) {
  std::string bytes;
  for (size_t i = text.find_first_not_of(' '); i < text.size(); i = text.find_first_not_of(' ', i + 2)) {
    bytes += static_cast<char>(std::stoi(std::string(text.substr(i, 2)), nullptr, 16));
  }
  return bytes;
}

}  // namespace scoria::encoding
