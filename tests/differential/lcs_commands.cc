#include "tests/differential/family.h"

namespace scoria::differential {
namespace lcs_family {

std::string TextKey(Picker& p) { return "text:" + std::to_string(p.Between(0, 3)); }

// A small alphabet makes long matches, and many subsequences of the greatest length.
std::string Text(Picker& p) {
  const int64_t letters = p.Between(1, 4);
  std::string text(p.Chance(70) ? p.Between(0, 200) : p.Magnitude(1000), ' ');
  for (char& letter : text) letter = static_cast<char>(p.Between(1, letters) * 64);
  return text;
}

Command Lcs(Picker& p) {
  const Command lcs = {"LCS", TextKey(p), p.Chance(90) ? TextKey(p) : p.Key("list")};
  return p.WithOptions(lcs, 3, {{"LEN"}, {"IDX"}, {"IDX"}, {"WITHMATCHLEN"}, {"MINMATCHLEN", p.Index(7)}});
}

}  // namespace lcs_family

Family LcsFamily() {
  using namespace lcs_family;
  return {.generators = {{10, Form("SET", {TextKey, Text})}, {20, Lcs}}};
}

}  // namespace scoria::differential
