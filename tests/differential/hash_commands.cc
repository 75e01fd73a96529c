#include <limits>
#include <map>
#include <set>

#include "tests/differential/family.h"
#include "tests/differential/server_pair.h"
#include "tests/differential/timing.h"

namespace scoria::differential {
namespace {

std::string Key(Picker& p) { return p.Key("hash"); }

std::string Value(Picker& p) { return p.Chance(2) ? p.Bytes(p.Magnitude(9000)) : p.ShortValue(); }

std::string KeyOf(const Command& command) { return command.size() > 1 ? command[1] : ""; }

Command AskEncoding(const Command& command) { return {"OBJECT", "ENCODING", KeyOf(command)}; }

// Redis keeps fields in the order they came only while the hash is a listpack.
bool HasOrder(const Outcome& o) { return o.probed.text == "listpack"; }

template <size_t kGroupSize>
constexpr Comparison kOrderedIfSmall = {
    [](const Outcome& o) { return !HasOrder(o) && SameInAnyOrder(o.actual, o.expected, kGroupSize); }, AskEncoding};

// A small hash comes whole in the first page.
constexpr Comparison kOnePageIfSmall = {
    [](const Outcome& o) { return IsScanPage(o.actual) && !(HasOrder(o) && o.command[2] == "0"); }, AskEncoding};

// Any fields of the hash will do, in the oracle's number and shape, and distinct unless the count is negative.
bool IsValidSample(const Outcome& o) {
  std::map<std::string, std::string> hash;
  for (size_t i = 0; i < o.probed.elements.size(); i += 2)
    hash[o.probed.elements[i].raw] = o.probed.elements[i + 1].raw;
  if (o.command.size() == 2) return hash.contains(o.actual.raw);
  if (o.actual.text != o.expected.text) return false;

  std::vector<std::string> flat;
  for (size_t i = 0; i < o.actual.elements.size(); ++i) {
    const Reply& element = o.actual.elements[i];
    if (element.elements.size() != o.expected.elements[i].elements.size()) return false;
    if (element.elements.empty()) flat.push_back(element.raw);
    for (const Reply& half : element.elements) flat.push_back(half.raw);
  }
  const bool with_values = o.command.size() == 4;
  const bool may_repeat = IntegerAt(o.command, 2) < 0;
  std::set<std::string> seen;
  for (size_t i = 0; i < flat.size(); i += with_values ? 2 : 1) {
    if (!hash.contains(flat[i]) || (with_values && hash[flat[i]] != flat[i + 1])) return false;
    if (!seen.insert(flat[i]).second && !may_repeat) return false;
  }
  return true;
}

constexpr Comparison kSample = {IsValidSample, [](const Command& c) { return Command({"HGETALL", KeyOf(c)}); }};

// Redis refuses the lowest count, but tries to send as many fields as any other negative one asks for.
void TameSampleSize(Command& command, Picker&) {
  const int64_t count = IntegerAt(command, 2).value_or(0);
  if (count < -300 && count != std::numeric_limits<int64_t>::min()) command[2] = "-300";
}

Command RandomField(Picker& p) {
  Command command = {"HRANDFIELD", Key(p)};
  if (p.Chance(25)) return command;
  command.push_back(p.Index(1500));
  return p.WithOptions(command, 1, {{"WITHVALUES"}});
}

Command Set(Picker& p) {
  const Command set = {p.OneOf({"HSET", "HSET", "HMSET"}), Key(p)};
  return Picker::WithRepeated(set, 1 + std::stoll(p.Count()), [&] { return Command{p.Name(), Value(p)}; });
}

Command WithFields(Picker& p, const std::string& name) {
  const Command command = {name, Key(p)};
  const int64_t count = p.on_large_key() && p.Chance(4) ? 4000 : 1 + std::stoll(p.Count());
  return Picker::WithRepeated(command, count, [&] { return Command{p.Name()}; });
}

Command Scan(Picker& p) {
  const Command scan = {"HSCAN", Key(p), "0"};
  return p.WithOptions(scan, 3, {{"MATCH", p.Pattern()}, {"COUNT", p.Count()}, {"NOVALUES"}});
}

// Half of the time, fields so small that their number outgrows the packed form before their size does.
Command Grow(Picker& p) {
  const Command set = {"HSET", p.LargeKey("hash")};
  const bool tiny_fields = p.Chance(50);
  int field = 0;
  return Picker::WithRepeated(set, p.Between(490, tiny_fields ? 530 : 1500), [&] {
    return tiny_fields ? Command{std::to_string(field++), ""} : Command{p.Name(), Value(p)};
  });
}

void CompareKey(ServerPair& servers, Picker& p, const std::string& key) {
  const std::vector<Reply> replies = servers.Compare({{{"HLEN", key}}, {{"HGETALL", key}, kOrderedIfSmall<2>}});
  Command deadlines = {"HPEXPIRETIME", key, "FIELDS", replies[0].text};
  for (size_t i = 0; i < replies[1].elements.size(); i += 2) deadlines.push_back(replies[1].elements[i].text);
  servers.Compare({{deadlines, kEachElement<kDeadlineMs>}});
  const std::string count = std::to_string(5 + p.Magnitude(500));
  if (p.Chance(60)) {
    servers.CompareWalks({"HSCAN", key}, {"COUNT", count}, 2);
  } else {
    servers.CompareWalks({"HSCAN", key}, {"COUNT", count, "MATCH", p.Pattern(), "NOVALUES"}, 1);
  }
}

}  // namespace

Family HashFamily() {
  std::vector<Generator> generators = {
      {50, Set},
      {10, Form("HSETNX", {Key, &Picker::Name, Value})},
      {35, [](Picker& p) { return WithFields(p, "HDEL"); }},
      {10, [](Picker& p) { return WithFields(p, "HMGET"); }},
      {30, Form("HGET|HEXISTS|HSTRLEN", {Key, &Picker::Name})},
      {10, Form("HLEN", {Key})},
      {14, Form("HGETALL", {Key}), kOrderedIfSmall<2>},
      {10, Form("HKEYS|HVALS", {Key}), kOrderedIfSmall<1>},
      {15, Form("HINCRBY", {Key, &Picker::Name, &Picker::Integer})},
      {12, Form("HINCRBYFLOAT", {Key, &Picker::Name, &Picker::Float})},
      {12, RandomField, kSample, TameSampleSize},
      {8, Scan, kOnePageIfSmall},
  };
  return {.generators = std::move(generators), .type = "hash", .grow = Grow, .compare_key = CompareKey};
}

}  // namespace scoria::differential
