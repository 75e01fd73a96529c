#include "engine/types/cuckoo.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace scoria {
namespace {

using encoding::CuckooItem;
using encoding::CuckooShape;
using Slot = std::optional<uint64_t>;

constexpr char kFree = 0;
constexpr size_t kWorkForBucket = 64;

// The buckets of one layer.
class Layer {
 public:
  // The layer ends at offset `end` of the table.
  Layer(Bytes& table, const CuckooShape& shape, int index, uint64_t end)
      : table_(table),
        buckets_(shape.buckets(index)),
        bucket_size_(shape.bucket_size),
        start_(end - buckets_ * bucket_size_) {}

  uint64_t start() const { return start_; }
  uint64_t OffsetOf(CuckooItem item) const { return start_ + (item.bucket & (buckets_ - 1)) * bucket_size_; }

  // The next call ends the life of this view.
  Result<std::string_view> BucketOf(CuckooItem item) {
    SCORIA_TRY(table_.CopyOut(OffsetOf(item), std::span(bucket_).first(bucket_size_)));
    return std::string_view(bucket_.data(), bucket_size_);
  }

 private:
  Bytes& table_;
  uint64_t buckets_;
  size_t bucket_size_;
  uint64_t start_;
  std::array<char, CuckooShape::kMaxBucketSize> bucket_;
};

// Gives `visit` the offset and the slots of each of an item's buckets, newest layer first, while it returns true.
template <typename Visit>
Status ForEachBucket(Bytes& table, const CuckooShape& shape, CuckooItem item, Visit visit) {
  uint64_t end = table.size();
  for (int index = shape.layers - 1; index >= 0; --index) {
    Layer layer(table, shape, index, end);
    for (const CuckooItem place : {item, item.InOtherBucket()}) {
      SCORIA_ASSIGN(const std::string_view bucket, layer.BucketOf(place));
      if (!visit(layer.OffsetOf(place), bucket)) return Status::Ok();
    }
    end = layer.start();
  }
  return Status::Ok();
}

// A fingerprint that could go to a bucket, in a search for room.
struct Move {
  CuckooItem item;
  // The slot that it would leave, and the move that wants that slot. The new item has neither.
  Slot from;
  size_t cause = 0;
};

}  // namespace

Status Cuckoo::Create(const Settings& settings) {
  const auto expansion = static_cast<uint64_t>(settings.expansion);
  const uint64_t buckets = std::bit_ceil<uint64_t>(settings.capacity / settings.bucket_size);
  return Reshape({.layers = 1,
                  .bucket_size = static_cast<int>(settings.bucket_size),
                  .first_bucket_bits = std::countr_zero(buckets),
                  .expansion = expansion == 0 ? 0 : static_cast<int>(std::bit_ceil(expansion)),
                  .max_iterations = static_cast<int>(settings.max_iterations)})
      .status();
}

Result<CuckooItem> Cuckoo::HashItem(std::string_view item) {
  SCORIA_TRY(txn().Spend(item.size() + 2 * kWorkForBucket * shape_.layers));
  return CuckooItem::Of(item);
}

Result<bool> Cuckoo::Contains(std::string_view item) {
  SCORIA_ASSIGN(const CuckooItem hashed, HashItem(item));
  SCORIA_ASSIGN(const Slot slot, FindSlot(hashed, hashed.fingerprint));
  return slot.has_value();
}

Result<int64_t> Cuckoo::Count(std::string_view item) {
  SCORIA_ASSIGN(const CuckooItem hashed, HashItem(item));
  int64_t count = 0;
  SCORIA_TRY(ForEachBucket(table_, shape_, hashed, [&](uint64_t, std::string_view bucket) {
    count += std::count(bucket.begin(), bucket.end(), hashed.fingerprint);
    return true;
  }));
  return count;
}

Result<bool> Cuckoo::Add(std::string_view item) {
  SCORIA_ASSIGN(const CuckooItem hashed, HashItem(item));
  SCORIA_ASSIGN(Slot slot, FindSlot(hashed, kFree));
  if (!slot) {
    SCORIA_ASSIGN(slot, MakeRoom(hashed));
  }
  if (!slot) {
    SCORIA_ASSIGN(slot, Grow(hashed));
  }
  if (!slot) return false;
  SCORIA_TRY(table_.Write(*slot, {&hashed.fingerprint, 1}));
  ++shape_.items;
  SCORIA_TRY(SaveCounts());
  return true;
}

// The newest match may be another item's. If so, the two look alike in all older layers, where this one's copy is, so
// that copy serves the other from now on.
Result<bool> Cuckoo::Remove(std::string_view item) {
  SCORIA_ASSIGN(const CuckooItem hashed, HashItem(item));
  SCORIA_ASSIGN(const Slot slot, FindSlot(hashed, hashed.fingerprint));
  if (!slot) return false;
  SCORIA_TRY(table_.Write(*slot, {&kFree, 1}));
  // A dump that was taken amid writes may hold more fingerprints than its shape counts.
  shape_.items = std::max<int64_t>(shape_.items - 1, 0);
  ++shape_.deletions;
  SCORIA_TRY(SaveCounts());
  return true;
}

Result<Slot> Cuckoo::FindSlot(CuckooItem item, char wanted) {
  Slot slot;
  SCORIA_TRY(ForEachBucket(table_, shape_, item, [&](uint64_t offset, std::string_view bucket) {
    if (const size_t index = bucket.find(wanted); index != std::string_view::npos) slot = offset + index;
    return !slot;
  }));
  return slot;
}

// Frees a slot for the item in the newest layer. The search goes breadth first and writes nothing until it has found
// room, so it moves the fewest fingerprints and has nothing to undo.
Result<Slot> Cuckoo::MakeRoom(CuckooItem item) {
  Layer layer(table_, shape_, shape_.layers - 1, table_.size());
  std::vector<Move> moves;
  absl::flat_hash_set<uint64_t> seen_buckets;
  const size_t most_moves = 2 + shape_.max_iterations;
  const auto consider = [&](const Move& move) {
    if (moves.size() < most_moves && seen_buckets.insert(layer.OffsetOf(move.item)).second) moves.push_back(move);
  };
  consider({item});
  consider({item.InOtherBucket()});

  for (size_t next = 0; next < moves.size(); ++next) {
    SCORIA_TRY(txn().Spend(kWorkForBucket * shape_.bucket_size));
    Move move = moves[next];
    SCORIA_ASSIGN(const std::string_view bucket, layer.BucketOf(move.item));
    const uint64_t offset = layer.OffsetOf(move.item);
    if (const size_t index = bucket.find(kFree); index != std::string_view::npos) {
      uint64_t slot = offset + index;
      for (; move.from; move = moves[move.cause]) {
        SCORIA_TRY(table_.Write(slot, {&move.item.fingerprint, 1}));
        slot = *move.from;
      }
      return slot;
    }
    for (size_t index = 0; index < bucket.size(); ++index) {
      consider({CuckooItem{bucket[index], move.item.bucket}.InOtherBucket(), offset + index, next});
    }
  }
  return std::nullopt;
}

Result<Slot> Cuckoo::Grow(CuckooItem item) {
  CuckooShape larger = shape_;
  ++larger.layers;
  SCORIA_ASSIGN(const bool grew, Reshape(larger));
  if (!grew) return std::nullopt;
  return FindSlot(item, kFree);
}

}  // namespace scoria
