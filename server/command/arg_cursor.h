#pragma once

#include <cstdint>
#include <string_view>

#include "server/command/command.h"

namespace scoria {

// Whether `word` is `keyword`, which is in lower case, in any letter case.
bool IsKeyword(std::string_view word, std::string_view keyword);

// Reads a command's arguments from left to right. It keeps its first error and from then on returns empty values,
// so a handler reads all that it expects and checks once, with Finish.
class ArgCursor {
 public:
  // `skipped` words name the command.
  explicit ArgCursor(Args words, size_t skipped = 1) : words_(words), next_(skipped) {}

  Args words() const { return words_; }
  size_t remaining() const { return status_.ok() ? words_.size() - next_ : 0; }
  bool done() const { return remaining() == 0; }

  // A missing word is a syntax error.
  std::string_view String() {
    if (!done()) return words_[next_++];
    Fail(Error::kSyntax);
    return {};
  }
  int64_t Integer();
  // Any other word, a number or not, is refused with `complaint`. Without one, the usual messages apply.
  int64_t IntegerIn(int64_t min, int64_t max, std::string_view complaint = {});
  // A word that is no number is refused with `complaint`, or the usual message.
  double Double(std::string_view complaint = {});
  long double LongDouble();
  // Takes the next word if it is `keyword`, as IsKeyword judges.
  bool Take(std::string_view keyword);
  // Too few words are a syntax error.
  Args Strings(size_t count);
  Args Rest() { return Strings(remaining()); }

  void Fail(Status status) {
    if (status_.ok()) status_ = std::move(status);
  }
  const Status& status() const { return status_; }
  // The first error, or a syntax error if words are left over.
  Status Finish() const { return done() ? status_ : Error::kSyntax; }

 private:
  Args words_;
  size_t next_;
  Status status_;
};

}  // namespace scoria
