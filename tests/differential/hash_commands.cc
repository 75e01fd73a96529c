#include "tests/differential/family.h"
#include "tests/differential/samples.h"
#include "tests/differential/server_pair.h"
#include "tests/differential/timing.h"

namespace scoria::differential {
namespace hash_family {

std::string Key(Picker& p) { return p.Key("hash"); }

std::string Value(Picker& p) { return p.Chance(2) ? p.Bytes(p.Magnitude(9000)) : p.ShortValue(); }

// Redis keeps fields in the order they came only while the hash is a listpack.
bool HasOrder(const Outcome& o) { return o.probed.text == "listpack"; }

template <size_t kGroupSize>
constexpr Comparison kOrderedIfSmall = {
    [](const Outcome& o) { return !HasOrder(o) && SameInAnyOrder(o.actual, o.expected, kGroupSize); }, AskEncoding};

// A small hash comes whole in the first page.
constexpr Comparison kOnePageIfSmall = {
    [](const Outcome& o) { return IsScanPage(o.actual) && !(HasOrder(o) && o.command[2] == "0"); }, AskEncoding};

constexpr Comparison kSample = {[](const Outcome& o) { return IsValidSample(o, /*has_values=*/true); },
                                [](const Command& c) {
                                  return Command({"HGETALL", KeyOf(c)});
                                }};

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

}  // namespace hash_family

Family HashFamily() {
  using namespace hash_family;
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
