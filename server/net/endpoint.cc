#include "server/net/endpoint.h"

#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace scoria {
namespace {

// `look_up` is getsockname or getpeername.
std::string AddressOf(int socket, int (*look_up)(int, sockaddr*, socklen_t*), bool& is_unix) {
  sockaddr_storage address{};
  socklen_t size = sizeof(address);
  if (look_up(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0) return "?:0";
  is_unix = address.ss_family == AF_UNIX;
  if (is_unix) return std::string(reinterpret_cast<sockaddr_un&>(address).sun_path) + ":0";
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
  if (::getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host, sizeof(host), port, sizeof(port),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
    return "?:0";
  return (address.ss_family == AF_INET6 ? '[' + std::string(host) + ']' : std::string(host)) + ':' + port;
}

}  // namespace

Client::Endpoint EndpointOf(int socket) {
  Client::Endpoint endpoint{.descriptor = socket};
  endpoint.local_address = AddressOf(socket, ::getsockname, endpoint.is_unix);
  endpoint.address = endpoint.is_unix ? endpoint.local_address : AddressOf(socket, ::getpeername, endpoint.is_unix);
  return endpoint;
}

}  // namespace scoria
