#include "server/commands/data_commands.h"

namespace scoria {

std::span<const Command> GeoCommands() { return {}; }

}  // namespace scoria
