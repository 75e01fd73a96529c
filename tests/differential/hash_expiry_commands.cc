#include "tests/differential/family.h"
#include "tests/differential/timing.h"

// HGETEX, HSETEX and HGETDEL are left to the transcripts, as the oracle does not have them.
namespace scoria::differential {
namespace hash_expiry_family {

// Now and then enough fields for the deadlines to outgrow their packed forms.
Command WithFields(Picker& p, Command command) {
  const int64_t count = p.on_large_key() && p.Chance(8) ? 2000 : 1 + std::stoll(p.Count());
  command.insert(command.end(), {"FIELDS", std::to_string(count)});
  return Picker::WithRepeated(std::move(command), count, [&] { return Command{p.Name()}; });
}

Command Expire(Picker& p, const std::string& name, const std::string& time) {
  const Command command = {name, p.Key("hash"), time};
  return WithFields(p, p.WithOptions(command, p.Chance(5) ? 2 : 1, {{"NX"}, {"XX"}, {"GT"}, {"LT"}}));
}

MakeCommand OnFields(const std::string& name) {
  return [name](Picker& p) { return WithFields(p, {name, p.Key("hash")}); };
}

}  // namespace hash_expiry_family

Family HashExpiryFamily() {
  using namespace hash_expiry_family;
  std::vector<Generator> generators = {
      {.weight = 5,
       .make = [](Picker& p) { return Expire(p, "HEXPIRE", p.TimeToLive(kSeconds)); },
       .tame = [](Command& c, Picker& p) { TameTimeToLive(c, 2, kSeconds, p); }},
      {.weight = 5,
       .make = [](Picker& p) { return Expire(p, "HPEXPIRE", p.TimeToLive(kMilliseconds)); },
       .tame = [](Command& c, Picker& p) { TameTimeToLive(c, 2, kMilliseconds, p); }},
      {5, [](Picker& p) { return Expire(p, "HEXPIREAT", p.Deadline(kSeconds)); }},
      {5, [](Picker& p) { return Expire(p, "HPEXPIREAT", p.Deadline(kMilliseconds)); }},
      {6, OnFields("HPERSIST")},
      {4, OnFields("HTTL"), kEachElement<kTimeToLiveS>},
      {4, OnFields("HPTTL"), kEachElement<kTimeToLiveMs>},
      {4, OnFields("HEXPIRETIME"), kEachElement<kDeadlineS>},
      {4, OnFields("HPEXPIRETIME"), kEachElement<kDeadlineMs>},
  };
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
