#include "server/acl/user_store.h"

#include <fmt/core.h>

#include <set>

#include "engine/base/file.h"
#include "engine/base/log.h"
#include "engine/types/hash.h"
#include "server/config/config.h"

namespace scoria {
namespace {

constexpr std::string_view kRequirepassField = "requirepass";
constexpr std::string_view kOverrideField = "override";
constexpr size_t kWorkForByteOfRules = 64;

// For these three, an empty value is a missing field.

Result<std::string> GetField(Key& key, std::string_view field) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(key));
  SCORIA_ASSIGN(const std::optional<std::string_view> value, hash.Get(field));
  return std::string(value.value_or(""));
}

Status SetField(Key& key, std::string_view field, std::string_view value) {
  SCORIA_ASSIGN(const std::string before, GetField(key, field));
  if (before == value) return Status::Ok();
  SCORIA_ASSIGN(Hash hash, Hash::Open(key));
  return value.empty() ? hash.Erase(field).status() : hash.Put(field, value).status();
}

std::string Lookup(const Descriptions& users, const std::string& name) {
  const auto found = users.find(name);
  return found == users.end() ? "" : found->second;
}

Result<Descriptions> AllFields(Key& key) {
  Descriptions fields;
  SCORIA_ASSIGN(Hash hash, Hash::Open(key));
  SCORIA_TRY(hash.ForEach([&](std::string_view field, std::string_view value) {
    fields.emplace(field, value);
    return Status::Ok();
  }));
  return fields;
}

std::set<std::string> NamesInEither(const Descriptions& a, const Descriptions& b) {
  std::set<std::string> names;
  for (const Descriptions* users : {&a, &b}) {
    for (const auto& [name, description] : *users) names.insert(name);
  }
  return names;
}

void Warn(std::string_view name, std::string_view what) {
  Log(LogLevel::kWarning, fmt::format("User '{}' {}", name, what));
}

// `words` are a name and its rules.
Status Define(std::span<const std::string_view> words, const RuleContext& context, Descriptions& users) {
  if (words.empty()) return Status::Invalid("expected 'user', a name and rules");
  SCORIA_TRY(CheckUserName(words.front()));
  User user = NewUser(context);
  SCORIA_TRY(ApplyRules(words.subspan(1), context, user));
  if (users.emplace(words.front(), Describe(user)).second) return Status::Ok();
  return Status::Invalid(fmt::format("Duplicate user '{}'", words.front()));
}

Result<Descriptions> ReadUserFile(const std::string& path, const RuleContext& context) {
  const Result<std::string> text = ReadWholeFile(path);
  if (!text.ok()) return Status::Invalid(std::string(text.status().message()));
  Descriptions users;
  std::string_view rest = *text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const std::vector<std::string_view> words = SplitAtSpaces(line);
    if (words.empty() || words.front().starts_with('#')) continue;
    const Status status = Define(std::span(words).subspan(words.front() == "user" ? 1 : words.size()), context, users);
    if (!status.ok()) return Status::Invalid(fmt::format("{}, line {}: {}", path, number, status.message()));
  }
  return users;
}

}  // namespace

Result<UserStore> UserStore::Open(Transaction& txn, const Users& users) {
  UserStore store(txn, users);
  SCORIA_ASSIGN(store.stored_, txn.OpenIn(kSystemDatabase, "acl:users"));
  SCORIA_ASSIGN(store.configured_, txn.OpenIn(kSystemDatabase, "acl:configured"));
  SCORIA_ASSIGN(store.state_, txn.OpenIn(kSystemDatabase, "acl:state"));
  // With the keys held, no later override can have been stored.
  store.override_ = users.password_override();
  return store;
}

Result<std::string> UserStore::DescriptionOf(std::string_view name) {
  SCORIA_ASSIGN(const std::string stored, GetField(*stored_, name));
  SCORIA_TRY(txn_.Spend(stored.size() * kWorkForByteOfRules));
  if (name != kDefaultUser) return stored;
  SCORIA_ASSIGN(User user, stored.empty() ? InitialDefaultUser() : ReadDescription(stored));
  SCORIA_ASSIGN(const std::string stored_override, GetField(*state_, kOverrideField));
  if (override_.number != 0 && stored_override != std::to_string(override_.number))
    SetOnlyPassword(override_.hash, user);
  return Describe(user);
}

Result<std::optional<User>> UserStore::Get(std::string_view name) {
  SCORIA_ASSIGN(const std::string description, DescriptionOf(name));
  if (description.empty()) return std::nullopt;
  SCORIA_ASSIGN(User user, ReadDescription(description));
  return user;
}

Result<Descriptions> UserStore::All() {
  SCORIA_ASSIGN(Descriptions users, AllFields(*stored_));
  SCORIA_ASSIGN(users[std::string(kDefaultUser)], DescriptionOf(kDefaultUser));
  return users;
}

Status UserStore::Put(std::string_view name, const User& user, size_t max_memory_bytes) {
  const std::string description = Describe(user);
  SCORIA_ASSIGN(const std::string before, DescriptionOf(name));
  const size_t old_bytes = before.empty() ? 0 : Users::MemoryFor(name, before);
  const size_t new_bytes = Users::MemoryFor(name, description);
  if (new_bytes > old_bytes && users_.memory_bytes() + (new_bytes - old_bytes) > max_memory_bytes) {
    return {Error::kTooLarge,
            fmt::format("users would take more than {} bytes, the limit that maxmemory sets", max_memory_bytes)};
  }
  return Write(name, description);
}

Result<bool> UserStore::Erase(std::string_view name) {
  SCORIA_ASSIGN(const std::string before, DescriptionOf(name));
  if (!before.empty()) SCORIA_TRY(Write(name, ""));
  return !before.empty();
}

Status UserStore::Write(std::string_view name, const std::string& description) {
  SCORIA_TRY(txn_.Spend(description.size() * kWorkForByteOfRules));
  SCORIA_TRY(SetField(*stored_, name, description));
  if (name == kDefaultUser && override_.number != 0)
    SCORIA_TRY(SetField(*state_, kOverrideField, std::to_string(override_.number)));
  return Announce(name, description);
}

// An event's name is the user's, and in place of a database it has the override that the description has taken in.
Status UserStore::Announce(std::string_view name, const std::string& description) {
  return txn_.Emit({kUserEvent, override_.number, std::string(name), description});
}

std::string UserStore::Configured(const std::string& name, const Descriptions& configured) const {
  if (name != kDefaultUser || configured.contains(name)) return Lookup(configured, name);
  User user = InitialDefaultUser();
  SetOnlyPassword(override_.hash, user);
  return Describe(user);
}

Status UserStore::ReplaceAll(const Descriptions& configured) {
  SCORIA_ASSIGN(const Descriptions before, All());
  for (const std::string& name : NamesInEither(before, configured)) {
    const std::string description = Configured(name, configured);
    // The default user may be the same only thanks to an override, which is not stored.
    if (description != Lookup(before, name) || name == kDefaultUser) SCORIA_TRY(Write(name, description));
  }
  return SetConfigured(configured);
}

Status UserStore::SetConfigured(const Descriptions& configured) {
  SCORIA_ASSIGN(const Descriptions before, AllFields(*configured_));
  for (const std::string& name : NamesInEither(before, configured))
    SCORIA_TRY(SetField(*configured_, name, Lookup(configured, name)));
  return Status::Ok();
}

Status UserStore::Reconcile(const Descriptions& configured) {
  const std::string default_name(kDefaultUser);
  SCORIA_TRY(SetField(*state_, kOverrideField, ""));
  SCORIA_ASSIGN(const Descriptions before, AllFields(*configured_));
  for (const std::string& name : NamesInEither(before, configured)) SCORIA_TRY(ReconcileUser(name, before, configured));
  SCORIA_TRY(SetConfigured(configured));

  SCORIA_ASSIGN(const std::string old_hash, GetField(*state_, kRequirepassField));
  if (old_hash != override_.hash && Lookup(before, default_name) == Lookup(configured, default_name))
    SCORIA_TRY(ReconcileRequirepass(old_hash, configured));
  SCORIA_TRY(SetField(*state_, kRequirepassField, override_.hash));

  SCORIA_ASSIGN(const Descriptions users, All());
  if (users.at(default_name).find(override_.hash) == std::string::npos)
    Warn(kDefaultUser, "does not have the password in requirepass, as its rules or ACL SETUSER have set others");
  for (const auto& [name, description] : users) {
    SCORIA_TRY(ReadDescription(description));
    SCORIA_TRY(Announce(name, description));
  }
  return Status::Ok();
}

Status UserStore::ReconcileUser(const std::string& name, const Descriptions& before, const Descriptions& now) {
  SCORIA_ASSIGN(const std::string stored, GetField(*stored_, name));
  const std::string wanted = Configured(name, now);
  if (stored == wanted) return Status::Ok();
  if (Lookup(before, name) == Lookup(now, name)) {
    Warn(name, stored.empty() ? "is in the configuration, but ACL DELUSER deleted it. It stays deleted"
                              : "has changed since the configuration defined it. The changes stay");
    return Status::Ok();
  }
  if (!now.contains(name)) {
    Warn(name, name == kDefaultUser ? "has left the configuration, and may do anything again"
                                    : "has left the configuration, and is deleted");
  } else if (stored.empty() && before.contains(name)) {
    Warn(name, "was deleted, and comes back because its rules in the configuration have changed");
  } else {
    Warn(name, "is new or changed in the configuration, and takes its rules from there");
  }
  return SetField(*stored_, name, wanted);
}

Status UserStore::ReconcileRequirepass(const std::string& old_hash, const Descriptions& configured) {
  SCORIA_ASSIGN(const std::string description, DescriptionOf(kDefaultUser));
  SCORIA_ASSIGN(User user, ReadDescription(description));
  if (!override_.hash.empty()) {
    SetOnlyPassword(override_.hash, user);
    Log(LogLevel::kNotice, "The default user takes its password from requirepass");
  } else if (std::erase(user.password_hashes, old_hash) > 0 && user.password_hashes.empty()) {
    // Passwords from elsewhere would have stayed, so moving one out of the file never opens the server.
    SCORIA_ASSIGN(const User defined, ReadDescription(Configured(std::string(kDefaultUser), configured)));
    user.password_hashes = defined.password_hashes;
    user.needs_no_password = defined.needs_no_password;
    Warn(kDefaultUser, "loses the password that was in requirepass");
  }
  return SetField(*stored_, kDefaultUser, Describe(user));
}

Result<Descriptions> ReadConfiguredUsers(const Config& config, const RuleContext& context) {
  if (!config.aclfile.empty()) {
    if (!config.users.empty()) return Status::Invalid("define users in 'user' lines or in an 'aclfile', not in both");
    return ReadUserFile(config.aclfile, context);
  }
  Descriptions users;
  for (size_t index = 0; index < config.users.size(); ++index) {
    const std::vector<std::string>& line = config.users[index];
    // On the command line, one pair of quotes may hold it all.
    const std::vector<std::string_view> words =
        line.size() == 1 ? SplitAtSpaces(line.front()) : std::vector<std::string_view>(line.begin(), line.end());
    if (const Status status = Define(words, context, users); !status.ok())
      return Status::Invalid(fmt::format("'user' setting number {}: {}", index + 1, status.message()));
  }
  return users;
}

std::string UserLine(std::string_view name, std::string_view description) {
  return fmt::format("user {} {}", name, description);
}

}  // namespace scoria
