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
std::span<const Command> DumpCommands();
std::span<const Command> DatabaseCommands();
std::span<const Command> HashExpiryCommands();
std::span<const Command> SetCommands();
std::span<const Command> SortedSetCommands();
std::span<const Command> SortedSetRangeCommands();
std::span<const Command> SortedSetAlgebraCommands();
std::span<const Command> GeoCommands();
std::span<const Command> StreamCommands();
std::span<const Command> StreamGroupCommands();
std::span<const Command> StreamInfoCommands();
std::span<const Command> BitmapCommands();
std::span<const Command> HyperLogLogCommands();
std::span<const Command> BloomCommands();
std::span<const Command> CuckooCommands();
std::span<const Command> LcsCommands();
std::span<const Command> SortCommands();
std::span<const Command> ObjectCommands();
std::span<const Command> MemoryCommands();

// Every table above. Two tables may belong to one group.
std::vector<CommandGroup> DataCommandGroups();

}  // namespace scoria
