#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "engine/base/countdown.h"

namespace scoria {

class Clients;
class Engine;

// CLIENT PAUSE. Connections hold their requests back by it, and the engine stops the writes that are already under way.
// Threading: thread-safe.
class Pause {
 public:
  Pause(Engine& engine, Clients& clients) : engine_(engine), clients_(clients) {}

  // It joins a pause that is on: the later end and the wider scope hold.
  void Start(int64_t duration_ms, bool holds_all);
  void End();

  bool is_on() const { return countdown_.IsRunning(); }
  bool holds_all() const { return holds_all_; }
  int64_t remaining_ms() const;

 private:
  Engine& engine_;
  Clients& clients_;
  std::mutex mutex_;
  Countdown countdown_;
  std::atomic<bool> holds_all_ = false;
};

}  // namespace scoria
