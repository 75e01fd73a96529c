#include "server/commands/data_commands.h"

namespace scoria {

std::span<const Command> StreamInfoCommands() { return {}; }

}  // namespace scoria
