#include "engine/types/bitmap_algebra.h"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/structures/bytes.h"

namespace scoria {
namespace {

// The result is made one window at a time, and each window may cost a seek in each source.
constexpr uint64_t kWindowBytes = 256 << 10;
constexpr uint64_t kNowhere = UINT64_MAX;

// Reads a string once, from front to back.
class Source {
 public:
  explicit Source(Key& key) : bytes_(key) {}

  uint64_t size() const { return bytes_.size(); }
  // The string has only zeros between the last window and this offset.
  uint64_t next_stored() const { return next_stored_; }

  // `window` stands for the bytes from `start` on.
  Status CombineInto(BitOperation operation, uint64_t start, std::string& window) {
    const BitKernels& kernels = SupportedBitKernels().front();
    uint64_t done = 0;
    const auto pass_gap = [&](uint64_t gap_end) {
      if (operation == BitOperation::kAnd) std::fill_n(window.data() + done, gap_end - done, '\0');
    };
    const uint64_t end = start + window.size();
    // No piece lies across the end of a window, as its size is a multiple of any chunk's.
    const auto combine = [&](uint64_t offset, std::string_view piece) -> Result<bool> {
      if (offset >= end) {
        next_stored_ = offset;
        return false;
      }
      pass_gap(offset - start);
      kernels.combine(operation, &window[offset - start], piece);
      done = offset - start + piece.size();
      return true;
    };
    if (next_stored_ < end) {
      next_stored_ = kNowhere;
      SCORIA_TRY(bytes_.VisitStored(start, size(), combine));
    }
    pass_gap(window.size());
    return Status::Ok();
  }

 private:
  Bytes bytes_;
  uint64_t next_stored_ = 0;
};

// Where the result can next have a one, if zeros in all sources make zeros.
uint64_t NextOfInterest(BitOperation operation, const std::vector<Source>& sources) {
  const auto [nearest, farthest] =
      std::minmax_element(sources.begin(), sources.end(),
                          [](const Source& a, const Source& b) { return a.next_stored() < b.next_stored(); });
  return (operation == BitOperation::kAnd ? farthest : nearest)->next_stored();
}

// Combines the sources with a string of `background` bytes.
Result<int64_t> Store(BitOperation operation, char background, std::span<Key* const> keys, Key& target) {
  Transaction& txn = target.txn();
  std::vector<Source> sources;
  sources.reserve(keys.size());
  uint64_t size = 0;
  for (Key* const key : keys) size = std::max(size, sources.emplace_back(*key).size());

  Key& scratch = txn.Scratch();
  if (size > 0) scratch.Reset(ValueType::kString);
  Bytes result(scratch);
  const bool gaps_stay_zeros = operation == BitOperation::kAnd || background == '\0';
  std::string window;
  for (uint64_t start = 0; start < size;) {
    const uint64_t window_bytes = std::min(kWindowBytes, size - start);
    SCORIA_TRY(txn.Spend(window_bytes));
    window.assign(window_bytes, background);
    for (Source& source : sources) SCORIA_TRY(source.CombineInto(operation, start, window));
    SCORIA_TRY(result.AppendSparsely(start, window));
    start = gaps_stay_zeros ? NextOfInterest(operation, sources) / kWindowBytes * kWindowBytes : start + kWindowBytes;
  }
  if (size > 0) SCORIA_TRY(result.Extend(size));
  scratch.StoreIn(target, kStringEvent, "set");
  return static_cast<int64_t>(size);
}

}  // namespace

Result<int64_t> StoreCombinedBitmaps(BitOperation operation, std::span<Key* const> sources, Key& target) {
  return Store(operation, operation == BitOperation::kAnd ? '\xff' : '\0', sources, target);
}

Result<int64_t> StoreInvertedBitmap(Key& source, Key& target) {
  Key* const sources[] = {&source};
  return Store(BitOperation::kXor, '\xff', sources, target);
}

}  // namespace scoria
