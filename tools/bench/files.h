#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace scoria::bench {

constexpr uint64_t kMegabyte = 1 << 20;

std::string ReadFile(const std::filesystem::path& path);
// Returns false and leaves errno set if it cannot.
[[nodiscard]] bool TryWriteFile(const std::filesystem::path& path, std::string_view text);
void WriteFile(const std::filesystem::path& path, std::string_view text);

uint64_t BytesUnder(const std::filesystem::path& directory);

// Writes out the dirty pages of the file system that holds `directory`.
void SyncFileSystem(const std::filesystem::path& directory);

// A cached page stays charged to the cgroup that first touched it, so a capped server would get such pages for free.
void EvictFromPageCache(const std::filesystem::path& directory);

// A new directory under `parent`, removed with its contents by the destructor.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(const std::filesystem::path& parent);
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace scoria::bench
