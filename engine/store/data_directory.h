#pragma once

#include <cstdint>
#include <string>

#include "engine/base/file.h"
#include "engine/base/status.h"

namespace scoria {

inline constexpr uint32_t kFormatVersion = 1;

// The layout of a data directory, its manifest, and the lock that keeps a second process out.
class DataDirectory {
 public:
  static Result<DataDirectory> Open(const std::string& path);

  // True if the directory holds no data yet. Whoever fills it calls MarkComplete.
  bool is_new() const { return !complete_; }
  Status MarkComplete();

  uint64_t history_id() const { return history_id_; }
  uint64_t hash_seed() const { return hash_seed_; }

  std::string store_folder() const { return path_ + "/store"; }
  std::string journal_folder() const { return path_ + "/journal"; }
  // Emptied at every start.
  std::string scratch_folder() const { return path_ + "/scratch"; }

 private:
  std::string manifest_path() const { return path_ + "/scoria.manifest"; }
  Status ReadManifest();
  Status WriteManifest() const;
  Status Create();

  std::string path_;
  File lock_;
  bool complete_ = false;
  uint64_t history_id_ = 0;
  uint64_t hash_seed_ = 0;
};

}  // namespace scoria
