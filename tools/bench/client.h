#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

struct redisContext;

namespace scoria::bench {

struct Endpoint {
  std::string host = "127.0.0.1";
  uint16_t port = 6379;
  std::string unix_socket;  // Replaces the host and the port.
  std::string password;
};

// A blocking, authenticated connection, for everything but the load itself.
class Client {
 public:
  explicit Client(const Endpoint& endpoint);

  // Returns a string reply. Fails on an error reply.
  std::string Call(const char* command, const char* first = nullptr, const char* second = nullptr);
  // `command` must be one that needs arguments.
  bool HasCommand(const char* command);
  std::map<std::string, std::string> Info(const char* section = nullptr);

  // The caller now owns the socket.
  int ReleaseSocket() &&;

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

}  // namespace scoria::bench
