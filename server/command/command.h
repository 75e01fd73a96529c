#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

class ArgCursor;
class Call;
class ReplyWriter;
class Transaction;
struct ControlContext;

// A request's words, the command's name first.
using Args = std::span<const std::string_view>;

// A data command. It may be abandoned at any point and run again, so it changes nothing but `txn` and `reply`.
// When it returns an error, that replaces whatever it has replied.
using DataHandler = Status (*)(ArgCursor& args, Transaction& txn, ReplyWriter& reply);
// The same for one that needs more than a transaction: it blocks, runs other commands, or reads the session.
using CallHandler = Status (*)(ArgCursor& args, Call& call, ReplyWriter& reply);
// A command about the connection or the server. It must not wait. With kNoScript it runs once, on an event loop.
// Without, or with kRepeatable, it may also run inside a transaction: on any thread, and more than once.
using ControlHandler = Status (*)(ArgCursor& args, ControlContext& context, ReplyWriter& reply);

// Redis's command flags.
enum CommandFlag : uint32_t {
  kWrite = 1U << 0,
  kReadOnly = 1U << 1,
  kDenyOom = 1U << 2,
  kAdmin = 1U << 3,
  kNoScript = 1U << 4,
  kLoading = 1U << 5,
  kStale = 1U << 6,
  kFast = 1U << 7,
  kNoAuth = 1U << 8,
  kNoMulti = 1U << 9,
  kAllowBusy = 1U << 10,
  kPubSub = 1U << 11,
  kBlocking = 1U << 12,

  // The rest are Scoria's own, and COMMAND does not show them.
  kNotQueued = 1U << 24,        // It runs at once between MULTI and EXEC.
  kEndsMulti = 1U << 25,        // However it ends, the queued commands and the watches are dropped.
  kWhileSubscribed = 1U << 26,  // A subscriber may send it under RESP2.
  kMailFirst = 1U << 27,        // Messages that arrive while it runs go out before its reply.
  kRepeatable = 1U << 28,
};

// Which words are keys: `first` to `last`, which counts from the end if negative, in steps of `step`.
// If `count_at` is not 0, that word also holds a number of keys, which follow it.
// If `streams_from` is not 0, the option STREAMS is that word or a later one, and half of what follows it are keys.
// If `store_from` is not 0, options start at that word, and a key follows STORE, or STOREDIST if `has_store_dist`.
struct KeySpec {
  int first = 0;
  int last = 0;
  int step = 0;
  int count_at = 0;
  int streams_from = 0;
  int store_from = 0;
  bool has_store_dist = false;

  // Whether the places of some keys depend on the other words.
  constexpr bool is_movable() const { return count_at != 0 || streams_from != 0 || store_from != 0; }
};

constexpr KeySpec KeyAt(int index) { return {index, index, 1}; }
constexpr KeySpec KeysFrom(int first, int last = -1, int step = 1) { return {first, last, step}; }
constexpr KeySpec KeysCountedAt(int index) { return {.count_at = index}; }
constexpr KeySpec KeysAfterStreams(int earliest) { return {.streams_from = earliest}; }
constexpr KeySpec KeyAndStoreOption(int options_from, bool has_store_dist = false) {
  return {.first = 1, .last = 1, .step = 1, .store_from = options_from, .has_store_dist = has_store_dist};
}

// All that is known of a command. Dispatch, key locking and COMMAND read it.
struct Command {
  // In lower case. A subcommand is named "container|subcommand", and its container has an entry with no handler.
  std::string_view name;
  // The number of words, or its negated minimum.
  int arity = 0;
  uint32_t flags = 0;
  KeySpec keys;
  // It has one of the three.
  DataHandler run = nullptr;
  CallHandler call = nullptr;
  ControlHandler control = nullptr;
  // One sentence, and the cost, for COMMAND DOCS and the manual.
  std::string_view summary;
  std::string_view cost;
  std::string_view difference;  // From Redis, for the manual. Empty if there is none.
};

// A table of commands, under Redis's name for their group.
struct CommandGroup {
  std::string_view name;
  std::span<const Command> commands;
};

}  // namespace scoria
