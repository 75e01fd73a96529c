#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/base/background_task.h"
#include "engine/base/options.h"
#include "engine/journal/segment_pool.h"
#include "engine/journal/segment_writer.h"

namespace scoria {

// The log of committed transactions. All threads append to one open group; one thread writes and syncs a group while
// the next fills. A record's position is the stream's length just after it. Threading: thread-safe.
class Journal {
 public:
  // Asks for a call, on the journal's thread, when a position has been acknowledged.
  struct Listener {
    static constexpr uint64_t kNothing = std::numeric_limits<uint64_t>::max();

    std::atomic<uint64_t> wanted{kNothing};
    std::function<void()> wake;
  };

  Journal(const std::string& folder, uint64_t history_id, const EngineOptions& options);
  ~Journal();

  // Goes on from `position` in a new segment, whose number it returns. Call RetireBelow before the first Append.
  Result<uint64_t> Start(uint64_t position);

  // Never waits. Returns kThrottled, or the reason why the disk has none, if no room is ready. It may take `record`.
  Result<uint64_t> Append(std::string& record);
  Status WaitForRoom(size_t record_bytes);
  // Has the open group written now. Whoever appends calls this, once for as many records as it can.
  void Flush();

  uint64_t tail() const { return tail_.load(std::memory_order_acquire); }
  // Up to here the sync policy is met, and results may be shown.
  uint64_t acknowledged() const { return acknowledged_; }
  uint64_t sync_count() const { return writer_.sync_count(); }
  void AddListener(Listener* listener);
  void RemoveListener(Listener* listener);

  // Waits until `position` is on disk, whatever the policy. Returns the segment from which to replay what follows.
  Result<uint64_t> SyncThrough(uint64_t position);
  void RetireBelow(uint64_t segment);
  void SetSyncPolicy(SyncPolicy policy) { policy_ = policy; }

 private:
  bool HasRoom(size_t record_bytes);
  void OnSegments(const Result<uint64_t>& last_ready);
  void Run();
  void WriteGroup(std::unique_lock<std::mutex>& lock);
  void Fail(const Status& failure);
  void EverySecond();

  const size_t segment_bytes_;
  const std::function<int64_t()> clock_ms_;
  const std::function<void(const Status&)> on_failure_;
  std::atomic<SyncPolicy> policy_;
  SegmentWriter writer_;

  alignas(64) std::mutex mutex_;
  std::string open_group_;
  std::vector<std::string> open_group_front_;  // Large records are moved here, with what came before, not copied.
  size_t unwritten_bytes_ = 0;                 // Frame headers included.
  std::atomic<uint64_t> tail_{0};
  uint64_t segment_ = 0;
  size_t segment_room_ = 0;
  uint64_t last_ready_segment_ = 0;
  Status no_more_segments_;
  Status failure_;
  bool seal_wanted_ = false;
  bool stopping_ = false;
  std::condition_variable work_;
  std::condition_variable progress_;

  alignas(64) std::atomic<uint64_t> acknowledged_{0};
  std::atomic<bool> writer_idle_{false};
  std::string written_group_;
  uint64_t sealed_ = 0;

  std::mutex listeners_mutex_;
  std::vector<Listener*> listeners_;

  SegmentPool segments_;
  BackgroundTask ticker_;
  std::thread thread_;
};

}  // namespace scoria
