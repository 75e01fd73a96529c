#include "server/commands/data_commands.h"

namespace scoria {

std::span<const Command> StreamGroupCommands() { return {}; }

}  // namespace scoria
