#pragma once

#include <cstdint>

namespace scoria {

// A uniform number in [0, bound), from a generator of the calling thread's own. `bound` is not 0.
uint64_t RandomBelow(uint64_t bound);

// 64 bits from the operating system.
uint64_t RandomSeed();

}  // namespace scoria
