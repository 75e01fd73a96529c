#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "encoding/bytes/integers.h"
#include "encoding/values/score.h"

namespace scoria::encoding {

inline constexpr size_t kScoreBytes = 8;

// An element of a sorted set's tree. Byte order is the order of scores, and then of members.
//   | OrderedScore: 8, big-endian | member: all remaining bytes |
// With no member, it is a value of the member index.
// Example: "al" with 1.5 is bf f8 00 00 00 00 00 00 | 61 6c.
class ScoreEntry {
 public:
  explicit ScoreEntry(double score, std::string_view member = {}) : ScoreEntry(OrderedScore(score), member) {}

  // Sorts after every entry with this score, and before all with a higher one.
  static ScoreEntry After(double score) { return {OrderedScore(score) + 1, {}}; }

  operator std::string_view() const { return {size_ <= short_.size() ? short_.data() : long_.data(), size_}; }

 private:
  ScoreEntry(uint64_t ordered_score, std::string_view member) : size_(kScoreBytes + member.size()) {
    if (size_ > short_.size()) long_.resize(size_);
    char* const out = size_ <= short_.size() ? short_.data() : long_.data();
    const uint64_t big_endian = __builtin_bswap64(ordered_score);
    std::memcpy(out, &big_endian, kScoreBytes);
    member.copy(out + kScoreBytes, member.size());
  }

  size_t size_;
  std::array<char, 128> short_;
  std::string long_;
};

inline double ScoreOfEntry(std::string_view entry) { return ScoreOfOrdered(TakeBigEndian(entry, kScoreBytes)); }

inline std::string_view MemberOfEntry(std::string_view entry) {
  TakeBytes(entry, kScoreBytes);
  return entry;
}

}  // namespace scoria::encoding
