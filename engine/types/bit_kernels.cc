#include "engine/types/bit_kernels.h"

#include <bit>
#include <cstring>
#include <vector>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace scoria {
namespace {

using Vector128 = uint64_t __attribute__((vector_size(16)));

// What is always inlined takes on the instruction set of its caller.
template <typename Unit, BitOperation Operation>
[[gnu::always_inline]] inline void CombineUnits(char*& target, std::string_view& bytes) {
  for (; bytes.size() >= sizeof(Unit); bytes.remove_prefix(sizeof(Unit)), target += sizeof(Unit)) {
    Unit result;
    Unit operand;
    std::memcpy(&result, target, sizeof(Unit));
    std::memcpy(&operand, bytes.data(), sizeof(Unit));
    if constexpr (Operation == BitOperation::kAnd) result &= operand;
    if constexpr (Operation == BitOperation::kOr) result |= operand;
    if constexpr (Operation == BitOperation::kXor) result ^= operand;
    std::memcpy(target, &result, sizeof(Unit));
  }
}

// The units come widest first, and each takes what the one before it has left.
template <typename... Units>
[[gnu::always_inline]] inline void CombineBy(BitOperation operation, char* target, std::string_view bytes) {
  switch (operation) {
    case BitOperation::kAnd:
      return (CombineUnits<Units, BitOperation::kAnd>(target, bytes), ...);
    case BitOperation::kOr:
      return (CombineUnits<Units, BitOperation::kOr>(target, bytes), ...);
    case BitOperation::kXor:
      return (CombineUnits<Units, BitOperation::kXor>(target, bytes), ...);
  }
}

[[gnu::always_inline]] inline uint64_t CountByWords(std::string_view bytes) {
  uint64_t count = 0;
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    count += std::popcount(word);
  }
  for (const char byte : bytes) count += std::popcount(static_cast<uint8_t>(byte));
  return count;
}

uint64_t CountPortably(std::string_view bytes) { return CountByWords(bytes); }

void CombinePortably(BitOperation operation, char* target, std::string_view bytes) {
  CombineBy<Vector128, uint8_t>(operation, target, bytes);
}

#if defined(__x86_64__)

using Vector256 = uint64_t __attribute__((vector_size(32)));
using Vector512 = uint64_t __attribute__((vector_size(64)));

// AVX2 cannot count bits, so each half of a byte is looked up in a table of 16 counts.
[[gnu::target("avx2,popcnt")]] uint64_t CountWithAvx2(std::string_view bytes) {
  const __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i low_half = _mm256_set1_epi8(0x0f);
  __m256i sums = _mm256_setzero_si256();
  for (; bytes.size() >= sizeof sums; bytes.remove_prefix(sizeof sums)) {
    const __m256i next = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes.data()));
    const __m256i counts = _mm256_add_epi8(_mm256_shuffle_epi8(table, next & low_half),
                                           _mm256_shuffle_epi8(table, _mm256_srli_epi16(next, 4) & low_half));
    sums += _mm256_sad_epu8(counts, _mm256_setzero_si256());
  }
  return sums[0] + sums[1] + sums[2] + sums[3] + CountByWords(bytes);
}

[[gnu::target("avx2")]] void CombineWithAvx2(BitOperation operation, char* target, std::string_view bytes) {
  CombineBy<Vector256, uint8_t>(operation, target, bytes);
}

[[gnu::target("avx512f,avx512vpopcntdq,popcnt")]] uint64_t CountWithAvx512(std::string_view bytes) {
  __m512i sums = _mm512_setzero_si512();
  for (; bytes.size() >= sizeof sums; bytes.remove_prefix(sizeof sums)) {
    sums += _mm512_popcnt_epi64(_mm512_loadu_si512(bytes.data()));
  }
  uint64_t count = CountByWords(bytes);
  for (int lane = 0; lane < 8; ++lane) count += sums[lane];
  return count;
}

[[gnu::target("avx512f")]] void CombineWithAvx512(BitOperation operation, char* target, std::string_view bytes) {
  CombineBy<Vector512, uint64_t, uint8_t>(operation, target, bytes);
}

#endif

// The choice is not left to the dynamic linker, whose resolvers would run before a sanitizer is ready.
std::vector<BitKernels> DetectKernels() {
  std::vector<BitKernels> kernels;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vpopcntdq")) kernels.push_back({"avx512", CountWithAvx512, CombineWithAvx512});
  if (__builtin_cpu_supports("avx2")) kernels.push_back({"avx2", CountWithAvx2, CombineWithAvx2});
#endif
  kernels.push_back({"portable", CountPortably, CombinePortably});
  return kernels;
}

}  // namespace

std::span<const BitKernels> SupportedBitKernels() {
  static const std::vector<BitKernels> kKernels = DetectKernels();
  return kKernels;
}

}  // namespace scoria
