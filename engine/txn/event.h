#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace scoria {

// Bits, so that a set of kinds is a mask.
enum EventKind : uint32_t {
  // Redis's classes of keyspace notification.
  kGenericEvent = 1U << 0,
  kStringEvent = 1U << 1,
  kListEvent = 1U << 2,
  kSetEvent = 1U << 3,
  kHashEvent = 1U << 4,
  kZSetEvent = 1U << 5,
  kStreamEvent = 1U << 6,
  kExpiredEvent = 1U << 7,
  kMissEvent = 1U << 8,
  kNewKeyEvent = 1U << 9,
  // At least one for each key that a transaction changed in any way, and one for each database that it flushed or
  // swapped. A key's is named "expired" if that was the change, and otherwise has no name.
  kKeyChangeEvent = 1U << 10,
  kDatabaseChangeEvent = 1U << 11,
  // Messages that a transaction publishes.
  kMessageEvent = 1U << 12,
  kShardMessageEvent = 1U << 13,
  // A key that was read for a client that tracks; see Key::NoteRead.
  kKeyReadEvent = 1U << 14,
  // The server has stored a user's rules.
  kUserEvent = 1U << 20,
  // A line for the log, as `subject`, with its level as `database`.
  kLogEvent = 1U << 21,
};

// Something that a transaction makes known if it commits.
struct Event {
  EventKind kind;
  int database = 0;
  std::string name;     // Such as "lpush", or a message's channel.
  std::string subject;  // The key, or the message.
};

// The events of one transaction, in order.
struct CommittedEvents {
  std::span<const Event> events;
  uint64_t position;  // Nobody may be told before the journal has acknowledged it.
  uint64_t origin;    // What the transaction was given as such, or 0 for the engine's own.
};

// It is called on any thread while the transaction still holds its keys, so each key's events come in order.
// It must not wait.
using EventSink = std::function<void(const CommittedEvents&)>;

}  // namespace scoria
