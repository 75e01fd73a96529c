#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

#include "tools/bench/client.h"
#include "tools/bench/command_queue.h"
#include "tools/bench/histogram.h"

namespace scoria::bench {

using Seconds = std::chrono::duration<double>;

struct Traffic {
  size_t connections = 50;
  size_t depth = 1;  // Commands that a connection sends at once. It awaits all their replies before it sends more.
};

// Connections that only listen. Each must receive one message for each command sent.
struct Audience {
  const char* channel = nullptr;
  size_t subscribers = 0;
};

// Queues the next commands for the connection of that number, or returns false when there are no more.
using CommandSource = std::function<bool(size_t connection, CommandQueue&)>;

struct Timings {
  Seconds elapsed;
  Histogram latency_ns;  // For each command, from the sending of its batch to the arrival of its reply.
};

// Sends the source's commands from one thread until they run out or `limit` passes, then awaits the last replies
// and messages.
// Connecting is not timed. Fails on an error reply, a reply smaller than expected, a lost connection or a long silence.
Timings Drive(const Endpoint& endpoint, const Traffic& traffic, const CommandSource& source,
              Seconds limit = Seconds::max(), const Audience& audience = {});

}  // namespace scoria::bench
