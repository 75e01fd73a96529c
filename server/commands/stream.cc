#include "server/commands/data_commands.h"

namespace scoria {

std::span<const Command> StreamCommands() { return {}; }

}  // namespace scoria
