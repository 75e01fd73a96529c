#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/clients/client_card.h"
#include "server/clients/memory_share.h"

namespace scoria {

class Clients;

// Why a blocked command is to stop waiting.
enum class Unblock : uint8_t { kNo, kTimeout, kError };

// The side of a connection that other threads may reach. They send it *mail*: whole messages that answer no request,
// such as those of pub/sub. Threading: thread-safe.
class Client {
 public:
  // Some messages, and the journal position that they wait for.
  struct Mail {
    std::string bytes;
    uint64_t position = 0;
  };

  // Addresses are as "host:port", or "path:0".
  struct Endpoint {
    std::string address;
    std::string local_address;
    int descriptor = -1;
    bool is_unix = false;
  };

  Client(Clients& all, uint64_t id, Endpoint endpoint, std::function<void()> wake);

  uint64_t id() const { return id_; }
  const Endpoint& endpoint() const { return endpoint_; }
  int64_t age_seconds() const;
  ClientCard card() const;
  // Its line in CLIENT LIST.
  std::string Describe() const;
  int protocol() const { return protocol_.load(std::memory_order_relaxed); }
  void set_protocol(int protocol) { protocol_ = protocol; }

  // Has its connection look at it soon. Calls coalesce, and do nothing once the connection has gone.
  void Wake();
  // A client that lets too much mail pile up is killed.
  void Send(std::string_view message, uint64_t position) { Append(message.front(), message.substr(1), position); }
  // The same for an array, which goes out as a push under RESP3.
  void Push(std::string_view array, uint64_t position) {
    Append(protocol() == 3 ? '>' : '*', array.substr(1), position);
  }
  // Closes the connection, without what it has yet to send.
  void Kill();
  // Whether it will be given no more mail.
  bool is_leaving() const { return has_quit_ || is_killed_; }
  // Returns whether a command was blocked.
  bool EndBlocking(Unblock why);

  // For its connection.

  // Whether there is mail, or it has been killed.
  bool needs_attention() const { return needs_attention_.load(std::memory_order_acquire); }
  bool is_killed() const { return is_killed_; }
  // Call it first when woken.
  void ClearWake() { is_wake_due_ = false; }
  // The oldest, about 64 KB at most unless one message is larger.
  std::optional<Mail> TakeMail();
  void NoteQuit() { has_quit_ = true; }
  void set_blocked(bool is_blocked);
  Unblock unblock() const { return unblock_; }
  // A request that a pause holds back counts as blocked, but EndBlocking does not end it.
  void set_paused(bool is_paused);
  void set_unsent_bytes(size_t bytes) { unsent_bytes_.store(bytes, std::memory_order_relaxed); }
  template <typename Edit>
  void EditCard(Edit edit) {
    const std::lock_guard lock(card_mutex_);
    edit(card_);
  }

 private:
  friend class Clients;

  void Append(char type, std::string_view rest, uint64_t position);
  bool IsOverLimit();
  void WakeLocked();

  Clients& all_;
  const uint64_t id_;
  const Endpoint endpoint_;
  const int64_t connected_ms_;
  std::atomic<int> protocol_ = 2;
  std::atomic<bool> needs_attention_ = false;
  std::atomic<bool> is_killed_ = false;
  std::atomic<bool> has_quit_ = false;
  std::atomic<bool> is_wake_due_ = false;
  std::atomic<Unblock> unblock_ = Unblock::kNo;

  std::atomic<size_t> unsent_bytes_ = 0;
  mutable std::mutex card_mutex_;
  ClientCard card_;

  mutable std::mutex mutex_;
  std::function<void()> wake_;
  bool is_blocked_ = false;
  bool is_paused_ = false;
  std::list<Mail> mail_;
  MemoryShare mail_memory_;
  std::optional<std::chrono::steady_clock::time_point> over_soft_limit_since_;
};

// All who are connected. Threading: thread-safe.
class Clients {
 public:
  // For the mail that a client has not read. 0 is no limit.
  struct MailLimits {
    std::atomic<size_t> hard_bytes = size_t{32} << 20;
    std::atomic<size_t> soft_bytes = size_t{8} << 20;
    std::atomic<int64_t> soft_seconds = 60;
    // For all clients together. Beyond it, those who hold more than an equal share are killed.
    std::atomic<size_t> total_bytes = 0;
  };

  // `wake` is called on any thread, and must not wait.
  std::shared_ptr<Client> Add(std::function<void()> wake, Client::Endpoint endpoint = {});
  // No call of its `wake` runs after this.
  void Remove(Client& client);
  std::shared_ptr<Client> Find(uint64_t id) const;
  // By id.
  std::vector<std::shared_ptr<Client>> All() const;

  MailLimits& mail_limits() { return mail_limits_; }
  int64_t blocked_count() const { return blocked_count_; }
  size_t mail_bytes() const { return mail_memory_.bytes; }
  uint64_t killed_for_mail_count() const { return killed_for_mail_count_; }

 private:
  friend class Client;

  MailLimits mail_limits_;
  MemoryPool mail_memory_;
  std::atomic<int64_t> blocked_count_ = 0;
  std::atomic<uint64_t> killed_for_mail_count_ = 0;

  mutable std::mutex mutex_;
  uint64_t next_id_ = 1;
  std::map<uint64_t, std::shared_ptr<Client>> by_id_;
};

}  // namespace scoria
