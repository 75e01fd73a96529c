#include "server/clients/channels.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <mutex>
#include <shared_mutex>

#include "server/clients/client.h"
#include "server/config/glob.h"
#include "server/resp/reply_writer.h"

namespace scoria {

struct Channels::State {
  using Subscribers = absl::flat_hash_set<Client*>;
  using Table = absl::flat_hash_map<std::string, Subscribers>;

  Table& TableOf(ChannelKind kind) { return tables[static_cast<size_t>(kind)]; }

  const Subscribers* Find(ChannelKind kind, std::string_view name) {
    const auto found = TableOf(kind).find(absl::string_view(name.data(), name.size()));
    return found == TableOf(kind).end() ? nullptr : &found->second;
  }

  // Visits each group that a message reaches, with the pattern that it subscribes to or null. Returns their total size.
  template <typename Visit>
  int64_t ForEachAudience(ChannelKind kind, std::string_view channel, Visit visit) {
    const std::shared_lock lock(mutex);
    size_t count = 0;
    if (const Subscribers* subscribers = Find(kind, channel)) {
      visit(*subscribers, nullptr);
      count = subscribers->size();
    }
    if (kind == ChannelKind::kShard) return static_cast<int64_t>(count);
    for (const auto& [pattern, subscribers] : TableOf(ChannelKind::kPattern)) {
      if (!GlobMatch(pattern, channel)) continue;
      visit(subscribers, &pattern);
      count += subscribers.size();
    }
    return static_cast<int64_t>(count);
  }

  std::shared_mutex mutex;
  std::array<Table, kChannelKinds.size()> tables;
  Subscribers clients;
};

Channels::Channels() : state_(std::make_unique<State>()) {}
Channels::~Channels() = default;

int64_t Channels::Publish(ChannelKind kind, std::string_view channel, std::string_view message,
                          uint64_t position) const {
  return state_->ForEachAudience(kind, channel, [&](const State::Subscribers& subscribers, const std::string* pattern) {
    std::string bytes;
    ReplyWriter writer(bytes, 2);
    writer.Array(pattern == nullptr ? 3 : 4);
    writer.Bulk(pattern != nullptr ? "pmessage" : kind == ChannelKind::kShard ? "smessage" : "message");
    if (pattern != nullptr) writer.Bulk(*pattern);
    writer.Bulk(channel);
    writer.Bulk(message);
    for (Client* client : subscribers) client->Push(bytes, position);
  });
}

int64_t Channels::CountReceivers(ChannelKind kind, std::string_view channel) const {
  return state_->ForEachAudience(kind, channel, [](const State::Subscribers&, const std::string*) {});
}

void Channels::PushIfSubscriber(Client& client, std::string_view array, uint64_t position) const {
  const std::shared_lock lock(state_->mutex);
  if (state_->clients.contains(&client)) client.Push(array, position);
}

int64_t Channels::CountSubscribers(ChannelKind kind, std::string_view name) const {
  const std::shared_lock lock(state_->mutex);
  const State::Subscribers* subscribers = state_->Find(kind, name);
  return subscribers == nullptr ? 0 : static_cast<int64_t>(subscribers->size());
}

int64_t Channels::CountNames(ChannelKind kind) const {
  const std::shared_lock lock(state_->mutex);
  return static_cast<int64_t>(state_->TableOf(kind).size());
}

std::vector<std::string> Channels::Names(ChannelKind kind) const {
  const std::shared_lock lock(state_->mutex);
  std::vector<std::string> names;
  for (const auto& [name, subscribers] : state_->TableOf(kind)) names.push_back(name);
  return names;
}

int64_t Channels::CountClients() const {
  const std::shared_lock lock(state_->mutex);
  return static_cast<int64_t>(state_->clients.size());
}

void Channels::ForEachSubscription(const std::function<void(ChannelKind, std::string_view, Client&)>& visit) const {
  const std::shared_lock lock(state_->mutex);
  for (const ChannelKind kind : kChannelKinds) {
    for (const auto& [name, subscribers] : state_->TableOf(kind)) {
      for (Client* client : subscribers) visit(kind, name, *client);
    }
  }
}

void Subscriptions::Add(ChannelKind kind, std::string_view name) {
  const auto [own, is_new] = names_[static_cast<size_t>(kind)].emplace(name);
  if (!is_new) return;
  const std::lock_guard lock(all_.mutex);
  all_.TableOf(kind)[*own].insert(&client_);
  if (empty()) all_.clients.insert(&client_);
  memory_bytes_ += MemoryFor(name);
}

void Subscriptions::Remove(ChannelKind kind, std::string_view name) {
  NameSet& names = names_[static_cast<size_t>(kind)];
  const auto own = names.find(name);
  if (own == names.end()) return;
  const std::lock_guard lock(all_.mutex);
  const auto entry = all_.TableOf(kind).find(*own);
  entry->second.erase(&client_);
  if (entry->second.empty()) all_.TableOf(kind).erase(entry);
  memory_bytes_ -= MemoryFor(name);
  if (empty()) all_.clients.erase(&client_);
  names.erase(own);
}

void Subscriptions::Clear() {
  for (const ChannelKind kind : kChannelKinds) {
    while (!names(kind).empty()) Remove(kind, *names(kind).begin());
  }
}

}  // namespace scoria
