#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "server/clients/notifications.h"
#include "server/clients/pause.h"
#include "server/clients/tracking.h"
#include "server/command/session.h"
#include "server/config/config.h"
#include "server/stats/statistics.h"

namespace scoria {

class CommandTable;
class Engine;
class LiveConfig;
class Scripting;

// What all connections share. The plain members do not change once the event loops run.
struct ServerState {
  // Any thread may call `shut_down`. It returns at once.
  ServerState(LiveConfig& live_config, Engine& open_engine, const CommandTable& table, std::function<void()> shut_down);
  ~ServerState();
  ServerState(const ServerState&) = delete;
  ServerState& operator=(const ServerState&) = delete;

  // Hands the settings to those of its parts that keep their own copies.
  void Apply(const Config& settings);
  // What clients hold beyond the little that each may have for free.
  size_t ClientBytes() const { return input_memory.bytes + session_memory.bytes + clients.mail_bytes(); }

  LiveConfig& config;
  Engine& engine;
  const CommandTable& commands;
  std::function<void()> request_shutdown;
  // Reads the certificates anew, for CONFIG SET. Null where there is no network.
  std::function<Status(const Config&)> reload_tls;
  int loop_count;
  std::chrono::steady_clock::time_point start_time = std::chrono::steady_clock::now();
  std::string run_id;
  std::unique_ptr<Scripting> scripting;

  Clients clients;
  Channels channels;
  Users users;
  Notifications notifications{engine, channels};
  Tracking tracking{engine, channels};

  std::atomic<int64_t> connected_clients = 0;
  std::atomic<uint64_t> total_connections = 0;
  std::atomic<uint64_t> rejected_connections = 0;
  MemoryPool input_memory;    // Large requests and long pipelines.
  MemoryPool session_memory;  // Queued commands, watches and subscriptions.

  Pause pause{engine, clients};
  Statistics stats{loop_count};
};

struct ControlContext {
  Session& session;
  ServerState& server;
};

}  // namespace scoria
