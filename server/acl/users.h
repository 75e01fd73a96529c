#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace scoria {

class Channels;
class Client;
class DenialLog;
struct CommittedEvents;
struct Config;
struct Event;
struct User;

// The users as they are in effect, and who is logged in as which. UserStore changes them. Threading: thread-safe.
class Users {
 public:
  // What CONFIG SET last made of `requirepass`. It lies over the stored default user until that is stored again.
  struct PasswordOverride {
    int number = 0;  // They count from 1, and 0 is none.
    std::string hash;
  };

  Users(const Config& config, Channels& channels);
  ~Users();

  // Grows with each change.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }
  bool Contains(std::string_view name) const;
  bool default_needs_no_password() const { return default_needs_no_password_; }
  // A client that gives no password is served as the default user.
  bool admits_strangers() const { return admits_strangers_; }
  size_t memory_bytes() const { return memory_bytes_; }
  static size_t MemoryFor(std::string_view name, std::string_view description);
  PasswordOverride password_override() const;
  DenialLog& denials() const;

  void Apply(const Config& config);
  // Takes up each kUserEvent. It kills the clients of a deleted user, and subscribers who lose a channel, but for the
  // one that made the change.
  void Follow(const CommittedEvents& committed);

 private:
  friend class Login;
  struct Account;
  struct State;

  void Install(const Event& event, const CommittedEvents& committed);
  void Replace(const std::string& name, User user);

  std::atomic<uint64_t> version_ = 1;
  std::atomic<bool> default_needs_no_password_ = false;
  std::atomic<bool> admits_strangers_ = false;
  std::atomic<size_t> memory_bytes_ = 0;
  const std::unique_ptr<State> state_;
};

// Who one client is, with that user's rules as they were at the last Refresh. Threading: that of its session.
class Login {
 public:
  Login(Users& users, Client& client);
  ~Login();
  Login(const Login&) = delete;
  Login& operator=(const Login&) = delete;

  // It is logged in, may do anything, and no user has changed since the last Refresh.
  bool has_free_pass() const { return free_pass_version_ == users_.version(); }
  // A client that gave a password, or came while none was needed, stays in when the password changes.
  bool needs_password() const { return !is_authenticated_ && !users_.admits_strangers(); }
  bool is_restricted() const { return is_restricted_; }
  bool is_deleted() const { return is_deleted_; }
  const std::string& name() const { return name_; }
  const User& user() const { return *user_; }
  // The journal position of the latest change to users that it has seen.
  uint64_t position() const { return position_; }

  // Returns whether any user had changed.
  bool Refresh();
  // A failure leaves it as it was.
  bool LogIn(std::string_view name, std::string_view password);
  void LogOut();

 private:
  // All three need the users' lock.
  void Leave();
  void Become(std::string_view name, bool is_authenticated);
  void Reload();

  Users& users_;
  Client& client_;
  uint64_t free_pass_version_ = 0;
  uint64_t version_ = 0;
  uint64_t position_ = 0;
  bool is_authenticated_ = false;
  bool is_restricted_ = true;
  bool is_deleted_ = false;
  std::string name_;
  std::shared_ptr<const User> user_;
};

}  // namespace scoria
