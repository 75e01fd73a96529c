#include "server/net/listeners.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>

#include "engine/base/log.h"
#include "server/config/live_config.h"

namespace scoria {
namespace {

constexpr std::string_view kTooManyClients = "-ERR max number of clients reached\r\n";
constexpr std::string_view kProtectedMode =
    "-DENIED Scoria is in protected mode: it has no password, so it serves only clients on its own machine. "
    "Set one with 'requirepass', or, if no stranger can reach this port, set 'protected-mode no'.\r\n";

bool IsLoopback(const uv_tcp_t& client) {
  sockaddr_storage peer{};
  int size = sizeof(peer);
  if (uv_tcp_getpeername(&client, reinterpret_cast<sockaddr*>(&peer), &size) != 0) return false;
  if (peer.ss_family == AF_INET) return reinterpret_cast<sockaddr_in&>(peer).sin_addr.s_addr == htonl(INADDR_LOOPBACK);
  return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<sockaddr_in6&>(peer).sin6_addr);
}

}  // namespace

Listeners::Listeners(uv_loop_t* loop, ServerState& server, const TlsContext& tls, Handoff handoff)
    : loop_(loop), server_(server), tls_(tls), handoff_(std::move(handoff)) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  // The rest is kept for the store, which has every table file open.
  file_limit_ = static_cast<int64_t>(limit.rlim_cur / 4 * 3);
}

Status Listeners::Listen(const Config& config) {
  if (config.maxclients > file_limit_) {
    Log(LogLevel::kWarning,
        fmt::format("The limit on open files allows {} clients, fewer than maxclients", file_limit_));
  }
  if (config.tls_port != 0 && config.tls_port == config.port)
    return Status::Invalid("'tls-port' must differ from 'port'; set 'port 0' to serve only TLS");
  SCORIA_ASSIGN(const int plain_count, ListenOnPort(config.port, config));
  SCORIA_ASSIGN(const int tls_count, ListenOnPort(config.tls_port, config));
  int listening = plain_count + tls_count;
  if (!config.unixsocket.empty()) {
    if (const int error = ListenOnUnixSocket(config); error != 0) {
      return {Error::kIo, fmt::format("cannot listen on {}: {}", config.unixsocket, uv_strerror(error))};
    }
    ++listening;
    Log(LogLevel::kNotice, "Listening on " + config.unixsocket);
  }
  return listening > 0 ? Status::Ok()
                       : Status::Invalid("there is nowhere to listen: set 'port' and 'bind', or 'unixsocket'");
}

// Returns on how many addresses.
Result<int> Listeners::ListenOnPort(int port, const Config& config) {
  int listening = 0;
  for (const std::string& entry : port == 0 ? std::vector<std::string>() : config.bind) {
    const bool is_optional = entry.starts_with('-');
    const std::string address = entry.substr(is_optional ? 1 : 0);
    const bool is_tls = port == config.tls_port;
    const int error = ListenOnTcp(address, port, config);
    if (error == 0) {
      ++listening;
      if (is_tls) tls_listeners_.push_back(&sockets_.back().stream);
      Log(LogLevel::kNotice, fmt::format("Listening on {} port {}{}", address, port, is_tls ? ", with TLS" : ""));
    } else if (!is_optional || error == UV_EADDRINUSE || error == UV_EACCES) {
      return Status(Error::kIo, fmt::format("cannot listen on {} port {}: {}", address, port, uv_strerror(error)));
    }
  }
  return listening;
}

int Listeners::ListenOnTcp(const std::string& address, int port, const Config& config) {
  const std::string host = address == "*" ? "0.0.0.0" : address == "::*" ? "::" : address;
  const addrinfo hints{.ai_flags = AI_PASSIVE,
                       .ai_family = host.find(':') == std::string::npos ? AF_INET : AF_INET6,
                       .ai_socktype = SOCK_STREAM};
  uv_getaddrinfo_t lookup;
  int error = uv_getaddrinfo(loop_, &lookup, nullptr, host.c_str(), std::to_string(port).c_str(), &hints);
  if (error != 0) return error;
  Socket& socket = sockets_.emplace_back();
  uv_tcp_init(loop_, &socket.tcp);
  error = uv_tcp_bind(&socket.tcp, lookup.addrinfo->ai_addr, hints.ai_family == AF_INET6 ? UV_TCP_IPV6ONLY : 0);
  uv_freeaddrinfo(lookup.addrinfo);
  return error != 0 ? error : StartListening(socket, config);
}

int Listeners::ListenOnUnixSocket(const Config& config) {
  const char* path = config.unixsocket.c_str();
  // libuv would cut it short without a word.
  if (config.unixsocket.size() >= sizeof(sockaddr_un::sun_path)) return UV_ENAMETOOLONG;
  // A crash leaves the socket behind. Any other kind of file is not ours to remove.
  if (struct stat facts{}; ::lstat(path, &facts) == 0 && S_ISSOCK(facts.st_mode)) ::unlink(path);
  Socket& socket = sockets_.emplace_back();
  uv_pipe_init(loop_, &socket.pipe, 0);
  if (const int error = uv_pipe_bind(&socket.pipe, path); error != 0) return error;
  if (config.unixsocketperm != 0 && ::chmod(path, config.unixsocketperm) != 0) return uv_translate_sys_error(errno);
  return StartListening(socket, config);
}

int Listeners::StartListening(Socket& socket, const Config& config) {
  socket.handle.data = this;
  return uv_listen(&socket.stream, config.tcp_backlog, [](uv_stream_t* listener, int status) {
    if (status == 0) static_cast<Listeners*>(listener->data)->Accept(listener);
  });
}

void Listeners::Accept(uv_stream_t* listener) {
  const bool is_tcp = listener->type == UV_TCP;
  auto* client = new Socket;
  is_tcp ? uv_tcp_init(loop_, &client->tcp) : uv_pipe_init(loop_, &client->pipe, 0);
  uv_os_fd_t accepted = -1;
  if (uv_accept(listener, &client->stream) == 0 && uv_fileno(&client->handle, &accepted) == 0) {
    const bool is_tls = std::count(tls_listeners_.begin(), tls_listeners_.end(), listener) > 0;
    const std::string_view refusal = RefusalFor(*client);
    if (!refusal.empty()) ++server_.rejected_connections;
    // Under TLS a refusal needs a handshake, for which a full server has no room.
    if (refusal == kTooManyClients || (!refusal.empty() && !is_tls)) {
      const uv_buf_t reply{const_cast<char*>(refusal.data()), refusal.size()};
      if (!is_tls) uv_try_write(&client->stream, &reply, 1);
    } else if (const int socket = ::fcntl(accepted, F_DUPFD_CLOEXEC, 0); socket >= 0) {
      // A libuv handle cannot move between loops, so the other loop gets a descriptor of its own.
      ++server_.connected_clients;
      ++server_.total_connections;
      handoff_({socket, is_tcp, is_tls ? &tls_ : nullptr, refusal});
    }
  }
  uv_close(&client->handle, [](uv_handle_t* handle) { delete reinterpret_cast<Socket*>(handle); });
}

std::string_view Listeners::RefusalFor(const Socket& client) const {
  const std::shared_ptr<const Config> config = server_.config.Get();
  if (server_.connected_clients >= std::min(config->maxclients, file_limit_)) return kTooManyClients;
  const bool is_local = client.handle.type != UV_TCP || IsLoopback(client.tcp);
  return config->protected_mode && server_.users.default_needs_no_password() && !is_local ? kProtectedMode : "";
}

void Listeners::Close() {
  for (Socket& socket : sockets_) uv_close(&socket.handle, nullptr);
}

}  // namespace scoria
