#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/status.h"
#include "server/acl/rules.h"
#include "server/acl/users.h"

namespace scoria {

class Key;
class Transaction;

// By name, as Describe gives them.
using Descriptions = std::map<std::string, std::string>;

// The durable users, as one transaction sees them. Its changes reach `Users` when it commits, as events.
// They are three hashes of the system database, and no password is in any of them:
//   acl:users       name -> description. The default user is absent until it changes.
//   acl:configured  name -> description, as the configuration had it when it was last read or saved.
//   acl:state       "requirepass" -> its hash at the last start; "override" -> see Users::PasswordOverride.
class UserStore {
 public:
  static Result<UserStore> Open(Transaction& txn, const Users& users);

  Result<std::optional<User>> Get(std::string_view name);
  Result<Descriptions> All();
  // Refuses to take the memory of all users beyond `max_memory_bytes`.
  Status Put(std::string_view name, const User& user, size_t max_memory_bytes = SIZE_MAX);
  // Returns whether there was one.
  Result<bool> Erase(std::string_view name);

  // For a file that has just been loaded: its users replace all others. If it leaves out the default user, that is
  // the initial one, with `requirepass`.
  Status ReplaceAll(const Descriptions& configured);
  // Notes what the configuration now says.
  Status SetConfigured(const Descriptions& configured);
  // At the start: takes over what has changed in the configuration since it was last read, and announces every user.
  Status Reconcile(const Descriptions& configured);

 private:
  UserStore(Transaction& txn, const Users& users) : txn_(txn), users_(users) {}

  // An empty description is a user that does not exist.
  Result<std::string> DescriptionOf(std::string_view name);
  Status Write(std::string_view name, const std::string& description);
  Status Announce(std::string_view name, const std::string& description);
  std::string Configured(const std::string& name, const Descriptions& configured) const;
  Status ReconcileUser(const std::string& name, const Descriptions& before, const Descriptions& now);
  Status ReconcileRequirepass(const std::string& old_hash, const Descriptions& configured);

  Transaction& txn_;
  const Users& users_;
  Users::PasswordOverride override_;
  Key* stored_ = nullptr;
  Key* configured_ = nullptr;
  Key* state_ = nullptr;
};

// The users that the configuration defines, in `user` lines or in its `aclfile`. It may wait for the disk.
Result<Descriptions> ReadConfiguredUsers(const Config& config, const RuleContext& context);
// A line of such a file, without its end.
std::string UserLine(std::string_view name, std::string_view description);

}  // namespace scoria
