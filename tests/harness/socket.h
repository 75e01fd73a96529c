#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace scoria::harness {

// The peer refused, closed or reset the connection. A timeout is a plain std::runtime_error instead, so that a test
// which expects a crash does not mistake a hang for one.
class Disconnected : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A blocking stream socket on this host.
class Socket {
 public:
  static Socket ConnectToPort(int port);
  static Socket ConnectToPath(const std::string& path);
  // Binds a free loopback port without listening. While the socket lives, the kernel gives that port to nobody else,
  // yet a server that sets SO_REUSEADDR can listen on it.
  static Socket ReservePort();

  Socket(Socket&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  int LocalPort() const;
  void Write(std::string_view bytes) const;
  // Waits for at least one byte and appends what has arrived.
  void ReadInto(std::string& buffer) const;
  void CloseForWriting() const;

 private:
  explicit Socket(int family);

  int fd_;
};

}  // namespace scoria::harness
