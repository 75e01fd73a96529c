#include "server/config/config.h"

#include <uv.h>

#include <algorithm>

#include "server/config/cgroup.h"

namespace scoria {

size_t DefaultMaxMemory() {
  const uint64_t machine_bytes = uv_get_total_memory();
  const uint64_t usable_bytes = std::min(machine_bytes, CgroupMemoryLimit().value_or(machine_bytes));
  return std::max<size_t>(usable_bytes / 2, kLeastMaxMemory);
}

int DefaultIoThreads() { return static_cast<int>(std::min(uv_available_parallelism(), 16U)); }

}  // namespace scoria
