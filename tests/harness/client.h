#pragma once

#include <string>
#include <vector>

#include "tests/harness/reply.h"
#include "tests/harness/socket.h"

namespace scoria::harness {

// A blocking RESP2 and RESP3 client. An error reply is a value; a lost connection, a timeout and malformed RESP throw.
// Threading: one thread at a time.
class Client {
 public:
  explicit Client(Socket socket) : socket_(std::move(socket)) {}

  Reply Call(const Command& command);
  // Writes every command before it reads any reply.
  std::vector<Reply> Pipeline(const std::vector<Command>& commands);

  void Send(const std::vector<Command>& commands);
  Reply Read();
  std::vector<Reply> Read(size_t count);
  std::string ReadUntilClosed();
  // Waits until the next reply has begun to arrive.
  void AwaitBytes();

  // Follows a SCAN-like cursor from 0 back to 0 and returns the elements of all pages. `prefix` holds the words before
  // the cursor, and `options` those after it.
  std::vector<std::string> Walk(const Command& prefix, const Command& options = {});

  const Socket& socket() const { return socket_; }

 private:
  Reply ParseValue();
  std::string TakeLine();
  std::string TakePayload(size_t size);

  Socket socket_;
  std::string buffer_;
  size_t parsed_ = 0;
};

}  // namespace scoria::harness
