#include "server/commands/data_commands.h"

namespace scoria {

std::span<const Command> SortedSetRangeCommands() { return {}; }

}  // namespace scoria
