#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "engine/structures/tree.h"
#include "tests/engine/support.h"

namespace scoria {

// Each model mirrors one part of a key in a standard container. Step does one random operation to both, and Compare
// reads all of the part. A difference is an error that says what differs. Unless `grow` is set, removals prevail.

struct MapModel {
  Status Step(Key& key, Dice& dice, bool grow);
  Status Compare(Key& key) const;

  int part = 0;
  uint64_t names = 0;  // How many different ones it uses.
  size_t longest_value = 0;
  std::map<std::string, std::string> elements;
};

struct TreeModel {
  Status Step(Key& key, Dice& dice, bool grow);
  Status Compare(Key& key) const;

  int part = 0;
  TreeOrder order = TreeOrder::kPositional;
  TreeShape shape;
  std::vector<std::string> elements;
};

struct BytesModel {
  Status Step(Key& key, Dice& dice, bool grow);
  Status Compare(Key& key) const;

  int part = 0;
  std::string contents;
};

using PartModel = std::variant<MapModel, TreeModel, BytesModel>;

}  // namespace scoria
