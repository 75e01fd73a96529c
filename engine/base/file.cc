#include "engine/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace scoria {
namespace {

namespace fs = std::filesystem;

Status Failure(std::string_view action, std::string_view path, const std::error_code& code) {
  return {Error::kIo, std::string("cannot ").append(action).append(" ").append(path).append(": ") + code.message()};
}

std::string FolderOf(const std::string& path) { return fs::absolute(path).parent_path(); }

}  // namespace

Status SystemError(std::string_view action, std::string_view path) {
  return Failure(action, path, std::error_code(errno, std::generic_category()));
}

Result<File> File::Open(std::string path, int flags) {
  File file;
  file.descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (!file.is_open()) return SystemError("open", path);
  file.path_ = std::move(path);
  return file;
}

Result<File> File::Temporary(std::string folder) {
  File file;
  file.path_ = std::move(folder) + "/XXXXXX";
  file.descriptor_ = ::mkostemp(file.path_.data(), O_CLOEXEC);
  if (!file.is_open()) return SystemError("create", file.path_);
  SCORIA_TRY(RemoveFile(file.path_));
  return file;
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

Result<uint64_t> File::Size() const {
  struct stat facts {};
  if (::fstat(descriptor_, &facts) != 0) return SystemError("examine", path_);
  return static_cast<uint64_t>(facts.st_size);
}

Status File::ReadAt(uint64_t offset, size_t size, char* out) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pread(descriptor_, out + done, size - done, static_cast<off_t>(offset + done)));
    if (count < 0) return SystemError("read", path_);
    if (count == 0) return {Error::kDamaged, path_ + " ends too early"};
    done += count;
  }
  return Status::Ok();
}

Status File::WriteAt(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (count < 0) return SystemError("write", path_);
    bytes.remove_prefix(count);
    offset += count;
  }
  return Status::Ok();
}

Status File::SyncData() const { return ::fdatasync(descriptor_) == 0 ? Status::Ok() : SystemError("sync", path_); }

void File::DropCachedPages() const { ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

Result<std::string> ReadWholeFile(const std::string& path) {
  SCORIA_ASSIGN(const File file, File::Open(path, O_RDONLY));
  SCORIA_ASSIGN(const uint64_t size, file.Size());
  std::string contents(size, '\0');
  SCORIA_TRY(file.ReadAt(0, size, contents.data()));
  return contents;
}

Status ReplaceFileDurably(const std::string& path, std::string_view contents) {
  SCORIA_ASSIGN(const File file, File::Open(path + ".new", O_WRONLY | O_CREAT | O_TRUNC));
  SCORIA_TRY(file.WriteAt(0, contents));
  SCORIA_TRY(file.SyncData());
  SCORIA_TRY(RenameFile(file.path(), path));
  return SyncFolder(FolderOf(path));
}

Status RenameFile(const std::string& from, const std::string& to) {
  return ::rename(from.c_str(), to.c_str()) == 0 ? Status::Ok() : SystemError("rename", from);
}

Status RemoveFile(const std::string& path) {
  return ::unlink(path.c_str()) == 0 ? Status::Ok() : SystemError("remove", path);
}

bool PathExists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

Status CreateFolder(const std::string& path) {
  if (PathExists(path)) return Status::Ok();
  const std::string parent = FolderOf(path);
  SCORIA_TRY(CreateFolder(parent));
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) return SystemError("create", path);
  return SyncFolder(parent);
}

Status RemoveFolder(const std::string& path) {
  std::error_code code;
  fs::remove_all(path, code);
  return code ? Failure("remove", path, code) : Status::Ok();
}

Status SyncFolder(const std::string& path) {
  SCORIA_ASSIGN(const File folder, File::Open(path, O_RDONLY | O_DIRECTORY));
  return ::fsync(folder.descriptor()) == 0 ? Status::Ok() : SystemError("sync", path);
}

Result<std::vector<std::string>> ListFolder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code code;
  for (fs::directory_iterator item(path, code); !code && item != fs::directory_iterator(); item.increment(code)) {
    names.push_back(item->path().filename());
  }
  if (code) return Failure("list", path, code);
  return names;
}

}  // namespace scoria
