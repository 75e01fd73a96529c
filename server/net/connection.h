#pragma once

#include <uv.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "server/command/session.h"
#include "server/dispatch/job.h"
#include "server/net/input_buffer.h"
#include "server/net/output_buffer.h"
#include "server/resp/request_parser.h"

namespace scoria {

class EventLoop;
class TlsStream;
struct Accepted;

// One client: its requests run one at a time and in order, and it parks whenever one has to wait.
// Threading: its event loop's thread. It deletes itself once it is closed and nothing is due to resume it.
class Connection {
 public:
  static void Start(EventLoop& loop, const Accepted& accepted);

  // What it was parked for has happened.
  void Resume();
  // Its Client has been woken: for mail, a turn at a key, or an order to stop.
  void OnWake();
  void TimeOut();
  // Sends what the journal allows. The loop calls it again when that may have changed.
  void OnAcknowledged();
  // Runs no more requests, and closes after the last reply.
  void Finish();
  void Close();
  void CloseIfIdle();

 private:
  // No request runs while this much is waiting for the client or the journal.
  static constexpr size_t kOutputLimitBytes = 64 << 10;

  // Why no request is being run. From kKey on, exactly one call of Resume is due.
  enum class Wait {
    kNothing,
    kOutput,   // The client has too many replies to read.
    kBlocked,  // A blocking command waits for a turn.
    kPaused,   // CLIENT PAUSE holds the request back.
    kKey,
    kColdKey,
    kTurn,  // Other connections go first, or a throttle or a memory limit says "later".
    kJob,
    kSpilledPiece,
  };

  Connection(EventLoop& loop, int socket);
  ~Connection();

  uv_stream_t* stream() { return &socket_.stream; }
  bool is_resume_due() const { return wait_ >= Wait::kKey; }
  RequestLimits request_limits() const;
  bool is_output_full() const { return output_.size() + sending_.size() >= kOutputLimitBytes; }
  // Mail must neither split a reply nor overtake one whose keys it may speak of.
  bool may_deliver_mail() const { return !job_ && !spilled_ && !is_output_full() && !session_.close_after_reply; }
  std::function<void()> Resumer();

  // Requests: connection_requests.cc.
  void RunBuffered();
  size_t RunRequests(std::string_view input);
  bool RunRequest(Args words, std::string_view following);
  void AwaitRetry(Error why, const Command& command, Args words, std::string_view following);
  void Prefetch(const Command& command, Args words, std::string_view following);
  void AfterRequests();
  void StartJob();
  void EndJob();
  bool Answered(const Command* command, const Answer& answer);
  bool KeepsReply(const Command* command, const Answer& answer);
  void Block();
  void AwaitEndOfPause();
  void SetTimeout(int64_t after_ms);
  void CallOffTimeout();
  bool TakeMail(size_t offset);
  void DeliverMail();
  void Refuse(const Status& status);

  // The socket: connection.cc.
  void OnRead(ssize_t size, const char* bytes);
  void OnEncrypted(std::string_view arrived);
  void OnInput(std::string_view arrived);
  void Settle();
  void Send();
  void SendEncrypted(std::string_view plain);
  void Write(std::string_view bytes);
  void ReadSpilledPiece();
  void UpdateReading();
  void DeleteIfDone();

  EventLoop& loop_;
  union {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
  } socket_{};
  std::unique_ptr<TlsStream> tls_;
  std::string_view refusal_;  // Due after the handshake.
  Session session_;
  uint64_t last_active_ms_ = 0;
  Wait wait_ = Wait::kNothing;

  InputBuffer input_;
  RequestParser parser_;
  size_t awaited_request_bytes_ = 0;  // Of a request that has begun to arrive.
  // Of the request at the front.
  int failed_attempts_ = 0;
  const Command* job_command_ = nullptr;
  std::unique_ptr<Job> job_;
  uint64_t timeout_at_ms_ = 0;   // Of a blocked command, on the loop's clock.
  size_t prefetched_bytes_ = 0;  // How much of the input has had its keys prefetched.

  OutputBuffer output_;
  uint64_t unheld_position_ = 0;  // For the replies appended since the last Hold.
  std::unique_ptr<SpilledReply> spilled_;
  uint64_t spilled_position_ = 0;
  std::string spilled_piece_;
  std::string spilled_rest_;
  Status spilled_status_;
  std::string sending_;  // Lent to libuv.
  uv_write_t write_{};

  bool is_reading_ = false;
  bool is_out_of_memory_ = false;  // It waits for room for a large request.
  bool input_ended_ = false;
  bool output_failed_ = false;
  bool awaits_journal_ = false;
  bool is_closing_ = false;
  bool is_closed_ = false;
};

}  // namespace scoria
