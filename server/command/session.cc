#include "server/command/session.h"

#include <utility>

#include "engine/txn/waiter.h"
#include "engine/txn/watch.h"
#include "server/command/server_state.h"
#include "server/config/live_config.h"

namespace scoria {
namespace {

constexpr size_t kFreeBytes = 16 << 10;

}  // namespace

void CommandQueue::Add(const Command& command, Args words) {
  commands_.push_back({&command, word_starts_.size() - 1});
  for (const std::string_view word : words) word_starts_.push_back(bytes_.append(word).size());
  flags_ |= command.flags;
}

void CommandQueue::GetWords(size_t index, std::vector<std::string_view>& words) const {
  const size_t end = index + 1 < size() ? commands_[index + 1].first_word : word_starts_.size() - 1;
  words.clear();
  for (size_t word = commands_[index].first_word; word < end; ++word) {
    words.emplace_back(bytes_.data() + word_starts_[word], word_starts_[word + 1] - word_starts_[word]);
  }
}

size_t CommandQueue::memory_bytes() const {
  return bytes_.size() + word_starts_.size() * sizeof(size_t) + commands_.size() * sizeof(Queued);
}

Session::Session(ServerState& server_state, std::function<void()> wake, Client::Endpoint endpoint)
    : server(server_state),
      client(server.clients.Add(std::move(wake), std::move(endpoint))),
      login(server.users, *client),
      counters(&server.stats.loop(0)),
      subscriptions(server.channels, *client),
      memory_(server.session_memory, kFreeBytes) {
  RenewCard(SteadyMs());
}

Session::~Session() {
  EndBlocking();
  SetMonitor(false);
  server.clients.Remove(*client);
}

Status Session::MakeRoom(size_t bytes) {
  Recount();
  const size_t wanted = memory_.bytes() + bytes;
  if (wanted <= kFreeBytes) return Status::Ok();
  const size_t limit = server.config.Get()->maxmemory_bytes / 8;
  if (!memory_.Fits(wanted, limit)) {
    return {Error::kTooLarge, "queued commands, watches and subscriptions would take more than " +
                                  std::to_string(limit) +
                                  " bytes, the limit that maxmemory sets for all clients together"};
  }
  memory_.Set(wanted);
  return Status::Ok();
}

void Session::Recount() {
  memory_.Set((multi ? multi->memory_bytes() : 0) + (watch ? watch->memory_bytes() : 0) + subscriptions.memory_bytes() +
              (tracker ? tracker->memory_bytes() : 0));
}

void Session::EndMulti() {
  multi.reset();
  EndWatch();
}

void Session::EndWatch() {
  watch.reset();
  Recount();
}

void Session::EndBlocking() {
  if (!blocked) return;
  blocked.reset();
  client->set_blocked(false);
}

void Session::EndCachingChoice(const Command* command) {
  tracker->has_queued_caching_choice = false;
  if (!multi && (command == nullptr || !command->name.starts_with("client|"))) tracker->has_caching_choice = false;
}

void Session::SetMonitor(bool monitors) {
  if (std::exchange(is_monitor, monitors) == monitors) return;
  monitors ? server.stats.monitors.Add(*client) : server.stats.monitors.Remove(*client);
}

void Session::RenewCard(int64_t active_ms) const {
  client->EditCard([&](ClientCard& card) {
    const auto renew = [](std::string& shown, const std::string& text) {
      if (shown != text) shown = text;
    };
    renew(card.name, name);
    renew(card.library_name, library_name);
    renew(card.library_version, library_version);
    renew(card.user, login.name());
    card.last_command = last_command != nullptr ? last_command->name : "NULL";
    card.active_ms = active_ms;
    card.database = database;
    card.channels = subscriptions.names(ChannelKind::kPlain).size();
    card.patterns = subscriptions.names(ChannelKind::kPattern).size();
    card.shard_channels = subscriptions.names(ChannelKind::kShard).size();
    card.queued_commands = multi ? static_cast<int64_t>(multi->size()) : -1;
    card.watched_keys = watch ? watch->key_count() : 0;
    card.input_bytes = input_bytes;
    card.queued_bytes = multi ? multi->memory_bytes() : 0;
    card.session_bytes = memory_.bytes();
    card.flags.clear();
    if (is_monitor) card.flags += 'O';
    if (card.is_subscriber()) card.flags += 'P';
    if (multi) card.flags += 'x';
    if (watch && watch->is_tripped()) card.flags += 'd';
    if (close_after_reply) card.flags += 'c';
    card.redirect_id = tracker ? static_cast<int64_t>(tracker->options().redirect_id) : -1;
    if (tracker) card.flags += 't';
    if (tracker && tracker->is_redirect_broken()) card.flags += 'R';
    if (tracker && tracker->options().mode == Tracker::Mode::kBroadcast) card.flags += 'B';
    if (no_evict) card.flags += 'e';
    if (no_touch) card.flags += 'T';
  });
}

// The library is still the same one.
void Session::Reset() {
  subscriptions.Clear();
  tracker.reset();
  EndMulti();
  name.clear();
  SetMonitor(false);
  if (reply_mode != ReplyMode::kOn) reply_mode = ReplyMode::kResuming;
  no_evict = no_touch = false;
  client->set_protocol(2);
  database = 0;
  login.LogOut();
}

}  // namespace scoria
