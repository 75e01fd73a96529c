#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace scoria {

// An open file. Every error names it.
class File {
 public:
  // `flags` are those of open(2).
  static Result<File> Open(std::string path, int flags);
  // A nameless file in `folder`, which vanishes when it is closed or the process ends.
  static Result<File> Temporary(std::string folder);

  File() = default;
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }

  Result<uint64_t> Size() const;
  Status ReadAt(uint64_t offset, size_t size, char* out) const;
  Status WriteAt(uint64_t offset, std::string_view bytes) const;
  Status SyncData() const;
  // Tells the kernel that these bytes need not stay in the page cache.
  void DropCachedPages() const;

 private:
  int descriptor_ = -1;
  std::string path_;
};

// An I/O error from errno, such as "cannot open PATH: Permission denied".
Status SystemError(std::string_view action, std::string_view path);

Result<std::string> ReadWholeFile(const std::string& path);
// After a crash, `path` has either its old contents or the new.
Status ReplaceFileDurably(const std::string& path, std::string_view contents);
Status RenameFile(const std::string& from, const std::string& to);
Status RemoveFile(const std::string& path);
bool PathExists(const std::string& path);

// Creates what is missing of `path`, durably.
Status CreateFolder(const std::string& path);
Status RemoveFolder(const std::string& path);
Status SyncFolder(const std::string& path);
Result<std::vector<std::string>> ListFolder(const std::string& path);

}  // namespace scoria
