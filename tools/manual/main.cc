// Prints docs/commands.md from the command table.
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "server/commands/all_commands.h"

namespace scoria {
namespace {

struct Section {
  std::string_view group;
  std::string_view title;
};

constexpr Section kSections[] = {
    {"generic", "Keys"},
    {"string", "Strings"},
    {"hash", "Hashes"},
    {"list", "Lists"},
    {"set", "Sets"},
    {"sorted-set", "Sorted sets"},
    {"stream", "Streams"},
    {"geo", "Geo"},
    {"bitmap", "Bitmaps"},
    {"hyperloglog", "HyperLogLog"},
    {"bf", "Bloom filters"},
    {"cf", "Cuckoo filters"},
    {"transactions", "Transactions"},
    {"scripting", "Scripting"},
    {"pubsub", "Messaging"},
    {"connection", "Connection"},
    {"server", "Server"},
};

constexpr std::string_view kIntroduction = R"(# Commands

Every command that Scoria has. Arguments, replies and errors are those of Redis 7.4, apart from the differences under
each table; later commands follow Redis 8. Where Redis leaves an order unspecified, Scoria's may differ. In a cost, n is
the number of elements in the key, unless it says otherwise.

This page is generated from the command table, by `cmake --build build --target manual`.

)";

using Commands = std::map<std::string_view, const Command*>;  // By name.

std::map<std::string_view, Commands> CommandsByGroup() {
  std::map<std::string_view, Commands> groups;
  for (const CommandTable::Entry& entry : AllCommands().entries()) {
    groups[entry.group].emplace(entry.command->name, entry.command);
    for (const CommandTable::Entry& part : entry.subcommands)
      groups[entry.group].emplace(part.command->name, part.command);
  }
  return groups;
}

std::string NameOf(const Command& command) {
  std::string name = absl::AsciiStrToUpper(std::string(command.name));
  std::replace(name.begin(), name.end(), '|', ' ');
  return '`' + name + '`';
}

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(std::string(text), {{"|", "\\|"}, {"*", "\\*"}, {"<", "\\<"}, {"~", "\\~"}});
}

std::string Table(const Commands& commands) {
  std::string table = "| Command | What it does | Cost |\n|---|---|---|\n";
  for (const auto& [name, command] : commands) {
    if (IsContainer(*command)) continue;
    if (command->summary.empty() || command->cost.empty()) {
      throw std::runtime_error(fmt::format("{} needs a summary and a cost", name));
    }
    table += fmt::format("| {} | {} | {} |\n", NameOf(*command), Escaped(command->summary), Escaped(command->cost));
  }
  return table;
}

// Commands that differ in the same way share a line.
std::string Differences(const Commands& commands) {
  std::map<std::string_view, std::vector<std::string>> names_by_difference;
  for (const auto& [name, command] : commands) {
    if (!command->difference.empty()) names_by_difference[command->difference].push_back(NameOf(*command));
  }
  std::vector<std::string> lines;
  lines.reserve(names_by_difference.size());
  for (const auto& [difference, names] : names_by_difference) {
    lines.push_back(fmt::format("- {}: {}\n", absl::StrJoin(names, ", "), Escaped(difference)));
  }
  std::sort(lines.begin(), lines.end());
  return lines.empty() ? "" : "\nDifferences from Redis:\n\n" + absl::StrJoin(lines, "");
}

std::string Page() {
  std::map<std::string_view, Commands> groups = CommandsByGroup();
  std::vector<std::string> links;
  std::string sections;
  for (const auto& [group, title] : kSections) {
    const auto commands = groups.extract(group);
    if (commands.empty()) continue;
    const std::string anchor = absl::StrReplaceAll(absl::AsciiStrToLower(std::string(title)), {{" ", "-"}});
    links.push_back(fmt::format("[{}](#{})", title, anchor));
    sections += fmt::format("\n## {}\n\n{}{}", title, Table(commands.mapped()), Differences(commands.mapped()));
  }
  if (!groups.empty()) {
    throw std::runtime_error(fmt::format("the group '{}' needs a line in kSections", groups.begin()->first));
  }
  return std::string(kIntroduction) + absl::StrJoin(links, " ·\n") + "\n" + sections;
}

}  // namespace
}  // namespace scoria

int main() {
  try {
    fmt::print("{}", scoria::Page());
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "scoria-manual: {}\n", error.what());
    return 1;
  }
}
