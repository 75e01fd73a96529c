#pragma once

#include <vector>

#include "tests/differential/family.h"
#include "tests/differential/server_pair.h"

namespace scoria::differential {

// Drives a pair of servers with one seeded stream of commands.
class Tester {
 public:
  Tester(ServerPair& servers, uint64_t seed);

  // Grows some large keys, then sends about `commands` random commands, singly, pipelined and in transactions.
  void RunRound(int64_t commands);
  // Compares every key of every database: its type, deadline and contents.
  void CompareKeyspaces();
  // Moves every key from Redis to Scoria by DUMP and RESTORE, and then back, and compares it after each move.
  void ExchangeDumps();

 private:
  Step NextStep() { return StepAt(picker_.Between(0, std::ssize(lottery_) - 1)); }
  Step StepAt(int64_t ticket);
  std::vector<Step> NextTransaction();
  void AddWatch(std::vector<Step>& steps);
  void Damage(Command& command);
  void Send(std::vector<Step> steps);
  void UseKeyThatJustExpired();
  std::vector<std::string> SortedKeys();
  void CompareDatabase();
  void CompareKey(const std::string& key);

  ServerPair& servers_;
  Picker picker_;
  std::vector<Family> families_ = AllFamilies();
  std::vector<const Generator*> lottery_;  // Each generator, as many times as its weight.
};

}  // namespace scoria::differential
