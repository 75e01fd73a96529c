#include "tools/bench/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

#include "tools/bench/failure.h"

namespace scoria::bench {
namespace {

namespace fs = std::filesystem;

int OpenToRead(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) Fail("cannot open {}: {}", path.string(), std::strerror(errno));
  return descriptor;
}

}  // namespace

std::string ReadFile(const fs::path& path) {
  std::ifstream file(path);
  if (!file) Fail("cannot read {}: {}", path.string(), std::strerror(errno));
  return {std::istreambuf_iterator<char>(file), {}};
}

bool TryWriteFile(const fs::path& path, std::string_view text) {
  std::ofstream file(path);
  return !(file << text << std::flush).fail();
}

void WriteFile(const fs::path& path, std::string_view text) {
  if (!TryWriteFile(path, text)) Fail("cannot write {}: {}", path.string(), std::strerror(errno));
}

uint64_t BytesUnder(const fs::path& directory) {
  uint64_t bytes = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return bytes;
}

void SyncFileSystem(const fs::path& directory) {
  const int descriptor = OpenToRead(directory);
  const int error = syncfs(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error != 0) Fail("cannot sync {}: {}", directory.string(), std::strerror(error));
}

void EvictFromPageCache(const fs::path& directory) {
  SyncFileSystem(directory);  // Only clean pages can be dropped.
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (!entry.is_regular_file()) continue;
    const int descriptor = OpenToRead(entry.path());
    const int error = posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
    if (error != 0) Fail("cannot evict {}: {}", entry.path().string(), std::strerror(error));
  }
}

ScratchDirectory::ScratchDirectory(const fs::path& parent) {
  fs::create_directories(parent);
  std::string name = fs::absolute(parent / "scoria-bench-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) Fail("cannot make a directory in {}: {}", parent.string(), std::strerror(errno));
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace scoria::bench
