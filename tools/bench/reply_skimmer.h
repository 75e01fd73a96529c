#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scoria::bench {

// Finds where RESP2 replies end without building them. It looks at each byte at most once, and steps over strings.
class ReplySkimmer {
 public:
  static constexpr int64_t kNil = -1;

  // Consumes `input` up to the end of the next reply and returns its size: a string's length, an array's count of
  // elements, an integer's value, or kNil. Returns nothing if `input` ends first; the next call carries on from there.
  // Fails on an error reply, however deeply nested, and on anything that is not RESP.
  std::optional<int64_t> Next(std::string_view& input);

 private:
  int64_t ReadLine(std::string_view line);

  std::string partial_line_;
  int64_t reply_size_ = 0;
  uint64_t values_left_ = 0;  // In the current reply, at all levels of nesting.
  uint64_t bytes_to_skip_ = 0;
};

}  // namespace scoria::bench
