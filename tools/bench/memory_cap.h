#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace scoria::bench {

// A memory cgroup (v1 or v2) beneath our own. It limits its processes' RAM and page cache together, without swap.
// They must have ended before it is destroyed.
class MemoryCap {
 public:
  MemoryCap(std::string_view name, uint64_t limit_bytes);
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap();

  // Moves the calling process in.
  void Enter() const;

 private:
  std::filesystem::path directory_;
};

}  // namespace scoria::bench
