#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tools/bench/command_queue.h"
#include "tools/bench/random.h"

namespace scoria::bench {

// Queues the commands of one step on key number `key`.
using Step = void (*)(uint32_t key, Random& random, CommandQueue& queue);

struct Workload {
  std::string_view name;
  std::string_view summary;
  uint32_t default_key_count = 1;
  uint32_t value_bytes_per_key = 0;  // Random bytes only, as key and field names compress away. 0 if it has no data.
  Step load = nullptr;               // Creates the key, or resets it.
  Step read_whole = nullptr;         // Brings all of the key into the server's cache.
  Step operate = nullptr;            // The measured mix.

  bool has_data() const { return value_bytes_per_key > 0; }
};

std::span<const Workload> AllWorkloads();

// Fails if there is none of that name.
const Workload& FindWorkload(std::string_view name);

}  // namespace scoria::bench
