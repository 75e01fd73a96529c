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
constexpr char kQueued[] = "+QUEUED\r\n";

Settings WithDatabases(Settings settings) {
  settings["databases"] = std::to_string(kDatabases);
  return settings;
}

// The listpack limits keep every hash that is ordered in Redis within Scoria's packed form, which is ordered too.
// A timeout is noticed at the next tick, so the ticks are quick.
Settings OracleSettings() {
  return WithDatabases({{"appendonly", "no"},
                        {"hz", "500"},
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

void ServerPair::ListenToNotifications() {
  subject_listener_.emplace(subject_);
  oracle_listener_.emplace(oracle_);
}

void ServerPair::CompareExpiries() {
  if (!subject_listener_) return;
  const std::string actual = subject_listener_->TakeExpiries();
  const std::string expected = oracle_listener_->TakeExpiries();
  if (actual != expected) Fail({"(expiry)"}, DescribeDifference(actual, expected));
}

std::vector<Reply> ServerPair::Compare(const std::vector<Step>& steps) {
  std::vector<Command> to_subject;
  std::vector<Command> to_oracle;
  for (const Step& step : steps) {
    for (Command& command : ProbeFor(step)) to_oracle.push_back(std::move(command));
    to_oracle.push_back(step.command);
    to_subject.push_back(step.command);
  }
  oracle_client_.Send(to_oracle);
  subject_client_.Send(to_subject);

  std::vector<Reply> replies;
  std::vector<const Step*> queued;
  for (const Step& step : steps) {
    const std::vector<Reply> probed = oracle_client_.Read(ProbeFor(step).size());
    const Reply& expected = replies.emplace_back(oracle_client_.Read());
    Reply actual;
    try {
      actual = subject_client_.Read();
    } catch (const std::runtime_error& error) {
      Fail(step.command,
           absl::StrCat("got no reply (a later command of its pipeline may be the cause): ", error.what()));
    }
    if (expected.raw == kQueued) {
      if (actual.raw != kQueued) Fail(step.command, DescribeDifference(actual.raw, expected.raw));
      queued.push_back(&step);
    } else if (IsNamed(step.command, "EXEC") && !expected.elements.empty()) {
      JudgeExec(queued, actual, expected);
    } else {
      Judge(step, actual, expected, probed.empty() ? Reply() : probed[probed.size() / 2]);
    }
    if (IsNamed(step.command, "EXEC") || IsNamed(step.command, "DISCARD")) queued.clear();
  }
  if (subject_listener_) CompareNotifications(steps);
  return replies;
}

// The probe itself is the middle one.
std::vector<Command> ServerPair::ProbeFor(const Step& step) const {
  if (step.comparison.probe == nullptr) return {};
  const Command probe = step.comparison.probe(step.command);
  return oracle_listener_ ? Listener::Unheard(probe) : std::vector<Command>{probe};
}

void ServerPair::Judge(const Step& step, const Reply& actual, const Reply& expected, const Reply& probed) {
  if (!Agree(step.comparison, {step.command, actual, expected, probed})) {
    Fail(step.command, DescribeDifference(actual.raw, expected.raw));
  }
  Remember(step.command, expected);
  if (IsNamed(step.command, "SELECT") && !expected.IsError()) database_ = step.command[1];
}

// The oracle has run the probes as part of its transaction.
void ServerPair::JudgeExec(const std::vector<const Step*>& queued, const Reply& actual, const Reply& expected) {
  if (actual.elements.size() != queued.size()) Fail({"EXEC"}, DescribeDifference(actual.raw, expected.raw));
  size_t next = 0;
  for (size_t i = 0; i < queued.size(); ++i) {
    const size_t probes = ProbeFor(*queued[i]).size();
    Judge(*queued[i], actual.elements[i], expected.elements.at(next + probes), expected.elements.at(next + probes / 2));
    next += probes + 1;
  }
}

void ServerPair::CompareNotifications(const std::vector<Step>& steps) {
  const std::string actual = subject_listener_->TakeNotifications();
  const std::string expected = oracle_listener_->TakeNotifications();
  if (actual == expected) return;
  std::string pipeline;
  for (const Step& step : steps) absl::StrAppend(&pipeline, "\n  ", Printable(step.command));
  Fail(steps.back().command, absl::StrCat("ends a pipeline whose notifications ", DescribeDifference(actual, expected),
                                          "\nIt was:", pipeline));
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
  // The oracle would have forgotten its scripts too.
  oracle_client_.Call({"SCRIPT", "FLUSH"});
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
