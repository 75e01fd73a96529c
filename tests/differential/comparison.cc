#include "tests/differential/comparison.h"

#include <algorithm>

namespace scoria::differential {
namespace {

std::vector<std::string> RawElements(const Reply& reply) {
  std::vector<std::string> raw;
  raw.reserve(reply.elements.size());
  for (const Reply& element : reply.elements) raw.push_back(element.raw);
  return raw;
}

}  // namespace

bool Agree(const Comparison& comparison, const Outcome& outcome) {
  if (outcome.actual.raw == outcome.expected.raw) return true;
  if (outcome.expected.IsError() || outcome.actual.type != outcome.expected.type) return false;
  return comparison.agree != nullptr && comparison.agree(outcome);
}

bool ElementsAgree(const Comparison& comparison, const Outcome& outcome) {
  return std::equal(outcome.actual.elements.begin(), outcome.actual.elements.end(), outcome.expected.elements.begin(),
                    outcome.expected.elements.end(), [&](const Reply& actual, const Reply& expected) {
                      return Agree(comparison, {outcome.command, actual, expected, outcome.probed});
                    });
}

bool SameInAnyOrder(const Reply& actual, const Reply& expected, size_t group_size) {
  return actual.type == expected.type && actual.text == expected.text &&
         SortedGroups(RawElements(actual), group_size) == SortedGroups(RawElements(expected), group_size);
}

bool IsScanPage(const Reply& reply) {
  if (reply.elements.size() != 2) return false;
  const Reply& cursor = reply.elements[0];
  const Reply& page = reply.elements[1];
  const auto is_string = [](const Reply& value) { return value.type == '$' && !value.IsNil(); };
  return is_string(cursor) && !cursor.text.empty() &&
         cursor.text.find_first_not_of("0123456789") == std::string::npos && page.type == '*' && !page.IsNil() &&
         std::all_of(page.elements.begin(), page.elements.end(), is_string);
}

std::vector<std::string> SortedGroups(const std::vector<std::string>& words, size_t group_size) {
  std::vector<std::string> groups;
  for (size_t i = 0; i < words.size(); i += group_size) {
    const auto word_at = [&](size_t index) { return words.begin() + static_cast<ptrdiff_t>(index); };
    groups.push_back(harness::Encode({word_at(i), word_at(std::min(i + group_size, words.size()))}));
  }
  std::sort(groups.begin(), groups.end());
  return groups;
}

}  // namespace scoria::differential
