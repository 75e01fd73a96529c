#include "engine/types/common_subsequence.h"

#include <algorithm>
#include <array>

namespace scoria {
namespace {

constexpr size_t kWordBits = 64;
constexpr size_t kByteValues = 256;
// As many as Redis, at four bytes each, fits into the longest string.
constexpr size_t kMaxTableCells = String::kMaxBytes / 4;

}  // namespace

Result<CommonSubsequence> CommonSubsequence::Find(Transaction& txn, String& first, String& second) {
  const size_t rows = first.size() + 1;
  if (rows * (second.size() + 1) > kMaxTableCells) {
    return Status::Invalid("Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  }
  CommonSubsequence found;
  if (first.size() == 0 || second.size() == 0) return found;

  found.row_words_ = (second.size() + kWordBits - 1) / kWordBits;
  const size_t words = (rows + std::min(rows, kByteValues)) * found.row_words_;
  const size_t bytes = words * sizeof(uint64_t) + first.size() + second.size();
  SCORIA_TRY(txn.Stage(bytes));
  SCORIA_TRY(txn.Spend(bytes));
  SCORIA_TRY(first.CopyTo(found.first_));
  SCORIA_TRY(second.CopyTo(found.second_));
  found.FillTable();
  return found;
}

// Neighbouring cells of the textbook table differ by 0 or 1, so a row is a row of bits, and one long addition gives
// the next: in each run of set bits that holds a match, the carry moves the clear bit above it down to the first match.
void CommonSubsequence::FillTable() {
  // For each byte of the first string, where the second has it.
  std::array<std::vector<uint64_t>, kByteValues> places;
  for (const char byte : first_) places[static_cast<uint8_t>(byte)].resize(row_words_);
  for (size_t column = 0; column < second_.size(); ++column) {
    std::vector<uint64_t>& bits = places[static_cast<uint8_t>(second_[column])];
    if (!bits.empty()) bits[column / kWordBits] |= uint64_t{1} << column % kWordBits;
  }

  table_.assign((first_.size() + 1) * row_words_, UINT64_MAX);
  size_t word = 0;
  for (const char byte : first_) {
    bool carry = false;
    for (const uint64_t matches : places[static_cast<uint8_t>(byte)]) {
      const uint64_t above = table_[word];
      const uint64_t sum = above + (above & matches) + (carry ? 1 : 0);
      carry = carry ? sum <= above : sum < above;
      table_[row_words_ + word++] = sum | (above & ~matches);
    }
  }
}

bool CommonSubsequence::Lengthens(size_t rows, size_t column) const {
  return (table_[rows * row_words_ + column / kWordBits] >> column % kWordBits & 1) == 0;
}

int64_t CommonSubsequence::length() const {
  int64_t total = 0;
  ForEachMatch([&](Match match) { total += match.length; });
  return total;
}

std::string CommonSubsequence::Text() const {
  std::string text(length(), '\0');
  size_t start = text.size();
  ForEachMatch([&](Match match) {
    start -= match.length;
    first_.copy(text.data() + start, match.length, match.first_offset);
  });
  return text;
}

void CommonSubsequence::ForEachMatch(absl::FunctionRef<void(Match)> visit) const {
  int64_t first_end = std::ssize(first_);
  int64_t second_end = std::ssize(second_);
  while (first_end > 0 && second_end > 0) {
    int64_t length = 0;
    for (; first_end > 0 && second_end > 0 && first_[first_end - 1] == second_[second_end - 1]; ++length) {
      --first_end;
      --second_end;
    }
    if (length > 0) {
      visit({first_end, second_end, length});
    } else if (Lengthens(first_end, second_end - 1)) {
      --first_end;
    } else {
      --second_end;
    }
  }
}

}  // namespace scoria
