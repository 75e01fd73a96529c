#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/differential/comparison.h"
#include "tests/differential/picker.h"

namespace scoria::differential {

class ServerPair;

using MakeWord = std::function<std::string(Picker&)>;
using MakeCommand = std::function<Command(Picker&)>;

// For commands of a fixed shape: one of `names`, which "|" separates, then a word from each of `arguments`.
MakeCommand Form(const std::string& names, std::vector<MakeWord> arguments);

// The blocking twin of LMPOP or ZMPOP.
Command WithTimeoutFirst(Command command);

// Makes one kind of command. The tester damages some of what `make` returns.
struct Generator {
  int weight;
  MakeCommand make;
  Comparison comparison = {};
  // Runs after any damage. It rewrites arguments that would make the reply depend on timing, or exhaust the oracle.
  void (*tame)(Command&, Picker&) = nullptr;
};

struct Family {
  std::vector<Generator> generators;

  // The rest is for a family that has a data type.
  std::string type;  // As TYPE names it.
  // Makes a command that takes a large key across the storage thresholds.
  Command (*grow)(Picker&) = nullptr;
  // In place of `grow`, for a type that gains one element a command.
  std::vector<Command> (*fill)(Picker&) = nullptr;
  // Compares everything that `key` holds.
  void (*compare_key)(ServerPair&, Picker&, const std::string& key) = nullptr;
};

Family ConnectionFamily();
Family KeyFamily();
Family ExpiryFamily();
Family DumpFamily();
Family StringFamily();
Family HashFamily();
Family ListFamily();
Family SetFamily();
Family SortedSetFamily();
Family GeoFamily();
Family StreamFamily();
Family BitmapFamily();
Family HyperLogLogFamily();
Family HashExpiryFamily();
Family SortFamily();
Family ScriptFamily();
Family LcsFamily();
Family ObjectFamily();

std::vector<Family> AllFamilies();

}  // namespace scoria::differential
