#include "tests/differential/family.h"
#include "tests/differential/timing.h"

namespace scoria::differential {
namespace expiry_family {

Command Expire(Picker& p, const std::string& name, const std::string& time) {
  return p.WithOptions({name, p.AnyKey(), time}, 2, {{"NX"}, {"XX"}, {"GT"}, {"LT"}});
}

}  // namespace expiry_family

Family ExpiryFamily() {
  using namespace expiry_family;
  std::vector<Generator> generators = {
      {.weight = 10,
       .make = [](Picker& p) { return Expire(p, "EXPIRE", p.TimeToLive(kSeconds)); },
       .tame = [](Command& c, Picker& p) { TameTimeToLive(c, 2, kSeconds, p); }},
      {.weight = 10,
       .make = [](Picker& p) { return Expire(p, "PEXPIRE", p.TimeToLive(kMilliseconds)); },
       .tame = [](Command& c, Picker& p) { TameTimeToLive(c, 2, kMilliseconds, p); }},
      {10, [](Picker& p) { return Expire(p, "EXPIREAT", p.Deadline(kSeconds)); }},
      {.weight = 10,
       .make = [](Picker& p) { return Expire(p, "PEXPIREAT", p.Deadline(kMilliseconds)); },
       .tame = [](Command& c, Picker&) { TameDeadlineMs(c, 2); }},
      {8, Form("PERSIST", {&Picker::AnyKey})},
      {8, Form("TTL", {&Picker::AnyKey}), kTimeToLiveS},
      {8, Form("PTTL", {&Picker::AnyKey}), kTimeToLiveMs},
      {8, Form("EXPIRETIME", {&Picker::AnyKey}), kDeadlineS},
      {8, Form("PEXPIRETIME", {&Picker::AnyKey}), kDeadlineMs},
  };
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
