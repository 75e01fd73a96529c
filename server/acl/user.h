#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/acl/categories.h"

namespace scoria {

inline constexpr std::string_view kDefaultUser = "default";

enum KeyRight : uint8_t { kMayRead = 1, kMayWrite = 2, kMayReadAndWrite = kMayRead | kMayWrite };

// What a request asks of its user.
struct Demand {
  struct KeyNeed {
    std::string_view name;
    uint8_t rights;  // With none, any pattern that matches will do.
  };

  std::string_view command;  // As in the command table.
  Categories categories = 0;
  std::optional<std::string_view> first_argument;
  bool is_open_to_all = false;
  std::vector<KeyNeed> keys;
  std::span<const std::string_view> channels;
  bool channels_are_patterns = false;
  bool reads_any_key = false;
};

// Why a user may not do something. Of several reasons, the greatest is reported.
struct Denial {
  enum Reason : uint8_t { kCommand, kKey, kLogin, kChannel };

  Reason reason = kCommand;
  size_t index = 0;  // Among the keys or the channels.

  bool operator<(const Denial& other) const {
    return reason != other.reason ? reason < other.reason : index < other.index;
  }
};

// A set of permissions. One of a user's selectors must allow the whole of a request.
struct Selector {
  struct CommandRule {
    bool allows = false;
    std::string subject;      // "@category", "command", "container|subcommand" or "command|first argument".
    Categories category = 0;  // If it names one.
  };
  struct KeyPattern {
    std::string glob;
    uint8_t rights = 0;
  };

  bool all_commands = false;
  std::vector<CommandRule> command_rules;  // Exceptions to that. The last that applies decides.
  bool all_keys = false;
  std::vector<KeyPattern> key_patterns;
  bool all_channels = false;
  std::vector<std::string> channel_patterns;
};

struct User {
  // Nothing if it is allowed.
  std::optional<Denial> Check(const Demand& demand) const;
  bool MayUseChannel(std::string_view name, bool is_pattern) const;
  bool is_unrestricted() const;
  // `hash` comes from HashPassword. The time taken does not tell how much of it is right.
  bool Admits(std::string_view hash) const;

  bool is_enabled = false;
  bool needs_no_password = false;
  bool sanitizes_payloads = true;
  std::vector<std::string> password_hashes;
  std::vector<Selector> selectors = {Selector()};  // The first is the one written without parentheses.
};

// SHA-256, in lower-case hexadecimal.
std::string HashPassword(std::string_view password);

}  // namespace scoria
