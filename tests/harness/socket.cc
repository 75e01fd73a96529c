#include "tests/harness/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace scoria::harness {
namespace {

// Reached only when something hangs, so it allows for a sanitized server on a busy machine.
constexpr timeval kTimeout = {.tv_sec = 60, .tv_usec = 0};
constexpr int kOn = 1;

[[noreturn]] void ThrowErrno(const std::string& call) {
  if (errno == EAGAIN) throw std::runtime_error(call + " timed out");
  throw Disconnected(call + ": " + std::generic_category().message(errno));
}

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Socket::Socket(int family) : fd_(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  if (fd_ < 0) throw std::system_error(errno, std::generic_category(), "socket");
  setsockopt(fd_, SOL_SOCKET, SO_RCVTIMEO, &kTimeout, sizeof kTimeout);
  setsockopt(fd_, SOL_SOCKET, SO_SNDTIMEO, &kTimeout, sizeof kTimeout);
}

Socket& Socket::operator=(Socket&& other) noexcept {
  std::swap(fd_, other.fd_);
  return *this;
}

Socket::~Socket() {
  if (fd_ >= 0) close(fd_);
}

Socket Socket::ConnectToPort(int port) {
  Socket socket(AF_INET);
  setsockopt(socket.fd_, IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);
  const sockaddr_in address = Loopback(port);
  if (connect(socket.fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) ThrowErrno("connect");
  return socket;
}

Socket Socket::ConnectToPath(const std::string& path) {
  Socket socket(AF_UNIX);
  sockaddr_un address = {.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  if (connect(socket.fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) ThrowErrno("connect");
  return socket;
}

Socket Socket::ReservePort() {
  Socket socket(AF_INET);
  const sockaddr_in address = Loopback(0);
  if (bind(socket.fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) ThrowErrno("bind");
  setsockopt(socket.fd_, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof kOn);
  return socket;
}

int Socket::LocalPort() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  if (getsockname(fd_, reinterpret_cast<sockaddr*>(&address), &size) != 0) ThrowErrno("getsockname");
  return ntohs(address.sin_port);
}

void Socket::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) ThrowErrno("send");
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

void Socket::ReadInto(std::string& buffer) const {
  char chunk[64 << 10];
  ssize_t received = 0;
  while ((received = recv(fd_, chunk, sizeof chunk, 0)) < 0) {
    if (errno != EINTR) ThrowErrno("recv");
  }
  if (received == 0) throw Disconnected("the server closed the connection");
  buffer.append(chunk, received);
}

void Socket::CloseForWriting() const { shutdown(fd_, SHUT_WR); }

}  // namespace scoria::harness
