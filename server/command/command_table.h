#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/status.h"
#include "server/command/command.h"
#include "server/command/command_traits.h"

namespace scoria {

// Finds commands by name. Threading: it does not change once built.
class CommandTable {
 public:
  struct Entry {
    const Command* command = nullptr;
    std::string_view group;
    std::vector<Entry> subcommands;
    CommandTraits traits;
  };

  // The groups' commands must outlive the table. A container comes before its subcommands.
  explicit CommandTable(const std::vector<CommandGroup>& groups);
  CommandTable(const CommandTable&) = delete;
  CommandTable& operator=(const CommandTable&) = delete;

  // The command or subcommand that `words` call, if their number suits it, or else Redis's error as kInvalid.
  // `words` is not empty.
  Result<const Command*> Find(Args words) const;
  // The same without the checks: null if there is no such command.
  const Command* Resolve(Args words) const;

  // Every command but the subcommands, which are inside their containers.
  std::span<const Entry> entries() const { return entries_; }
  // Takes "name" or "container|subcommand" in any letter case. Null if there is none.
  const Entry* FindByName(std::string_view name) const;

 private:
  const Entry* FindTopLevel(std::string_view name) const;

  std::vector<Entry> entries_;
  std::vector<const Entry*> slots_;  // Open addressing, and mostly empty.
};

inline bool IsContainer(const Command& command) {
  return command.run == nullptr && command.call == nullptr && command.control == nullptr;
}

inline bool IsSubcommand(const Command& command) { return command.name.find('|') != std::string_view::npos; }

inline bool AcceptsWordCount(const Command& command, size_t count) {
  return command.arity > 0 ? count == static_cast<size_t>(command.arity) : count >= static_cast<size_t>(-command.arity);
}

// What Redis answers to a subcommand with too many arguments for its arity to tell.
Status UnknownSubcommandOrArity(Args words);

// Appends the words that are keys. A count that is malformed or too large adds none: the handler refuses it.
void AppendKeys(const Command& command, Args words, std::vector<std::string_view>& out);

}  // namespace scoria
