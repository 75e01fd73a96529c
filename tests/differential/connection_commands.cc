#include "tests/differential/family.h"

namespace scoria::differential {

Family ConnectionFamily() {
  std::vector<Generator> generators = {
      {2, [](Picker& p) { return p.WithOptions({"PING"}, 1, {{p.ShortValue()}}); }},
      {2, Form("ECHO", {&Picker::ShortValue})},
      {1, Form("SELECT", {&Picker::Database})},
      {1,
       [](Picker& p) {
         return p.WithOptions({"NOSUCHCOMMAND"}, 3, {{p.Name()}, {p.AnyKey()}});
       }},
  };
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
