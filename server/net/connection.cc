#include "server/net/connection.h"

#include <poll.h>
#include <unistd.h>

#include "engine/base/log.h"
#include "engine/runtime/engine.h"
#include "server/net/endpoint.h"
#include "server/net/event_loop.h"
#include "server/net/tls.h"

namespace scoria {
namespace {

// A large request that stops arriving would keep its memory from all others.
constexpr uint64_t kStalledRequestMs = 30'000;

Connection& ConnectionOf(const uv_stream_t* stream) { return *static_cast<Connection*>(stream->data); }

}  // namespace

Connection::Connection(EventLoop& loop, int socket)
    : loop_(loop),
      session_(
          loop.server(), [this] { loop_.WakeSoon(this); }, EndpointOf(socket)),
      input_(loop.server().input_memory) {
  session_.counters = &loop.counters();
}

Connection::~Connection() {
  CallOffTimeout();
  --loop_.server().connected_clients;
  loop_.Remove(this);
}

void Connection::Start(EventLoop& loop, const Accepted& accepted) {
  const auto [socket, is_tcp, tls, refusal] = accepted;
  auto* self = new Connection(loop, socket);
  if (tls != nullptr) self->tls_ = tls->NewStream();
  self->refusal_ = refusal;
  loop.Add(self);
  self->last_active_ms_ = uv_now(loop.uv());
  is_tcp ? uv_tcp_init(loop.uv(), &self->socket_.tcp) : uv_pipe_init(loop.uv(), &self->socket_.pipe, 0);
  self->socket_.handle.data = self;
  if ((is_tcp ? uv_tcp_open(&self->socket_.tcp, socket) : uv_pipe_open(&self->socket_.pipe, socket)) != 0) {
    ::close(socket);
    return self->Close();
  }
  if (is_tcp) {
    uv_tcp_nodelay(&self->socket_.tcp, 1);
    const int seconds = loop.config().tcp_keepalive_seconds;
    if (seconds > 0) uv_tcp_keepalive(&self->socket_.tcp, 1, seconds);
  }
  self->UpdateReading();
}

std::function<void()> Connection::Resumer() {
  return [this] { loop_.ResumeSoon(this); };
}

void Connection::OnRead(ssize_t size, const char* bytes) {
  if (size == 0) return;
  if (size < 0) {
    // What has arrived still runs, as it would have in Redis.
    input_ended_ = true;
    output_failed_ |= size != UV_EOF;
    return Settle();
  }
  const std::string_view arrived(bytes, size);
  tls_ ? OnEncrypted(arrived) : OnInput(arrived);
}

void Connection::OnEncrypted(std::string_view arrived) {
  const Result<std::string_view> plain = tls_->Decrypt(arrived);
  if (!plain.ok()) {
    Log(LogLevel::kVerbose,
        "TLS failed for client " + std::to_string(session_.id()) + ": " + std::string(plain.status().message()));
    return Close();
  }
  SendEncrypted({});
  input_ended_ = tls_->has_ended();
  if (tls_->is_established() && !refusal_.empty()) {
    output_.bytes().append(std::exchange(refusal_, {}));
    output_.Hold(0);
    session_.close_after_reply = true;
  }
  plain->empty() || session_.close_after_reply ? Settle() : OnInput(*plain);
}

void Connection::OnInput(std::string_view arrived) {
  last_active_ms_ = uv_now(loop_.uv());
  Bump(loop_.counters().net_input_bytes, arrived.size());
  if (session_.close_after_reply) return;
  if (wait_ == Wait::kNothing && input_.size() == 0) {
    // The usual case: requests run straight from the loop's buffer.
    const size_t used = RunRequests(arrived);
    if (used < arrived.size()) input_.Append(arrived.substr(used));
    AfterRequests();
  } else {
    input_.Append(arrived);
    if (wait_ == Wait::kNothing) RunBuffered();
  }
  Settle();
}

void Connection::Resume() {
  const Wait waited = std::exchange(wait_, Wait::kNothing);
  is_out_of_memory_ = false;
  if (is_closing_) return DeleteIfDone();
  if (waited == Wait::kSpilledPiece) {
    // Half a reply cannot be taken back.
    if (!spilled_status_.ok()) return Close();
    output_.bytes().append(spilled_piece_);
    std::string().swap(spilled_piece_);
    if (spilled_->is_drained()) {
      output_.bytes().append(std::exchange(spilled_rest_, {}));
      spilled_.reset();
    }
    output_.Hold(spilled_position_);
    wait_ = Wait::kOutput;
  } else if (waited == Wait::kJob && !job_->is_done()) {
    wait_ = Wait::kJob;
    job_->TakeWishToPause() ? loop_.ResumeLater(this) : job_->Advance(Resumer());
  } else {
    if (waited == Wait::kJob) EndJob();
    if (wait_ == Wait::kNothing) RunBuffered();
  }
  Settle();
}

void Connection::OnWake() {
  Client& client = *session_.client;
  client.ClearWake();
  if (is_closing_) return;
  if (wait_ == Wait::kBlocked && !client.is_killed() &&
      (client.unblock() != Unblock::kNo || session_.blocked->waiter->is_offered_a_turn())) {
    // A client that has gone must take nothing with it. While its input is full, only the kernel knows.
    pollfd hang_up{.events = POLLRDHUP};
    if (!is_reading_ && uv_fileno(&socket_.handle, &hang_up.fd) == 0 && ::poll(&hang_up, 1, 0) > 0) return Close();
    wait_ = Wait::kNothing;
    RunBuffered();
  } else if (wait_ == Wait::kPaused && !client.is_killed()) {
    CallOffTimeout();
    wait_ = Wait::kNothing;
    RunBuffered();
    if (wait_ != Wait::kPaused) client.set_paused(false);
  }
  Settle();
}

void Connection::TimeOut() {
  if (wait_ == Wait::kPaused) return session_.client->Wake();
  session_.client->EndBlocking(Unblock::kTimeout);
}

void Connection::OnAcknowledged() {
  awaits_journal_ = false;
  if (!is_closing_) Settle();
}

void Connection::Finish() {
  session_.close_after_reply = true;
  if (!is_closing_) Settle();
}

// Every event ends here: send what may go, and decide what to wait for next.
void Connection::Settle() {
  Client& client = *session_.client;
  if (client.needs_attention()) [[unlikely]] {
    if (client.is_killed()) return Close();
    DeliverMail();
  }
  if ((wait_ == Wait::kBlocked || wait_ == Wait::kPaused) && (input_ended_ || session_.close_after_reply)) {
    session_.EndBlocking();
    session_.close_after_reply = true;
    wait_ = Wait::kNothing;
  }
  // A disk read is brief, and the replies so far can leave with the next ones in one system call.
  if (wait_ != Wait::kColdKey || output_.size() > kOutputLimitBytes / 2) Send();
  if (wait_ == Wait::kOutput && sending_.empty() && output_.size() < kOutputLimitBytes / 2) {
    if (output_failed_) spilled_.reset();
    if (spilled_) {
      ReadSpilledPiece();
    } else {
      wait_ = Wait::kTurn;
      loop_.ResumeAfterOthers(this);
    }
  }
  client.set_unsent_bytes(output_.size() + sending_.size());
  if (client.needs_attention() && may_deliver_mail()) client.Wake();
  const bool has_no_more_requests = wait_ == Wait::kNothing && (input_ended_ || session_.close_after_reply);
  if (has_no_more_requests && output_.size() == 0 && sending_.empty()) return Close();
  UpdateReading();
}

void Connection::Send() {
  if (!sending_.empty() || output_.size() == 0) return;
  const std::string_view ready = output_.Release(loop_.acknowledged_position());
  if (!ready.empty() && !output_failed_) {
    Bump(loop_.counters().net_output_bytes, ready.size());
    last_active_ms_ = uv_now(loop_.uv());
    tls_ ? SendEncrypted(ready) : Write(ready);
  }
  output_.DropReleased();
  if (output_.size() == 0) {
    loop_.TakeBackBuffer(output_.bytes());
  } else if (sending_.empty() && !std::exchange(awaits_journal_, true)) {
    loop_.AwaitJournal(this, output_.awaited_position());
  }
}

// With it goes whatever TLS itself has to say.
void Connection::SendEncrypted(std::string_view plain) {
  if (!plain.empty()) output_failed_ |= !tls_->Encrypt(plain);
  if (!sending_.empty() || output_failed_) return;
  if (const std::string bytes = tls_->TakeOutgoing(); !bytes.empty()) Write(bytes);
}

// Nothing else is being sent.
void Connection::Write(std::string_view bytes) {
  uv_buf_t buffer{const_cast<char*>(bytes.data()), bytes.size()};
  const int sent = uv_try_write(stream(), &buffer, 1);
  output_failed_ = sent < 0 && sent != UV_EAGAIN;
  if (output_failed_ || static_cast<size_t>(std::max(sent, 0)) == bytes.size()) return;
  sending_ = bytes.substr(std::max(sent, 0));
  buffer = {sending_.data(), sending_.size()};
  const auto on_written = [](uv_write_t* write, int status) {
    Connection& self = ConnectionOf(write->handle);
    std::string().swap(self.sending_);
    self.output_failed_ |= status != 0;
    if (self.is_closing_) return;
    if (self.tls_) self.SendEncrypted({});
    self.Settle();
  };
  output_failed_ = uv_write(&write_, stream(), &buffer, 1, on_written) != 0;
  if (output_failed_) sending_.clear();
}

void Connection::ReadSpilledPiece() {
  wait_ = Wait::kSpilledPiece;
  loop_.server().engine.RunOnWorker([this] {
    spilled_status_ = spilled_->ReadNext(spilled_piece_);
    loop_.ResumeSoon(this);
  });
}

void Connection::UpdateReading() {
  bool wanted = wait_ == Wait::kNothing || input_.size() < InputBuffer::kFreeBytes / 2;
  // Many clients write a whole pipeline before they read anything, and would wait for ever if it were not taken.
  if (wait_ == Wait::kOutput && !sending_.empty())
    wanted |= loop_.server().input_memory.bytes < loop_.input_budget_bytes() / 2;
  wanted &= !input_ended_ && !is_out_of_memory_;
  if (wanted == std::exchange(is_reading_, wanted)) return;
  if (!wanted) {
    uv_read_stop(stream());
    return;
  }
  const auto lend_buffer = [](uv_handle_t* handle, size_t /*suggested*/, uv_buf_t* buffer) {
    const Connection& self = *static_cast<Connection*>(handle->data);
    *buffer = self.loop_.read_buffer();
    // Its plain text is then no longer than any other read.
    if (self.tls_) buffer->len -= TlsStream::kRecordBytes;
  };
  const auto on_read = [](uv_stream_t* stream, ssize_t size, const uv_buf_t* buffer) {
    ConnectionOf(stream).OnRead(size, buffer->base);
  };
  if (uv_read_start(stream(), lend_buffer, on_read) != 0) Close();
}

void Connection::CloseIfIdle() {
  if (is_closing_ || is_resume_due() || awaits_journal_ || wait_ == Wait::kBlocked || wait_ == Wait::kPaused) return;
  const uint64_t idle_ms = uv_now(loop_.uv()) - last_active_ms_;
  const uint64_t timeout_ms = uint64_t{1000} * loop_.config().timeout_seconds;
  if (timeout_ms != 0 && idle_ms > timeout_ms && session_.subscriptions.empty() && !session_.is_monitor) return Close();
  // Only requests and replies count as activity, so a handshake that trickles in gains no time.
  if (tls_ && !tls_->is_established() && idle_ms > uint64_t{1000} * loop_.config().tls_handshake_timeout_seconds)
    return Close();
  if (wait_ == Wait::kNothing && input_.is_charged() && idle_ms > kStalledRequestMs && !session_.close_after_reply) {
    Refuse(Status::Invalid("a large request stopped arriving for 30 seconds"));
    output_.Hold(0);
    Settle();
  }
}

void Connection::Close() {
  if (std::exchange(is_closing_, true)) return;
  // Whoever has seen it hang up must not find it in CLIENT LIST.
  session_.client->Kill();
  if (tls_) {
    tls_->SayGoodbye();
    SendEncrypted({});
  }
  uv_close(&socket_.handle, [](uv_handle_t* handle) {
    auto* self = static_cast<Connection*>(handle->data);
    self->is_closed_ = true;
    self->DeleteIfDone();
  });
}

void Connection::DeleteIfDone() {
  if (is_closed_ && !is_resume_due()) delete this;
}

}  // namespace scoria
