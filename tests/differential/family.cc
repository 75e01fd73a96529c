#include "tests/differential/family.h"

#include <absl/strings/str_split.h>

namespace scoria::differential {

MakeCommand Form(const std::string& names, std::vector<MakeWord> arguments) {
  const std::vector<std::string> choices = absl::StrSplit(names, '|');
  return [choices, arguments = std::move(arguments)](Picker& picker) {
    Command command = {choices[picker.Between(0, std::ssize(choices) - 1)]};
    for (const MakeWord& argument : arguments) command.push_back(argument(picker));
    return command;
  };
}

Command WithTimeoutFirst(Command command) {
  command[0].insert(0, "B");
  command.insert(command.begin() + 1, "0");
  return command;
}

std::vector<Family> AllFamilies() {
  return {ConnectionFamily(), KeyFamily(),       ExpiryFamily(), StringFamily(), HashFamily(),   ListFamily(),
          SetFamily(),        SortedSetFamily(), GeoFamily(),    StreamFamily(), BitmapFamily(), HyperLogLogFamily(),
          HashExpiryFamily(), SortFamily(),      ScriptFamily(), LcsFamily(),    ObjectFamily(), DumpFamily()};
}

}  // namespace scoria::differential
