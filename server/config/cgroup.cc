#include "server/config/cgroup.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

namespace scoria {
namespace {

namespace fs = std::filesystem;

// A container may see its own group at the mount's root and nothing at `group`, so missing files are passed over.
void TightenLimit(const fs::path& mount, fs::path group, const char* file_name, std::optional<uint64_t>& limit) {
  for (group = group.relative_path();; group = group.parent_path()) {
    uint64_t bytes = 0;
    if (std::ifstream(mount / group / file_name) >> bytes) limit = std::min(limit.value_or(bytes), bytes);
    if (group.empty()) return;
  }
}

}  // namespace

std::optional<uint64_t> CgroupMemoryLimit(const std::string& membership_file, const std::string& mount_folder) {
  std::optional<uint64_t> limit;
  std::ifstream memberships(membership_file);
  for (std::string line; std::getline(memberships, line);) {
    // Each line is "id:controllers:group". That of v2 names no controllers.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    if (fields[1].empty()) TightenLimit(mount_folder, fields[2], "memory.max", limit);
    if (fields[1] == "memory") TightenLimit(mount_folder + "/memory", fields[2], "memory.limit_in_bytes", limit);
  }
  return limit;
}

}  // namespace scoria
