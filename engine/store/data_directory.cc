#include "engine/store/data_directory.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "encoding/bytes/hash.h"
#include "encoding/bytes/integers.h"
#include "engine/base/random.h"
#include "manifest.pb.h"

namespace scoria {
namespace {

constexpr size_t kChecksumBytes = 8;

}  // namespace

Result<DataDirectory> DataDirectory::Open(const std::string& path) {
  DataDirectory directory;
  directory.path_ = path;
  SCORIA_TRY(CreateFolder(path));
  SCORIA_ASSIGN(directory.lock_, File::Open(path, O_RDONLY | O_DIRECTORY));
  if (::flock(directory.lock_.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return SystemError("lock", path);
    return Status(Error::kIo, "the data directory " + path + " is in use by another process");
  }
  SCORIA_TRY(PathExists(directory.manifest_path()) ? directory.ReadManifest() : directory.Create());
  if (directory.is_new()) {
    // An earlier attempt to create it may have been cut short.
    SCORIA_TRY(RemoveFolder(directory.store_folder()));
    SCORIA_TRY(RemoveFolder(directory.journal_folder()));
    SCORIA_TRY(CreateFolder(directory.store_folder()));
    SCORIA_TRY(CreateFolder(directory.journal_folder()));
  }
  SCORIA_TRY(RemoveFolder(directory.scratch_folder()));
  SCORIA_TRY(CreateFolder(directory.scratch_folder()));
  return directory;
}

Status DataDirectory::MarkComplete() {
  complete_ = true;
  return WriteManifest();
}

Status DataDirectory::Create() {
  for (const std::string& folder : {store_folder(), journal_folder(), scratch_folder()}) {
    if (PathExists(folder)) return {Error::kDamaged, manifest_path() + " is missing, though " + folder + " exists"};
  }
  history_id_ = RandomSeed();
  hash_seed_ = RandomSeed();
  return WriteManifest();
}

Status DataDirectory::ReadManifest() {
  SCORIA_ASSIGN(const std::string contents, ReadWholeFile(manifest_path()));
  std::string_view in = contents;
  const std::string_view message = encoding::TakeBytes(in, in.size() - kChecksumBytes);
  proto::Manifest manifest;
  if (encoding::TakeFixed(in, kChecksumBytes) != encoding::Hash(message, 0) ||
      !manifest.ParseFromArray(message.data(), static_cast<int>(message.size()))) {
    return {Error::kDamaged, manifest_path() + " is damaged"};
  }
  if (manifest.format_version() > kFormatVersion) {
    return Status::Invalid("the data directory " + path_ + " has format version " +
                           std::to_string(manifest.format_version()) + ", newer than the " +
                           std::to_string(kFormatVersion) + " that this release reads: use a later release");
  }
  complete_ = manifest.complete();
  history_id_ = manifest.history_id();
  hash_seed_ = manifest.hash_seed();
  return Status::Ok();
}

Status DataDirectory::WriteManifest() const {
  proto::Manifest manifest;
  manifest.set_format_version(kFormatVersion);
  manifest.set_complete(complete_);
  manifest.set_history_id(history_id_);
  manifest.set_hash_seed(hash_seed_);
  std::string contents = manifest.SerializeAsString();
  encoding::PutFixed(contents, encoding::Hash(contents, 0), kChecksumBytes);
  return ReplaceFileDurably(manifest_path(), contents);
}

}  // namespace scoria
