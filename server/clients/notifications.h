#pragma once

#include <atomic>
#include <cstdint>

namespace scoria {

class Channels;
class Engine;
struct CommittedEvents;

// Publishes keyspace notifications, and the messages of transactions in their places among them.
// Threading: thread-safe, with one call of Configure at a time.
class Notifications {
 public:
  Notifications(Engine& engine, const Channels& channels) : engine_(engine), channels_(channels) {}

  // `classes` is the setting notify-keyspace-events.
  void Configure(uint32_t classes);
  void Publish(const CommittedEvents& committed) const;

 private:
  Engine& engine_;
  const Channels& channels_;
  std::atomic<uint32_t> classes_ = 0;
};

}  // namespace scoria
