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

}  // namespace scoria::encoding
