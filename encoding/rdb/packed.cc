#include "encoding/rdb/packed.h"

#include <algorithm>
#include <array>

#include "encoding/rdb/format.h"

namespace scoria::rdb {
namespace {

using encoding::PutFixed;

constexpr std::string_view kEnd = "\xff";
constexpr uint64_t kUnknownCount = 65535;
// In ziplists and zipmaps, a size of four bytes follows this one.
constexpr uint64_t kLongSize = 254;

constexpr size_t kListpackHeaderBytes = 6;
// A listpack's tags: 0xxxxxxx and 110xxxxx start integers of 7 and 13 bits, 10xxxxxx and 1110xxxx start lengths of 6
// and 12 bits, f0 has a length of 4 bytes after it, and f1 to f4 have integers of these sizes.
constexpr uint64_t kText6 = 0x80;
constexpr uint64_t kInteger13 = 0xc0;
constexpr uint64_t kText12 = 0xe0;
constexpr uint64_t kText32 = 0xf0;
constexpr std::array<size_t, 4> kIntegerSizes = {2, 3, 4, 8};

constexpr std::array<std::string_view, 4> kComplaints = {"a listpack is damaged", "a ziplist is damaged",
                                                         "a zipmap is damaged", "an intset is damaged"};

}  // namespace

PackedCursor::PackedCursor(Reader& in, Packing packing, std::string_view bytes)
    : in_(&in), packing_(packing), rest_(bytes) {
  if (packing == Packing::kIntset) {
    width_ = TakeNumber(4);
    count_ = TakeNumber(4);
    Require(width_ == 2 || width_ == 4 || width_ == 8);
    return;
  }
  Require(rest_.ends_with(kEnd));
  if (!rest_.empty()) rest_.remove_suffix(1);
  if (packing == Packing::kZipmap) {
    count_ = 2 * TakeNumber(1);
    knows_count_ = count_ < 2 * kLongSize;
    return;
  }
  Require(TakeNumber(4) == bytes.size());
  if (packing == Packing::kZiplist) last_size_ = bytes.size() - 1 - TakeNumber(4);
  count_ = TakeNumber(2);
  knows_count_ = count_ != kUnknownCount;
}

bool PackedCursor::AtEnd() {
  if (!rest_.empty()) return !in_->ok();
  Require(!knows_count_ || taken_ == count_);
  Require(packing_ != Packing::kZiplist || static_cast<uint64_t>(previous_) == last_size_);
  return true;
}

std::string_view PackedCursor::Text(std::string& buffer) {
  const Entry entry = Next();
  if (!entry.is_integer) return entry.text;
  return buffer = std::to_string(entry.integer);
}

int64_t PackedCursor::Integer() {
  const Entry entry = Next();
  Require(entry.is_integer);
  return entry.integer;
}

PackedCursor::Entry PackedCursor::Next() {
  if (!in_->ok()) return {};
  ++taken_;
  if (packing_ == Packing::kListpack) return NextOfListpack();
  if (packing_ == Packing::kZiplist) return NextOfZiplist();
  return packing_ == Packing::kZipmap ? NextOfZipmap() : NextOfIntset();
}

PackedCursor::Entry PackedCursor::NextOfListpack() {
  const size_t size_before = rest_.size();
  const uint64_t tag = TakeNumber(1);
  Entry entry;
  if (tag < kText6) {
    entry = {true, static_cast<int64_t>(tag)};
  } else if (tag < kInteger13) {
    entry = TakeText(tag - kText6);
  } else if (tag < kText12) {
    entry = {true, SignExtended(tag * 256 + TakeNumber(1), 13)};
  } else if (tag <= kText32) {
    entry = TakeText(tag == kText32 ? TakeNumber(4) : (tag - kText12) * 256 + TakeNumber(1));
  } else {
    Require(tag - kText32 <= kIntegerSizes.size());
    entry = TakeInteger(kIntegerSizes[(tag - kText32 - 1) % kIntegerSizes.size()]);
  }
  const uint64_t size = size_before - rest_.size();
  uint64_t stated_size = TakeNumber(1);
  while (in_->ok() && stated_size < size) stated_size = stated_size * 128 + (TakeNumber(1) ^ 128);
  Require(stated_size == size);
  return entry;
}

// Tags below c0 start big-endian lengths of 6, 14 or 32 bits. f1 to fd stand for 0 to 12.
PackedCursor::Entry PackedCursor::NextOfZiplist() {
  const size_t size_before = rest_.size();
  Require(TakeShortOrLong() == static_cast<uint64_t>(previous_));
  const uint64_t tag = TakeNumber(1);
  Entry entry;
  if (tag < 0x80) {
    entry = TakeText(tag < 0x40 ? tag : (tag - 0x40) * 256 + TakeNumber(1));
  } else if (tag < 0xc0) {
    entry = TakeText(__builtin_bswap32(TakeNumber(4)));
  } else if (tag >= 0xf1 && tag <= 0xfd) {
    entry = {true, static_cast<int64_t>(tag - 0xf1)};
  } else {
    constexpr std::array<size_t, 4> kSizesFromC0 = {2, 4, 8, 3};
    Require(tag == 0xfe || tag % 16 == 0);
    entry = TakeInteger(tag == 0xfe ? 1 : kSizesFromC0[tag / 16 % 4]);
  }
  previous_ = static_cast<int64_t>(size_before - rest_.size());
  return entry;
}

PackedCursor::Entry PackedCursor::NextOfZipmap() {
  const uint64_t size = TakeShortOrLong();
  const uint64_t unused = taken_ % 2 == 0 ? TakeNumber(1) : 0;
  const Entry entry = TakeText(size);
  Take(unused);
  return entry;
}

PackedCursor::Entry PackedCursor::NextOfIntset() {
  const Entry entry = TakeInteger(width_);
  Require(taken_ == 1 || entry.integer > previous_);
  previous_ = entry.integer;
  return entry;
}

void PackedCursor::Require(bool condition) {
  if (!condition) in_->Fail(kComplaints[static_cast<size_t>(packing_)]);
}

std::string_view PackedCursor::Take(uint64_t size) {
  Require(size <= rest_.size());
  return encoding::TakeBytes(rest_, size);
}

uint64_t PackedCursor::TakeNumber(size_t size) {
  std::string_view bytes = Take(size);
  return encoding::TakeFixed(bytes, size);
}

uint64_t PackedCursor::TakeShortOrLong() {
  const uint64_t first = TakeNumber(1);
  Require(first <= kLongSize);
  return first == kLongSize ? TakeNumber(4) : first;
}

PackedCursor::Entry PackedCursor::TakeInteger(size_t size) { return {true, SignExtended(TakeNumber(size), 8 * size)}; }

void ListpackBuilder::AddText(std::string_view text) {
  const size_t start = entries_.size();
  if (text.size() < 64) {
    PutFixed(entries_, kText6 + text.size(), 1);
  } else if (text.size() < 4096) {
    encoding::PutBigEndian(entries_, kText12 * 256 + text.size(), 2);
  } else {
    PutFixed(entries_, kText32 + text.size() * 256, 5);
  }
  entries_.append(text);
  EndEntry(start);
}

void ListpackBuilder::AddInteger(int64_t value) {
  const size_t start = entries_.size();
  if (value >= 0 && value < 128) {
    PutFixed(entries_, value, 1);
  } else if (value == SignExtended(value, 13)) {
    encoding::PutBigEndian(entries_, kInteger13 * 256 + (value & 0x1fff), 2);
  } else {
    size_t form = 0;
    while (value != SignExtended(value, 8 * kIntegerSizes[form])) ++form;
    PutFixed(entries_, kText32 + 1 + form, 1);
    PutFixed(entries_, value, kIntegerSizes[form]);
  }
  EndEntry(start);
}

// Seven bits a byte, the highest first, with the top bit set in all but the first. Redis 7.4 takes one byte more than
// it needs for the largest size of each length but the shortest, and finds the next entry by the same rule.
void ListpackBuilder::EndEntry(size_t start) {
  const uint64_t size = entries_.size() - start;
  const size_t bytes = size < 128 ? 1 : encoding::VarintSize(size + 1);
  for (size_t i = 0; i < bytes; ++i) PutFixed(entries_, (size >> (7 * (bytes - 1 - i))) % 128 + (i > 0 ? 128 : 0), 1);
  ++count_;
}

std::string ListpackBuilder::Joined(const ListpackBuilder& front, const ListpackBuilder& back) {
  const size_t size = kListpackHeaderBytes + front.entries_.size() + back.entries_.size() + kEnd.size();
  std::string bytes;
  bytes.reserve(size);
  PutFixed(bytes, size, 4);
  PutFixed(bytes, std::min(front.count_ + back.count_, kUnknownCount), 2);
  bytes.append(front.entries_).append(back.entries_).append(kEnd);
  return bytes;
}

}  // namespace scoria::rdb
