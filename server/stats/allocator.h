#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace scoria {

struct AllocatorStats {
  std::string name;
  size_t allocated_bytes = 0;  // What the program has asked for.
  size_t active_bytes = 0;     // The pages that hold it.
  size_t resident_bytes = 0;   // With unused pages and the allocator's own notes.
};

// Nothing in a build without jemalloc.
std::optional<AllocatorStats> ReadAllocatorStats();
// The allocator's own report, for people.
std::string DescribeAllocator();
// Gives the pages that the allocator is not using back to the system.
void ReleaseFreeMemory();

// The most that the process has had resident.
size_t PeakResidentBytes();

}  // namespace scoria
