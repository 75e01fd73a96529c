#include "tests/engine/models.h"

#include <algorithm>
#include <set>

#include "encoding/structures/tree_page.h"
#include "engine/structures/bytes.h"
#include "engine/structures/map.h"

namespace scoria {
namespace {

using Elements = std::vector<std::string>;

Status Agree(bool same, const char* what) { return same ? Status::Ok() : Status::Invalid(what); }

// A visitor of a map that notes each name, and checks its value.
auto Collect(const MapModel& model, std::set<std::string>& seen) {
  return [&](std::string_view name, std::string_view value) {
    const auto known = model.elements.find(std::string(name));
    SCORIA_TRY(Agree(known != model.elements.end() && known->second == value, "a visited element of a map differs"));
    return Agree(seen.emplace(name).second, "a map visited an element twice");
  };
}

std::string RandomElement(Dice& dice, TreeShape shape) {
  return dice.Text(dice.Below(dice.OneIn(40) ? 5 * shape.leaf_bytes : shape.leaf_bytes / 5));
}

// Half are at an end, where a tree takes short cuts.
uint64_t RandomRank(Dice& dice, uint64_t highest) {
  if (dice.OneIn(2)) return dice.Below(highest + 1);
  return dice.OneIn(2) ? 0 : highest;
}

Status CompareRange(Tree& tree, const Elements& elements, uint64_t rank, uint64_t count, Direction direction) {
  const bool is_forward = direction == Direction::kForward;
  const uint64_t expected = std::min(count, is_forward ? elements.size() - rank : rank + 1);
  uint64_t seen = 0;
  SCORIA_TRY(tree.Visit(rank, count, direction, [&](std::string_view element) -> Result<bool> {
    SCORIA_TRY(Agree(seen < expected && element == elements[is_forward ? rank + seen : rank - seen],
                     "a visited element of a tree differs"));
    ++seen;
    return true;
  }));
  return Agree(seen == expected, "a visit of a tree ended early");
}

Status InsertInPlace(Tree& tree, TreeModel& model, Dice& dice) {
  const std::string element = RandomElement(dice, model.shape);
  if (!model.elements.empty() && dice.OneIn(6)) {
    const uint64_t rank = RandomRank(dice, model.elements.size() - 1);
    model.elements[rank] = element;
    return tree.Replace(rank, element);
  }
  const uint64_t rank = RandomRank(dice, model.elements.size());
  model.elements.insert(model.elements.begin() + static_cast<ptrdiff_t>(rank), element);
  return tree.Insert(rank, element);
}

Status InsertInOrder(Tree& tree, TreeModel& model, Dice& dice) {
  Elements& elements = model.elements;
  std::string element = RandomElement(dice, model.shape);
  if (!elements.empty() && dice.OneIn(2)) {
    // A start of another element, or one that goes on from it, tests the separators.
    const std::string& neighbour = elements[RandomRank(dice, elements.size() - 1)];
    element = neighbour.substr(0, dice.Below(std::min<size_t>(neighbour.size(), 30) + 2));
    element += dice.Text(dice.Below(3));
  } else if (dice.OneIn(2)) {
    // These differ only about where separators are cut, or beyond.
    element = std::string(encoding::kMaxSeparatorBytes - 2, 'b') + dice.Text(dice.Below(9));
  }
  const auto place = std::lower_bound(elements.begin(), elements.end(), element);
  SCORIA_ASSIGN(const uint64_t rank, tree.LowerBound(element));
  SCORIA_TRY(Agree(static_cast<ptrdiff_t>(rank) == place - elements.begin(), "LowerBound differs"));
  const bool is_there = place != elements.end() && *place == element;
  if (is_there || dice.OneIn(8)) {
    SCORIA_ASSIGN(const bool erased, tree.EraseSorted(element));
    if (is_there) elements.erase(place);
    return Agree(erased == is_there, "EraseSorted differs");
  }
  elements.insert(place, element);
  return tree.InsertSorted(element);
}

Status CompareRange(Bytes& bytes, const std::string& contents, uint64_t offset, uint64_t length) {
  std::string read;
  SCORIA_TRY(bytes.Read(offset, length, [&](std::string_view piece) {
    read += piece;
    return Status::Ok();
  }));
  return Agree(contents.compare(offset, length, read) == 0, "a range of bytes differs");
}

}  // namespace

Status MapModel::Step(Key& key, Dice& dice, bool grow) {
  Map map(key, part);
  if (dice.OneIn(10)) {
    std::set<std::string> seen;
    const uint64_t count = dice.Below(12);
    SCORIA_TRY(map.VisitSample(count, Collect(*this, seen)));
    return Agree(seen.size() == std::min<size_t>(count, elements.size()), "a sample has the wrong size");
  }
  for (uint64_t left = 1 + dice.Below(30); left > 0; --left) {
    const uint64_t number = dice.Below(names);
    const std::string name = number == 0 ? "" : std::to_string(number);
    const auto known = elements.find(name);
    if (dice.OneIn(4)) {
      SCORIA_ASSIGN(const std::optional<std::string_view> value, map.Get(name));
      SCORIA_TRY(Agree(known == elements.end() ? !value : value == known->second, "Get differs"));
    } else if (dice.OneIn(8) != grow) {
      const std::string value = dice.Text(dice.Below(1 + (dice.OneIn(50) ? longest_value : 20)));
      SCORIA_ASSIGN(const bool is_new, map.Put(name, value));
      SCORIA_TRY(Agree(is_new == elements.insert_or_assign(name, value).second, "Put differs"));
    } else {
      SCORIA_ASSIGN(const bool was_there, map.Erase(name));
      SCORIA_TRY(Agree(was_there == (elements.erase(name) == 1), "Erase differs"));
    }
  }
  return Agree(map.size() == elements.size(), "a map's size differs");
}

Status MapModel::Compare(Key& key) const {
  Map map(key, part);
  std::set<std::string> seen;
  uint64_t cursor = 0;
  do {
    SCORIA_ASSIGN(cursor, map.Scan(cursor, 70, Collect(*this, seen)));
  } while (cursor != 0);
  return Agree(seen.size() == elements.size() && map.size() == elements.size(), "a map lacks elements");
}

Status TreeModel::Step(Key& key, Dice& dice, bool grow) {
  Tree tree(key, order, part, shape);
  if (!elements.empty() && dice.OneIn(5)) {
    const uint64_t rank = RandomRank(dice, elements.size() - 1);
    const Direction direction = dice.OneIn(2) ? Direction::kForward : Direction::kBackward;
    return CompareRange(tree, elements, rank, dice.Below(60), direction);
  }
  if (elements.empty() || dice.OneIn(4) != grow) {
    for (uint64_t left = 1 + dice.Below(grow ? 30 : 4); left > 0; --left) {
      SCORIA_TRY(order == TreeOrder::kSorted ? InsertInOrder(tree, *this, dice) : InsertInPlace(tree, *this, dice));
    }
  } else {
    const uint64_t count =
        dice.Below(1 + (!grow && dice.OneIn(12) ? elements.size() : std::min(elements.size(), 20UL)));
    const uint64_t rank = RandomRank(dice, elements.size() - count);
    const auto first = elements.begin() + static_cast<ptrdiff_t>(rank);
    elements.erase(first, first + static_cast<ptrdiff_t>(count));
    SCORIA_TRY(tree.Erase(rank, count));
  }
  return Agree(tree.size() == elements.size(), "a tree's size differs");
}

Status TreeModel::Compare(Key& key) const {
  Tree tree(key, order, part, shape);
  SCORIA_TRY(Agree(tree.size() == elements.size(), "a tree's size differs"));
  for (size_t rank = 0; order == TreeOrder::kSorted && rank < elements.size(); rank += 3) {
    SCORIA_ASSIGN(const uint64_t found, tree.LowerBound(elements[rank]));
    SCORIA_TRY(Agree(found == rank, "LowerBound misses an element"));
  }
  return CompareRange(tree, elements, 0, elements.size(), Direction::kForward);
}

Status BytesModel::Step(Key& key, Dice& dice, bool grow) {
  Bytes bytes(key, part);
  if (contents.empty() && dice.OneIn(3)) {
    contents = dice.Text(dice.Below(dice.OneIn(2) ? 100 : 100'000));
    SCORIA_TRY(bytes.Fill(contents));
  } else if (dice.OneIn(3)) {
    const uint64_t offset = dice.Below(contents.size() + 1);
    SCORIA_TRY(CompareRange(bytes, contents, offset, dice.Below(contents.size() - offset + 1)));
  } else {
    uint64_t offset = RandomRank(dice, contents.size() + (grow && dice.OneIn(8) ? 12'000 : 0));
    if (dice.OneIn(4)) offset -= offset % 4096;
    const std::string written = dice.Text(dice.OneIn(12) ? 4096 * dice.Below(4) : dice.Below(200));
    contents.resize(std::max(contents.size(), offset + written.size()));
    contents.replace(offset, written.size(), written);
    SCORIA_TRY(bytes.Write(offset, written));
  }
  return Agree(bytes.size() == contents.size(), "the number of bytes differs");
}

Status BytesModel::Compare(Key& key) const {
  Bytes bytes(key, part);
  SCORIA_TRY(Agree(bytes.size() == contents.size(), "the number of bytes differs"));
  return CompareRange(bytes, contents, 0, contents.size());
}

}  // namespace scoria
