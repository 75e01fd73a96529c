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

template <typename Handle>
EventLoop& LoopOf(const Handle* handle) {
  return *static_cast<EventLoop*>(handle->loop->data);
}

}  // namespace

EventLoop::EventLoop(ServerState& server, int index)
    : server_(server),
      counters_(server.loop_counters[index]),
      transaction_(server.engine.core()),
      acknowledgements_(server.engine.core(), [this] { uv_async_send(&wake_); }) {
  RefreshConfig();
  uv_loop_init(&uv_);
  uv_.data = this;
  uv_async_init(&uv_, &wake_, [](uv_async_t* handle) { LoopOf(handle).RunPosted(); });
  uv_prepare_init(&uv_, &before_waiting_);
  uv_prepare_start(&before_waiting_, [](uv_prepare_t* handle) { LoopOf(handle).BeforeWaiting(); });
  uv_timer_init(&uv_, &later_);
  uv_timer_init(&uv_, &every_second_);
  uv_timer_start(
      &every_second_, [](uv_timer_t* handle) { LoopOf(handle).EverySecond(); }, 1000, 1000);
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "loop");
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

void EventLoop::Adopt(int socket, bool is_tcp) {
  Post([this, socket, is_tcp] {
    RefreshConfig();
    Connection::Start(*this, socket, is_tcp);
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
  Post([connection] { connection->Resume(); });
}

void EventLoop::ResumeLater(Connection* connection) {
  to_resume_later_.push_back(connection);
  if (to_resume_later_.size() > 1) return;
  const auto resume_all = [](uv_timer_t* handle) {
    // Not from here: libuv runs a timer that is set again by its callback before it polls, if it is due by then.
    EventLoop& loop = LoopOf(handle);
    for (Connection* parked : std::exchange(loop.to_resume_later_, {})) loop.ResumeSoon(parked);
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
  if (!journal_waiters_.empty()) ReleaseReplies();
  server_.engine.EndBatch();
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
  RefreshConfig();
  const uint64_t timeout_ms = uint64_t{1000} * config_->timeout_seconds;
  if (timeout_ms == 0 || uv_now(&uv_) < timeout_ms) return;
  ForEachConnection([&](Connection& connection) { connection.CloseIfIdleSince(uv_now(&uv_) - timeout_ms); });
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
  if (spare_buffers_.empty()) return;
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
