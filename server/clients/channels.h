#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace scoria {

class Client;

enum class ChannelKind : uint8_t { kPlain, kPattern, kShard };
inline constexpr std::array kChannelKinds = {ChannelKind::kPlain, ChannelKind::kPattern, ChannelKind::kShard};

// Who subscribes to what. Threading: thread-safe.
class Channels {
 public:
  Channels();
  ~Channels();

  // `kind` is kPlain, which reaches the subscribers of matching patterns too, or kShard. Both return how many messages
  // go out. Each is held back until the journal has acknowledged `position`.
  int64_t Publish(ChannelKind kind, std::string_view channel, std::string_view message, uint64_t position) const;
  int64_t CountReceivers(ChannelKind kind, std::string_view channel) const;
  // Client::Push, for a client that subscribes to anything. No other expects a message under RESP2.
  void PushIfSubscriber(Client& client, std::string_view array, uint64_t position) const;

  // Of exactly that name or pattern.
  int64_t CountSubscribers(ChannelKind kind, std::string_view name) const;
  int64_t CountNames(ChannelKind kind) const;
  std::vector<std::string> Names(ChannelKind kind) const;
  // Clients with any subscription.
  int64_t CountClients() const;
  // `visit` must not subscribe or unsubscribe.
  void ForEachSubscription(const std::function<void(ChannelKind, std::string_view, Client&)>& visit) const;

 private:
  friend class Subscriptions;
  struct State;

  const std::unique_ptr<State> state_;
};

// What one client subscribes to. Destroying it ends them all. Threading: one thread at a time.
class Subscriptions {
 public:
  using NameSet = std::set<std::string, std::less<>>;

  Subscriptions(Channels& channels, Client& client) : all_(*channels.state_), client_(client) {}
  ~Subscriptions() { Clear(); }
  Subscriptions(const Subscriptions&) = delete;
  Subscriptions& operator=(const Subscriptions&) = delete;

  bool empty() const { return memory_bytes_ == 0; }
  const NameSet& names(ChannelKind kind) const { return names_[static_cast<size_t>(kind)]; }
  size_t memory_bytes() const { return memory_bytes_; }
  static size_t MemoryFor(std::string_view name) { return 2 * name.size() + 256; }

  void Add(ChannelKind kind, std::string_view name);
  // `name` may be a view of one in names().
  void Remove(ChannelKind kind, std::string_view name);
  void Clear();

 private:
  Channels::State& all_;
  Client& client_;
  std::array<NameSet, kChannelKinds.size()> names_;
  size_t memory_bytes_ = 0;
};

}  // namespace scoria
