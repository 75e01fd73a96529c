#include "engine/cache/row_index.h"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "engine/base/random.h"

namespace scoria {
namespace {

using encoding::Family;
using encoding::kNumberLimit;
using encoding::PartId;
using encoding::RowId;

constexpr int kNumberBits = std::countr_zero(kNumberLimit);
constexpr size_t kRowsPerBucket = 5;

}  // namespace

void HashedRows::Bucket::Insert(uint32_t index, Slot slot) {
  if (size == capacity) {
    Slot* const grown = new Slot[capacity += 4];
    std::copy_n(slots, size, grown);
    delete[] std::exchange(slots, grown);
  }
  std::copy_backward(slots + index, end(), end() + 1);
  slots[index] = slot;
  ++size;
}

// The system zeroes a large array page by page, as it is first used.
HashedRows::Buckets HashedRows::NewBuckets(int bits) {
  Buckets buckets(static_cast<Bucket*>(std::calloc(size_t{1} << bits, sizeof(Bucket))));
  if (!buckets) throw std::bad_alloc();
  return buckets;
}

HashedRows::~HashedRows() {
  for (size_t index = 0; buckets_ && index < bucket_count(); ++index) delete[] BucketAt(index).slots;
}

size_t HashedRows::IndexOf(uint64_t number) const {
  const size_t half = number >> (kNumberBits - bits_ - 1);
  return half < 2 * split_ ? half : half / 2 + split_;
}

CachedRow* HashedRows::Find(RowId id) const {
  for (const Slot& slot : BucketAt(IndexOf(id.number))) {
    if (slot.number == id.number && slot.row->id().name == id.name) return slot.row;
  }
  return nullptr;
}

CachedRow* HashedRows::Seek(RowId id, bool is_after, uint64_t end) const {
  if (id.number >= end) return nullptr;
  for (size_t index = IndexOf(id.number), last = IndexOf(end - 1); index <= last; ++index) {
    for (const Slot& slot : BucketAt(index)) {
      if (slot.number >= end) return nullptr;
      if (slot.number > id.number) return slot.row;
      if (slot.number == id.number && slot.row->id().name.compare(id.name) >= (is_after ? 1 : 0)) return slot.row;
    }
  }
  return nullptr;
}

CachedRow* HashedRows::Random() const {
  while (true) {
    const uint64_t draw = RandomBelow(bucket_count() * largest_bucket_size_);
    const Bucket& bucket = BucketAt(draw / largest_bucket_size_);
    if (const uint64_t place = draw % largest_bucket_size_; place < bucket.size) return bucket.slots[place].row;
  }
}

void HashedRows::Insert(CachedRow* row) {
  if (++size_ > kRowsPerBucket * bucket_count()) SplitNext();
  const RowId id = row->id();
  Bucket& bucket = BucketAt(IndexOf(id.number));
  const Slot* next = std::find_if(bucket.begin(), bucket.end(), [&](const Slot& slot) {
    return slot.number > id.number || (slot.number == id.number && slot.row->id().name > id.name);
  });
  bucket.Insert(static_cast<uint32_t>(next - bucket.begin()), {id.number, row});
  largest_bucket_size_ = std::max(largest_bucket_size_, bucket.size);
}

void HashedRows::Erase(const CachedRow* row) {
  Bucket& bucket = BucketAt(IndexOf(row->id().number));
  Slot* const slot = std::find_if(bucket.begin(), bucket.end(), [row](const Slot& one) { return one.row == row; });
  std::copy(slot + 1, bucket.end(), slot);
  if (--bucket.size == 0) delete[] std::exchange(bucket, {}).slots;
  if (--size_ < bucket_count() / 2) Shrink();
}

void HashedRows::SplitNext() {
  if (split_ == 0) halves_ = NewBuckets(bits_ + 1);
  const Bucket whole = buckets_[split_++];
  for (const Slot& slot : whole) {
    Bucket& half = BucketAt(IndexOf(slot.number));
    half.Insert(half.size, slot);
  }
  delete[] whole.slots;
  if (split_ < size_t{1} << bits_) return;
  buckets_ = std::move(halves_);
  split_ = 0;
  ++bits_;
}

void HashedRows::Shrink() {
  HashedRows old(std::move(*this));
  bits_ = static_cast<int>(std::bit_width(size_ / kRowsPerBucket));
  buckets_ = NewBuckets(bits_);
  split_ = largest_bucket_size_ = 0;
  for (size_t index = 0; index < old.bucket_count(); ++index) {
    for (const Slot& slot : old.BucketAt(index)) {
      Bucket& bucket = BucketAt(IndexOf(slot.number));
      bucket.Insert(bucket.size, slot);
      largest_bucket_size_ = std::max(largest_bucket_size_, bucket.size);
    }
  }
}

const HashedRows* RowIndex::MapOf(uint8_t part_index) const {
  for (const HashedRows& map : maps_) {
    if (map.part_index() == part_index) return &map;
  }
  return nullptr;
}

HashedRows& RowIndex::MapFor(uint8_t part_index) {
  for (HashedRows& map : maps_) {
    if (map.part_index() == part_index) return map;
  }
  return maps_.emplace_back(part_index);
}

CachedRow* RowIndex::Find(PartId part, RowId id) const {
  if (part.family == Family::kMaps) {
    const HashedRows* map = MapOf(part.index);
    return map == nullptr ? nullptr : map->Find(id);
  }
  const auto found = numbered_.find(CachedRow::OrderOf(part, id.number));
  return found == numbered_.end() ? nullptr : found->second;
}

CachedRow* RowIndex::Seek(PartId part, RowId id, bool is_after, uint64_t end) const {
  if (part.family == Family::kMaps) {
    const HashedRows* map = MapOf(part.index);
    return map == nullptr ? nullptr : map->Seek(id, is_after, end);
  }
  const auto found = numbered_.lower_bound(CachedRow::OrderOf(part, id.number + (is_after ? 1 : 0)));
  return found == numbered_.end() || found->first >= CachedRow::OrderOf(part, end) ? nullptr : found->second;
}

CachedRow* RowIndex::SeekOrder(uint64_t order) const {
  const auto page = numbered_.lower_bound(order);
  CachedRow* first = page == numbered_.end() ? nullptr : page->second;
  for (const HashedRows& map : maps_) {
    const uint64_t start = CachedRow::OrderOf({Family::kMaps, map.part_index()}, 0);
    if (first != nullptr && first->order < start) continue;
    if (CachedRow* row = map.Seek({order - std::min(order, start)}, /*is_after=*/false, kNumberLimit)) first = row;
  }
  return first;
}

CachedRow* RowIndex::After(const CachedRow& row) const {
  CachedRow* next = Seek(row.part(), row.id(), /*is_after=*/true, kNumberLimit);
  return next != nullptr ? next : SeekOrder(CachedRow::OrderOf(row.part(), kNumberLimit));
}

void RowIndex::Insert(CachedRow* row) {
  ++size_;
  if (row->part().family == Family::kMaps) return MapFor(row->part().index).Insert(row);
  numbered_.emplace(row->order, row);
}

void RowIndex::Erase(const CachedRow* row) {
  --size_;
  if (row->part().family == Family::kMaps) return MapFor(row->part().index).Erase(row);
  numbered_.erase(row->order);
}

}  // namespace scoria
