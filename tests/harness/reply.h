#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace scoria::harness {

using Command = std::vector<std::string>;

// One RESP2 or RESP3 value, as it came off the wire.
struct Reply {
  char type = 0;                // The first byte, such as '+', '$' or '%'.
  std::string text;             // A string's payload; of any other value, the rest of the first line.
  std::vector<Reply> elements;  // A map's keys and values alternate.
  std::string raw;

  bool IsError() const { return type == '-' || type == '!'; }
  bool IsNil() const { return raw == "_\r\n" || raw == "$-1\r\n" || raw == "*-1\r\n"; }
  // The value of an integer, or of a string that holds one. Throws on anything else.
  int64_t Number() const;
  std::vector<std::string> Texts() const;
};

std::string Encode(const Command& command);

// Escapes and shortens `bytes` for a failure message.
std::string Printable(std::string_view bytes, size_t limit = 400);
std::string Printable(const Command& command);
std::ostream& operator<<(std::ostream& out, const Reply& reply);

}  // namespace scoria::harness
