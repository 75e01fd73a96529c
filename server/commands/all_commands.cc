#include "server/commands/all_commands.h"

#include "server/commands/control_commands.h"
#include "server/commands/data_commands.h"

namespace scoria {
namespace {

std::vector<CommandGroup> AllGroups() {
  std::vector<CommandGroup> groups = DataCommandGroups();
  groups.push_back({"transactions", MultiCommands()});
  groups.push_back({"scripting", EvalCommands()});
  groups.push_back({"scripting", FunctionCommands()});
  groups.push_back({"pubsub", PubSubCommands()});
  groups.push_back({"connection", ConnectionCommands()});
  groups.push_back({"connection", ClientCommands()});
  groups.push_back({"connection", TrackingCommands()});
  groups.push_back({"server", IntrospectionCommands()});
  groups.push_back({"server", AclCommands()});
  groups.push_back({"server", ConfigCommands()});
  groups.push_back({"server", InfoCommands()});
  groups.push_back({"server", ProcessCommands()});
  groups.push_back({"connection", ClientListCommands()});
  groups.push_back({"server", SlowLogCommands()});
  groups.push_back({"server", LatencyCommands()});
  groups.push_back({"server", MemoryReportCommands()});
  groups.push_back({"server", StandaloneCommands()});
  return groups;
}

}  // namespace

const CommandTable& AllCommands() {
  static const CommandTable kTable(AllGroups());
  return kTable;
}

}  // namespace scoria
