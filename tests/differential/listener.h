#pragma once

#include <string>
#include <vector>

#include "tests/harness/server.h"

namespace scoria::differential {

// Turns on all of a server's keyspace notifications, and subscribes to them.
class Listener {
 public:
  explicit Listener(const harness::Server& server);

  // Commands that run `command` with its notifications left out.
  static std::vector<harness::Command> Unheard(const harness::Command& command);

  // Both give what has been published since their last call. The first is in order, and leaves out the expiries.
  std::string TakeNotifications();
  std::string TakeExpiries();

 private:
  harness::Client client_;
  std::vector<std::string> expiries_;
};

}  // namespace scoria::differential
