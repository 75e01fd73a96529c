#include "server/acl/users.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "engine/txn/event.h"
#include "server/acl/denial_log.h"
#include "server/acl/rules.h"
#include "server/clients/channels.h"
#include "server/clients/client.h"
#include "server/config/config.h"

namespace scoria {
namespace {

bool HasSameChannels(const User& a, const User& b) {
  return std::equal(a.selectors.begin(), a.selectors.end(), b.selectors.begin(), b.selectors.end(),
                    [](const Selector& first, const Selector& second) {
                      return first.all_channels == second.all_channels &&
                             first.channel_patterns == second.channel_patterns;
                    });
}

}  // namespace

struct Users::Account {
  std::shared_ptr<const User> user;
  size_t memory_bytes = 0;
  std::set<Client*> clients;
};

struct Users::State {
  Account* Find(std::string_view name) {
    const auto found = accounts.find(name);
    return found == accounts.end() ? nullptr : &found->second;
  }

  Channels& channels;
  PasswordOverride password_override;
  DenialLog denials;
  std::mutex mutex;
  std::map<std::string, Account, std::less<>> accounts;
  uint64_t position = 0;
};

Users::Users(const Config& config, Channels& channels)
    : state_(new State{channels, {.hash = HashOfRequirepass(config.requirepass)}}) {
  User user = InitialDefaultUser();
  SetOnlyPassword(state_->password_override.hash, user);
  Replace(std::string(kDefaultUser), std::move(user));
}

Users::~Users() = default;

bool Users::Contains(std::string_view name) const {
  const std::lock_guard lock(state_->mutex);
  return state_->Find(name) != nullptr;
}

size_t Users::MemoryFor(std::string_view name, std::string_view description) {
  return 512 + name.size() + description.size() + 64 * std::count(description.begin(), description.end(), ' ');
}

Users::PasswordOverride Users::password_override() const {
  const std::lock_guard lock(state_->mutex);
  return state_->password_override;
}

DenialLog& Users::denials() const { return state_->denials; }

void Users::Apply(const Config& config) {
  state_->denials.set_capacity(config.acllog_max_len);
  const std::string hash = HashOfRequirepass(config.requirepass);
  const std::lock_guard lock(state_->mutex);
  if (hash == state_->password_override.hash) return;
  state_->password_override = {state_->password_override.number + 1, hash};
  User user = *state_->Find(kDefaultUser)->user;
  SetOnlyPassword(hash, user);
  Replace(std::string(kDefaultUser), std::move(user));
}

void Users::Follow(const CommittedEvents& committed) {
  for (const Event& event : committed.events) {
    if (event.kind == kUserEvent) Install(event, committed);
  }
}

void Users::Install(const Event& event, const CommittedEvents& committed) {
  const auto kill = [&](Client& client) {
    if (client.id() != committed.origin) client.Kill();
  };
  Result<User> read = ReadDescription(event.subject);
  User user = read.ok() ? std::move(*read) : User();
  const std::lock_guard lock(state_->mutex);
  state_->position = std::max(state_->position, committed.position);
  Account& account = state_->accounts[event.name];
  if (event.subject.empty()) {
    for (Client* client : account.clients) kill(*client);
    memory_bytes_ -= account.memory_bytes;
    state_->accounts.erase(event.name);
    ++version_;
    return;
  }
  if (event.name == kDefaultUser && event.database != state_->password_override.number)
    SetOnlyPassword(state_->password_override.hash, user);
  const bool may_lose_channels = !account.clients.empty() && !HasSameChannels(*account.user, user);
  Replace(event.name, std::move(user));
  if (!may_lose_channels) return;
  // One that subscribes after this look finds the new version, and checks for itself.
  state_->channels.ForEachSubscription([&](ChannelKind kind, std::string_view name, Client& client) {
    if (account.clients.contains(&client) && !account.user->MayUseChannel(name, kind == ChannelKind::kPattern))
      kill(client);
  });
}

void Users::Replace(const std::string& name, User user) {
  if (name == kDefaultUser) {
    default_needs_no_password_ = user.needs_no_password;
    admits_strangers_ = user.needs_no_password && user.is_enabled;
  }
  Account& account = state_->accounts[name];
  const size_t bytes = MemoryFor(name, Describe(user));
  memory_bytes_ += bytes - std::exchange(account.memory_bytes, bytes);
  account.user = std::make_shared<const User>(std::move(user));
  ++version_;
}

Login::Login(Users& users, Client& client) : users_(users), client_(client) { LogOut(); }

Login::~Login() {
  const std::lock_guard lock(users_.state_->mutex);
  Leave();
}

bool Login::Refresh() {
  if (version_ == users_.version()) return false;
  const std::lock_guard lock(users_.state_->mutex);
  Reload();
  return true;
}

bool Login::LogIn(std::string_view name, std::string_view password) {
  const std::string hash = HashPassword(password);
  const std::lock_guard lock(users_.state_->mutex);
  position_ = users_.state_->position;
  const Users::Account* account = users_.state_->Find(name);
  if (account == nullptr || !account->user->Admits(hash)) return false;
  Become(name, /*is_authenticated=*/true);
  return true;
}

void Login::LogOut() {
  const std::lock_guard lock(users_.state_->mutex);
  Become(kDefaultUser, users_.admits_strangers());
}

void Login::Leave() {
  if (Users::Account* account = users_.state_->Find(name_)) account->clients.erase(&client_);
}

void Login::Become(std::string_view name, bool is_authenticated) {
  Leave();
  name_ = name;
  is_authenticated_ = is_authenticated;
  users_.state_->Find(name)->clients.insert(&client_);
  Reload();
}

void Login::Reload() {
  const Users::Account* account = users_.state_->Find(name_);
  // A new user of the same name is not the one that it logged in as.
  is_deleted_ = account == nullptr || !account->clients.contains(&client_);
  user_ = is_deleted_ ? std::make_shared<const User>() : account->user;
  is_restricted_ = !user_->is_unrestricted();
  version_ = users_.version();
  position_ = users_.state_->position;
  free_pass_version_ = is_restricted_ || needs_password() ? 0 : version_;
}

}  // namespace scoria
