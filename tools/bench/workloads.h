#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tools/bench/command_queue.h"
#include "tools/bench/driver.h"
#include "tools/bench/random.h"

namespace scoria::bench {

// Queues the commands of one step on key number `key`. Where the data is one collection, its elements are the "keys".
using Step = void (*)(uint32_t key, Random& random, CommandQueue& queue);

// The keys from `first` up to `end`, out of `total`.
struct KeyRange {
  uint32_t first;
  uint32_t end;
  uint32_t total;

  uint32_t size() const { return end - first; }
};

using BulkStep = void (*)(KeyRange keys, Random& random, CommandQueue& queue);

struct Dataset {
  std::string_view name;
  uint32_t default_key_count = 1;
  uint32_t value_bytes_per_key = 1;  // Random bytes only, as key and field names compress away.
  std::string_view collection;       // The key of the one collection, if it is one. That is loaded in order.
  BulkStep load = nullptr;           // Creates the keys, or resets them.
  BulkStep read_whole = nullptr;     // Brings all of them into the server's cache.
};

struct Workload {
  std::string_view name;
  std::string_view summary;
  const Dataset* data = nullptr;
  Step operate = nullptr;  // The measured mix.
  bool only_reads = false;
  const char* needs = nullptr;      // A command that not every server has.
  bool key_per_connection = false;  // Each connection keeps to a key of its own.
  const char* script = nullptr;     // Loaded before each run, for EVALSHA.
  Audience audience;

  uint32_t default_key_count() const { return data == nullptr ? 1 : data->default_key_count; }
};

std::span<const Workload> AllWorkloads();

// Fails if there is none of that name.
const Workload& FindWorkload(std::string_view name);

}  // namespace scoria::bench
