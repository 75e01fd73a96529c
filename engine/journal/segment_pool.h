#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/base/background_task.h"
#include "engine/base/status.h"

namespace scoria {

std::string SegmentPath(const std::string& folder, uint64_t segment);
// The numbers of the segment files in a folder, ascending.
Result<std::vector<uint64_t>> ListSegments(const std::string& folder);

// Keeps segment files ready ahead of the journal's writer. They are written in full beforehand, so a sync has no
// metadata to update and a full disk is noticed before a commit. Old segments are renamed and used again.
// Threading: thread-safe.
class SegmentPool {
 public:
  // Called on the pool's thread with the highest segment that is ready, or with the reason why no more can be made.
  using Report = std::function<void(const Result<uint64_t>& last_ready)>;

  SegmentPool(std::string folder, size_t segment_bytes, Report report);

  // Makes a segment above all that exist, and returns its number. No more follow until Want is called.
  Result<uint64_t> Start();
  // Asks for segments up to this one.
  void Want(uint64_t segment);
  // The segments below this one are no longer needed.
  void RetireBelow(uint64_t segment);

 private:
  void Step();
  Status Supply();
  Status Create(uint64_t segment) const;

  const std::string folder_;
  const size_t segment_bytes_;
  const Report report_;
  std::atomic<uint64_t> wanted_{0};
  std::atomic<uint64_t> first_needed_{0};
  uint64_t last_ready_ = 0;
  std::vector<uint64_t> earlier_runs_;  // Segments that Start found, which may be of another size.
  uint64_t oldest_ = 0;
  BackgroundTask task_;
};

}  // namespace scoria
