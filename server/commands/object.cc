#include "server/commands/data_commands.h"

namespace scoria {

std::span<const Command> ObjectCommands() { return {}; }

}  // namespace scoria
