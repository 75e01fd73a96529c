#include "tests/differential/tester.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <thread>

#include "tests/differential/timing.h"

namespace scoria::differential {
namespace {

bool HasDeadlineOption(const Command& command) {
  return std::any_of(command.begin() + 1, command.end(), [](const std::string& word) {
    return absl::EqualsIgnoreCase(word, "EXAT") || absl::EqualsIgnoreCase(word, "PXAT");
  });
}

// Redis's WATCH overlooks what these change. For BITFIELD, that is a key which grows though every step overflows.
bool EscapesWatch(const Command& command) {
  return std::ranges::any_of(
      std::array{"XGROUP", "XREADGROUP", "XACK", "XCLAIM", "XAUTOCLAIM", "XSETID", "PFDEBUG", "BITFIELD"},
      [&](const char* name) { return absl::EqualsIgnoreCase(command[0], name); });
}

}  // namespace

Tester::Tester(ServerPair& servers, uint64_t seed) : servers_(servers), picker_(seed) {
  for (const Family& family : families_) {
    for (const Generator& generator : family.generators) lottery_.insert(lottery_.end(), generator.weight, &generator);
  }
}

void Tester::RunRound(int64_t commands) {
  for (const Family& family : families_) {
    if (family.fill != nullptr) {
      std::vector<Step> steps;
      for (Command& command : family.fill(picker_)) steps.push_back({std::move(command)});
      servers_.Compare(steps);
    }
    if (family.grow == nullptr) continue;
    const Command grow = family.grow(picker_);
    if (servers_.Compare({{grow}})[0].IsError()) servers_.Compare({{{"DEL", grow[1]}}, {grow}});
  }
  UseKeyThatJustExpired();
  while (commands > 0) {
    std::vector<Step> steps;
    if (picker_.Chance(15)) {
      steps = NextTransaction();
    } else {
      steps.resize(picker_.Chance(85) ? 1 : picker_.Between(2, 60));
      for (Step& step : steps) step = NextStep();
    }
    commands -= std::ssize(steps);
    Send(std::move(steps));
  }
  servers_.CompareExpiries();
}

void Tester::CompareKeyspaces() {
  const std::string selected = servers_.database();
  for (int database = 0; database < kDatabases; ++database) {
    servers_.Compare({{{"SELECT", std::to_string(database)}}});
    CompareDatabase();
  }
  servers_.Compare({{{"SELECT", selected}}});
}

void Tester::ExchangeDumps() {
  for (int database = 0; database < kDatabases; ++database) {
    servers_.Compare({{{"SELECT", std::to_string(database)}}});
    for (const std::string& key : SortedKeys()) {
      // A set of integers may come out sorted.
      const bool is_set = servers_.Compare({{{"TYPE", key}}})[0].text == "set";
      for (const bool from_oracle : {true, false}) {
        servers_.CopyAcross(key, from_oracle);
        is_set ? servers_.CompareWalks({"SSCAN", key}, {"COUNT", "500"}, 1) : CompareKey(key);
      }
    }
  }
}

Step Tester::StepAt(int64_t ticket) {
  const Generator& generator = *lottery_[ticket % lottery_.size()];
  Command command = generator.make(picker_);
  while (picker_.Chance(15)) Damage(command);
  if (generator.tame != nullptr) generator.tame(command, picker_);
  return {std::move(command), generator.comparison};
}

// Most of its commands are neighbours in the lottery, and so of one family, which makes them meet on the same keys.
std::vector<Step> Tester::NextTransaction() {
  constexpr int64_t kNeighbourhood = 200;
  std::vector<Step> steps;
  if (picker_.Chance(40)) AddWatch(steps);
  steps.push_back({{"MULTI"}});
  const int64_t first_ticket = picker_.Between(0, std::ssize(lottery_) - 1);
  for (int64_t left = picker_.Between(0, 14); left > 0; --left) {
    const Family& family = families_[picker_.Between(0, std::ssize(families_) - 1)];
    if (family.grow != nullptr && picker_.Chance(5)) steps.push_back({family.grow(picker_)});
    steps.push_back(picker_.Chance(70) ? StepAt(first_ticket + picker_.Between(0, kNeighbourhood)) : NextStep());
    if (picker_.Chance(2)) steps.push_back({{picker_.OneOf({"MULTI", "UNWATCH", "DBSIZE"})}});
    if (picker_.Chance(1)) steps.push_back({{"WATCH", picker_.AnyKey()}});
    if (picker_.Chance(8) && steps.back().command.size() > 1) {
      // Moves or copies a value that has changes pending, and puts it back.
      const std::string key = steps.back().command[1];
      steps.push_back({{picker_.OneOf({"RENAME", "COPY"}), key, "in:transit"}});
      steps.push_back({{"RENAME", "in:transit", key}});
    }
  }
  steps.push_back({{picker_.Chance(92) ? "EXEC" : "DISCARD"}});
  if (picker_.Chance(3)) steps.push_back({{picker_.OneOf({"EXEC", "DISCARD"})}});
  return steps;
}

// Watches the words of a command, whichever of them are keys, and then runs it.
void Tester::AddWatch(std::vector<Step>& steps) {
  Step step = NextStep();
  while (EscapesWatch(step.command)) step = NextStep();
  Command watch = {"WATCH"};
  std::copy_n(step.command.begin() + 1, std::min<size_t>(step.command.size() - 1, 4), std::back_inserter(watch));
  steps.push_back({std::move(watch)});
  steps.push_back(std::move(step));
  if (picker_.Chance(15)) steps.push_back({{"UNWATCH"}});
}

// Only the case of the command's name changes, so its generator's comparison and taming still apply.
void Tester::Damage(Command& command) {
  const int64_t kind = picker_.Between(0, 9);
  if (kind < 2) {
    absl::AsciiStrToLower(&command[picker_.Between(0, std::ssize(command) - 1)]);
  } else if (kind < 4 || command.size() == 1) {
    const int64_t position = picker_.Between(1, std::ssize(command));
    command.insert(command.begin() + position, picker_.Junk());
  } else {
    const auto word = command.begin() + picker_.Between(1, std::ssize(command) - 1);
    if (kind < 8) *word = picker_.Junk();
    if (kind == 8) command.erase(word);
    if (kind == 9) command.erase(word, command.end());
  }
}

void Tester::Send(std::vector<Step> steps) {
  // Redis stores a key whose deadline has passed, and DBSIZE counts it until something looks at it.
  for (size_t i = 0; i < steps.size(); ++i) {
    if (!HasDeadlineOption(steps[i].command)) continue;
    const Step look = {{"EXISTS", steps[i].command[1]}};
    steps.insert(steps.begin() + static_cast<ptrdiff_t>(++i), look);
  }
  servers_.Compare(steps);
}

// Other deadlines are far off or long past. This one passes while the key is stored.
void Tester::UseKeyThatJustExpired() {
  Step step = NextStep();
  while (step.command.size() < 2 || !absl::StrContains(step.command[1], ':')) step = NextStep();
  const std::string key = step.command[1];
  servers_.Compare({{{"PEXPIRE", key, "1"}}});
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  Send({step, Step{{"EXISTS", key}}});
}

std::vector<std::string> Tester::SortedKeys() {
  std::vector<std::string> keys = servers_.Compare({{{"DBSIZE"}}, {{"KEYS", "*"}, kAnyOrder}})[1].Texts();
  std::sort(keys.begin(), keys.end());  // The oracle's order differs from run to run.
  return keys;
}

void Tester::CompareDatabase() {
  const std::vector<std::string> keys = SortedKeys();
  const std::string count = std::to_string(1 + picker_.Magnitude(50));
  servers_.CompareWalks({"SCAN"}, {"COUNT", count}, 1);
  servers_.CompareWalks({"SCAN"}, {"MATCH", picker_.Pattern()}, 1);
  for (const Family& family : families_) {
    if (!family.type.empty()) servers_.CompareWalks({"SCAN"}, {"TYPE", family.type, "COUNT", count}, 1);
  }

  for (const std::string& key : keys) CompareKey(key);
}

void Tester::CompareKey(const std::string& key) {
  const std::string type = servers_.Compare({{{"TYPE", key}}, {{"PEXPIRETIME", key}, kDeadlineMs}})[0].text;
  const auto family = std::find_if(families_.begin(), families_.end(), [&](auto& f) { return f.type == type; });
  if (family == families_.end()) throw std::runtime_error("no family compares keys of type " + type);
  family->compare_key(servers_, picker_, key);
}

}  // namespace scoria::differential
