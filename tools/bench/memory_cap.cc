#include "tools/bench/memory_cap.h"

#include <absl/strings/str_split.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "tools/bench/failure.h"
#include "tools/bench/files.h"

namespace scoria::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAdvice =
    "cold runs need a memory cgroup of their own; try under 'systemd-run --user --scope -p Delegate=yes', or as root";

struct Cgroup {
  fs::path directory;
  bool is_v2;
};

// A container may be told its path on the host, yet have its own cgroup mounted as the root.
fs::path Beneath(const fs::path& mount, const fs::path& path) {
  const fs::path directory = mount / path.relative_path();
  return fs::exists(directory) ? directory : mount;
}

Cgroup OwnCgroup() {
  const std::string lines = ReadFile("/proc/self/cgroup");
  std::string v2_path;
  for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    const std::string& controllers = fields.at(1);
    if (controllers == "memory") return {Beneath("/sys/fs/cgroup/memory", fields.at(2)), false};
    if (controllers.empty()) v2_path = fields.at(2);
  }
  if (!fs::exists("/sys/fs/cgroup/cgroup.controllers")) Fail("no memory cgroup is mounted under /sys/fs/cgroup");
  return {Beneath("/sys/fs/cgroup", v2_path), true};
}

fs::path MakeChild(const fs::path& parent, std::string_view name) {
  fs::path child = parent / fmt::format("scoria-bench-{}-{}", getpid(), name);
  std::error_code error;
  fs::create_directory(child, error);
  if (error) Fail("cannot create {}: {}; {}", child.string(), error.message(), kAdvice);
  return child;
}

void MoveSelfTo(const fs::path& cgroup) { WriteFile(cgroup / "cgroup.procs", std::to_string(getpid())); }

// In v2, only a cgroup that holds no process can limit its children, so the client may have to step into a leaf.
void DelegateMemoryControl(const fs::path& parent) {
  const fs::path control = parent / "cgroup.subtree_control";
  if (TryWriteFile(control, "+memory")) return;
  const fs::path leaf = MakeChild(parent, "client");
  MoveSelfTo(leaf);
  if (TryWriteFile(control, "+memory")) return;
  MoveSelfTo(parent);
  fs::remove(leaf);
  Fail("cannot enable the memory controller in {}; {}", parent.string(), kAdvice);
}

const Cgroup& ParentOfCaps() {
  static const Cgroup parent = [] {
    Cgroup own = OwnCgroup();
    if (own.is_v2) DelegateMemoryControl(own.directory);
    return own;
  }();
  return parent;
}

}  // namespace

MemoryCap::MemoryCap(std::string_view name, uint64_t limit_bytes)
    : directory_(MakeChild(ParentOfCaps().directory, name)) {
  const bool is_v2 = ParentOfCaps().is_v2;
  try {
    WriteFile(directory_ / (is_v2 ? "memory.max" : "memory.limit_in_bytes"), std::to_string(limit_bytes));
    const fs::path swap_setting = directory_ / (is_v2 ? "memory.swap.max" : "memory.swappiness");
    if (fs::exists(swap_setting)) WriteFile(swap_setting, "0");
  } catch (...) {
    rmdir(directory_.c_str());
    throw;
  }
}

MemoryCap::~MemoryCap() { rmdir(directory_.c_str()); }

void MemoryCap::Enter() const { MoveSelfTo(directory_); }

}  // namespace scoria::bench
