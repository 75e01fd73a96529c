#include "server/commands/data_commands.h"

namespace scoria {

std::vector<CommandGroup> DataCommandGroups() {
  return {
      {"string", StringCommands()}, {"hash", HashCommands()},      {"list", ListCommands()},
      {"generic", KeyCommands()},   {"generic", ExpireCommands()}, {"server", DatabaseCommands()},
  };
}

}  // namespace scoria
