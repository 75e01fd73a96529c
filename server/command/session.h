#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"
#include "server/acl/users.h"
#include "server/clients/channels.h"
#include "server/clients/client.h"
#include "server/command/command.h"

namespace scoria {

class LoopCounters;
class Tracker;
class Waiter;
class Watch;
struct ServerState;

// The commands between MULTI and EXEC.
class CommandQueue {
 public:
  void Add(const Command& command, Args words);
  size_t size() const { return commands_.size(); }
  const Command& command(size_t index) const { return *commands_[index].command; }
  // `words` is overwritten with views that last until the next Add.
  void GetWords(size_t index, std::vector<std::string_view>& words) const;
  // The flags that any of the commands has.
  uint32_t flags() const { return flags_; }
  size_t memory_bytes() const;

  // A command could not be queued, so EXEC will refuse to run.
  bool is_spoiled = false;

 private:
  struct Queued {
    const Command* command;
    size_t first_word;
  };

  std::vector<Queued> commands_;
  std::vector<size_t> word_starts_ = {0};
  std::string bytes_;
  uint32_t flags_ = 0;
};

// A command that waits for a key. Its request stays at the front of the input, and runs again at each turn.
struct BlockedCommand {
  std::unique_ptr<Waiter> waiter;
  int64_t timeout_ms = 0;  // 0 for none.
  std::any notes;          // What its first attempt wants the later ones to know.
};

// Notes for a command whose timeout is answered with something other than nil.
struct TimeoutReply {
  std::string resp;
};

// CLIENT REPLY. SKIP goes through the last three in turn, a request each.
enum class ReplyMode : uint8_t { kOn, kOff, kSkipNext, kSkip, kResuming };

// What a connection has told the server about itself.
// Threading: its event loop, or the worker that runs its command while the connection is parked.
struct Session {
  // `wake` is that of Clients::Add.
  Session(ServerState& server_state, std::function<void()> wake, Client::Endpoint endpoint = {});
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  uint64_t id() const { return client->id(); }
  int protocol() const { return client->protocol(); }

  // Counts memory that is about to be held for queued commands, watches, subscriptions or prefixes, or refuses it.
  Status MakeRoom(size_t bytes);
  // Corrects the count, after any of those has changed.
  void Recount();
  // Drops the queued commands and the watches.
  void EndMulti();
  void EndWatch();
  void EndBlocking();
  // For a session that tracks, after each request. `command` is null if that was refused.
  void EndCachingChoice(const Command* command);
  void SetMonitor(bool monitors);
  // Shows its present state to CLIENT LIST. `active_ms` is the time of its last request, on the steady clock.
  void RenewCard(int64_t active_ms) const;
  // As RESET does.
  void Reset();

  ServerState& server;
  const std::shared_ptr<Client> client;
  std::string name;
  std::string library_name;
  std::string library_version;
  int database = 0;
  Login login;
  bool close_after_reply = false;
  // The highest journal position that any of its replies has waited for.
  uint64_t position = 0;

  LoopCounters* counters;  // Those of its event loop.
  const Command* last_command = nullptr;
  size_t input_bytes = 0;  // What has arrived and not been run, the running request included.
  ReplyMode reply_mode = ReplyMode::kOn;
  bool is_monitor = false;
  // They are only shown.
  bool no_evict = false;
  bool no_touch = false;

  std::unique_ptr<CommandQueue> multi;
  std::unique_ptr<Watch> watch;
  std::unique_ptr<BlockedCommand> blocked;
  Subscriptions subscriptions;
  std::unique_ptr<Tracker> tracker;

 private:
  MemoryShare memory_;
};

}  // namespace scoria
