#include "server/command/command_table.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <optional>
#include <string>

#include "engine/types/numbers.h"
#include "server/command/arg_cursor.h"

namespace scoria {
namespace {

using TableEntry = CommandTable::Entry;

constexpr size_t kMaxNameBytes = 64;
constexpr size_t kSlotsPerCommand = 8;
constexpr size_t kMaxQuotedBytes = 128;

// The same for either letter case.
size_t HashName(std::string_view name) {
  size_t hash = 0;
  for (const char c : name) hash = hash * 33 + (static_cast<unsigned char>(c) | 0x20U);
  return hash;
}

const TableEntry* FindSubcommand(const TableEntry& container, std::string_view name) {
  const size_t prefix_size = container.command->name.size() + 1;
  for (const TableEntry& entry : container.subcommands) {
    if (IsKeyword(name, entry.command->name.substr(prefix_size))) return &entry;
  }
  return nullptr;
}

// Redis quotes a word as a C string, so a zero byte ends it.
std::string_view Excerpt(std::string_view word, size_t max_bytes = kMaxQuotedBytes) {
  word = word.substr(0, max_bytes);
  return word.substr(0, word.find('\0'));
}

Status UnknownCommand(Args words) {
  std::string quoted;
  for (size_t i = 1; i < words.size() && quoted.size() < kMaxQuotedBytes; ++i) {
    quoted += fmt::format("'{}' ", Excerpt(words[i], kMaxQuotedBytes - quoted.size()));
  }
  return Status::Invalid(fmt::format("unknown command '{}', with args beginning with: {}", Excerpt(words[0]), quoted));
}

Status UnknownSubcommand(Args words) {
  return Status::Invalid(fmt::format("unknown subcommand '{}'. Try {} HELP.", Excerpt(words[1]),
                                     absl::AsciiStrToUpper(std::string(words[0]))));
}

Args StreamKeys(Args words) {
  // A group and a consumer may be named STREAMS.
  for (size_t i = 1; i < words.size(); i += IsKeyword(words[i], "group") ? 3 : 1) {
    if (IsKeyword(words[i], "streams")) return words.subspan(i + 1, (words.size() - i - 1) / 2);
  }
  return {};
}

// Of a repeated option the last counts. A pattern of SORT may read like an option.
Args KeyAfterOption(Args words, size_t from, std::string_view option) {
  Args key;
  for (size_t i = from; i + 1 < words.size(); ++i) {
    if (IsKeyword(words[i], option)) key = words.subspan(i + 1, 1);
    const auto is_here = [&](std::string_view keyword) { return IsKeyword(words[i], keyword); };
    if (is_here("store") || is_here("storedist") || is_here("by") || is_here("get")) ++i;
  }
  return key;
}

}  // namespace

CommandTable::CommandTable(const std::vector<CommandGroup>& groups) {
  for (const CommandGroup& group : groups) {
    for (const Command& command : group.commands) {
      std::vector<TableEntry>* siblings = &entries_;
      if (IsSubcommand(command)) {
        const std::string_view container_name = command.name.substr(0, command.name.find('|'));
        const auto container = std::find_if(entries_.begin(), entries_.end(), [&](const TableEntry& entry) {
          return entry.command->name == container_name;
        });
        assert(container != entries_.end());
        siblings = &container->subcommands;
      }
      siblings->push_back({&command, group.name, {}, DeriveTraits(command, group.name)});
    }
  }
  slots_.resize(std::bit_ceil(entries_.size() * kSlotsPerCommand));
  for (const TableEntry& entry : entries_) {
    assert(FindTopLevel(entry.command->name) == nullptr);
    size_t slot = HashName(entry.command->name);
    while (slots_[slot % slots_.size()] != nullptr) ++slot;
    slots_[slot % slots_.size()] = &entry;
  }
}

Result<const Command*> CommandTable::Find(Args words) const {
  const Command* command = Resolve(words);
  if (command == nullptr) [[unlikely]] {
    return FindTopLevel(words[0]) == nullptr ? UnknownCommand(words) : UnknownSubcommand(words);
  }
  if (!AcceptsWordCount(*command, words.size())) [[unlikely]] {
    return Status::Invalid(fmt::format("wrong number of arguments for '{}' command", command->name));
  }
  return command;
}

const Command* CommandTable::Resolve(Args words) const {
  const TableEntry* entry = FindTopLevel(words[0]);
  if (entry != nullptr && !entry->subcommands.empty() && words.size() > 1) entry = FindSubcommand(*entry, words[1]);
  return entry == nullptr ? nullptr : entry->command;
}

const TableEntry* CommandTable::FindByName(std::string_view name) const {
  const size_t bar = name.find('|');
  const TableEntry* entry = FindTopLevel(name.substr(0, bar));
  return entry == nullptr || bar == std::string_view::npos ? entry : FindSubcommand(*entry, name.substr(bar + 1));
}

const TableEntry* CommandTable::FindTopLevel(std::string_view name) const {
  if (name.size() > kMaxNameBytes) return nullptr;
  const size_t mask = slots_.size() - 1;
  for (size_t slot = HashName(name);; ++slot) {
    const TableEntry* entry = slots_[slot & mask];
    if (entry == nullptr || IsKeyword(name, entry->command->name)) return entry;
  }
}

Status UnknownSubcommandOrArity(Args words) {
  return Status::Invalid(fmt::format("unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.",
                                     Excerpt(words[1]), absl::AsciiStrToUpper(std::string(words[0]))));
}

void AppendKeys(const Command& command, Args words, std::vector<std::string_view>& out) {
  const KeySpec& keys = command.keys;
  const auto size = static_cast<int64_t>(words.size());
  if (keys.first != 0) {
    const int64_t last = keys.last < 0 ? size + keys.last : std::min<int64_t>(keys.last, size - 1);
    for (int64_t i = keys.first; i <= last; i += keys.step) out.push_back(words[i]);
  }
  if (keys.count_at != 0 && keys.count_at < size) {
    const Args rest = words.subspan(keys.count_at + 1);
    const int64_t count = ParseInteger(words[keys.count_at]).value_or(0);
    if (count > 0 && static_cast<size_t>(count) <= rest.size())
      out.insert(out.end(), rest.begin(), rest.begin() + count);
  }
  const auto append = [&](Args names) { out.insert(out.end(), names.begin(), names.end()); };
  if (keys.streams_from != 0) append(StreamKeys(words));
  if (keys.store_from != 0) append(KeyAfterOption(words, keys.store_from, "store"));
  if (keys.has_store_dist) append(KeyAfterOption(words, keys.store_from, "storedist"));
}

}  // namespace scoria
