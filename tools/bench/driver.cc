#include "tools/bench/driver.h"

#include <uv.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "tools/bench/failure.h"
#include "tools/bench/reply_skimmer.h"

namespace scoria::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLongestSilence{120};
constexpr uint64_t kWatchdogPeriodMs = 200;
constexpr size_t kReadBufferBytes = 256 << 10;

void Check(int status, std::string_view action) {
  if (status < 0) Fail("cannot {}: {}", action, uv_strerror(status));
}

struct Connection {
  uv_pipe_t handle;  // libuv's pipe wraps any connected stream socket, TCP included.
  size_t number = 0;
  bool is_subscriber = false;
  CommandQueue queue;
  ReplySkimmer skimmer;
  size_t sent = 0;
  size_t answered = 0;
  Clock::time_point sent_at;

  uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&handle); }
};

// The part of a batch that the socket would not take at once.
struct DelayedWrite {
  uv_write_t request;
  std::string bytes;
};

void Write(uv_stream_t* stream, std::string_view bytes) {
  uv_buf_t buffer = {.base = const_cast<char*>(bytes.data()), .len = bytes.size()};
  const int written = uv_try_write(stream, &buffer, 1);
  if (written != UV_EAGAIN) {
    Check(written, "send");
    bytes.remove_prefix(written);
  }
  if (bytes.empty()) return;

  auto rest = std::make_unique<DelayedWrite>();
  rest->bytes = bytes;
  buffer = {.base = rest->bytes.data(), .len = rest->bytes.size()};
  // A write that fails later has lost its connection, which the reading side reports.
  const auto on_written = [](uv_write_t* request, int) { delete static_cast<DelayedWrite*>(request->data); };
  uv_write_t* request = &rest->request;
  Check(uv_write(request, stream, &buffer, 1, on_written), "send");
  request->data = rest.release();
}

class Driver {
 public:
  Driver(size_t depth, const CommandSource& source, Seconds limit) : depth_(depth), source_(source), limit_(limit) {
    Check(uv_loop_init(&loop_), "start the event loop");
    loop_.data = this;
  }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  ~Driver() {
    const auto close = [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); };
    uv_walk(&loop_, close, nullptr);
    while (uv_loop_close(&loop_) == UV_EBUSY) uv_run(&loop_, UV_RUN_DEFAULT);
  }

  // With a `channel`, it is a subscriber. Those come last.
  void Connect(const Endpoint& endpoint, const char* channel = nullptr) {
    Client client(endpoint);
    client.Call(channel == nullptr ? "PING" : "SUBSCRIBE", channel);  // Once it answers, the server has accepted it.
    Connection& connection = connections_.emplace_back();
    connection.is_subscriber = channel != nullptr;
    ++(connection.is_subscriber ? subscribers_ : busy_connections_);
    connection.number = connections_.size() - 1;
    Check(uv_pipe_init(&loop_, &connection.handle, 0), "set up a connection");
    connection.handle.data = &connection;
    Check(uv_pipe_open(&connection.handle, std::move(client).ReleaseSocket()), "set up a connection");
    Check(uv_read_start(connection.stream(), LendBuffer, OnRead), "set up a connection");
  }

  Timings Run() && {
    uv_timer_init(&loop_, &watchdog_);
    uv_timer_start(&watchdog_, OnWatchdog, kWatchdogPeriodMs, kWatchdogPeriodMs);
    started_at_ = now_ = Clock::now();
    for (Connection& connection : connections_) {
      if (!connection.is_subscriber) SendBatch(connection);
    }
    if (busy_connections_ > 0) uv_run(&loop_, UV_RUN_DEFAULT);
    if (failure_) std::rethrow_exception(failure_);
    return {.elapsed = now_ - started_at_, .latency_ns = std::move(latency_ns_)};
  }

 private:
  // Exceptions must not unwind through libuv's C frames.
  template <typename Action>
  static void Guarded(uv_loop_t* loop, Action action) {
    auto& driver = *static_cast<Driver*>(loop->data);
    try {
      if (!driver.failure_) action(driver);
    } catch (...) {
      driver.failure_ = std::current_exception();
      uv_stop(loop);
    }
  }

  static void LendBuffer(uv_handle_t* handle, size_t /*suggested_size*/, uv_buf_t* buffer) {
    std::vector<char>& bytes = static_cast<Driver*>(handle->loop->data)->read_buffer_;
    *buffer = {.base = bytes.data(), .len = bytes.size()};
  }

  static void OnRead(uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
    if (size == 0) return;
    Guarded(stream->loop, [&](Driver& driver) {
      Check(static_cast<int>(size), "read from the server");
      driver.Receive(*static_cast<Connection*>(stream->data), {buffer->base, static_cast<size_t>(size)});
    });
  }

  static void OnWatchdog(uv_timer_t* timer) {
    Guarded(timer->loop, [](Driver& driver) {
      FailIfInterrupted();
      if (Clock::now() - driver.now_ > kLongestSilence) Fail("no reply for {} seconds", kLongestSilence.count());
    });
  }

  void Receive(Connection& connection, std::string_view input) {
    now_ = Clock::now();
    if (connection.is_subscriber) {
      while (connection.skimmer.Next(input)) ++messages_;
      return StopIfDone();
    }
    const size_t answered_before = connection.answered;
    while (!input.empty()) {
      if (connection.answered == connection.sent) Fail("the server sent more replies than it got commands");
      const std::optional<int64_t> size = connection.skimmer.Next(input);
      if (!size) break;
      const CommandQueue::Entry& command = connection.queue[connection.answered++];
      if (*size < command.min_reply_size) {
        Fail("data is missing: {} returned {} where a size of at least {} was expected", command.name,
             *size == ReplySkimmer::kNil ? "nil" : fmt::format("a size of {}", *size), command.min_reply_size);
      }
    }
    latency_ns_.Add(std::chrono::nanoseconds(now_ - connection.sent_at).count(), connection.answered - answered_before);
    if (connection.answered == connection.sent) SendBatch(connection);
  }

  // An operation's commands may straddle two batches, so depth 1 is truly unpipelined.
  void SendBatch(Connection& connection) {
    CommandQueue& queue = connection.queue;
    queue.DropFirst(connection.sent);
    bool has_more = now_ - started_at_ < limit_;
    while (has_more && queue.size() < depth_) has_more = source_(connection.number, queue);
    connection.sent = std::min(queue.size(), depth_);
    connection.answered = 0;
    if (connection.sent > 0) {
      connection.sent_at = Clock::now();
      Write(connection.stream(), queue.BytesOfFirst(connection.sent));
    } else {
      --busy_connections_;
      StopIfDone();
    }
  }

  void StopIfDone() {
    if (busy_connections_ == 0 && messages_ >= subscribers_ * latency_ns_.count()) uv_stop(&loop_);
  }

  const size_t depth_;
  const CommandSource& source_;
  const Seconds limit_;

  uv_loop_t loop_{};
  uv_timer_t watchdog_{};
  std::deque<Connection> connections_;  // libuv holds their addresses.
  std::vector<char> read_buffer_ = std::vector<char>(kReadBufferBytes);
  size_t busy_connections_ = 0;
  size_t subscribers_ = 0;
  uint64_t messages_ = 0;
  std::exception_ptr failure_;

  Clock::time_point started_at_;
  Clock::time_point now_;  // As of the latest read.
  Histogram latency_ns_;
};

}  // namespace

Timings Drive(const Endpoint& endpoint, const Traffic& traffic, const CommandSource& source, Seconds limit,
              const Audience& audience) {
  Driver driver(traffic.depth, source, limit);
  for (size_t count = 0; count < traffic.connections; ++count) driver.Connect(endpoint);
  for (size_t count = 0; count < audience.subscribers; ++count) driver.Connect(endpoint, audience.channel);
  return std::move(driver).Run();
}

}  // namespace scoria::bench
