#include "engine/structures/tree_middle.h"

#include <algorithm>
#include <numeric>

#include "engine/txn/transaction.h"

namespace scoria {
namespace {

using encoding::Child;
using encoding::ElementsSize;
using encoding::TakeChild;
using encoding::TakeElement;

constexpr size_t kCacheLineBytes = 64;

size_t CountChildren(std::string_view children) {
  size_t count = 0;
  for (; !children.empty(); ++count) TakeChild(children);
  return count;
}

// The same children, with another separator for the first.
std::string WithFirstSeparator(std::string_view children, std::string_view separator) {
  Child first = TakeChild(children);
  first.separator = separator;
  std::string changed;
  encoding::PutChild(changed, first);
  return changed.append(children);
}

// The shortest start of `after` that sorts after `before`.
std::string_view SeparatorBetween(std::string_view before, std::string_view after) {
  return after.substr(
      0, std::mismatch(before.begin(), before.end(), after.begin(), after.end()).second - after.begin() + 1);
}

// Whether a separator may have been cut too short to place `bound`.
bool IsTie(std::string_view separator, std::string_view bound) {
  return separator.size() >= encoding::kMaxSeparatorBytes && bound.starts_with(separator);
}

Status Damaged() { return {Error::kDamaged, "a page of a tree is missing or malformed"}; }

}  // namespace

ElementPlace FindBound(std::string_view elements, std::string_view bound) {
  ElementPlace place;
  for (std::string_view rest = elements; !rest.empty() && SortsBefore(TakeElement(rest), bound); ++place.index) {
    place.offset = elements.size() - rest.size();
  }
  return place;
}

size_t SizeIfFirst(std::string_view elements, std::string_view wanted) {
  std::string_view rest = elements;
  return TakeElement(rest) == wanted ? elements.size() - rest.size() : 0;
}

Result<bool> VisitElements(Transaction& txn, std::string_view elements, uint64_t index, uint64_t count,
                           Direction direction, ElementVisitor visit) {
  const bool is_forward = direction == Direction::kForward;
  elements.remove_prefix(ElementsSize(elements, is_forward ? index : index + 1 - count));
  absl::InlinedVector<std::string_view, 32> reversed;
  if (!is_forward) {
    for (uint64_t taken = 0; taken < count; ++taken) reversed.push_back(TakeElement(elements));
  }
  for (; count > 0; --count) {
    const std::string_view element = is_forward ? TakeElement(elements) : reversed[count - 1];
    SCORIA_TRY(txn.Spend(16 + element.size()));
    SCORIA_ASSIGN(const bool go_on, visit(element));
    if (!go_on) return false;
  }
  return true;
}

Result<TreeMiddle::Page> TreeMiddle::Load(uint64_t page) {
  if (page == kRoot) return Page{{}, part_.packed().substr(root_offset_)};
  SCORIA_ASSIGN(BlobRef row, part_.Read({page}));
  if (!row) return Damaged();
  const std::string_view bytes = row->view();
  // A search goes from one element to the next, and would wait for each cache line in turn.
  for (size_t offset = 0; offset < std::min(bytes.size(), max_leaf_bytes()); offset += kCacheLineBytes)
    __builtin_prefetch(bytes.data() + offset);
  return Page{std::move(row), bytes};
}

Result<TreeMiddle::Page> TreeMiddle::LoadLeaf(const Child& leaf) {
  SCORIA_ASSIGN(Page page, Load(leaf.page));
  if (leaf.trim != 0) {
    page.bytes.remove_prefix(ElementsSize(page.bytes, leaf.skipped()));
    page.bytes = page.bytes.substr(0, ElementsSize(page.bytes, leaf.count));
  }
  return page;
}

Status TreeMiddle::Splice(uint64_t page, size_t offset, size_t removed, std::string_view inserted) {
  if (page != kRoot) return part_.Splice({page}, offset, removed, inserted);
  part_.SplicePacked(root_offset_ + offset, removed, inserted);
  return Status::Ok();
}

// `goes_further` is asked whether what is sought lies in `next`, whose first element has `rank`, or beyond.
template <typename GoesFurther>
Result<TreeMiddle::Path> TreeMiddle::Descend(GoesFurther goes_further) {
  if (top_.height == 0) return Damaged();
  Path path;
  uint64_t page = kRoot;
  for (uint64_t level = 0; level < top_.height; ++level) {
    SCORIA_ASSIGN(const Page node, Load(page));
    std::string_view rest = node.bytes;
    Child child = TakeChild(rest);
    size_t offset = 0;
    size_t end = node.bytes.size() - rest.size();
    while (!rest.empty()) {
      const Child next = TakeChild(rest);
      if (!goes_further(next, path.first_rank + child.count)) break;
      path.first_rank += child.count;
      child = next;
      offset = std::exchange(end, node.bytes.size() - rest.size());
    }
    if (child.page == kRoot || child.count == 0) return Damaged();
    child.separator = {};
    path.steps.push_back({page, offset, end - offset, child});
    page = child.page;
  }
  return path;
}

Result<TreeMiddle::Path> TreeMiddle::DescendToRank(uint64_t rank) {
  SCORIA_ASSIGN(Path path, Descend([rank](const Child& /*next*/, uint64_t first) { return first <= rank; }));
  if (rank - path.first_rank >= path.leaf().count) return Damaged();
  return path;
}

Result<TreeMiddle::Path> TreeMiddle::DescendToBound(std::string_view bound) {
  bool met_tie = false;
  Result<Path> path = Descend([&](const Child& next, uint64_t /*first*/) {
    if (SortsBefore(bound, next.separator)) return false;
    if (!IsTie(next.separator, bound)) return true;
    met_tie = true;
    return false;
  });
  if (met_tie && path.ok()) return BisectLeaves(std::move(*path), bound);
  return path;
}

// Of the leaves whose separators tie with `bound`, finds the last that does not start after it, or else keeps `low`,
// the leaf before them.
Result<TreeMiddle::Path> TreeMiddle::BisectLeaves(Path low, std::string_view bound) {
  SCORIA_ASSIGN(const Path high,
                Descend([bound](const Child& next, uint64_t /*first*/) { return next.separator <= bound; }));
  for (uint64_t end = high.end_rank(); low.end_rank() < end;) {
    SCORIA_ASSIGN(Path middle, DescendToRank(std::midpoint(low.end_rank(), end)));
    SCORIA_ASSIGN(Page leaf, LoadLeaf(middle.leaf()));
    if (bound < TakeElement(leaf.bytes)) {
      end = middle.first_rank;
    } else {
      low = std::move(middle);
    }
  }
  return low;
}

Result<bool> TreeMiddle::Visit(uint64_t rank, uint64_t count, Direction direction, ElementVisitor visit) {
  const bool is_forward = direction == Direction::kForward;
  while (count > 0) {
    SCORIA_ASSIGN(const Path path, DescendToRank(rank));
    SCORIA_ASSIGN(const Page leaf, Load(path.leaf().page));
    const uint64_t index = rank - path.first_rank;
    const uint64_t here = std::min(count, is_forward ? path.leaf().count - index : index + 1);
    SCORIA_ASSIGN(const bool go_on,
                  VisitElements(part_.txn(), leaf.bytes, path.leaf().skipped() + index, here, direction, visit));
    if (!go_on) return false;
    count -= here;
    rank = is_forward ? rank + here : rank - here;
  }
  return true;
}

Result<uint64_t> TreeMiddle::LowerBound(std::string_view bound) {
  SCORIA_ASSIGN(const Path path, DescendToBound(bound));
  SCORIA_ASSIGN(const Page leaf, LoadLeaf(path.leaf()));
  return path.first_rank + FindBound(leaf.bytes, bound).index;
}

bool TreeMiddle::SurelyStartsBefore(std::string_view bound) const {
  std::string_view root = part_.packed().substr(root_offset_);
  TakeChild(root);
  if (root.empty()) return false;
  const std::string_view separator = TakeChild(root).separator;
  return SortsBefore(separator, bound) && !IsTie(separator, bound);
}

Status TreeMiddle::Put(uint64_t rank, uint64_t replaced, std::string_view sized) {
  SCORIA_ASSIGN(Path path, DescendToRank(rank));
  SCORIA_ASSIGN(Page leaf, LoadLeaf(path.leaf()));
  const size_t offset = ElementsSize(leaf.bytes, rank - path.first_rank);
  const size_t removed = ElementsSize(leaf.bytes.substr(offset), replaced);
  return EditLeaf(path, std::move(leaf), offset, removed, sized, 1 - static_cast<int64_t>(replaced));
}

Status TreeMiddle::InsertSorted(std::string_view element, std::string_view sized) {
  SCORIA_ASSIGN(Path path, DescendToBound(element));
  SCORIA_ASSIGN(Page leaf, LoadLeaf(path.leaf()));
  const size_t offset = FindBound(leaf.bytes, element).offset;
  return EditLeaf(path, std::move(leaf), offset, 0, sized, 1);
}

Result<bool> TreeMiddle::EraseSorted(std::string_view element) {
  SCORIA_ASSIGN(Path path, DescendToBound(element));
  SCORIA_ASSIGN(Page leaf, LoadLeaf(path.leaf()));
  const size_t offset = FindBound(leaf.bytes, element).offset;
  const size_t removed = SizeIfFirst(leaf.bytes.substr(offset), element);
  if (removed == 0) return false;
  SCORIA_TRY(path.leaf().count == 1 ? Rewrite(path, path.steps.size() - 1, {}, -1)
                                    : EditLeaf(path, std::move(leaf), offset, removed, {}, -1));
  return true;
}

Status TreeMiddle::Erase(uint64_t rank, uint64_t count) {
  while (count > 0) {
    SCORIA_ASSIGN(Path path, DescendToRank(rank));
    Child& child = path.steps.back().child;
    const uint64_t index = rank - path.first_rank;
    const uint64_t here = std::min(count, child.count - index);
    const int64_t growth = -static_cast<int64_t>(here);
    if (here == child.count) {
      SCORIA_TRY(Rewrite(path, path.steps.size() - 1, {}, growth));
    } else if (rank == 0 || rank + here == top_.middle_count) {
      // At either end the leaf need not even be read, which is what makes a queue or a capped feed cheap.
      child.trim = 1 + child.skipped() + (rank == 0 ? here : 0);
      SCORIA_TRY(Recount(path, path.steps.size(), growth));
    } else {
      SCORIA_ASSIGN(Page leaf, LoadLeaf(child));
      const size_t offset = ElementsSize(leaf.bytes, index);
      const size_t removed = ElementsSize(leaf.bytes.substr(offset), here);
      SCORIA_TRY(EditLeaf(path, std::move(leaf), offset, removed, {}, growth));
    }
    count -= here;
  }
  return Status::Ok();
}

Status TreeMiddle::Extend(Direction side, std::string_view elements) {
  std::string_view rest = elements;
  const std::string_view first = TakeElement(rest);
  std::string_view last = first;
  int64_t count = 1;
  for (; !rest.empty(); ++count) last = TakeElement(rest);
  const bool is_sorted = order_ == TreeOrder::kSorted;
  const bool at_end = side == Direction::kForward;

  Path path;
  path.steps.push_back({kRoot, 0, 0, {}});
  std::string neighbour;
  if (top_.middle_count > 0) {
    SCORIA_ASSIGN(path, DescendToRank(at_end ? top_.middle_count - 1 : 0));
    if (path.leaf().trim != 0) {
      // It is about to leave the edge, after which nothing would shed what it has lost.
      SCORIA_ASSIGN(const Page leaf, LoadLeaf(path.leaf()));
      SCORIA_TRY(Rewrite(path, path.steps.size() - 1, std::string(leaf.bytes), 0));
      return Extend(side, elements);
    }
    const Step& step = path.steps.back();
    SCORIA_ASSIGN(const Page parent, Load(step.page));
    neighbour = parent.bytes.substr(step.offset, step.size);
    if (is_sorted && !at_end) neighbour = WithFirstSeparator(neighbour, std::string(last) + '\0');
  }
  SCORIA_ASSIGN(const std::string added, WriteLeaves(elements, kRoot, is_sorted && at_end ? first : ""));
  return ReplaceChildren(path, path.steps.size() - 1, at_end ? neighbour + added : added + neighbour, count);
}

Status TreeMiddle::EditLeaf(Path& path, Page leaf, size_t offset, size_t removed, std::string_view inserted,
                            int64_t growth) {
  const size_t size = leaf.bytes.size() - removed + inserted.size();
  // Only on the way down, so that a leaf that cannot be joined is not rewritten for every change.
  const bool becomes_small = size < shape_.leaf_bytes / 4 && leaf.bytes.size() >= shape_.leaf_bytes / 4;
  if (path.leaf().trim == 0 && size <= max_leaf_bytes() && !becomes_small) {
    leaf = {};
    SCORIA_TRY(part_.Splice({path.leaf().page}, offset, removed, inserted));
    return growth == 0 ? Status::Ok() : Recount(path, path.steps.size(), growth);
  }
  return Rewrite(path, path.steps.size() - 1, std::move(std::string(leaf.bytes).replace(offset, removed, inserted)),
                 growth);
}

// Changes the counts of the first `levels` steps.
Status TreeMiddle::Recount(Path& path, size_t levels, int64_t growth) {
  for (size_t level = 0; level < levels; ++level) {
    Step& step = path.steps[level];
    step.child.count += growth;
    const encoding::SmallBytes counts = encoding::EncodeChildCounts(step.child);
    SCORIA_TRY(Splice(step.page, step.offset + encoding::kChildCountOffset, counts.size(), counts));
  }
  top_.middle_count += growth;
  return Status::Ok();
}

// Gives new contents to the page that a step leads to, which is then dropped, joined or split as its size asks.
Status TreeMiddle::Rewrite(Path& path, size_t level, std::string contents, int64_t growth) {
  Step& step = path.steps[level];
  if (contents.empty()) {
    SCORIA_TRY(part_.Erase({step.child.page}));
    return ReplaceChildren(path, level, {}, growth);
  }
  const bool is_leaf = level + 1 == path.steps.size();
  std::string separator;
  {
    SCORIA_ASSIGN(const Page parent, Load(step.page));
    std::string_view entry = parent.bytes.substr(step.offset);
    separator = TakeChild(entry).separator;
  }
  if (is_leaf ? contents.size() < shape_.leaf_bytes / 4 : CountChildren(contents) <= shape_.fan_out / 4) {
    SCORIA_TRY(JoinSibling(step, is_leaf, contents, separator));
  }
  SCORIA_ASSIGN(const std::string children, is_leaf ? WriteLeaves(contents, step.child.page, separator)
                                                    : WriteInnerPages(contents, step.child.page, separator));
  return ReplaceChildren(path, level, children, growth);
}

// Adds a neighbour's contents to `contents`, drops its page, and widens `step` to cover its entry.
Status TreeMiddle::JoinSibling(Step& step, bool is_leaf, std::string& contents, std::string& separator) {
  SCORIA_ASSIGN(const Page parent, Load(step.page));
  if (step.size == parent.bytes.size()) return Status::Ok();
  const bool is_after = step.offset + step.size < parent.bytes.size();
  std::string_view rest = is_after ? parent.bytes.substr(step.offset + step.size) : parent.bytes.substr(0, step.offset);
  Child sibling;
  size_t entry_size = 0;
  do {
    entry_size = rest.size();
    sibling = TakeChild(rest);
    entry_size -= rest.size();
  } while (!is_after && !rest.empty());

  SCORIA_ASSIGN(const Page page, is_leaf ? LoadLeaf(sibling) : Load(sibling.page));
  // That is a leaf of one long element.
  if (is_leaf && page.bytes.size() > max_leaf_bytes()) return Status::Ok();
  if (is_after) {
    contents += is_leaf ? std::string(page.bytes) : WithFirstSeparator(page.bytes, sibling.separator);
  } else {
    contents = std::string(page.bytes) + (is_leaf ? contents : WithFirstSeparator(contents, separator));
    separator = sibling.separator;
    step.offset -= entry_size;
  }
  step.size += entry_size;
  return part_.Erase({sibling.page});
}

// Puts `children` in place of the entries that a step covers.
Status TreeMiddle::ReplaceChildren(Path& path, size_t level, std::string_view children, int64_t growth) {
  const Step& step = path.steps[level];
  if (level == 0) {
    SCORIA_TRY(Splice(kRoot, step.offset, step.size, children));
    top_.middle_count += growth;
    return BalanceRoot();
  }
  std::string contents;
  {
    SCORIA_ASSIGN(const Page page, Load(step.page));
    contents = std::string(page.bytes).replace(step.offset, step.size, children);
  }
  if (const size_t count = CountChildren(contents); count <= shape_.fan_out / 4 || count > shape_.fan_out) {
    return Rewrite(path, level - 1, std::move(contents), growth);
  }
  SCORIA_TRY(Splice(step.page, step.offset, step.size, children));
  return Recount(path, level, growth);
}

Status TreeMiddle::BalanceRoot() {
  while (true) {
    SCORIA_ASSIGN(const Page root, Load(kRoot));
    const size_t count = CountChildren(root.bytes);
    if (count > shape_.fan_out) {
      SCORIA_ASSIGN(const std::string children, WriteInnerPages(std::string(root.bytes), kRoot, {}));
      SCORIA_TRY(Splice(kRoot, 0, root.bytes.size(), children));
      ++top_.height;
    } else if (count == 1 && top_.height > 1) {
      std::string_view entry = root.bytes;
      const uint64_t only = TakeChild(entry).page;
      SCORIA_ASSIGN(const Page page, Load(only));
      SCORIA_TRY(Splice(kRoot, 0, root.bytes.size(), page.bytes));
      SCORIA_TRY(part_.Erase({only}));
      --top_.height;
    } else {
      if (count == 0) top_.height = 1;
      return Status::Ok();
    }
  }
}

// These two write as few pages of even size as will do, and return their entries.
Result<std::string> TreeMiddle::WriteLeaves(std::string_view elements, uint64_t reused_page,
                                            std::string_view separator) {
  std::string children;
  while (!elements.empty()) {
    const size_t pages = elements.size() <= max_leaf_bytes() ? 1 : (elements.size() - 1) / shape_.leaf_bytes + 1;
    std::string_view rest = elements;
    std::string_view last;
    std::string_view next;
    uint64_t count = 0;
    for (; !rest.empty(); ++count) {
      std::string_view after = rest;
      next = TakeElement(after);
      const bool is_full = elements.size() - rest.size() >= elements.size() / pages;
      if (count > 0 && (is_full || elements.size() - after.size() > max_leaf_bytes())) break;
      last = next;
      rest = after;
    }
    SCORIA_TRY(WritePage(reused_page, elements.substr(0, elements.size() - rest.size()),
                         {.count = count, .separator = separator}, children));
    if (order_ == TreeOrder::kSorted) separator = SeparatorBetween(last, next);
    elements = rest;
  }
  return children;
}

Result<std::string> TreeMiddle::WriteInnerPages(std::string_view children, uint64_t reused_page,
                                                std::string_view separator) {
  std::string parents;
  for (size_t left = CountChildren(children); left > 0;) {
    const size_t taken = left / ((left - 1) / shape_.fan_out + 1);
    std::string_view rest = children;
    uint64_t count = 0;
    for (size_t child = 0; child < taken; ++child) count += TakeChild(rest).count;
    SCORIA_TRY(WritePage(reused_page, children.substr(0, children.size() - rest.size()),
                         {.count = count, .separator = separator}, parents));
    children = rest;
    separator = TakeChild(rest).separator;
    left -= taken;
  }
  return parents;
}

Status TreeMiddle::WritePage(uint64_t& reused_page, std::string_view bytes, Child child, std::string& children) {
  const bool is_new = reused_page == kRoot;
  child.page = is_new ? ++top_.last_page : std::exchange(reused_page, kRoot);
  encoding::PutChild(children, child);
  return is_new ? part_.Add({child.page}, bytes) : part_.Replace({child.page}, bytes);
}

}  // namespace scoria
