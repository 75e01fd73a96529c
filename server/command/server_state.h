#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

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

// 40 random hexadecimal digits.
std::string NewRunId();

// What all connections share. The plain members do not change once the event loops run.
struct ServerState {
  LiveConfig& config;
  Engine& engine;
  const CommandTable& commands;
  // Any thread may call it. It returns at once.
  std::function<void()> request_shutdown;
  int loop_count = 1;
  std::chrono::steady_clock::time_point start_time = std::chrono::steady_clock::now();
  std::string run_id = NewRunId();

  std::atomic<uint64_t> next_client_id = 1;
  std::atomic<int64_t> connected_clients = 0;
  std::atomic<uint64_t> total_connections = 0;
  std::atomic<uint64_t> rejected_connections = 0;
  // What connections hold for large requests and long pipelines.
  std::atomic<size_t> buffered_input_bytes = 0;
  std::array<LoopCounters, kMaxIoThreads> loop_counters;
};

struct ControlContext {
  Session& session;
  ServerState& server;
};

}  // namespace scoria
