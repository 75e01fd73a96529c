#include "server/commands/data_commands.h"

namespace scoria {

std::span<const Command> MemoryCommands() { return {}; }

}  // namespace scoria
