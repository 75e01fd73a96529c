#include "server/stats/allocator.h"

#include <fstream>

#ifdef SCORIA_JEMALLOC
#include <jemalloc/jemalloc.h>

// Memory that one thread allocates another frees, so more arenas would only strand more of it. Threads keep little
// for themselves, and unused pages go back soon, because all of it counts against maxmemory.
const char* malloc_conf =
    "narenas:1,tcache_max:4096,tcache_nslots_small_max:64,dirty_decay_ms:1000,muzzy_decay_ms:0,background_thread:true,"
    "thp:never";
#endif

namespace scoria {

std::optional<AllocatorStats> ReadAllocatorStats() {
#ifdef SCORIA_JEMALLOC
  // Writing the epoch refreshes the figures.
  uint64_t epoch = 1;
  mallctl("epoch", nullptr, nullptr, &epoch, sizeof(epoch));
  const auto read = [](const char* name) {
    size_t value = 0;
    size_t size = sizeof(value);
    mallctl(name, &value, &size, nullptr, 0);
    return value;
  };
  const std::string version = JEMALLOC_VERSION;
  return AllocatorStats{"jemalloc-" + version.substr(0, version.find('-')), read("stats.allocated"),
                        read("stats.active"), read("stats.resident")};
#else
  return std::nullopt;
#endif
}

std::string DescribeAllocator() {
#ifdef SCORIA_JEMALLOC
  std::string report;
  malloc_stats_print([](void* out, const char* text) { static_cast<std::string*>(out)->append(text); }, &report,
                     nullptr);
  return report;
#else
  return "Stats not supported for the current allocator";
#endif
}

void ReleaseFreeMemory() {
#ifdef SCORIA_JEMALLOC
  mallctl(("arena." + std::to_string(MALLCTL_ARENAS_ALL) + ".purge").c_str(), nullptr, nullptr, nullptr, 0);
#endif
}

// getrusage would include the peak of the program that started this one.
size_t PeakResidentBytes() {
  std::ifstream status("/proc/self/status");
  size_t kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kilobytes;
  return kilobytes << 10;
}

}  // namespace scoria
