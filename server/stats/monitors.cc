#include "server/stats/monitors.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <initializer_list>

#include "server/clients/client.h"
#include "server/config/setting_values.h"
#include "server/resp/split_words.h"

namespace scoria {
namespace {

using Words = std::span<const std::string_view>;

struct Limits {
  size_t words;
  size_t word_bytes;
  size_t total_bytes;
};
constexpr Limits kSlowLogLimits = {32, 128, SIZE_MAX};
constexpr Limits kMonitorLimits = {16 << 10, 256 << 10, 256 << 10};

bool IsAnyOf(Words words, size_t index, std::initializer_list<std::string_view> names) {
  return index < words.size() && std::any_of(names.begin(), names.end(), [&](std::string_view name) {
           return EqualsIgnoringCase(words[index], name);
         });
}

// It goes by the words before, not by places, so that a malformed request gives nothing away either.
bool IsSecret(Words words, size_t index) {
  if (index == 0) return false;
  const auto follows = [&](size_t distance, std::initializer_list<std::string_view> names) {
    return index > distance && IsAnyOf(words, index - distance, names);
  };
  if (IsAnyOf(words, 0, {"auth"})) return true;
  if (IsAnyOf(words, 0, {"hello"})) return follows(1, {"auth"}) || follows(2, {"auth"});
  if (IsAnyOf(words, 0, {"migrate"})) return follows(1, {"auth", "auth2"}) || follows(2, {"auth2"});
  if (IsAnyOf(words, 0, {"config"})) {
    return IsAnyOf(words, 1, {"set"}) &&
           follows(1, {"requirepass", "masterauth", "masteruser", "tls-key-file-pass", "tls-client-key-file-pass"});
  }
  // The rest of these two is a request, which may be any of the above.
  if (IsAnyOf(words, 0, {"command"})) return index > 2 && IsAnyOf(words, 1, {"getkeys", "getkeysandflags"});
  if (!IsAnyOf(words, 0, {"acl"})) return false;
  return (index > 3 && IsAnyOf(words, 1, {"dryrun"})) ||
         (index > 1 && IsAnyOf(words, 1, {"setuser", "getuser", "deluser"}));
}

std::vector<std::string> Abridge(Words words, const Limits& limits) {
  std::vector<std::string> shown;
  size_t room = limits.total_bytes;
  for (size_t index = 0; index < words.size(); ++index) {
    if (room == 0 || (index + 1 == limits.words && words.size() > limits.words)) {
      shown.push_back(fmt::format("... ({} more arguments)", words.size() - index));
      break;
    }
    const std::string_view word = IsSecret(words, index) ? "(redacted)" : words[index];
    const size_t kept = std::min({word.size(), limits.word_bytes, room});
    room -= kept;
    shown.emplace_back(word.substr(0, kept));
    if (kept < word.size()) shown.back() += fmt::format("... ({} more bytes)", word.size() - kept);
  }
  return shown;
}

}  // namespace

std::vector<std::string> SlowLogWords(Words words) { return Abridge(words, kSlowLogLimits); }

std::string MonitorLine(Words words, int database, std::string_view source) {
  const int64_t now_us = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  std::string line = fmt::format("+{}.{:06} [{} {}]", now_us / 1'000'000, now_us % 1'000'000, database, source);
  for (const std::string& word : Abridge(words, kMonitorLimits)) AppendQuoted(word, line += ' ');
  return line += "\r\n";
}

void Monitors::Add(Client& client) {
  const std::lock_guard lock(mutex_);
  clients_.push_back(&client);
  is_empty_ = false;
}

void Monitors::Remove(Client& client) {
  const std::lock_guard lock(mutex_);
  std::erase(clients_, &client);
  is_empty_ = clients_.empty();
}

void Monitors::Send(std::string_view lines, uint64_t position) {
  const std::lock_guard lock(mutex_);
  for (Client* client : clients_) client->Send(lines, position);
}

}  // namespace scoria
