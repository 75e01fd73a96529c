#pragma once

#include "server/command/command_table.h"

namespace scoria {

// Every command that the server knows.
const CommandTable& AllCommands();

}  // namespace scoria
