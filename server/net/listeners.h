#pragma once

#include <uv.h>

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "engine/base/status.h"
#include "server/command/server_state.h"
#include "server/net/accepted.h"

namespace scoria {

// The listening sockets. They turn away whom maxclients and protected mode exclude, and pass on the rest.
// Threading: the thread of `loop`.
class Listeners {
 public:
  using Handoff = std::function<void(const Accepted&)>;

  Listeners(uv_loop_t* loop, ServerState& server, const TlsContext& tls, Handoff handoff);

  Status Listen(const Config& config);
  // The object must live until the loop has run once more.
  void Close();

 private:
  union Socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
  };

  Result<int> ListenOnPort(int port, const Config& config);
  int ListenOnTcp(const std::string& address, int port, const Config& config);
  int ListenOnUnixSocket(const Config& config);
  int StartListening(Socket& socket, const Config& config);
  void Accept(uv_stream_t* listener);
  std::string_view RefusalFor(const Socket& client) const;

  uv_loop_t* const loop_;
  ServerState& server_;
  const TlsContext& tls_;
  const Handoff handoff_;
  int64_t file_limit_ = 0;
  std::deque<Socket> sockets_;
  std::vector<const uv_stream_t*> tls_listeners_;
};

}  // namespace scoria
