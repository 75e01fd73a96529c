#include "tests/differential/family.h"
#include "tests/differential/server_pair.h"
#include "tests/differential/timing.h"

namespace scoria::differential {
namespace string_family {

constexpr int64_t kLargeBytes = 150'000;

std::string Key(Picker& p) { return p.Key("string"); }

// Often at or beside a multiple of 4 KB, where the inline limit and the chunk boundaries lie.
int64_t LargeSize(Picker& p) {
  if (p.Chance(50)) return p.Magnitude(kLargeBytes);
  const int64_t boundary = int64_t{4096} << p.Between(0, 4);
  return boundary + p.Between(-2, 2);
}

std::string Value(Picker& p) { return p.on_large_key() && p.Chance(60) ? p.Bytes(LargeSize(p)) : p.ShortValue(); }

std::string Offset(Picker& p) {
  if (p.Chance(3)) return "536870912";  // The size limit.
  if (!p.on_large_key()) return std::to_string(p.Between(0, 30));
  return std::to_string(p.Chance(10) ? p.Between(0, 4 * kLargeBytes) : LargeSize(p));
}

std::string TimeToLiveS(Picker& p) { return p.TimeToLive(kSeconds); }

std::string TimeToLiveMs(Picker& p) { return p.TimeToLive(kMilliseconds); }

Command WithExpiry(Picker& p, const Command& command, int most, std::vector<Command> options) {
  options.insert(options.end(), {{"EX", p.TimeToLive(kSeconds)},
                                 {"PX", p.TimeToLive(kMilliseconds)},
                                 {"EXAT", p.Deadline(kSeconds)},
                                 {"PXAT", p.Deadline(kMilliseconds)}});
  return p.WithOptions(command, most, options);
}

Command Set(Picker& p) { return WithExpiry(p, {"SET", Key(p), Value(p)}, 3, {{"NX"}, {"XX"}, {"GET"}, {"KEEPTTL"}}); }

Command GetEx(Picker& p) { return WithExpiry(p, {"GETEX", Key(p)}, 2, {{"PERSIST"}}); }

Command MultiSet(Picker& p) {
  const std::string name = p.OneOf({"MSET", "MSETNX"});
  return Picker::WithRepeated({name}, p.Between(1, 3), [&] { return Command{Key(p), Value(p)}; });
}

Command MultiGet(Picker& p) {
  return Picker::WithRepeated({"MGET"}, p.Between(1, 5), [&] { return Command{Key(p)}; });
}

Command GetRange(Picker& p) {
  return {p.OneOf({"GETRANGE", "GETRANGE", "SUBSTR"}), Key(p), p.Index(kLargeBytes), p.Index(kLargeBytes)};
}

Command Grow(Picker& p) { return {"APPEND", p.LargeKey("string"), p.Bytes(LargeSize(p))}; }

void CompareKey(ServerPair& servers, Picker&, const std::string& key) {
  servers.Compare({{{"STRLEN", key}}, {{"GET", key}}});
}

}  // namespace string_family

Family StringFamily() {
  using namespace string_family;
  std::vector<Generator> generators = {
      {.weight = 40, .make = Set, .tame = TameExpiryOptions},
      {.weight = 12, .make = GetEx, .tame = TameExpiryOptions},
      {.weight = 5,
       .make = Form("SETEX", {Key, TimeToLiveS, Value}),
       .tame = [](Command& c, Picker& p) { TameTimeToLive(c, 2, kSeconds, p); }},
      {.weight = 5,
       .make = Form("PSETEX", {Key, TimeToLiveMs, Value}),
       .tame = [](Command& c, Picker& p) { TameTimeToLive(c, 2, kMilliseconds, p); }},
      {10, Form("SETNX|GETSET", {Key, Value})},
      {30, Form("GET|STRLEN", {Key})},
      {6, Form("GETDEL", {Key})},
      {10, MultiSet},
      {8, MultiGet},
      {15, Form("APPEND", {Key, Value})},
      {20, Form("SETRANGE", {Key, Offset, Value})},
      {20, GetRange},
      {12, Form("INCR|DECR", {Key})},
      {14, Form("INCRBY|DECRBY", {Key, &Picker::Integer})},
      {12, Form("INCRBYFLOAT", {Key, &Picker::Float})},
  };
  return {.generators = std::move(generators), .type = "string", .grow = Grow, .compare_key = CompareKey};
}

}  // namespace scoria::differential
