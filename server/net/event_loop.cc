#include "server/net/event_loop.h"

#include <pthread.h>

#include <algorithm>

#include "engine/runtime/engine.h"
#include "server/config/live_config.h"
#include "server/net/connection.h"

namespace scoria {
namespace {

constexpr size_t kSpareBuffers = 32;
constexpr size_t kLargestSpareBytes = 64 << 10;
constexpr uint64_t kStopGraceMs = 500;
// A key passes from client to client through such tasks, each of which leads to the next.
constexpr int kRoundsOfOwnTasks = 64;

thread_local const EventLoop* loop_of_this_thread = nullptr;

template <typename Handle>
EventLoop& LoopOf(const Handle* handle) {
  return *static_cast<EventLoop*>(handle->loop->data);
}

}  // namespace

EventLoop::EventLoop(ServerState& server, int index)
    : server_(server),
      counters_(server.stats.loop(index)),
      call_(server),
      acknowledgements_(server.engine.core(), [this] { uv_async_send(&wake_); }) {
  RefreshConfig();
  counters_.SampleRates(SteadyMs());
  uv_loop_init(&uv_);
  uv_.data = this;
  uv_async_init(&uv_, &wake_, [](uv_async_t* handle) { LoopOf(handle).RunPosted(); });
  uv_prepare_init(&uv_, &before_waiting_);
  uv_prepare_start(&before_waiting_, [](uv_prepare_t* handle) { LoopOf(handle).BeforeWaiting(); });
  uv_timer_init(&uv_, &later_);
  uv_timer_init(&uv_, &every_second_);
  uv_timer_init(&uv_, &next_timeout_);
  uv_timer_start(
      &every_second_, [](uv_timer_t* handle) { LoopOf(handle).EverySecond(); }, 1000, 1000);
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "loop");
    loop_of_this_thread = this;
    uv_run(&uv_, UV_RUN_DEFAULT);
  });
}

EventLoop::~EventLoop() {
  thread_.join();
  acknowledgements_.Stop();
  while (threads_posting_ > 0) std::this_thread::yield();
  uv_walk(
      &uv_, [](uv_handle_t* handle, void* /*argument*/) { uv_close(handle, nullptr); }, nullptr);
  uv_run(&uv_, UV_RUN_DEFAULT);
  uv_loop_close(&uv_);
}

void EventLoop::Adopt(const Accepted& accepted) {
  Post([this, accepted] {
    RefreshConfig();
    Connection::Start(*this, accepted);
  });
}

void EventLoop::Stop() {
  Post([this] {
    is_stopping_ = true;
    ForEachConnection([](Connection& connection) { connection.Finish(); });
    uv_timer_start(
        &every_second_,
        [](uv_timer_t* handle) {
          LoopOf(handle).ForEachConnection([](Connection& connection) { connection.Close(); });
        },
        kStopGraceMs, 0);
    if (connections_.empty()) uv_stop(&uv_);
  });
}

void EventLoop::ResumeSoon(Connection* connection) {
  PostFromAnywhere([connection] { connection->Resume(); });
}

void EventLoop::ResumeAfterOthers(Connection* connection) {
  Post([connection] { connection->Resume(); });
}

void EventLoop::WakeSoon(Connection* connection) {
  // If a new connection has its address, a needless wake does no harm.
  PostFromAnywhere([this, connection] {
    if (connections_.contains(connection)) connection->OnWake();
  });
}

void EventLoop::SetTimeout(Connection* connection, uint64_t time_ms) {
  const auto added = timeouts_.emplace(time_ms, connection).first;
  if (added == timeouts_.begin()) StartTimeoutTimer();
}

void EventLoop::StartTimeoutTimer() {
  const auto time_out = [](uv_timer_t* handle) {
    EventLoop& loop = LoopOf(handle);
    while (!loop.timeouts_.empty() && loop.timeouts_.begin()->first <= uv_now(handle->loop))
      loop.timeouts_.extract(loop.timeouts_.begin()).value().second->TimeOut();
    if (!loop.timeouts_.empty()) loop.StartTimeoutTimer();
  };
  const uint64_t time_ms = timeouts_.begin()->first;
  uv_timer_start(&next_timeout_, time_out, time_ms - std::min(time_ms, uv_now(&uv_)), 0);
}

void EventLoop::ResumeLater(Connection* connection) {
  to_resume_later_.push_back(connection);
  if (to_resume_later_.size() > 1) return;
  const auto resume_all = [](uv_timer_t* handle) {
    // Not from here: libuv runs a timer that is set again by its callback before it polls, if it is due by then.
    EventLoop& loop = LoopOf(handle);
    for (Connection* parked : std::exchange(loop.to_resume_later_, {})) loop.ResumeAfterOthers(parked);
  };
  uv_timer_start(&later_, resume_all, 1, 0);
}

void EventLoop::Post(std::function<void()> task) {
  ++threads_posting_;
  bool was_empty = false;
  {
    const std::lock_guard lock(posted_mutex_);
    was_empty = posted_.empty();
    posted_.push_back(std::move(task));
  }
  if (was_empty) uv_async_send(&wake_);
  --threads_posting_;
}

// On the loop's own thread it needs no lock and no system call.
void EventLoop::PostFromAnywhere(std::function<void()> task) {
  loop_of_this_thread == this ? own_tasks_.push_back(std::move(task)) : Post(std::move(task));
}

void EventLoop::RunOwnTasks() {
  for (int round = 0; round < kRoundsOfOwnTasks && !own_tasks_.empty(); ++round) {
    running_.swap(own_tasks_);
    for (const std::function<void()>& task : running_) task();
    running_.clear();
  }
}

void EventLoop::RunPosted() {
  {
    const std::lock_guard lock(posted_mutex_);
    running_.swap(posted_);
  }
  for (const std::function<void()>& task : running_) task();
  running_.clear();
}

void EventLoop::AwaitJournal(Connection* connection, uint64_t position) {
  journal_waiters_.push_back({connection, position});
}

// All that this turn of the loop committed joins one journal group.
void EventLoop::BeforeWaiting() {
  RunOwnTasks();
  if (!journal_waiters_.empty()) ReleaseReplies();
  server_.engine.EndBatch();
  if (!own_tasks_.empty()) uv_async_send(&wake_);
}

void EventLoop::ReleaseReplies() {
  const uint64_t acknowledged = acknowledgements_.position();
  std::erase_if(journal_waiters_, [&](const JournalWaiter& waiter) {
    if (waiter.position <= acknowledged) released_.push_back(waiter);
    return waiter.position <= acknowledged;
  });
  for (const JournalWaiter& waiter : released_) waiter.connection->OnAcknowledged();
  released_.clear();
  uint64_t wanted = UINT64_MAX;
  for (const JournalWaiter& waiter : journal_waiters_) wanted = std::min(wanted, waiter.position);
  acknowledgements_.WakeAt(wanted);
}

void EventLoop::Remove(Connection* connection) {
  connections_.erase(connection);
  std::erase_if(journal_waiters_,
                [connection](const JournalWaiter& waiter) { return waiter.connection == connection; });
  if (is_stopping_ && connections_.empty()) uv_stop(&uv_);
}

void EventLoop::EverySecond() {
  counters_.SampleRates(SteadyMs());
  RefreshConfig();
  if (config_->timeout_seconds == 0 && config_->tls_port == 0 && server_.input_memory.bytes == 0) return;
  ForEachConnection([](Connection& connection) { connection.CloseIfIdle(); });
}

// The action may close connections, as they are deleted only later.
void EventLoop::ForEachConnection(const std::function<void(Connection&)>& action) {
  for (Connection* connection : connections_) action(*connection);
}

void EventLoop::RefreshConfig() {
  const uint64_t version = server_.config.version();
  if (std::exchange(config_version_, version) != version) config_ = server_.config.Get();
}

void EventLoop::LendBuffer(std::string& empty) {
  if (spare_buffers_.empty() || empty.capacity() > std::string().capacity()) return;
  empty.swap(spare_buffers_.back());
  spare_buffers_.pop_back();
}

void EventLoop::TakeBackBuffer(std::string& empty) {
  std::string buffer;
  buffer.swap(empty);
  if (spare_buffers_.size() < kSpareBuffers && buffer.capacity() <= kLargestSpareBytes)
    spare_buffers_.push_back(std::move(buffer));
}

}  // namespace scoria
