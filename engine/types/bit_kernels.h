#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace scoria {

enum class BitOperation { kAnd, kOr, kXor };

// The inner loops of BITCOUNT and BITOP, for one instruction set.
struct BitKernels {
  std::string_view name;
  uint64_t (*count_ones)(std::string_view bytes);
  // Replaces the first `bytes.size()` bytes at `target` with the result.
  void (*combine)(BitOperation operation, char* target, std::string_view bytes);
};

// Those that this processor can run, the fastest first.
std::span<const BitKernels> SupportedBitKernels();

}  // namespace scoria
