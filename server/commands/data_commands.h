#pragma once

#include <span>
#include <vector>

#include "server/command/command.h"

namespace scoria {

std::span<const Command> StringCommands();
std::span<const Command> HashCommands();
std::span<const Command> ListCommands();
std::span<const Command> KeyCommands();
std::span<const Command> ExpireCommands();
std::span<const Command> DatabaseCommands();

// Every table above. Two tables may belong to one group.
std::vector<CommandGroup> DataCommandGroups();

}  // namespace scoria
