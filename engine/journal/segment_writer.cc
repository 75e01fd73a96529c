#include "engine/journal/segment_writer.h"

#include <fcntl.h>

#include <algorithm>

#include "encoding/journal/frame.h"
#include "engine/journal/segment_pool.h"

namespace scoria {
namespace {

constexpr size_t kBlockBytes = 4096;

}  // namespace

Status SegmentWriter::Start(uint64_t segment, uint64_t position) {
  written_ = synced_ = position;
  return OpenSegment(segment);
}

Status SegmentWriter::Write(std::string_view bytes, int64_t time_ms) {
  do {
    if (segment_bytes_ - offset_ <= encoding::kFrameHeaderBytes) {
      // Recovery would stop at a last frame that was lost, even an empty one, and miss the next segment.
      SCORIA_TRY(Sync(/*even_empty_frames=*/true));
      file_.DropCachedPages();
      SCORIA_TRY(OpenSegment(segment_ + 1));
    }
    const std::string_view payload = bytes.substr(0, segment_bytes_ - offset_ - encoding::kFrameHeaderBytes);
    const size_t block_start = offset_ - last_block_.size();
    encoding::AppendFrame(last_block_, tag_, {written_, synced_, static_cast<uint64_t>(time_ms), payload});
    const size_t filled = last_block_.size();
    // A write of whole blocks spares the kernel from reading the old ones first.
    last_block_.resize(std::min((filled + kBlockBytes - 1) / kBlockBytes * kBlockBytes, segment_bytes_ - block_start));
    SCORIA_TRY(file_.WriteAt(block_start, last_block_));
    last_block_.resize(filled);
    last_block_.erase(0, filled / kBlockBytes * kBlockBytes);
    offset_ = block_start + filled;
    written_ += payload.size();
    bytes.remove_prefix(payload.size());
  } while (!bytes.empty());
  if (last_block_.capacity() > (1 << 20)) last_block_.shrink_to_fit();
  return Status::Ok();
}

Status SegmentWriter::Sync(bool even_empty_frames) {
  const std::lock_guard lock(sync_mutex_);
  SCORIA_TRY(sync_failure_);
  const uint64_t position = written_;
  if (position == synced_ && !even_empty_frames) return Status::Ok();
  sync_failure_ = file_.SyncData();
  SCORIA_TRY(sync_failure_);
  synced_ = position;
  ++sync_count_;
  return Status::Ok();
}

uint64_t SegmentWriter::SegmentOf(uint64_t position) {
  const std::lock_guard lock(sync_mutex_);
  while (starts_.size() > 1 && starts_[1].position < position) starts_.pop_front();
  return starts_.front().segment;
}

Status SegmentWriter::OpenSegment(uint64_t segment) {
  SCORIA_ASSIGN(File file, File::Open(SegmentPath(folder_, segment), O_WRONLY));
  const std::lock_guard lock(sync_mutex_);
  file_ = std::move(file);
  starts_.push_back({segment, written_});
  segment_ = segment;
  tag_ = encoding::SegmentTag(history_id_, segment);
  offset_ = 0;
  last_block_.clear();
  return Status::Ok();
}

}  // namespace scoria
