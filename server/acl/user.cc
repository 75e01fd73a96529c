#include "server/acl/user.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "server/config/glob.h"
#include "server/config/setting_values.h"

namespace scoria {
namespace {

// Whether `name` is "parent|anything".
bool IsUnder(std::string_view name, std::string_view parent) {
  return name.size() > parent.size() && name[parent.size()] == '|' && name.starts_with(parent);
}

bool Applies(const Selector::CommandRule& rule, const Demand& demand) {
  if (rule.category != 0) return (rule.category & demand.categories) != 0;
  const std::string_view subject = rule.subject;
  if (subject == demand.command || IsUnder(demand.command, subject)) return true;
  return demand.first_argument && IsUnder(subject, demand.command) &&
         EqualsIgnoringCase(subject.substr(demand.command.size() + 1), *demand.first_argument);
}

bool AllowsCommand(const Selector& selector, const Demand& demand) {
  const auto& rules = selector.command_rules;
  const auto last = std::find_if(rules.rbegin(), rules.rend(), [&](const auto& rule) { return Applies(rule, demand); });
  return last == rules.rend() ? selector.all_commands : last->allows;
}

bool AllowsKey(const Selector& selector, const Demand::KeyNeed& key) {
  return std::any_of(selector.key_patterns.begin(), selector.key_patterns.end(), [&](const auto& pattern) {
    return (pattern.rights & key.rights) == key.rights && GlobMatch(pattern.glob, key.name);
  });
}

bool ReadsAnyKey(const Selector& selector) {
  return std::any_of(selector.key_patterns.begin(), selector.key_patterns.end(),
                     [](const auto& pattern) { return (pattern.rights & kMayRead) != 0 && pattern.glob == "*"; });
}

// A pattern to subscribe to must be one of the user's own, letter for letter.
bool AllowsChannel(const Selector& selector, std::string_view name, bool is_pattern) {
  return selector.all_channels ||
         std::any_of(selector.channel_patterns.begin(), selector.channel_patterns.end(),
                     [&](const std::string& glob) { return is_pattern ? glob == name : GlobMatch(glob, name); });
}

std::optional<Denial> CheckSelector(const Selector& selector, const Demand& demand) {
  if (!demand.is_open_to_all && !AllowsCommand(selector, demand)) return Denial{Denial::kCommand};
  if (!selector.all_keys) {
    for (size_t index = 0; index < demand.keys.size(); ++index) {
      if (!AllowsKey(selector, demand.keys[index])) return Denial{Denial::kKey, index};
    }
    if (demand.reads_any_key && !ReadsAnyKey(selector)) return Denial{Denial::kKey};
  }
  for (size_t index = 0; index < demand.channels.size(); ++index) {
    if (!AllowsChannel(selector, demand.channels[index], demand.channels_are_patterns))
      return Denial{Denial::kChannel, index};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Denial> User::Check(const Demand& demand) const {
  Denial greatest;
  for (const Selector& selector : selectors) {
    const std::optional<Denial> denial = CheckSelector(selector, demand);
    if (!denial) return std::nullopt;
    greatest = std::max(greatest, *denial);
  }
  return greatest;
}

bool User::MayUseChannel(std::string_view name, bool is_pattern) const {
  return std::any_of(selectors.begin(), selectors.end(),
                     [&](const Selector& selector) { return AllowsChannel(selector, name, is_pattern); });
}

bool User::is_unrestricted() const {
  return std::any_of(selectors.begin(), selectors.end(), [](const Selector& selector) {
    return selector.all_commands && selector.command_rules.empty() && selector.all_keys && selector.all_channels;
  });
}

bool User::Admits(std::string_view hash) const {
  const auto matches = [&](const std::string& own) { return CRYPTO_memcmp(own.data(), hash.data(), own.size()) == 0; };
  return is_enabled && (needs_no_password || std::any_of(password_hashes.begin(), password_hashes.end(), matches));
}

std::string HashPassword(std::string_view password) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(password.data()), password.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace scoria
