#include "engine/base/random.h"

#include <random>

namespace scoria {

uint64_t RandomBelow(uint64_t bound) {
  thread_local std::mt19937_64 generator(RandomSeed());
  return std::uniform_int_distribution<uint64_t>(0, bound - 1)(generator);
}

uint64_t RandomSeed() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace scoria
