#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace scoria {

// The tightest memory limit on this process's control group and those above it, in cgroup v1 or v2. libuv 1.44 cannot
// tell: it knows only v1, and only the root group.
std::optional<uint64_t> CgroupMemoryLimit(const std::string& membership_file = "/proc/self/cgroup",
                                          const std::string& mount_folder = "/sys/fs/cgroup");

}  // namespace scoria
