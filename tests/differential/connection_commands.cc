#include "tests/differential/family.h"

namespace scoria::differential {
namespace connection_family {

const std::vector<Command> kServerQuestions = {
    {"WAIT", "0", "0"},
    {"WAIT", "0", "-1"},
    {"WAITAOF", "2", "0", "0"},
    {"WAITAOF", "0", "-1", "0"},
    {"READONLY"},
    {"READWRITE"},
    {"CLUSTER", "SLOTS"},
    {"LATENCY", "LATEST"},
    {"LATENCY", "RESET"},
    {"LATENCY", "GRAPH", "none"},
    {"LATENCY", "HISTOGRAM", "none"},
    {"SLOWLOG", "GET", "0"},
    {"SLOWLOG", "GET", "-2"},
    {"SLOWLOG", "GET", "1", "2"},
    {"CLIENT", "KILL", "ID", "0"},
    {"CLIENT", "KILL", "MAXAGE", "0"},
    {"CLIENT", "KILL", "USER", "nobody"},
    {"CLIENT", "KILL", "TYPE", "replica", "SKIPME", "no"},
    {"CLIENT", "UNBLOCK", "0", "ERROR"},
    {"CLIENT", "PAUSE", "-1"},
    {"CLIENT", "UNPAUSE"},
    {"CONFIG", "REWRITE"},
};

// They are refused, whichever word follows.
const std::vector<Command> kUnfinishedRequests = {
    {"CLIENT", "KILL"},
    {"CLIENT", "KILL", "SKIPME"},
    {"CLIENT", "UNBLOCK", "0"},
    {"CLIENT", "PAUSE", "0"},
    {"CLIENT", "REPLY"},
    {"CLIENT", "NO-TOUCH"},
    {"ROLE"},
};

Command OneOf(Picker& p, const std::vector<Command>& commands) {
  return commands[p.Between(0, std::ssize(commands) - 1)];
}

Command WithJunk(Picker& p) {
  Command command = OneOf(p, kUnfinishedRequests);
  command.push_back("x" + p.Integer());
  return command;
}

}  // namespace connection_family

Family ConnectionFamily() {
  using namespace connection_family;
  std::vector<Generator> generators = {
      {2, [](Picker& p) { return p.WithOptions({"PING"}, 1, {{p.ShortValue()}}); }},
      {2, Form("ECHO", {&Picker::ShortValue})},
      {1, Form("SELECT", {&Picker::Database})},
      {1,
       [](Picker& p) {
         return p.WithOptions({"NOSUCHCOMMAND"}, 3, {{p.Name()}, {p.AnyKey()}});
       }},
  };
  // Only what does not depend on the process, and changes nothing.
  generators.push_back({2, [](Picker& p) { return p.Chance(50) ? OneOf(p, kServerQuestions) : WithJunk(p); }});
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
