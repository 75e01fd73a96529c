#include "tests/differential/server_pair.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "tests/differential/picker.h"

namespace scoria::differential {
namespace {

using harness::Printable;
using harness::Settings;

constexpr size_t kEventsKept = 5000;
constexpr size_t kEventsShown = 25;
constexpr size_t kWordsKept = 64;
constexpr char kRestart[] = "(restart)";

Settings WithDatabases(Settings settings) {
  settings["databases"] = std::to_string(kDatabases);
  return settings;
}

// The listpack limits keep every hash that is ordered in Redis within Scoria's packed form, which is ordered too.
Settings OracleSettings() {
  return WithDatabases({{"appendonly", "no"},
                        {"sanitize-dump-payload", "yes"},
                        {"hash-max-listpack-entries", "32"},
                        {"hash-max-listpack-value", "56"}});
}

bool IsNamed(const Command& command, const char* name) { return absl::EqualsIgnoreCase(command[0], name); }

// Whether `earlier` may have changed what `failed` saw. Without a table of key positions, the first word after the name
// counts as a key, and so does any with a colon.
bool Affects(const Command& earlier, const Command& failed) {
  if (failed.size() < 2 || IsNamed(failed, "KEYS") || IsNamed(failed, "SCAN")) return true;
  for (const char* name : {kRestart, "FLUSHDB", "FLUSHALL", "SWAPDB"}) {
    if (IsNamed(earlier, name)) return true;
  }
  for (size_t i = 1; i < failed.size(); ++i) {
    const bool is_key = i == 1 || absl::StrContains(failed[i], ':');
    if (is_key && std::find(earlier.begin() + 1, earlier.end(), failed[i]) != earlier.end()) return true;
  }
  return false;
}

std::string DescribeDifference(std::string_view actual, std::string_view expected) {
  constexpr size_t kContextBytes = 100;
  const size_t offset =
      std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end()).first - actual.begin();
  const size_t from = offset > kContextBytes ? offset - kContextBytes : 0;
  return absl::StrCat("differs at byte ", offset, "; from byte ", from, ":\n  Scoria: ", Printable(actual.substr(from)),
                      "\n  Redis:  ", Printable(expected.substr(from)));
}

std::string DistinctGroups(const std::vector<std::string>& words, size_t group_size) {
  std::vector<std::string> groups = SortedGroups(words, group_size);
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  std::string joined;
  for (const std::string& group : groups) joined += group;
  return joined;
}

}  // namespace

ServerPair::ServerPair(Settings settings, const std::string& oracle_program, int protocol)
    : protocol_(protocol),
      subject_(WithDatabases(std::move(settings))),
      oracle_(OracleSettings(), oracle_program),
      subject_client_(Connect(subject_)),
      oracle_client_(Connect(oracle_)) {
  if (!absl::StrContains(oracle_client_.Call({"INFO", "server"}).text, "redis_version:7.4.")) {
    throw std::runtime_error(oracle_program + " is not Redis 7.4");
  }
}

std::vector<Reply> ServerPair::Compare(const std::vector<Step>& steps) {
  std::vector<Command> to_subject;
  std::vector<Command> to_oracle;
  for (const auto& [command, comparison] : steps) {
    if (comparison.probe != nullptr) to_oracle.push_back(comparison.probe(command));
    to_oracle.push_back(command);
    to_subject.push_back(command);
  }
  oracle_client_.Send(to_oracle);
  subject_client_.Send(to_subject);

  std::vector<Reply> replies;
  for (const auto& [command, comparison] : steps) {
    const Reply probed = comparison.probe != nullptr ? oracle_client_.Read() : Reply();
    const Reply& expected = replies.emplace_back(oracle_client_.Read());
    Reply actual;
    try {
      actual = subject_client_.Read();
    } catch (const std::runtime_error& error) {
      Fail(command, absl::StrCat("got no reply (a later command of its pipeline may be the cause): ", error.what()));
    }
    if (!Agree(comparison, {command, actual, expected, probed})) {
      Fail(command, DescribeDifference(actual.raw, expected.raw));
    }
    Remember(command, expected);
    if (IsNamed(command, "SELECT") && !expected.IsError()) database_ = command[1];
  }
  return replies;
}

void ServerPair::CompareWalks(const Command& prefix, const Command& options, size_t group_size,
                              std::string (*respell)(const std::string&)) {
  const auto walk = [&](harness::Client& client) {
    std::vector<std::string> words = client.Walk(prefix, options);
    for (size_t i = group_size - 1; respell != nullptr && i < words.size(); i += group_size)
      words[i] = respell(words[i]);
    return DistinctGroups(words, group_size);
  };
  const std::string expected = walk(oracle_client_);
  const std::string actual = walk(subject_client_);
  if (actual != expected) {
    Fail(prefix,
         absl::StrCat("walked with ", Printable(options), " and sorted, ", DescribeDifference(actual, expected)));
  }
}

void ServerPair::CopyAcross(const std::string& key, bool from_oracle) {
  harness::Client& target = from_oracle ? subject_client_ : oracle_client_;
  const Reply payload = (from_oracle ? oracle_client_ : subject_client_).Call({"DUMP", key});
  const std::string deadline = std::to_string(std::max<int64_t>(target.Call({"PEXPIRETIME", key}).Number(), 0));
  const Command restore = {"RESTORE", key, deadline, payload.text, "ABSTTL", "REPLACE"};
  const Reply reply = target.Call(restore);
  if (reply.IsError()) Fail(restore, absl::StrCat("on ", from_oracle ? "Scoria" : "Redis", " got ", reply.text));
  Remember(restore, reply);
}

void ServerPair::Restart(bool kill) {
  kill ? subject_.Kill() : subject_.Stop();
  subject_.Start();
  subject_client_ = Connect(subject_);
  Remember({kRestart, kill ? "SIGKILL" : "SIGTERM"}, Reply());
}

harness::Client ServerPair::Connect(const harness::Server& server) const {
  harness::Client client = server.Connect();
  for (const Reply& reply : client.Pipeline({{"HELLO", std::to_string(protocol_)}, {"SELECT", database_}})) {
    if (reply.IsError()) throw std::runtime_error("the handshake failed: " + reply.text);
  }
  return client;
}

void ServerPair::Remember(const Command& command, const Reply& reply) {
  if (history_.size() == kEventsKept) history_.pop_front();
  Event& event = history_.emplace_back(Event{database_, {}, Printable(reply.raw, 60)});
  event.command.assign(command.begin(), command.size() > kWordsKept ? command.begin() + kWordsKept : command.end());
}

void ServerPair::Fail(const Command& command, const std::string& difference) const {
  std::string recent;
  size_t shown = 0;
  for (auto event = history_.rbegin(); event != history_.rend() && shown < kEventsShown; ++event) {
    if (!Affects(event->command, command)) continue;
    recent.insert(0, absl::StrCat("  [", event->database, "] ", Printable(event->command), " -> ", event->reply, "\n"));
    ++shown;
  }
  throw std::runtime_error(absl::StrCat("Recent commands on these keys, each after its database:\n", recent, "Then [",
                                        database_, "] ", Printable(command), " ", difference));
}

}  // namespace scoria::differential
