#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tools/bench/memory_cap.h"

namespace scoria::bench {

// User and system time of all the process's threads, and of the children that it has waited for.
std::chrono::duration<double> CpuTimeOf(pid_t pid);

// A child in a process group of its own. It is killed when this object is destroyed or this program dies.
class Process {
 public:
  // Appends its stdout and stderr to `output`. With a `cap`, all the memory that it ever touches counts against that.
  Process(std::vector<std::string> command, const std::filesystem::path& output, const MemoryCap* cap);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Signals the whole group, so that helpers that it has forked are paused with it.
  void Signal(int number);

  bool HasEnded();
  // These two are for a process that has ended.
  bool Succeeded() const { return wait_status_ == 0; }
  std::string DescribeEnd() const;

  pid_t pid() const { return pid_; }
  uint64_t PeakRssBytes() const;

 private:
  pid_t pid_;
  std::optional<int> wait_status_;
};

}  // namespace scoria::bench
