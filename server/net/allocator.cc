#include "server/net/allocator.h"

#ifdef SCORIA_JEMALLOC
#include <jemalloc/jemalloc.h>

#include <string>

// Memory that one thread allocates another frees, so more arenas would only strand more of it. Threads keep little
// for themselves, and unused pages go back soon, because all of it counts against maxmemory.
const char* malloc_conf =
    "narenas:1,tcache_max:4096,tcache_nslots_small_max:64,dirty_decay_ms:1000,muzzy_decay_ms:0,background_thread:true,"
    "thp:never";
#endif

namespace scoria {

void ReleaseFreeMemory() {
#ifdef SCORIA_JEMALLOC
  mallctl(("arena." + std::to_string(MALLCTL_ARENAS_ALL) + ".purge").c_str(), nullptr, nullptr, nullptr, 0);
#endif
}

}  // namespace scoria
