#pragma once

#include <uv.h>

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

#include "engine/runtime/acknowledgements.h"
#include "server/dispatch/call.h"
#include "server/net/accepted.h"

namespace scoria {

class Connection;

// A thread that serves connections, and never waits for the disk, a key or a long command.
// Threading: methods belong to that thread unless they say otherwise.
class EventLoop {
 public:
  EventLoop(ServerState& server, int index);
  // Waits for the thread, after Stop.
  ~EventLoop();

  // Any thread may call these five.
  void Adopt(const Accepted& accepted);
  // Lets connections send their last replies, briefly, then closes them.
  void Stop();
  void ResumeSoon(Connection* connection);
  // The same, but others that have requests waiting go first.
  void ResumeAfterOthers(Connection* connection);
  // The connection may be gone by then.
  void WakeSoon(Connection* connection);

  // In about a millisecond.
  void ResumeLater(Connection* connection);
  // Ends its blocked command, or its wait for a pause to end, at a time of the loop's clock, unless that is called off
  // first.
  void SetTimeout(Connection* connection, uint64_t time_ms);
  void CallOffTimeout(Connection* connection, uint64_t time_ms) { timeouts_.erase({time_ms, connection}); }
  void AwaitJournal(Connection* connection, uint64_t position);
  uint64_t acknowledged_position() const { return acknowledgements_.position(); }

  void Add(Connection* connection) { connections_.insert(connection); }
  void Remove(Connection* connection);

  uv_loop_t* uv() { return &uv_; }
  ServerState& server() const { return server_; }
  LoopCounters& counters() const { return counters_; }
  Call& call() { return call_; }

  void RefreshConfig();
  const Config& config() const { return *config_; }
  size_t max_request_bytes() const { return std::min(config_->maxmemory_bytes / 8, config_->max_request_bytes); }
  // For the large requests of all connections together.
  size_t input_budget_bytes() const { return config_->maxmemory_bytes / 4; }

  // Connections share buffers, so that idle ones hold none.
  uv_buf_t read_buffer() { return {read_buffer_.data(), read_buffer_.size()}; }
  void LendBuffer(std::string& empty);
  void TakeBackBuffer(std::string& empty);

 private:
  struct JournalWaiter {
    Connection* connection;
    uint64_t position;
  };

  void Post(std::function<void()> task);
  void PostFromAnywhere(std::function<void()> task);
  void RunPosted();
  void RunOwnTasks();
  void StartTimeoutTimer();
  void BeforeWaiting();
  void ReleaseReplies();
  void EverySecond();
  void ForEachConnection(const std::function<void(Connection&)>& action);

  ServerState& server_;
  LoopCounters& counters_;
  uv_loop_t uv_{};
  uv_async_t wake_{};
  uv_prepare_t before_waiting_{};
  uv_timer_t later_{};
  uv_timer_t every_second_{};
  uv_timer_t next_timeout_{};

  std::mutex posted_mutex_;
  std::vector<std::function<void()>> posted_;
  std::atomic<int> threads_posting_{0};
  std::vector<std::function<void()>> own_tasks_;  // Posted by the loop's own thread.
  std::vector<std::function<void()>> running_;

  std::shared_ptr<const Config> config_;
  uint64_t config_version_ = 0;
  Call call_;
  Acknowledgements acknowledgements_;

  std::unordered_set<Connection*> connections_;
  std::vector<JournalWaiter> journal_waiters_;
  std::vector<JournalWaiter> released_;
  std::vector<Connection*> to_resume_later_;
  std::set<std::pair<uint64_t, Connection*>> timeouts_;
  std::vector<std::string> spare_buffers_;
  std::array<char, 64 << 10> read_buffer_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace scoria
