#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "tools/bench/client.h"
#include "tools/bench/memory_cap.h"
#include "tools/bench/process.h"
#include "tools/bench/products.h"

namespace scoria::bench {

struct Contestant {
  const Product* product;
  std::string program;
  Settings overrides;
};

// A server that we run on a free loopback port. It keeps its files in `home`/data and logs to `home`/log.
class Server {
 public:
  // Returns with the server ready, and paused. Unless it is loading, a cap in `conditions` applies from its start.
  Server(const Contestant& contestant, const Conditions& conditions, const std::filesystem::path& home);

  // The server runs only during `action`, so it takes nothing from its rivals, and its unfinished background work waits
  // for its next turn. A failure gets the server's name and the end of its log.
  void TakeTurn(const std::function<void()>& action);

  // Call during a turn.
  void AwaitBackgroundWork();
  std::string Version() const;
  // How often it has read from its tables, or 0 if it does not say.
  uint64_t StoreReads() const;

  // Fails unless it stops cleanly.
  void Stop();

  const Product& product() const { return product_; }
  const Endpoint& endpoint() const { return endpoint_; }
  const Process& process() const { return process_; }
  static std::filesystem::path DataDirectory(const std::filesystem::path& home) { return home / "data"; }

 private:
  std::vector<std::string> PrepareCommand(const Contestant& contestant, const Conditions& conditions) const;
  bool IsReady();
  bool HasBackgroundWork() const;

  const Product& product_;
  const std::filesystem::path home_;
  const Endpoint endpoint_;
  const std::unique_ptr<MemoryCap> cap_;
  Process process_;
};

}  // namespace scoria::bench
