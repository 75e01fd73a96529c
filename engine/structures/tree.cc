#include "engine/structures/tree.h"

#include <algorithm>

#include "engine/structures/tree_middle.h"
#include "engine/txn/transaction.h"

namespace scoria {

using encoding::ElementsSize;
using encoding::TakeElement;

// A tree's top and its two packed ends, for the length of one operation. A short tree is all front.
class Tree::Editor {
 public:
  enum End { kFront, kBack };

  explicit Editor(Tree& tree) : tree_(tree), top_bytes_(encoding::DecodeTreeTop(tree.part_.packed(), &top_)) {}

  const encoding::TreeTop& top() const { return top_; }
  uint64_t back_rank() const { return top_.front_count + top_.middle_count; }
  std::string_view Elements(End end) const { return tree_.part_.packed().substr(Offset(end), Size(end)); }
  TreeMiddle Middle() { return {tree_.part_, top_, Offset(kBack) + top_.back_bytes, tree_.order_, tree_.shape_}; }

  struct Spot {
    End end;
    ElementPlace place;
  };

  // Where `bound` belongs in a sorted tree, unless that is for the middle to say.
  std::optional<Spot> FindInEnds(std::string_view bound) {
    if (std::string_view back = Elements(kBack); !back.empty() && !SortsBefore(bound, TakeElement(back))) {
      return Spot{kBack, FindBound(Elements(kBack), bound)};
    }
    if (top_.middle_count > 0 && Middle().SurelyStartsBefore(bound)) return std::nullopt;
    const ElementPlace place = FindBound(Elements(kFront), bound);
    if (place.index == top_.front_count && top_.middle_count > 0) return std::nullopt;
    return Spot{kFront, place};
  }

  void InsertAt(Spot spot, std::string_view sized) {
    Splice(spot.end, spot.place.offset, 0, sized);
    ++Count(spot.end);
  }

  // Returns whether `element` was there.
  bool EraseAt(Spot spot, std::string_view element) {
    const size_t removed = SizeIfFirst(Elements(spot.end).substr(spot.place.offset), element);
    if (removed == 0) return false;
    Splice(spot.end, spot.place.offset, removed, {});
    --Count(spot.end);
    return true;
  }

  // Puts `sized`, which is one element or nothing, in place of `count` elements of an end.
  void Edit(End end, uint64_t index, uint64_t count, std::string_view sized) {
    const std::string_view elements = Elements(end);
    const size_t offset = index == Count(end) ? elements.size() : ElementsSize(elements, index);
    const size_t removed =
        index + count == Count(end) ? elements.size() - offset : ElementsSize(elements.substr(offset), count);
    Splice(end, offset, removed, sized);
    Count(end) += (sized.empty() ? 0 : 1) - count;
  }

  // Moves the inner part of an end that has grown too long into the middle, and stores the top.
  Status Finish() {
    const size_t leaf_bytes = tree_.shape_.leaf_bytes;
    const size_t max_end_bytes = leaf_bytes + leaf_bytes / 2;
    if (top_.height == 0 && top_.front_bytes > std::max(max_end_bytes, tree_.shape_.short_bytes)) {
      const ElementPlace kept = KeptAtFront();
      top_ = {.height = 1,
              .front_count = kept.index,
              .front_bytes = kept.offset,
              .back_count = top_.front_count - kept.index,
              .back_bytes = top_.front_bytes - kept.offset};
      SCORIA_TRY(Spill(kBack));
    }
    if (top_.height > 0 && top_.front_bytes > max_end_bytes) SCORIA_TRY(Spill(kFront));
    if (top_.back_bytes > max_end_bytes) SCORIA_TRY(Spill(kBack));
    if (top_.height > 0 && top_.middle_count == 0 && top_.front_bytes + top_.back_bytes <= leaf_bytes) {
      top_ = {.front_count = top_.front_count + top_.back_count};
    }
    StoreTop();
    return Status::Ok();
  }

 private:
  size_t Offset(End end) const { return top_bytes_ + (end == kFront ? 0 : top_.front_bytes); }
  size_t Size(End end) const { return end == kFront ? top_.front_bytes : top_.back_bytes; }
  uint64_t& Count(End end) { return end == kFront ? top_.front_count : top_.back_count; }

  void Splice(End end, size_t offset, size_t removed, std::string_view inserted) {
    tree_.part_.SplicePacked(Offset(end) + offset, removed, inserted);
    (end == kFront ? top_.front_bytes : top_.back_bytes) += inserted.size() - removed;
  }

  // An end that spills keeps about half a leaf, enough for the next few reads and pops.
  ElementPlace KeptAtFront() const {
    const std::string_view elements = Elements(kFront);
    ElementPlace kept;
    for (std::string_view rest = elements; kept.offset < tree_.shape_.leaf_bytes / 2; ++kept.index) {
      TakeElement(rest);
      if (elements.size() - rest.size() > tree_.shape_.leaf_bytes) break;
      kept.offset = elements.size() - rest.size();
    }
    return kept;
  }

  ElementPlace SpilledAtBack() const {
    const std::string_view elements = Elements(kBack);
    ElementPlace spilled;
    for (std::string_view rest = elements; rest.size() > tree_.shape_.leaf_bytes / 2; ++spilled.index) {
      const bool must_go = rest.size() > tree_.shape_.leaf_bytes;
      TakeElement(rest);
      if (!must_go && rest.size() < tree_.shape_.leaf_bytes / 2) break;
      spilled.offset = elements.size() - rest.size();
    }
    return spilled;
  }

  Status Spill(End end) {
    const ElementPlace cut = end == kFront ? KeptAtFront() : SpilledAtBack();
    const size_t offset = end == kFront ? cut.offset : 0;
    const std::string spilled(Elements(end).substr(offset, end == kFront ? std::string_view::npos : cut.offset));
    if (spilled.empty()) return Status::Ok();
    Splice(end, offset, spilled.size(), {});
    Count(end) = end == kFront ? cut.index : Count(end) - cut.index;
    return Middle().Extend(end == kFront ? Direction::kBackward : Direction::kForward, spilled);
  }

  // Splices only the bytes that differ, to keep the journal short.
  void StoreTop() {
    const encoding::SmallBytes encoded = encoding::EncodeTreeTop(top_);
    std::string_view now = encoded;
    std::string_view before = tree_.part_.packed().substr(0, top_bytes_);
    size_t offset = 0;
    if (now.size() == before.size()) {
      for (; !now.empty() && now.back() == before.back(); now.remove_suffix(1)) before.remove_suffix(1);
      if (now.empty()) return;
      offset = std::mismatch(now.begin(), now.end(), before.begin()).first - now.begin();
    }
    tree_.part_.SplicePacked(offset, before.size() - offset, now.substr(offset));
  }

  Tree& tree_;
  encoding::TreeTop top_;
  const size_t top_bytes_;
};

namespace {

// An element with its size before it. A short one borrows the thread's buffer.
class SizedElement {
 public:
  explicit SizedElement(std::string_view element) : bytes_(element.size() <= (16 << 10) ? Shared() : own_) {
    bytes_.clear();
    encoding::PutSized(bytes_, element);
  }
  operator std::string_view() const { return bytes_; }

 private:
  static std::string& Shared() {
    thread_local std::string bytes;
    return bytes;
  }

  std::string own_;
  std::string& bytes_;
};

constexpr size_t kWorkForEdit = 256;

}  // namespace

Tree::Tree(Key& key, Order order, int part, TreeShape shape)
    : part_(key, encoding::Family::kTrees, part), order_(order), shape_(shape) {}

uint64_t Tree::size() const {
  encoding::TreeTop top;
  encoding::DecodeTreeTop(part_.packed(), &top);
  return top.size();
}

std::optional<std::string_view> Tree::short_elements() const {
  const std::string_view packed = part_.packed();
  encoding::TreeTop top;
  const size_t top_bytes = encoding::DecodeTreeTop(packed, &top);
  if (top.height > 0) return std::nullopt;
  return packed.substr(top_bytes);
}

Status Tree::Visit(uint64_t rank, uint64_t count, Direction direction, Visitor visit) {
  Editor tree(*this);
  const bool is_forward = direction == Direction::kForward;
  if (count > 0) count = std::min(count, is_forward ? tree.top().size() - rank : rank + 1);
  for (bool go_on = true; go_on && count > 0;) {
    const bool in_front = rank < tree.top().front_count;
    const bool in_back = rank >= tree.back_rank();
    const uint64_t first = in_front ? 0 : in_back ? tree.back_rank() : tree.top().front_count;
    const uint64_t end = in_front ? tree.top().front_count : in_back ? tree.top().size() : tree.back_rank();
    const uint64_t here = std::min(count, is_forward ? end - rank : rank - first + 1);
    SCORIA_ASSIGN(go_on, in_front || in_back
                             ? VisitElements(part_.txn(), tree.Elements(in_front ? Editor::kFront : Editor::kBack),
                                             rank - first, here, direction, visit)
                             : tree.Middle().Visit(rank - first, here, direction, visit));
    count -= here;
    rank = is_forward ? rank + here : rank - here;
  }
  return Status::Ok();
}

Result<std::string> Tree::At(uint64_t rank) {
  std::string found;
  SCORIA_TRY(Visit(rank, 1, Direction::kForward, [&](std::string_view element) -> Result<bool> {
    found = element;
    return true;
  }));
  return found;
}

Status Tree::Insert(uint64_t rank, std::string_view element) { return Put(rank, 0, element); }
Status Tree::Replace(uint64_t rank, std::string_view element) { return Put(rank, 1, element); }

Status Tree::Put(uint64_t rank, uint64_t replaced, std::string_view element) {
  SCORIA_TRY(part_.txn().Spend(kWorkForEdit + element.size()));
  const SizedElement sized(element);
  Editor tree(*this);
  if (tree.top().height == 0 || (rank + replaced <= tree.top().front_count && rank < tree.top().size())) {
    tree.Edit(Editor::kFront, rank, replaced, sized);
  } else if (rank >= tree.back_rank()) {
    tree.Edit(Editor::kBack, rank - tree.back_rank(), replaced, sized);
  } else {
    SCORIA_TRY(tree.Middle().Put(rank - tree.top().front_count, replaced, sized));
  }
  return tree.Finish();
}

Status Tree::Erase(uint64_t rank, uint64_t count) {
  if (count == 0) return Status::Ok();
  SCORIA_TRY(part_.txn().Spend(kWorkForEdit));
  Editor tree(*this);
  // From the back, so that the ranks still to come stay as they are.
  uint64_t end = rank + count;
  if (const uint64_t first = std::max(rank, tree.back_rank()); first < end) {
    tree.Edit(Editor::kBack, first - tree.back_rank(), end - first, {});
    end = first;
  }
  if (const uint64_t first = std::max(rank, tree.top().front_count); first < end) {
    SCORIA_TRY(tree.Middle().Erase(first - tree.top().front_count, end - first));
    end = first;
  }
  if (rank < end) tree.Edit(Editor::kFront, rank, end - rank, {});
  return tree.Finish();
}

Status Tree::InsertSorted(std::string_view element) {
  SCORIA_TRY(part_.txn().Spend(kWorkForEdit + element.size()));
  const SizedElement sized(element);
  Editor tree(*this);
  if (const std::optional<Editor::Spot> spot = tree.FindInEnds(element)) {
    tree.InsertAt(*spot, sized);
  } else {
    SCORIA_TRY(tree.Middle().InsertSorted(element, sized));
  }
  return tree.Finish();
}

Result<bool> Tree::EraseSorted(std::string_view element) {
  SCORIA_TRY(part_.txn().Spend(kWorkForEdit + element.size()));
  Editor tree(*this);
  const std::optional<Editor::Spot> spot = tree.FindInEnds(element);
  SCORIA_ASSIGN(const bool erased, spot ? tree.EraseAt(*spot, element) : tree.Middle().EraseSorted(element));
  if (erased) SCORIA_TRY(tree.Finish());
  return erased;
}

Result<uint64_t> Tree::LowerBound(std::string_view bound) {
  SCORIA_TRY(part_.txn().Spend(kWorkForEdit));
  Editor tree(*this);
  if (const std::optional<Editor::Spot> spot = tree.FindInEnds(bound)) {
    return (spot->end == Editor::kBack ? tree.back_rank() : 0) + spot->place.index;
  }
  SCORIA_ASSIGN(const uint64_t in_middle, tree.Middle().LowerBound(bound));
  return tree.top().front_count + in_middle;
}

}  // namespace scoria
