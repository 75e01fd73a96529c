#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scoria {

struct RequestLimits {
  // A client that has yet to give the password may send only a few short words.
  bool authenticated = true;
  // A bound on a request's bytes plus the parser's note of each word.
  size_t max_request_bytes = std::numeric_limits<size_t>::max();
  int64_t max_bulk_bytes = 512 << 20;
};

// Reads one connection's requests: arrays of bulk strings, and inline commands.
// Cost: linear in a request's size however it is cut up. An array is not copied, and usually needs no allocation.
class RequestParser {
 public:
  enum class Outcome { kComplete, kIncomplete, kError };

  // `input` starts where the request does. After kIncomplete, give the same bytes and any more, at any address.
  // After another outcome, the next call reads a new request.
  Outcome Parse(std::string_view input, const RequestLimits& limits);

  // After kComplete. The words point into `input` or the parser, and last until the next Parse or Reset. An empty
  // request has none, and gets no reply.
  std::span<const std::string_view> words() const { return words_; }
  size_t consumed() const { return consumed_; }
  // After kIncomplete: the request has at least this many bytes in all.
  size_t needed_bytes() const { return needed_bytes_; }
  // After kError: the reply, without its "ERR ". The connection cannot go on.
  std::string_view error() const { return error_; }

  // Forgets the request, whole or not, and frees the memory that a huge one took. The next request does so too.
  void Reset();

 private:
  // How far an unfinished request has been checked. Offsets count from its start.
  struct Progress {
    size_t word_count = 0;  // 0 until the array's own line has been read.
    size_t words_read = 0;
    size_t offset = 0;                // Of the line or the bulk string's body that comes next.
    size_t searched_to = 0;           // That line does not end before here.
    std::optional<size_t> body_size;  // Set when a body comes next.
  };

  // The fast path, which knows no errors: the size of a whole, well-formed array within the sizes, or else 0.
  size_t CollectWords(std::string_view input, const RequestLimits& limits);

  // The careful paths, which can stop anywhere and go on later.
  Outcome ParseInline(std::string_view input);
  Outcome ParseArray(std::string_view input, const RequestLimits& limits);
  // These give kComplete when they have read their part.
  Outcome ReadWordCount(std::string_view input, const RequestLimits& limits);
  Outcome ReadBodySize(std::string_view input, const RequestLimits& limits);
  Outcome ReadLengthLine(std::string_view input, std::string_view overlong_reason, std::optional<int64_t>& length);
  Outcome FindLineEnd(std::string_view input, char terminator, std::string_view overlong_reason);
  Outcome CheckRequestSize(size_t known_bytes, const RequestLimits& limits);

  Outcome Complete(size_t size);
  Outcome Await(size_t size);
  Outcome Fail(std::string_view reason);

  bool is_unfinished_ = false;
  Progress progress_;
  std::vector<std::string_view> words_;
  std::vector<std::string> inline_words_;
  size_t consumed_ = 0;
  size_t needed_bytes_ = 0;
  std::string error_;
};

}  // namespace scoria
