#include "server/resp/request_parser.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>

#include "engine/types/numbers.h"
#include "server/resp/split_words.h"

namespace scoria {
namespace {

using Outcome = RequestParser::Outcome;

constexpr size_t kMaxLineBytes = 64 << 10;
constexpr int64_t kMaxWords = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxUnauthenticatedBulkBytes = 16 << 10;
constexpr int64_t kMaxUnauthenticatedWords = 10;

// As in Redis, the byte after a length's CR and the two after a body are skipped unseen.
constexpr size_t kLineEndBytes = 2;
constexpr size_t kBytesPerWord = sizeof(std::string_view);
constexpr size_t kWordsToKeepRoomFor = 256;

// Steps over a whole line such as "$12\r\n" and gives its number. Anything else, or a number over `max`, gives -1.
inline int64_t TakeLength(const char*& next, const char* end, char type, int64_t max) {
  if (end - next < 4 || *next != type) return -1;
  const char* const digits = next + 1;
  const char* const last_cr = end - kLineEndBytes;
  const char* at = digits;
  int64_t length = 0;
  for (; at < last_cr && *at >= '0' && *at <= '9' && length <= max; ++at) length = length * 10 + (*at - '0');
  if (at == digits || *at != '\r' || length > max || (*digits == '0' && at != digits + 1)) return -1;
  next = at + kLineEndBytes;
  return length;
}

// A web page can make a browser post to a port on its machine, and the lines of that body would run as commands.
bool LooksLikeHttp(const std::string& first_word) {
  return absl::EqualsIgnoreCase(first_word, "post") || absl::EqualsIgnoreCase(first_word, "host:");
}

}  // namespace

Outcome RequestParser::Parse(std::string_view input, const RequestLimits& limits) {
  if (!is_unfinished_) [[likely]] {
    Reset();
    if (input.empty()) {
      needed_bytes_ = 1;
      return Outcome::kIncomplete;
    }
    if (limits.authenticated) {
      if (const size_t size = CollectWords(input, limits); size != 0) return Complete(size);
    }
    Reset();
    progress_ = {};
  }
  return input.front() == '*' ? ParseArray(input, limits) : ParseInline(input);
}

void RequestParser::Reset() {
  is_unfinished_ = false;
  words_.clear();
  if (words_.capacity() > kWordsToKeepRoomFor) [[unlikely]]
    words_.shrink_to_fit();
  if (!inline_words_.empty()) [[unlikely]]
    inline_words_ = std::vector<std::string>();
}

size_t RequestParser::CollectWords(std::string_view input, const RequestLimits& limits) {
  const size_t max_bytes = limits.max_request_bytes;
  const int64_t max_bulk_bytes = limits.max_bulk_bytes;
  const char* next = input.data();
  const char* const end = next + input.size();
  const int64_t count = TakeLength(next, end, '*', kMaxWords);
  if (count < 0 || count * kBytesPerWord > max_bytes) return 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t size = TakeLength(next, end, '$', max_bulk_bytes);
    if (size < 0 || static_cast<size_t>(end - next) < size + kLineEndBytes) return 0;
    words_.emplace_back(next, size);
    next += size + kLineEndBytes;
  }
  const size_t size = next - input.data();
  return size + count * kBytesPerWord <= max_bytes ? size : 0;
}

Outcome RequestParser::ParseInline(std::string_view input) {
  if (const Outcome found = FindLineEnd(input, '\n', "too big inline request"); found != Outcome::kComplete)
    return found;
  std::optional<std::vector<std::string>> words = SplitWords(input.substr(0, progress_.searched_to));
  if (!words) return Fail("unbalanced quotes in request");
  if (!words->empty() && LooksLikeHttp(words->front())) return Fail("this port does not speak HTTP");
  inline_words_ = std::move(*words);
  words_.assign(inline_words_.begin(), inline_words_.end());
  return Complete(progress_.searched_to + 1);
}

// No word is noted until the last has come, since the input may move meanwhile.
Outcome RequestParser::ParseArray(std::string_view input, const RequestLimits& limits) {
  if (progress_.word_count == 0) {
    if (const Outcome read = ReadWordCount(input, limits); read != Outcome::kComplete) return read;
  }
  for (; progress_.words_read < progress_.word_count; ++progress_.words_read) {
    if (!progress_.body_size) {
      if (const Outcome read = ReadBodySize(input, limits); read != Outcome::kComplete) return read;
    }
    const size_t word_end = progress_.offset + *progress_.body_size + kLineEndBytes;
    if (input.size() < word_end) return Await(word_end);
    progress_.offset = word_end;
    progress_.body_size.reset();
  }
  words_.reserve(progress_.word_count);
  CollectWords(input, {});
  return Complete(progress_.offset);
}

Outcome RequestParser::ReadWordCount(std::string_view input, const RequestLimits& limits) {
  std::optional<int64_t> count;
  if (const Outcome read = ReadLengthLine(input, "too big mbulk count string", count); read != Outcome::kComplete) {
    return read;
  }
  if (!count || *count > kMaxWords) return Fail("invalid multibulk length");
  if (!limits.authenticated && *count > kMaxUnauthenticatedWords) return Fail("unauthenticated multibulk length");
  progress_.word_count = std::max<int64_t>(*count, 0);
  return CheckRequestSize(progress_.offset, limits);
}

Outcome RequestParser::ReadBodySize(std::string_view input, const RequestLimits& limits) {
  const size_t line_start = progress_.offset;
  std::optional<int64_t> size;
  if (const Outcome read = ReadLengthLine(input, "too big bulk count string", size); read != Outcome::kComplete) {
    return read;
  }
  if (input[line_start] != '$') return Fail(fmt::format("expected '$', got '{}'", input[line_start]));
  if (!size || *size < 0 || *size > limits.max_bulk_bytes) return Fail("invalid bulk length");
  if (!limits.authenticated && *size > kMaxUnauthenticatedBulkBytes) return Fail("unauthenticated bulk length");
  progress_.body_size = *size;
  return CheckRequestSize(progress_.offset + *size + kLineEndBytes, limits);
}

Outcome RequestParser::ReadLengthLine(std::string_view input, std::string_view overlong_reason,
                                      std::optional<int64_t>& length) {
  if (const Outcome found = FindLineEnd(input, '\r', overlong_reason); found != Outcome::kComplete) return found;
  const size_t next_offset = progress_.searched_to + kLineEndBytes;
  if (input.size() < next_offset) return Await(next_offset);
  const std::string_view line = input.substr(progress_.offset, progress_.searched_to - progress_.offset);
  if (!line.empty()) length = ParseInteger(line.substr(1));
  progress_.offset = next_offset;
  return Outcome::kComplete;
}

// Leaves `searched_to` at the terminator.
Outcome RequestParser::FindLineEnd(std::string_view input, char terminator, std::string_view overlong_reason) {
  const std::string_view window = input.substr(0, progress_.offset + kMaxLineBytes + 1);
  const size_t found = window.find(terminator, std::max(progress_.offset, progress_.searched_to));
  progress_.searched_to = std::min(found, window.size());
  if (found != std::string_view::npos) return Outcome::kComplete;
  return window.size() - progress_.offset > kMaxLineBytes ? Fail(overlong_reason) : Await(input.size() + 1);
}

Outcome RequestParser::CheckRequestSize(size_t known_bytes, const RequestLimits& limits) {
  if (known_bytes + progress_.word_count * kBytesPerWord <= limits.max_request_bytes) return Outcome::kComplete;
  return Fail(
      fmt::format("request is larger than {} bytes, the most that the settings allow", limits.max_request_bytes));
}

Outcome RequestParser::Complete(size_t size) {
  is_unfinished_ = false;
  consumed_ = size;
  return Outcome::kComplete;
}

Outcome RequestParser::Await(size_t size) {
  is_unfinished_ = true;
  needed_bytes_ = size;
  return Outcome::kIncomplete;
}

Outcome RequestParser::Fail(std::string_view reason) {
  is_unfinished_ = false;
  error_ = fmt::format("Protocol error: {}", reason);
  return Outcome::kError;
}

}  // namespace scoria
