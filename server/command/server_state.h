#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "server/clients/notifications.h"
#include "server/clients/tracking.h"
#include "server/command/session.h"
#include "server/config/config.h"

namespace scoria {

class CommandTable;
class Engine;
class LiveConfig;

// Written by one event loop only, on a cache line of its own.
struct alignas(64) LoopCounters {
  std::atomic<uint64_t> commands = 0;
  std::atomic<uint64_t> error_replies = 0;
  std::atomic<uint64_t> net_input_bytes = 0;
  std::atomic<uint64_t> net_output_bytes = 0;
};

// What all connections share. The plain members do not change once the event loops run.
struct ServerState {
  // Any thread may call `shut_down`. It returns at once.
  ServerState(LiveConfig& live_config, Engine& open_engine, const CommandTable& table, std::function<void()> shut_down);
  ~ServerState();
  ServerState(const ServerState&) = delete;
  ServerState& operator=(const ServerState&) = delete;

  // Hands the settings to those of its parts that keep their own copies.
  void Apply(const Config& settings);

  LiveConfig& config;
  Engine& engine;
  const CommandTable& commands;
  std::function<void()> request_shutdown;
  // Reads the certificates anew, for CONFIG SET. Null where there is no network.
  std::function<Status(const Config&)> reload_tls;
  int loop_count;
  std::chrono::steady_clock::time_point start_time = std::chrono::steady_clock::now();
  std::string run_id;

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
  std::array<LoopCounters, kMaxIoThreads> loop_counters;
};

struct ControlContext {
  Session& session;
  ServerState& server;
};

}  // namespace scoria
