#include <absl/strings/match.h>

#include <algorithm>
#include <cstdlib>

#include "tests/differential/family.h"
#include "tests/differential/server_pair.h"
#include "tests/differential/timing.h"

namespace scoria::differential {
namespace stream_family {

using std::to_string;

// Most entries get this time and the next sequence number, so that an ID picked blindly is often there.
constexpr std::string_view kNextId = "5-*";
constexpr int64_t kLargeLength = 400;
// An entry has been idle for seconds, or for hours because a claim said so. This lies between.
constexpr int64_t kMinIdleMs = 3'600'000;
constexpr int64_t kToleranceMs = 30'000;

std::string Key(Picker& p) { return p.Key("stream"); }

std::string Group(Picker& p) { return p.Chance(75) ? "g" : p.OneOf({"", "g2", "streams", std::string_view("g\0", 2)}); }

std::string Consumer(Picker& p) {
  if (p.Chance(5)) return std::string(100, 'c') + to_string(p.Between(0, 9));
  return p.OneOf({"c", "c", "c2", "d", "", std::string_view("c\0a", 3), "\xff"});
}

std::string Id(Picker& p) {
  if (p.Chance(85)) return "5-" + to_string(p.on_large_key() ? p.Magnitude(kLargeLength) : p.Between(0, 9));
  return p.OneOf({"0", "0-0", "0-1", "1", "4-18446744073709551615", "5", "6", "05-+1", "5-", "5--1", "5-1-1", "5-*"});
}

std::string Start(Picker& p) {
  if (p.Chance(35)) return "-";
  if (p.Chance(5)) return p.OneOf({"+", "(", "(-", "(18446744073709551615-18446744073709551615"});
  return p.Chance(25) ? "(" + Id(p) : Id(p);
}

std::string End(Picker& p) { return p.Chance(50) ? "+" : Start(p); }

std::string MinIdle(Picker& p) { return p.Chance(65) ? "0" : to_string(kMinIdleMs); }

Command WithIds(Picker& p, const Command& command) {
  return Picker::WithRepeated(command, 1 + std::min<int64_t>(std::stoll(p.Count()), 40),
                              [&] { return Command{Id(p)}; });
}

Command WithFields(Picker& p, const Command& command) {
  return Picker::WithRepeated(command, p.Between(1, 3), [&] { return Command{p.Name(), p.ShortValue()}; });
}

Command TrimRule(Picker& p) {
  const bool by_length = p.Chance(60);
  Command rule = {by_length ? "MAXLEN" : "MINID"};
  if (p.Chance(30)) rule.push_back(p.OneOf({"=", "~"}));
  rule.push_back(by_length ? to_string(p.Between(0, p.on_large_key() ? kLargeLength : 8)) : Id(p));
  return p.Chance(20) ? p.WithOptions(rule, 1, {{"LIMIT", p.Count()}}) : rule;
}

Command Add(Picker& p) {
  Command add = {"XADD", Key(p)};
  if (p.Chance(30)) add = p.WithOptions(add, 2, {TrimRule(p), {"NOMKSTREAM"}});
  add.push_back(p.Chance(85) ? std::string(kNextId) : Id(p));
  return WithFields(p, add);
}

Command Trim(Picker& p) {
  const Command trim = {"XTRIM", Key(p)};
  return Picker::WithRepeated(trim, p.Chance(95) ? 1 : 2, [&] { return TrimRule(p); });
}

// Where "~" stops depends on Redis's nodes, so it is left nothing to remove. "*" depends on the clock.
void TameTrimAndId(Command& command, Picker&) {
  for (size_t i = 2; i < command.size(); ++i) {
    if (command[i] == "*") command[i] = kNextId;
    if (command[i] != "~" || i + 1 == command.size()) continue;
    command[i + 1] = absl::EqualsIgnoreCase(command[i - 1], "MINID") ? "0" : "1000000";
  }
}

Command Range(Picker& p) {
  Command range = {"XRANGE", Key(p), Start(p), End(p)};
  if (p.Chance(50)) range = {"XREVRANGE", range[1], range[3], range[2]};
  return p.WithOptions(range, 2, {{"COUNT", p.Count()}});
}

Command Delete(Picker& p) {
  const Command deletion = {"XDEL", Key(p)};
  return p.Chance(30) ? WithIds(p, deletion) : Command{deletion[0], deletion[1], Id(p)};
}

Command SetId(Picker& p) {
  const Command set = {"XSETID", Key(p), Id(p)};
  return p.WithOptions(set, 2, {{"ENTRIESADDED", p.Integer()}, {"MAXDELETEDID", Id(p)}});
}

Command WithStreams(Picker& p, Command read, std::string_view usual_id) {
  read = p.WithOptions(read, 2,
                       {{"COUNT", p.Count()}, {"COUNT", "1"}, {"BLOCK", "0"}, {p.Chance(30) ? "NOACK" : "STREAMS"}});
  if (read.back() != "STREAMS") read.emplace_back("STREAMS");
  Command ids;
  for (int64_t keys = p.Chance(75) ? 1 : p.Between(2, 3); keys > 0; --keys) {
    read.push_back(Key(p));
    ids.push_back(p.Chance(55) ? std::string(usual_id) : p.Chance(75) ? Id(p) : p.OneOf({"0", "0", "$", "+", ">"}));
  }
  read.insert(read.end(), ids.begin(), ids.end());
  return read;
}

Command Read(Picker& p) { return WithStreams(p, {"XREAD"}, p.OneOf({"0", "+"})); }

Command ReadGroup(Picker& p) { return WithStreams(p, {"XREADGROUP", "GROUP", Group(p), Consumer(p)}, ">"); }

void TameBlock(Command& command, Picker&) {
  for (size_t i = 1; i < command.size(); ++i) {
    if (absl::EqualsIgnoreCase(command[i], "BLOCK")) TameTimeout(command, i + 1, kMilliseconds);
  }
}

Command PlaceGroup(Picker& p) {
  const Command place = {"XGROUP", p.OneOf({"CREATE", "SETID"}), Key(p), Group(p),
                         p.Chance(60) ? Id(p) : p.OneOf({"$", "$", "0", "0", "-", "+"})};
  return p.Chance(60) ? place : p.WithOptions(place, 3, {{"MKSTREAM"}, {"ENTRIESREAD", p.Integer()}});
}

Command DestroyGroup(Picker& p) { return {"XGROUP", "DESTROY", Key(p), Group(p)}; }

Command ManageConsumer(Picker& p) {
  return {"XGROUP", p.OneOf({"CREATECONSUMER", "DELCONSUMER"}), Key(p), Group(p), Consumer(p)};
}

Command Acknowledge(Picker& p) { return WithIds(p, {"XACK", Key(p), Group(p)}); }

Command Pending(Picker& p) {
  Command pending = {"XPENDING", Key(p), Group(p)};
  if (p.Chance(30)) return pending;
  if (p.Chance(30)) pending.insert(pending.end(), {"IDLE", MinIdle(p)});
  pending.insert(pending.end(), {Start(p), End(p), p.Count()});
  return p.WithOptions(pending, 1, {{Consumer(p)}});
}

Command Claim(Picker& p) {
  const Command claim = WithIds(p, {"XCLAIM", Key(p), Group(p), Consumer(p), MinIdle(p)});
  return p.WithOptions(claim, 3,
                       {{"IDLE", to_string(2 * kMinIdleMs)},
                        {"TIME", p.Integer()},
                        {"RETRYCOUNT", p.Integer()},
                        {"LASTID", Id(p)},
                        {"FORCE"},
                        {"JUSTID"}});
}

Command AutoClaim(Picker& p) {
  const Command claim = {"XAUTOCLAIM", Key(p), Group(p), Consumer(p), MinIdle(p), Start(p)};
  return p.WithOptions(claim, 2, {{"COUNT", p.Count()}, {"JUSTID"}});
}

// The least idle time is the fifth word of all that have one.
void TameMinIdle(Command& command, Picker&) {
  const int64_t min_idle_ms = IntegerAt(command, 4).value_or(0);
  const bool is_min_idle = !absl::EqualsIgnoreCase(command[0], "XPENDING") ||
                           (command.size() > 4 && absl::EqualsIgnoreCase(command[3], "IDLE"));
  if (is_min_idle && min_idle_ms > 0 && min_idle_ms < kMinIdleMs) command[4] = to_string(kMinIdleMs);
}

// Redis sets memory aside for the whole count.
void TameAutoClaim(Command& command, Picker& picker) {
  TameMinIdle(command, picker);
  for (size_t i = 6; i < command.size(); ++i) {
    const int64_t count = IntegerAt(command, i).value_or(0);
    if (count > 1'000'000 && count <= INT64_MAX / 16) command[i] = "1000000";
  }
}

Command Info(Picker& p) {
  if (p.Chance(40)) return {"XINFO", "GROUPS", Key(p)};
  if (p.Chance(35)) return {"XINFO", "CONSUMERS", Key(p), Group(p)};
  if (p.Chance(50)) return {"XINFO", "STREAM", Key(p)};
  const Command info = {"XINFO", "STREAM", Key(p), "FULL"};
  return p.WithOptions(info, 1, {{"COUNT", p.Count()}});
}

// Equal but for times, which are close, and for the shape of Redis's radix tree.
bool SameButForTimes(const Reply& actual, const Reply& expected) {
  const size_t size = expected.elements.size();
  if (size == 0) return actual.raw == expected.raw;
  if (actual.type != expected.type || actual.elements.size() != size) return false;
  // A pending entry is its ID, its owner unless that is known, a time and a count.
  const bool is_pending_entry = (size == 3 || size == 4) && expected.elements[size - 1].type == ':';
  for (size_t i = 0; i < size; ++i) {
    const Reply& ours = actual.elements[i];
    const Reply& theirs = expected.elements[i];
    if (ours.type != ':' || theirs.type != ':') {
      if (!SameButForTimes(ours, theirs)) return false;
      continue;
    }
    const std::string name = i > 0 ? expected.elements[i - 1].text : "";
    const bool is_time =
        is_pending_entry ? i == size - 2 : name == "idle" || name == "inactive" || name.ends_with("-time");
    const bool is_close = is_time && ours.Number() >= 0 && theirs.Number() >= 0 &&
                          std::abs(ours.Number() - theirs.Number()) < kToleranceMs;
    if (ours.raw != theirs.raw && !is_close && !name.starts_with("radix-tree-")) return false;
  }
  return true;
}

constexpr Comparison kButForTimes = {[](const Outcome& o) { return SameButForTimes(o.actual, o.expected); }};

// Starts one stream afresh, with groups and pending entries.
std::vector<Command> Fill(Picker& p) {
  const std::string key = Key(p);
  std::vector<Command> commands = {{"DEL", key}, {"XGROUP", "CREATE", key, "g", "0", "MKSTREAM"}};
  commands.push_back({"XGROUP", "CREATE", key, Group(p), "$"});
  for (int64_t left = p.Between(1, p.on_large_key() ? kLargeLength : 9); left > 0; --left) {
    commands.push_back(WithFields(p, {"XADD", key, std::string(kNextId)}));
    if (p.Chance(20)) commands.push_back({"XREADGROUP", "GROUP", Group(p), Consumer(p), "STREAMS", key, ">"});
  }
  return commands;
}

void CompareKey(ServerPair& servers, Picker&, const std::string& key) {
  servers.Compare({{{"XINFO", "STREAM", key, "FULL", "COUNT", "0"}, kButForTimes}});
}

}  // namespace stream_family

Family StreamFamily() {
  using namespace stream_family;
  std::vector<Generator> generators = {
      {45, Add, {}, TameTrimAndId},
      {8, Trim, {}, TameTrimAndId},
      {20, Range},
      {4, Form("XLEN", {Key})},
      {12, Delete},
      {6, SetId},
      {15, Read, {}, TameBlock},
      {40, ReadGroup, {}, TameBlock},
      {22, PlaceGroup},
      {3, DestroyGroup},
      {8, ManageConsumer},
      {15, Acknowledge},
      {20, Pending, kButForTimes, TameMinIdle},
      {20, Claim, {}, TameMinIdle},
      {15, AutoClaim, {}, TameAutoClaim},
      {25, Info, kButForTimes},
  };
  return {.generators = std::move(generators), .type = "stream", .fill = Fill, .compare_key = CompareKey};
}

}  // namespace scoria::differential
