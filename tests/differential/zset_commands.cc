#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <bit>
#include <cstdlib>

#include "tests/differential/family.h"
#include "tests/differential/samples.h"
#include "tests/differential/server_pair.h"
#include "tests/differential/timing.h"

namespace scoria::differential {
namespace zset_family {

constexpr int64_t kLargeSize = 1500;

std::string Key(Picker& p) { return p.Key("zset"); }

std::string Index(Picker& p) { return p.Index(kLargeSize); }

// Many members tie.
std::string Score(Picker& p) {
  if (p.Chance(3)) return p.OneOf({"-inf", "+inf", "1e308", "5e-324", "4611686018427387904", "1e19", "-0"});
  if (p.Chance(20)) return p.Float();
  return std::to_string(p.on_large_key() ? p.Between(-50, 400) : p.Between(-2, 5));
}

std::string ScoreBound(Picker& p) {
  const std::string opening = p.Chance(30) ? "(" : "";
  return opening + (p.Chance(15) ? p.OneOf({"-inf", "+inf", "inf", ""}) : Score(p));
}

std::string MemberBound(Picker& p) {
  if (p.Chance(20)) return p.OneOf({"-", "+"});
  const std::string opening = p.OneOf({"[", "("});
  return opening + p.Name();
}

// Scoria stores -0 as 0. Redis does so only in a listpack.
std::string WithoutMinusZero(const std::string& raw) {
  return absl::StrReplaceAll(raw, {{"$2\r\n-0\r\n", "$1\r\n0\r\n"}, {",-0\r\n", ",0\r\n"}});
}

constexpr Comparison kScored = {
    [](const Outcome& o) { return WithoutMinusZero(o.actual.raw) == WithoutMinusZero(o.expected.raw); }};

bool IsValidScoredSample(const Outcome& o) {
  Reply listed = o.probed;
  for (size_t i = 0; i < listed.elements.size(); ++i) {
    Reply& element = listed.elements[i];
    if (!element.elements.empty()) element.elements[1].raw = WithoutMinusZero(element.elements[1].raw);
    if (i % 2 == 1) element.raw = WithoutMinusZero(element.raw);
  }
  return IsValidSample({o.command, o.actual, o.expected, listed}, /*has_values=*/true);
}

constexpr Comparison kSample = {IsValidScoredSample, [](const Command& c) {
                                  return Command({"ZRANGE", KeyOf(c), "0", "-1", "WITHSCORES"});
                                }};

constexpr Comparison kOnePageIfSmall = {
    [](const Outcome& o) { return IsScanPage(o.actual) && !(o.probed.text == "listpack" && o.command[2] == "0"); },
    AskEncoding};

// From a skip list, and against its manual, Redis 7.4 counts a negative offset from the far end.
void TameOffset(Command& command, Picker&) {
  for (size_t i = 1; i < command.size(); ++i) {
    if (absl::EqualsIgnoreCase(command[i - 1], "LIMIT") && IntegerAt(command, i).value_or(0) < 0) command[i] = "0";
  }
}

// A range of members means something only where all have one score. These keys are kept so.
std::string LexKey(Picker& p) {
  const std::string key = p.Key("lex");
  return key.starts_with("lex:") ? key : "lex:0";
}

template <size_t kPosition>
void KeepLexKey(Command& command, Picker& p) {
  if (command.size() > kPosition && !command[kPosition].starts_with("lex:")) command[kPosition] = "lex:0";
  if (kPosition == 2 && command.size() > 1 && command[1].starts_with("lex:")) command[1] = "zset:0";
  TameOffset(command, p);
}

void KeepScoresZero(Command& command, Picker&) {
  for (size_t i = 2; i < command.size(); i += 2) command[i] = "0";
}

int64_t MemberCount(Picker& p) { return p.on_large_key() && p.Chance(4) ? 3000 : 1 + std::stoll(p.Count()); }

Command Add(Picker& p) {
  Command add = {"ZADD", Key(p)};
  if (p.Chance(50)) add = p.WithOptions(add, 3, {{"NX"}, {"XX"}, {"GT"}, {"LT"}, {"CH"}, {"CH"}, {"INCR"}});
  return Picker::WithRepeated(add, p.Chance(40) ? 1 : MemberCount(p), [&] { return Command{Score(p), p.Name()}; });
}

Command AddLex(Picker& p) {
  const Command add = {"ZADD", LexKey(p)};
  return Picker::WithRepeated(add, 3 * MemberCount(p), [&] { return Command{"0", p.Name()}; });
}

Command WithMembers(Picker& p, const std::string& name) {
  const Command command = {name, Key(p)};
  return Picker::WithRepeated(command, MemberCount(p), [&] { return Command{p.Name()}; });
}

Command Rank(Picker& p) {
  const Command rank = {p.OneOf({"ZRANK", "ZREVRANK"}), Key(p), p.Name()};
  return p.WithOptions(rank, 1, {{"WITHSCORE"}});
}

Command Pop(Picker& p) {
  const Command pop = {p.OneOf({"ZPOPMIN", "ZPOPMAX"}), Key(p)};
  return p.WithOptions(pop, 1, {{p.Count()}});
}

Command MultiPop(Picker& p) {
  const int64_t keys = p.Between(1, 3);
  Command pop = Picker::WithRepeated({"ZMPOP", std::to_string(keys)}, keys, [&] { return Command{Key(p)}; });
  pop.push_back(p.OneOf({"MIN", "MAX"}));
  return p.WithOptions(pop, p.Chance(90) ? 1 : 2, {{"COUNT", p.Count()}});
}

Command WithRangeOptions(Picker& p, const Command& command) {
  const Command limit = {"LIMIT", p.Count(), p.Chance(20) ? "-1" : p.Count()};
  return p.WithOptions(command, 2, {{"WITHSCORES"}, {"REV"}, limit});
}

// One of the older commands, or ZRANGE or ZRANGESTORE with `by`.
MakeCommand Range(const std::string& older, const Command& by, const MakeWord& key, const MakeWord& bound) {
  return [older = Form(older, {key, bound, bound}), newer = Form("ZRANGE", {key, bound, bound}), by](Picker& p) {
    if (p.Chance(50)) return WithRangeOptions(p, older(p));
    return WithRangeOptions(p, Picker::WithRepeated(newer(p), 1, [&] { return by; }));
  };
}

MakeCommand StoreRange(const Command& by, const MakeWord& key, const MakeWord& bound) {
  return [store = Form("ZRANGESTORE", {Key, key, bound, bound}), by](Picker& p) {
    return WithRangeOptions(p, Picker::WithRepeated(store(p), 1, [&] { return by; }));
  };
}

Command Calculate(Picker& p, Command command) {
  const int64_t inputs = p.Between(1, p.Chance(80) ? 3 : 8);
  command.push_back(std::to_string(inputs));
  command = Picker::WithRepeated(command, inputs, [&] { return Command{p.Chance(20) ? p.Key("set") : Key(p)}; });
  if (command[0] == "ZINTERCARD") return p.WithOptions(command, 2, {{"LIMIT", p.Count()}});
  if (command[0].starts_with("ZDIFF") && p.Chance(90)) return p.WithOptions(command, 1, {{"WITHSCORES"}});
  const Command weights = Picker::WithRepeated({"WEIGHTS"}, inputs, [&] { return Command{Score(p)}; });
  return p.WithOptions(command, 3, {weights, {"AGGREGATE", p.OneOf({"SUM", "MIN", "MAX"})}, {"WITHSCORES"}});
}

Command RandomMember(Picker& p) {
  Command command = {"ZRANDMEMBER", Key(p)};
  if (p.Chance(25)) return command;
  command.push_back(Index(p));
  return p.WithOptions(command, 1, {{"WITHSCORES"}});
}

Command Scan(Picker& p) {
  const Command scan = {"ZSCAN", Key(p), "0"};
  return p.WithOptions(scan, 3, {{"MATCH", p.Pattern()}, {"COUNT", p.Count()}});
}

// Half of the time, members so short that their number calls for an index before their size does.
Command Grow(Picker& p) {
  const Command add = {"ZADD", p.LargeKey("zset")};
  const bool tiny = p.Chance(50);
  int member = 0;
  return Picker::WithRepeated(add, p.Between(230, tiny ? 280 : 3000), [&] {
    return Command{Score(p), tiny ? std::to_string(member++) : p.Name()};
  });
}

// ZSCAN of a skip list gives 17 digits.
std::string AsNumber(const std::string& score) {
  return std::to_string(std::bit_cast<uint64_t>(std::strtod(score.c_str(), nullptr) + 0.0));
}

void CompareKey(ServerPair& servers, Picker& p, const std::string& key) {
  servers.Compare({{{"ZCARD", key}}, {{"ZRANGE", key, "0", "-1", "WITHSCORES"}, kScored}});
  servers.CompareWalks({"ZSCAN", key}, {"COUNT", std::to_string(5 + p.Magnitude(500))}, 2, AsNumber);
}

}  // namespace zset_family

Family SortedSetFamily() {
  using namespace zset_family;
  std::vector<Generator> generators = {
      {80, Add, kScored},
      {20, Form("ZINCRBY", {Key, Score, &Picker::Name}), kScored},
      {20, [](Picker& p) { return WithMembers(p, "ZREM"); }},
      {6, [](Picker& p) { return WithMembers(p, "ZMSCORE"); }, kScored},
      {6, Form("ZSCORE", {Key, &Picker::Name}), kScored},
      {4, Form("ZCARD", {Key})},
      {16, Rank, kScored},
      {12, Pop, kScored},
      {8, MultiPop, kScored},
      {6, Form("BZPOPMIN|BZPOPMAX", {Key, Key, &Picker::Count}), kScored, TameLastTimeout},
      {4, [](Picker& p) { return WithTimeoutFirst(MultiPop(p)); }, kScored, TameTimeoutAt<1>},
      {8, RandomMember, kSample, TameSampleSize},
      {5, Scan, kOnePageIfSmall},

      {16, Range("ZREVRANGE", {}, Key, Index), kScored},
      {20, Range("ZRANGEBYSCORE|ZREVRANGEBYSCORE", {"BYSCORE"}, Key, ScoreBound), kScored, TameOffset},
      {4, StoreRange({}, Key, Index)},
      {4, StoreRange({"BYSCORE"}, Key, ScoreBound), {}, TameOffset},
      {10, Form("ZCOUNT", {Key, ScoreBound, ScoreBound})},
      {6, Form("ZREMRANGEBYRANK", {Key, Index, Index})},
      {6, Form("ZREMRANGEBYSCORE", {Key, ScoreBound, ScoreBound})},

      {8, AddLex, {}, KeepScoresZero},
      {14, Range("ZRANGEBYLEX|ZREVRANGEBYLEX", {"BYLEX"}, LexKey, MemberBound), {}, KeepLexKey<1>},
      {3, StoreRange({"BYLEX"}, LexKey, MemberBound), {}, KeepLexKey<2>},
      {10, Form("ZLEXCOUNT|ZLEXCOUNT|ZREMRANGEBYLEX", {LexKey, MemberBound, MemberBound}), {}, KeepLexKey<1>},

      {24,
       [](Picker& p) {
         return Calculate(p, {p.OneOf({"ZUNION", "ZINTER", "ZDIFF", "ZINTERCARD"})});
       },
       kScored},
      {12,
       [](Picker& p) {
         return Calculate(p, {p.OneOf({"ZUNIONSTORE", "ZINTERSTORE", "ZDIFFSTORE"}), Key(p)});
       }},
  };
  return {.generators = std::move(generators), .type = "zset", .grow = Grow, .compare_key = CompareKey};
}

}  // namespace scoria::differential
