#include "tools/bench/reply_skimmer.h"

#include <algorithm>
#include <charconv>

#include "tools/bench/failure.h"

namespace scoria::bench {
namespace {

[[noreturn]] void FailAsMalformed(std::string_view line) { Fail("the reply is not RESP: {}", line.substr(0, 80)); }

int64_t NumberIn(std::string_view line) {
  int64_t number = 0;
  const char* end = line.data() + line.size();
  const auto [stop, error] = std::from_chars(line.data() + 1, end, number);
  if (error != std::errc() || stop != end) FailAsMalformed(line);
  return number;
}

}  // namespace

std::optional<int64_t> ReplySkimmer::Next(std::string_view& input) {
  do {
    if (bytes_to_skip_ == 0) {
      // Lines are a few bytes long, so a plain loop beats memchr.
      size_t length = 0;
      while (length < input.size() && input[length] != '\n') ++length;
      if (length == input.size()) {
        partial_line_ += input;
        input = {};
        return std::nullopt;
      }
      std::string_view line = input.substr(0, length);
      input.remove_prefix(length + 1);
      if (!partial_line_.empty()) line = partial_line_.append(line);

      const bool starts_reply = values_left_ == 0;
      if (!starts_reply) --values_left_;
      const int64_t size = ReadLine(line);
      if (starts_reply) reply_size_ = size;
      partial_line_.clear();
    }
    const uint64_t skipped = std::min<uint64_t>(bytes_to_skip_, input.size());
    input.remove_prefix(skipped);
    bytes_to_skip_ -= skipped;
    if (bytes_to_skip_ > 0) return std::nullopt;
  } while (values_left_ > 0);
  return reply_size_;
}

int64_t ReplySkimmer::ReadLine(std::string_view line) {
  if (line.size() < 2 || line.back() != '\r') FailAsMalformed(line);
  line.remove_suffix(1);
  switch (line.front()) {
    case '$': {
      const int64_t length = NumberIn(line);
      if (length >= 0) bytes_to_skip_ = static_cast<uint64_t>(length) + 2;
      return length;
    }
    case '*': {
      const int64_t count = NumberIn(line);
      if (count > 0) values_left_ += count;
      return count;
    }
    case ':':
      return NumberIn(line);
    case '+':
      return static_cast<int64_t>(line.size()) - 1;
    case '-':
      Fail("the server replied with an error: {}", line.substr(1));
    default:
      FailAsMalformed(line);
  }
}

}  // namespace scoria::bench
