#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "tests/differential/comparison.h"
#include "tests/differential/listener.h"
#include "tests/harness/server.h"

namespace scoria::differential {

struct Step {
  Command command;
  Comparison comparison = {};
};

// The server under test beside the oracle, with one connection to each.
// A difference throws, with both replies and the recent commands on the same keys.
class ServerPair {
 public:
  ServerPair(harness::Settings settings, const std::string& oracle_program, int protocol);

  // From now on Compare covers keyspace notifications too. It does not last across Restart.
  void ListenToNotifications();
  // Expiry has its own pace, so these are compared apart, when no key is about to expire.
  void CompareExpiries();

  // Sends the steps to both servers as one pipeline, and returns the oracle's replies. A MULTI among them ends there
  // too.
  std::vector<Reply> Compare(const std::vector<Step>& steps);
  // Compares two complete cursor walks, as sets of runs of `group_size` elements. `respell` is applied to the last of
  // each run.
  void CompareWalks(const Command& prefix, const Command& options, size_t group_size,
                    std::string (*respell)(const std::string&) = nullptr);
  // Replaces a key on one server with the other's DUMP of it.
  void CopyAcross(const std::string& key, bool from_oracle);
  // Restarts the server under test. The oracle runs on.
  void Restart(bool kill);

  const std::string& database() const { return database_; }

 private:
  struct Event {
    std::string database;
    Command command;
    std::string reply;
  };

  harness::Client Connect(const harness::Server& server) const;
  std::vector<Command> ProbeFor(const Step& step) const;
  void Judge(const Step& step, const Reply& actual, const Reply& expected, const Reply& probed);
  void JudgeExec(const std::vector<const Step*>& queued, const Reply& actual, const Reply& expected);
  void CompareNotifications(const std::vector<Step>& steps);
  void Remember(const Command& command, const Reply& reply);
  [[noreturn]] void Fail(const Command& command, const std::string& difference) const;

  int protocol_;
  std::string database_ = "0";
  std::deque<Event> history_;
  harness::Server subject_;
  harness::Server oracle_;
  harness::Client subject_client_;
  harness::Client oracle_client_;
  std::optional<Listener> subject_listener_;
  std::optional<Listener> oracle_listener_;
};

}  // namespace scoria::differential
