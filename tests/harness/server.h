#pragma once

#include <map>
#include <memory>
#include <string>

#include "tests/harness/client.h"
#include "tests/harness/files.h"
#include "tests/harness/process.h"

namespace scoria::harness {

// A sanitized server is several times slower and larger, so tests give it less work and do not weigh it.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

using Settings = std::map<std::string, std::string>;

// The server under test: this build's scoria-server, or the program that $SCORIA_SERVER names. Naming a redis-server
// there checks the tests themselves.
std::string ServerProgram();

// A server process with its own data directory and loopback port, both of which last across restarts.
// A crash, a sanitizer report or an unclean stop fails the running test and prints the server's output.
class Server {
 public:
  // Starts the server and waits until it serves.
  explicit Server(Settings settings = {}, std::string program = ServerProgram());
  ~Server();

  void Start();
  // Returns false if the server exits instead of serving.
  [[nodiscard]] bool TryStart();
  void Stop();  // SIGTERM
  void Kill();  // SIGKILL
  // Waits for a stop that was asked for some other way, and returns the exit status.
  int WaitForExit();

  Client Connect() const { return Client(Socket::ConnectToPort(port())); }
  int port() const { return port_.LocalPort(); }
  std::string DataDir() const { return temp_.Path("data"); }
  std::string Output() const { return ReadFile(temp_.Path("output")); }
  int64_t PeakResidentBytes() const { return process_->PeakResidentBytes(); }

 private:
  bool IsServing() const;
  void EndWith(int signal, int expected_status);

  Settings settings_;
  std::string program_;
  TempDir temp_;
  Socket port_ = Socket::ReservePort();
  std::unique_ptr<Process> process_;
};

}  // namespace scoria::harness
