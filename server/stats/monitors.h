#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scoria {

class Client;

// A request's words as the slow log keeps them: without passwords, and cut short.
std::vector<std::string> SlowLogWords(std::span<const std::string_view> words);
// The same as the message that a monitor gets. `source` is the client's address, or "lua".
std::string MonitorLine(std::span<const std::string_view> words, int database, std::string_view source);

// The clients that have sent MONITOR. Threading: thread-safe.
class Monitors {
 public:
  bool empty() const { return is_empty_.load(std::memory_order_relaxed); }
  // The client outlives its place here.
  void Add(Client& client);
  void Remove(Client& client);
  // The lines are held back until the journal has acknowledged `position`.
  void Send(std::string_view lines, uint64_t position);

 private:
  std::atomic<bool> is_empty_ = true;
  std::mutex mutex_;
  std::vector<Client*> clients_;
};

}  // namespace scoria
