#include "server/command/session.h"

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

Session::Session(ServerState& server_state, std::function<void()> wake)
    : server(server_state),
      client(server.clients.Add(std::move(wake))),
      login(server.users, *client),
      subscriptions(server.channels, *client),
      memory_(server.session_memory, kFreeBytes) {}

Session::~Session() {
  EndBlocking();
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

// The library is still the same one.
void Session::Reset() {
  subscriptions.Clear();
  tracker.reset();
  EndMulti();
  name.clear();
  client->set_protocol(2);
  database = 0;
  login.LogOut();
}

}  // namespace scoria
