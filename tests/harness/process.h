#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace scoria::harness {

// A child process that outlives neither this object nor the thread that made it.
class Process {
 public:
  // Standard output and standard error both replace the file at `output_path`.
  Process(std::vector<std::string> argv, const std::string& output_path);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void Signal(int signal);
  bool HasExited();
  // Returns the exit status as a shell gives it: 128 plus the signal, if one ended the process.
  int Wait();
  int64_t PeakResidentBytes() const;

 private:
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace scoria::harness
