#include <algorithm>

#include "tests/differential/family.h"
#include "tests/differential/server_pair.h"
#include "tests/differential/timing.h"

namespace scoria::differential {
namespace list_family {

// At about 60 bytes an element, enough for a tree of three levels.
constexpr int64_t kLargeLength = 4000;

std::string Key(Picker& p) { return p.Key("list"); }

std::string Side(Picker& p) { return p.OneOf({"LEFT", "RIGHT"}); }

std::string Index(Picker& p) { return p.Index(kLargeLength); }

std::string RemovalCount(Picker& p) { return std::to_string(p.Between(-3, 3)); }

Command WithElements(Picker& p, const Command& command, int64_t count) {
  return Picker::WithRepeated(command, count, [&] { return Command{p.Name()}; });
}

Command Push(Picker& p) {
  const Command push = {p.OneOf({"LPUSH", "RPUSH", "LPUSH", "RPUSH", "LPUSHX", "RPUSHX"}), Key(p)};
  return WithElements(p, push, 1 + std::stoll(p.Count()));
}

Command Pop(Picker& p) {
  const Command pop = {p.OneOf({"LPOP", "RPOP"}), Key(p)};
  return p.WithOptions(pop, 1, {{p.Count()}});
}

Command MultiPop(Picker& p) {
  const int64_t keys = p.Between(1, 3);
  Command pop = Picker::WithRepeated({"LMPOP", std::to_string(keys)}, keys, [&] { return Command{Key(p)}; });
  pop.push_back(Side(p));
  return p.WithOptions(pop, p.Chance(90) ? 1 : 2, {{"COUNT", p.Count()}});
}

// Mostly shaves the ends, since two random indexes leave nothing half of the time.
Command Trim(Picker& p) {
  if (p.Chance(25)) return {"LTRIM", Key(p), Index(p), Index(p)};
  return {"LTRIM", Key(p), p.Count(), std::to_string(-1 - std::stoll(p.Count()))};
}

Command Insert(Picker& p) { return {"LINSERT", Key(p), p.OneOf({"BEFORE", "AFTER"}), p.Name(), p.Name()}; }

Command Position(Picker& p) {
  const Command position = {"LPOS", Key(p), p.Name()};
  return p.WithOptions(position, 3, {{"RANK", p.Index(4)}, {"COUNT", p.Count()}, {"MAXLEN", p.Count()}});
}

// The oracle's LSET reads only the low 32 bits of its index.
void TameIndex(Command& command, Picker&) {
  if (const std::optional<int64_t> index = IntegerAt(command, 2)) {
    command[2] = std::to_string(std::clamp<int64_t>(*index, INT32_MIN + 1, INT32_MAX));
  }
}

Command Grow(Picker& p) {
  const Command push = {p.OneOf({"LPUSH", "RPUSH"}), p.LargeKey("list")};
  return WithElements(p, push, p.Between(1, 3 * kLargeLength / 2));
}

void CompareKey(ServerPair& servers, Picker&, const std::string& key) {
  servers.Compare({{{"LLEN", key}}, {{"LRANGE", key, "0", "-1"}}});
}

}  // namespace list_family

Family ListFamily() {
  using namespace list_family;
  std::vector<Generator> generators = {
      {70, Push},
      {25, Pop},
      {12, MultiPop},
      {10, Form("LLEN", {Key})},
      {20, Form("LRANGE", {Key, Index, Index})},
      {20, Form("LINDEX", {Key, Index})},
      {.weight = 20, .make = Form("LSET", {Key, Index, &Picker::Name}), .tame = TameIndex},
      {25, Insert},
      {20, Form("LREM", {Key, RemovalCount, &Picker::Name})},
      {10, Trim},
      {20, Position},
      {15, Form("LMOVE", {Key, Key, Side, Side})},
      {6, Form("RPOPLPUSH", {Key, Key})},
      {8, Form("BLPOP|BRPOP", {Key, Key, &Picker::Count}), {}, TameLastTimeout},
      {5, [](Picker& p) { return WithTimeoutFirst(MultiPop(p)); }, {}, TameTimeoutAt<1>},
      {5, Form("BLMOVE", {Key, Key, Side, Side, &Picker::Count}), {}, TameLastTimeout},
      {3, Form("BRPOPLPUSH", {Key, Key, &Picker::Count}), {}, TameLastTimeout},
  };
  return {.generators = std::move(generators), .type = "list", .grow = Grow, .compare_key = CompareKey};
}

}  // namespace scoria::differential
