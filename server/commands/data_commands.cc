#include "server/commands/data_commands.h"

namespace scoria {

std::vector<CommandGroup> DataCommandGroups() {
  return {
      {"string", StringCommands()},
      {"hash", HashCommands()},
      {"list", ListCommands()},
      {"generic", KeyCommands()},
      {"generic", ExpireCommands()},
      {"generic", DumpCommands()},
      {"server", DatabaseCommands()},
      {"hash", HashExpiryCommands()},
      {"set", SetCommands()},
      {"sorted-set", SortedSetCommands()},
      {"sorted-set", SortedSetRangeCommands()},
      {"sorted-set", SortedSetAlgebraCommands()},
      {"geo", GeoCommands()},
      {"stream", StreamCommands()},
      {"stream", StreamGroupCommands()},
      {"stream", StreamInfoCommands()},
      {"bitmap", BitmapCommands()},
      {"hyperloglog", HyperLogLogCommands()},
      {"bf", BloomCommands()},
      {"cf", CuckooCommands()},
      {"string", LcsCommands()},
      {"generic", SortCommands()},
      {"generic", ObjectCommands()},
      {"server", MemoryCommands()},
  };
}

}  // namespace scoria
