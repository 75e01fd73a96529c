#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "engine/base/status.h"

struct bio_st;
struct ssl_ctx_st;
struct ssl_st;

namespace scoria {

struct Config;

// The server's side of TLS on one connection, as a filter: it touches no socket, and holds no bytes while idle.
// Threading: one thread at a time.
class TlsStream {
 public:
  // Decrypt returns at most this much more than it is given.
  static constexpr size_t kRecordBytes = 16 << 10;

  explicit TlsStream(ssl_ctx_st* context);
  ~TlsStream();
  TlsStream(const TlsStream&) = delete;
  TlsStream& operator=(const TlsStream&) = delete;

  bool is_established() const { return is_established_; }
  // The client has said that it will send no more.
  bool has_ended() const { return has_ended_; }

  // Takes what has arrived, and returns its plain text, which lasts until the thread's next call.
  // After an error the stream is of no more use, but may have an alert to send.
  Result<std::string_view> Decrypt(std::string_view arrived);
  // Returns false if the stream has failed.
  bool Encrypt(std::string_view plain);
  void SayGoodbye();
  // All that those three have made ready to send.
  std::string TakeOutgoing() { return std::exchange(outgoing_, {}); }

 private:
  static bio_st* NewBio(TlsStream* stream);

  ssl_st* const ssl_;
  std::string_view incoming_;
  std::string outgoing_;
  bool is_established_ = false;
  bool has_ended_ = false;
  bool has_failed_ = false;
};

// The certificates and the policy for new connections. Threading: thread-safe.
class TlsContext {
 public:
  // Reads the files that the settings name, unless TLS is off. After an error, the old ones still serve.
  Status Load(const Config& config);
  // After a Load that read the files.
  std::unique_ptr<TlsStream> NewStream() const;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace scoria
