#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "encoding/bytes/small_bytes.h"

namespace scoria::encoding::hll {

// A HyperLogLog of 16,384 registers, in Redis's layout. Functions here call the whole string a sketch.
//   | "HYLL" | 00 dense, 01 sparse | 3 unused bytes | cached count: 8 bytes, little-endian | registers |
// The top bit of the cached count says that it is stale.
// Dense registers take six bits each, filling every byte from its lowest bit up. Sparse ones are runs of equal values:
//   00nnnnnn            n + 1 zeros
//   01nnnnnn nnnnnnnn   n + 1 zeros
//   1vvvvvnn            n + 1 registers that hold v + 1
// Example: with 3 in register 100 and zeros elsewhere, the sparse registers are 40 63 | 88 | 7f 9a.

inline constexpr int kIndexBits = 14;
inline constexpr size_t kRegisters = size_t{1} << kIndexBits;
inline constexpr size_t kHeaderBytes = 16;
// No sound sketch is longer: this is two bytes for each register.
inline constexpr size_t kMaxBytes = kHeaderBytes + 2 * kRegisters;

using Registers = std::array<uint8_t, kRegisters>;
// How many registers hold each value.
using Histogram = std::array<uint32_t, 64>;

// What an element tells: that a register is to hold at least a value.
struct Observation {
  size_t index = 0;
  uint8_t value = 0;
};

Observation Observe(std::string_view element);

// A change to a sketch: `inserted` takes the place of `removed` bytes.
struct Edit {
  size_t offset = 0;
  size_t removed = 0;
  SmallBytes inserted;
};

// Whether a string of `size` bytes that begins with `start` has a sketch's header. All below need one that has.
bool HasHeader(std::string_view start, uint64_t size);
bool IsDense(std::string_view sketch);

std::string_view EmptySketch();
// The header comes from `sketch`.
std::string DenseSketch(std::string_view sketch, const Registers& registers);

std::optional<int64_t> CachedCount(std::string_view sketch);
Edit CacheCount(int64_t count);
Edit MarkStale(std::string_view sketch);

// Both fail if the runs of a sparse sketch do not cover exactly the registers.
[[nodiscard]] bool RaiseAll(Registers& registers, std::string_view sketch);
std::optional<Histogram> HistogramOf(std::string_view sketch);

// The runs of a sparse sketch, as PFDEBUG DECODE shows them. The example above is "Z:100 v:3,1 Z:16283".
std::string DescribeRuns(std::string_view sketch);

enum class Outcome { kUnchanged, kEdited, kNeedsDense, kDamaged };

// Works out the edit that records an observation. It gives the same bytes as Redis does, runs included.
Outcome PlanRaise(std::string_view sketch, Observation observation, Edit& edit);

}  // namespace scoria::encoding::hll
