#pragma once

#include <string_view>

namespace scoria {

class TlsContext;

// A new client's socket, on its way to an event loop.
struct Accepted {
  int socket = -1;
  bool is_tcp = false;
  const TlsContext* tls = nullptr;
  // A constant. If there is one, it is all that the client is told, once its handshake is over.
  std::string_view refusal;
};

}  // namespace scoria
