#include <absl/strings/match.h>

#include <algorithm>

#include "tests/differential/family.h"

namespace scoria::differential {
namespace sort_family {

// These keys are this family's alone, so that they keep their types and nearly always hold numbers.
constexpr std::string_view kListPrefix = "sortable:list:";
constexpr std::string_view kSortedSetPrefix = "sortable:zset:";

std::string OwnKey(Picker& p, std::string_view prefix) { return std::string(prefix) + p.OneOf({"0", "1"}); }
std::string ListKey(Picker& p) { return OwnKey(p, kListPrefix); }
std::string SetKey(Picker& p) { return OwnKey(p, "sortable:set:"); }
std::string SortedSetKey(Picker& p) { return OwnKey(p, kSortedSetPrefix); }
std::string Source(Picker& p) { return p.OneOf({ListKey(p), SetKey(p), SortedSetKey(p)}); }

std::string Id(Picker& p) { return std::to_string(p.Between(-2, 12)); }
std::string Element(Picker& p) { return p.Chance(85) ? Id(p) : p.OneOf({p.Float(), "", " 3", "3.0", "-inf"}); }
std::string Weight(Picker& p) { return p.Chance(97) ? Id(p) : p.ShortValue(); }
std::string WeightKey(Picker& p) { return "weight:" + Id(p); }
std::string RowKey(Picker& p) { return "row:" + Id(p) + ":end"; }
std::string Field(Picker& p) { return p.OneOf({"f", "g"}); }

std::string Pattern(Picker& p) {
  if (p.Chance(60)) return p.OneOf({"weight:*", "row:*:end->f", "row:*:end->g"});
  return p.OneOf({"#", "nosort", "row:*:end", "row:*:end->", "weight:*->f", "row:1:end->*", "weight:**"});
}

Command Limit(Picker& p) { return {"LIMIT", std::to_string(p.Between(-1, 6)), std::to_string(p.Between(-2, 9))}; }

Command SortByPatterns(Picker& p) {
  const Command sort = {p.OneOf({"SORT", "SORT", "SORT_RO"}), Source(p)};
  return p.WithOptions(sort, 5,
                       {{"BY", Pattern(p)},
                        {"BY", Pattern(p)},
                        {"GET", Pattern(p)},
                        {"GET", Pattern(p)},
                        {"ASC"},
                        {"DESC"},
                        {"ALPHA"},
                        Limit(p),
                        {"STORE", p.Key("list")}});
}

Command SortAnyCollection(Picker& p) {
  Command sort = {"SORT", p.Key(p.OneOf({"list", "set", "zset"}))};
  if (p.Chance(85)) sort.emplace_back("ALPHA");
  return p.WithOptions(sort, 3, {{"DESC"}, {"LIMIT", p.Count(), p.Count()}, {"STORE", p.Key("list")}});
}

bool Has(const Command& command, const char* option) {
  return std::any_of(command.begin(), command.end(), [&](auto& word) { return absl::EqualsIgnoreCase(word, option); });
}

// Redis leaves open the order of an unsorted set, and of equal ALPHA weights in anything but a whole list.
void AvoidUnspecifiedOrder(Command& command, Picker&) {
  if (!Has(command, "BY")) return;
  const bool is_list = command[1].starts_with(kListPrefix);
  const bool is_ordered = is_list || command[1].starts_with(kSortedSetPrefix);
  const bool keeps_ties = is_list && !Has(command, "LIMIT");
  for (size_t i = 2; i < command.size(); ++i) {
    if (!keeps_ties && absl::EqualsIgnoreCase(command[i], "ALPHA")) command[i] = "ASC";
    const bool is_unsorted = absl::EqualsIgnoreCase(command[i - 1], "BY") && !absl::StrContains(command[i], '*');
    if (is_unsorted && !is_ordered && !Has(command, "STORE")) command[i] = "weight:*";
  }
}

// ALPHA looks no further than a zero byte, so a set's members may tie.
bool SameUpToZeroBytes(const Outcome& o) {
  const auto same = [](const Reply& a, const Reply& b) { return std::string_view(a.text.c_str()) == b.text.c_str(); };
  return Has(o.command, "ALPHA") && o.actual.type == '*' &&
         std::equal(o.actual.elements.begin(), o.actual.elements.end(), o.expected.elements.begin(),
                    o.expected.elements.end(), same);
}

// Such a tie would show through GET, where the members themselves cannot be compared.
void AvoidZeroBytes(Command& command, Picker&) {
  for (std::string& word : command) std::replace(word.begin(), word.end(), '\0', '0');
}

// Redis's SORT fails while errno holds a range error from any earlier command. Parsing a good double clears it.
Command ClearRangeError(const Command&) { return {"GEORADIUS_RO", "no such key", "0", "0", "0", "m"}; }

}  // namespace sort_family

Family SortFamily() {
  using namespace sort_family;
  std::vector<Generator> generators = {
      {12, Form("RPUSH", {ListKey, Element, Element, Element})},
      {12, Form("SADD", {SetKey, Element, Element, Element}), {}, AvoidZeroBytes},
      {12, Form("ZADD", {SortedSetKey, Id, Element, Id, Element}), {}, AvoidZeroBytes},
      {12, Form("MSET", {WeightKey, Weight, WeightKey, Weight})},
      {12, Form("HSET", {RowKey, Field, Weight})},
      {8, Form("DEL", {Source, WeightKey, RowKey})},
      {60, SortByPatterns, {.probe = ClearRangeError}, AvoidUnspecifiedOrder},
      {12, SortAnyCollection, {SameUpToZeroBytes, ClearRangeError}},
  };
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
