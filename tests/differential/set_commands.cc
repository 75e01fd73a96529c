#include "tests/differential/family.h"
#include "tests/differential/samples.h"
#include "tests/differential/server_pair.h"

namespace scoria::differential {
namespace set_family {

// Redis may fill a stored result in the order of a hash table, so those go to a key whose order does not count.
constexpr char kStored[] = "set:stored";

std::string Key(Picker& p) { return p.Key("set"); }

std::string Input(Picker& p) { return p.Chance(10) ? kStored : Key(p); }

bool HasOrder(const Outcome& o) {
  return o.probed.text == "intset" || (o.probed.text == "listpack" && KeyOf(o.command) != kStored);
}

constexpr Comparison kOrderedIfSmall = {
    [](const Outcome& o) { return !HasOrder(o) && SameInAnyOrder(o.actual, o.expected, 1); }, AskEncoding};

constexpr Comparison kOnePageIfSmall = {
    [](const Outcome& o) { return IsScanPage(o.actual) && !(HasOrder(o) && o.command[2] == "0"); }, AskEncoding};

Command AskWhetherInputsHaveOrder(const Command& command) {
  Command ask = {"EVAL", R"(local members = 0
    for i = 2, #ARGV do
      if ARGV[i] == ARGV[1] or redis.call('OBJECT', 'ENCODING', ARGV[i]) == 'hashtable' then return 0 end
      members = members + redis.call('SCARD', ARGV[i])
    end
    return members <= 128 and 1 or 0)",
                 "0", kStored};
  ask.insert(ask.end(), command.begin() + 1, command.end());
  return ask;
}

constexpr Comparison kOrderedIfInputsAre = {
    [](const Outcome& o) { return o.probed.text == "0" && SameInAnyOrder(o.actual, o.expected, 1); },
    AskWhetherInputsHaveOrder};

constexpr Comparison kSample = {[](const Outcome& o) { return IsValidSample(o, /*has_values=*/false); },
                                [](const Command& c) {
                                  return Command({"SMEMBERS", KeyOf(c)});
                                }};

// Two servers that popped different members would never agree again. CompareKey pops some from a copy.
void PopAllOrNone(Command& command, Picker&) {
  if (command.size() == 2) command.emplace_back("0");
  if (IntegerAt(command, 2) > 0) command[2] = "1000000";
}

void KeepDestination(Command& command, Picker&) {
  if (command.size() > 1) command[1] = kStored;
}

Command WithMembers(Picker& p, const std::string& name) {
  const Command command = {name, Key(p)};
  // Some keys stay all integers for long.
  const int percent_integers = command[1].ends_with('0') ? 99 : command[1].ends_with('1') ? 70 : 5;
  const int64_t count = p.on_large_key() && p.Chance(4) ? 4000 : 1 + std::stoll(p.Count());
  return Picker::WithRepeated(command, count,
                              [&] { return Command{p.Chance(percent_integers) ? p.Integer() : p.Name()}; });
}

Command WithInputs(Picker& p, const Command& command, int64_t count) {
  return Picker::WithRepeated(command, count, [&] { return Command{Input(p)}; });
}

int64_t InputCount(Picker& p) { return p.Between(1, p.Chance(80) ? 3 : 9); }

Command Store(Picker& p) {
  const Command store = {p.OneOf({"SUNIONSTORE", "SINTERSTORE", "SDIFFSTORE"}), kStored};
  return WithInputs(p, store, InputCount(p));
}

Command CountCommon(Picker& p) {
  const int64_t inputs = p.Between(1, 3);
  const Command count = WithInputs(p, {"SINTERCARD", std::to_string(inputs)}, inputs);
  return p.WithOptions(count, 2, {{"LIMIT", p.Count()}});
}

Command RandomMember(Picker& p) {
  const Command pick = {"SRANDMEMBER", Key(p)};
  return p.WithOptions(pick, 1, {{p.Index(1500)}});
}

Command Scan(Picker& p) {
  const Command scan = {"SSCAN", Key(p), "0"};
  return p.WithOptions(scan, 3, {{"MATCH", p.Pattern()}, {"COUNT", p.Count()}});
}

// To about the size at which an intset, a listpack or neither ends.
Command Grow(Picker& p) {
  const Command add = {"SADD", p.LargeKey("set")};
  if (add[1].ends_with('0')) {
    return Picker::WithRepeated(add, p.Between(400, 600),
                                [&] { return Command{std::to_string(p.Between(-2000, 2000))}; });
  }
  return Picker::WithRepeated(add, p.Chance(50) ? p.Between(110, 150) : 2000, [&] { return Command{p.Name()}; });
}

void CompareKey(ServerPair& servers, Picker& p, const std::string& key) {
  const int64_t size = servers.Compare({{{"SCARD", key}}, {{"SMEMBERS", key}, kOrderedIfSmall}})[0].Number();
  servers.CompareWalks({"SSCAN", key}, {"COUNT", std::to_string(5 + p.Magnitude(500))}, 1);
  const Command pop = p.WithOptions({"SPOP", "popped"}, 1, {{std::to_string(p.Between(0, size))}});
  servers.Compare({{{"COPY", key, "popped"}},
                   {pop, kSample},
                   {{"SCARD", "popped"}},
                   {{"SINTERCARD", "2", "popped", key}},
                   {{"DEL", "popped"}}});
}

}  // namespace set_family

Family SetFamily() {
  using namespace set_family;
  std::vector<Generator> generators = {
      {55, [](Picker& p) { return WithMembers(p, "SADD"); }},
      {30, [](Picker& p) { return WithMembers(p, "SREM"); }},
      {8, [](Picker& p) { return WithMembers(p, "SMISMEMBER"); }},
      {10, Form("SISMEMBER", {Key, &Picker::Name})},
      {15, Form("SMOVE", {Key, Key, &Picker::Name})},
      {5, Form("SCARD", {Input})},
      {15, Form("SMEMBERS", {Input}), kOrderedIfSmall},
      {4, Form("SPOP", {Key, &Picker::Count}), kAnyOrder, PopAllOrNone},
      {10, RandomMember, kSample, TameSampleSize},
      {6, Scan, kOnePageIfSmall},
      {12, [](Picker& p) { return WithInputs(p, {"SUNION"}, InputCount(p)); }, kOrderedIfInputsAre},
      {10, [](Picker& p) { return WithInputs(p, {"SINTER"}, InputCount(p)); }, kOrderedIfInputsAre},
      // Its order in Redis depends on which of two algorithms runs.
      {10, [](Picker& p) { return WithInputs(p, {"SDIFF"}, InputCount(p)); }, kAnyOrder},
      {15, Store, {}, KeepDestination},
      {6, CountCommon},
  };
  return {.generators = std::move(generators), .type = "set", .grow = Grow, .compare_key = CompareKey};
}

}  // namespace scoria::differential
