#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>

#include "engine/base/file.h"

namespace scoria {

// Lays the journal's stream into segment files that exist already, as frames.
// Threading: one thread calls Start, Write, segment and offset. Any thread may call the rest.
class SegmentWriter {
 public:
  SegmentWriter(std::string folder, size_t segment_bytes, uint64_t history_id)
      : folder_(std::move(folder)), segment_bytes_(segment_bytes), history_id_(history_id) {}

  Status Start(uint64_t segment, uint64_t position);
  // With no bytes, writes a frame that only notes how far the journal is synced.
  Status Write(std::string_view bytes, int64_t time_ms);
  Status Sync(bool even_empty_frames = false);

  uint64_t segment() const { return segment_; }
  size_t offset() const { return offset_; }
  uint64_t written() const { return written_; }
  uint64_t synced() const { return synced_; }
  uint64_t sync_count() const { return sync_count_; }

  // The segment at which to start reading for a position that has been written. Later calls pass no lower position.
  uint64_t SegmentOf(uint64_t position);

 private:
  struct SegmentStart {
    uint64_t segment;
    uint64_t position;
  };

  Status OpenSegment(uint64_t segment);

  const std::string folder_;
  const size_t segment_bytes_;
  const uint64_t history_id_;

  uint64_t segment_ = 0;
  uint64_t tag_ = 0;
  size_t offset_ = 0;
  std::string last_block_;  // What the file holds between the last block boundary and `offset_`.
  std::atomic<uint64_t> written_{0};
  std::atomic<uint64_t> synced_{0};
  std::atomic<uint64_t> sync_count_{0};

  // Syncs take turns, since the kernel reports a failure to only one of them. This also guards changes to the rest.
  std::mutex sync_mutex_;
  Status sync_failure_;
  File file_;
  std::deque<SegmentStart> starts_;
};

}  // namespace scoria
