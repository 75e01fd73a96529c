#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace scoria::bench {

// The SplitMix64 generator: a nanosecond for each number, and the same sequence for a seed on every platform.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    state_ += 0x9e3779b97f4a7c15;
    uint64_t bits = (state_ ^ (state_ >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint32_t Below(uint32_t limit) { return static_cast<uint32_t>((static_cast<__uint128_t>(Next()) * limit) >> 64); }

  // In [0, 1).
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  // Draws from all 94 visible ASCII characters. LZ4 saves nothing on such text, and an entropy coder at most 18%.
  void FillWithText(char* text, size_t size) {
    for (; size >= 8; text += 8, size -= 8) {
      const uint64_t characters = EightCharacters();
      std::memcpy(text, &characters, 8);
    }
    const uint64_t characters = EightCharacters();
    std::memcpy(text, &characters, size);
  }

 private:
  // Scales each byte to 0..93, four bytes at a time in 16-bit lanes, and adds '!'.
  uint64_t EightCharacters() {
    constexpr uint64_t kEvenBytes = 0x00ff00ff00ff00ff;
    const uint64_t bits = Next();
    const uint64_t even = (((bits & kEvenBytes) * 94) >> 8) & kEvenBytes;
    const uint64_t odd = (((bits >> 8) & kEvenBytes) * 94) & ~kEvenBytes;
    return (even | odd) + 0x2121212121212121;
  }

  uint64_t state_;
};

}  // namespace scoria::bench
