#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <vector>

#include "engine/types/string.h"

namespace scoria {

// A longest common subsequence of two strings: of those that are equally long, the one that Redis picks.
// Cost: a bit of memory for each pair of bytes, and a step for every 64 pairs.
class CommonSubsequence {
 public:
  // Bytes of the subsequence that are neighbours in both strings.
  struct Match {
    int64_t first_offset;
    int64_t second_offset;
    int64_t length;
  };

  // Refuses, before it reads them, strings that are too long for Redis or for the transaction's memory.
  static Result<CommonSubsequence> Find(Transaction& txn, String& first, String& second);

  int64_t length() const;
  std::string Text() const;
  // Visits the last match first.
  void ForEachMatch(absl::FunctionRef<void(Match)> visit) const;

 private:
  CommonSubsequence() = default;

  void FillTable();
  // Whether, given the first `rows` bytes of the first string, byte `column` of the second lengthens the subsequence.
  bool Lengthens(size_t rows, size_t column) const;

  std::string first_;
  std::string second_;
  size_t row_words_ = 0;
  // A row for each prefix of the first string. A bit is clear where Lengthens is true.
  std::vector<uint64_t> table_;
};

}  // namespace scoria
