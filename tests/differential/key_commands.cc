#include <algorithm>

#include "tests/differential/family.h"

namespace scoria::differential {
namespace key_family {

// Where a page ends is each server's own business. The keyspace comparison checks whole walks.
constexpr Comparison kAnyPage = {[](const Outcome& o) { return IsScanPage(o.actual); }};
constexpr Comparison kAnyExistingKey = {
    .agree =
        [](const Outcome& o) {
          return std::any_of(o.probed.elements.begin(), o.probed.elements.end(),
                             [&](const Reply& key) { return key.raw == o.actual.raw; });
        },
    .probe =
        [](const Command&) {
          return Command({"KEYS", "*"});
        },
};

Command WithKeys(Picker& p, const std::string& name) {
  return Picker::WithRepeated({name}, p.Between(1, 3), [&] { return Command{p.AnyKey()}; });
}

// Mostly two keys of one type, so that a large key does not end up where only errors reach it.
Command WithTwoKeys(Picker& p, const std::string& name) {
  const std::string type = p.OneOf({"string", "hash", "list"});
  return {name, p.Key(type), p.Key(type)};
}

Command Delete(Picker& p) { return WithKeys(p, p.OneOf({"DEL", "UNLINK"})); }

Command Exists(Picker& p) { return WithKeys(p, p.OneOf({"EXISTS", "TOUCH"})); }

Command Rename(Picker& p) { return WithTwoKeys(p, p.OneOf({"RENAME", "RENAMENX"})); }

Command Copy(Picker& p) {
  const Command copy = WithTwoKeys(p, "COPY");
  return p.WithOptions(copy, 3, {{"REPLACE"}, {"DB", p.Database()}});
}

Command Scan(Picker& p) {
  return p.WithOptions({"SCAN", "0"}, 3,
                       {{"MATCH", p.Pattern()}, {"COUNT", p.Count()}, {"TYPE", p.OneOf({"hash", "LIST", "none"})}});
}

// Nearly always refused, since data needs time to build up.
Command Flush(Picker& p) {
  const Command flush = p.WithOptions({p.OneOf({"FLUSHDB", "FLUSHDB", "FLUSHALL"})}, 1, {{"SYNC"}, {"ASYNC"}});
  return Picker::WithRepeated(flush, p.Chance(35) ? 0 : 1, [&] { return Command{p.Junk()}; });
}

}  // namespace key_family

Family KeyFamily() {
  using namespace key_family;
  std::vector<Generator> generators = {
      {10, Delete},
      {12, Exists},
      {8, Form("TYPE", {&Picker::AnyKey})},
      {10, Rename},
      {10, Copy},
      {6, Form("MOVE", {&Picker::AnyKey, &Picker::Database})},
      {5, Form("KEYS", {&Picker::Pattern}), kAnyOrder},
      {4, Scan, kAnyPage},
      {3, Form("RANDOMKEY", {}), kAnyExistingKey},
      {6, Form("DBSIZE", {})},
      {1, Form("SWAPDB", {&Picker::Database, &Picker::Database})},
      {1, Flush},
  };
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
