#include "engine/journal/journal.h"

#include <pthread.h>

#include "encoding/journal/frame.h"

namespace scoria {
namespace {

using encoding::kFrameHeaderBytes;

constexpr size_t kLargeRecordBytes = 256 << 10;
constexpr uint64_t kSpareSegments = 2;
// The header of a frame that is split, and an end too short for a frame.
constexpr size_t kSegmentWaste = 2 * kFrameHeaderBytes + 1;

}  // namespace

Journal::Journal(const std::string& folder, uint64_t history_id, const EngineOptions& options)
    : segment_bytes_(options.journal_segment_bytes),
      clock_ms_(options.clock_ms),
      on_failure_(options.on_failure),
      policy_(options.sync),
      writer_(folder, segment_bytes_, history_id),
      segments_(folder, segment_bytes_, [this](const Result<uint64_t>& last_ready) { OnSegments(last_ready); }) {}

Journal::~Journal() {
  ticker_.Stop();
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    work_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

Result<uint64_t> Journal::Start(uint64_t position) {
  SCORIA_ASSIGN(const uint64_t segment, segments_.Start());
  SCORIA_TRY(writer_.Start(segment, position));
  segment_ = last_ready_segment_ = segment;
  segment_room_ = segment_bytes_;
  sealed_ = acknowledged_ = tail_ = position;
  thread_ = std::thread([this] { Run(); });
  ticker_.Start("journal-sync", std::chrono::seconds(1), [this] { EverySecond(); });
  return segment;
}

Result<uint64_t> Journal::Append(std::string& record) {
  const size_t size = record.size();
  const std::lock_guard lock(mutex_);
  SCORIA_TRY(failure_);
  if (!HasRoom(size)) return no_more_segments_.ok() ? Status(Error::kThrottled) : no_more_segments_;
  if (size < kLargeRecordBytes) {
    unwritten_bytes_ += size + (open_group_.empty() ? kFrameHeaderBytes : 0);
    open_group_.append(record);
  } else {
    unwritten_bytes_ += size + kFrameHeaderBytes;
    if (!open_group_.empty()) open_group_front_.push_back(std::exchange(open_group_, {}));
    open_group_front_.push_back(std::exchange(record, {}));
  }
  const uint64_t position = tail() + size;
  tail_.store(position, std::memory_order_release);
  return position;
}

// The last ready segment is never filled, so recovery can tell the end of the journal from a missing file.
bool Journal::HasRoom(size_t record_bytes) {
  const size_t needed = unwritten_bytes_ + record_bytes + kFrameHeaderBytes + kSegmentWaste;
  const size_t usable = segment_bytes_ - kSegmentWaste;
  if (needed <= segment_room_ + (last_ready_segment_ - segment_) * usable) [[likely]]
    return true;
  segments_.Want(segment_ + needed / usable + 1);
  return false;
}

Status Journal::WaitForRoom(size_t record_bytes) {
  std::unique_lock lock(mutex_);
  while (!HasRoom(record_bytes)) {
    SCORIA_TRY(failure_);
    SCORIA_TRY(no_more_segments_);
    progress_.wait(lock);
  }
  return Status::Ok();
}

void Journal::OnSegments(const Result<uint64_t>& last_ready) {
  const std::lock_guard lock(mutex_);
  no_more_segments_ = last_ready.status();
  if (last_ready.ok()) last_ready_segment_ = *last_ready;
  progress_.notify_all();
}

void Journal::Flush() {
  // The writer says that it is idle while it holds the mutex, so a caller that appended later is sure to see it.
  if (!writer_idle_ || tail() == writer_.written() || !writer_idle_.exchange(false)) return;
  { const std::lock_guard lock(mutex_); }
  work_.notify_one();
}

void Journal::AddListener(Listener* listener) {
  const std::lock_guard lock(listeners_mutex_);
  listeners_.push_back(listener);
}

void Journal::RemoveListener(Listener* listener) {
  const std::lock_guard lock(listeners_mutex_);
  std::erase(listeners_, listener);
}

Result<uint64_t> Journal::SyncThrough(uint64_t position) {
  Flush();
  {
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&] { return acknowledged_ >= position || !failure_.ok(); });
    SCORIA_TRY(failure_);
  }
  if (Status status = writer_.Sync(); !status.ok()) {
    Fail(status);
    return status;
  }
  return writer_.SegmentOf(position);
}

void Journal::RetireBelow(uint64_t segment) {
  const std::lock_guard lock(mutex_);
  segments_.RetireBelow(segment);
  segments_.Want(segment_ + kSpareSegments);
}

void Journal::Run() {
  pthread_setname_np(pthread_self(), "journal");
  std::unique_lock lock(mutex_);
  while (failure_.ok()) {
    if (unwritten_bytes_ > 0 || seal_wanted_) {
      writer_idle_ = false;
      WriteGroup(lock);
    } else if (stopping_) {
      return;
    } else {
      writer_idle_ = true;
      work_.wait(lock);
    }
  }
}

void Journal::WriteGroup(std::unique_lock<std::mutex>& lock) {
  // A frame that follows a sync is what lets recovery tell damage before it from a torn write. When no more
  // records come, an empty frame does that.
  const bool seal =
      std::exchange(seal_wanted_, false) && unwritten_bytes_ == 0 && writer_.synced() > sealed_ && HasRoom(0);
  if (seal) unwritten_bytes_ += kFrameHeaderBytes;
  const size_t reserved = unwritten_bytes_;
  const std::vector<std::string> front = std::exchange(open_group_front_, {});
  written_group_.swap(open_group_);
  lock.unlock();

  const Status status = [&]() -> Status {
    if (reserved == 0) return Status::Ok();
    const int64_t now_ms = clock_ms_();
    sealed_ = writer_.synced();
    for (const std::string& piece : front) SCORIA_TRY(writer_.Write(piece, now_ms));
    if (seal || !written_group_.empty()) SCORIA_TRY(writer_.Write(written_group_, now_ms));
    return policy_ == SyncPolicy::kAlways ? writer_.Sync() : Status::Ok();
  }();
  written_group_.clear();
  if (written_group_.capacity() > (1 << 20)) written_group_.shrink_to_fit();
  if (status.ok()) {
    acknowledged_ = writer_.written();
    const std::lock_guard listeners_lock(listeners_mutex_);
    for (Listener* listener : listeners_) {
      if (listener->wanted <= acknowledged_) listener->wake();
    }
  } else {
    Fail(status);
  }

  lock.lock();
  unwritten_bytes_ -= reserved;
  segment_ = writer_.segment();
  segment_room_ = segment_bytes_ - writer_.offset();
  segments_.Want(segment_ + kSpareSegments);
  progress_.notify_all();
}

void Journal::Fail(const Status& failure) {
  {
    const std::lock_guard lock(mutex_);
    if (!failure_.ok()) return;
    failure_ = failure;
    progress_.notify_all();
  }
  on_failure_(failure);
}

void Journal::EverySecond() {
  if (policy_ != SyncPolicy::kNever) {
    if (const Status status = writer_.Sync(); !status.ok()) return Fail(status);
  }
  const std::lock_guard lock(mutex_);
  seal_wanted_ = true;
  work_.notify_one();
}

}  // namespace scoria
