#include "encoding/rdb/reader.h"

#include <lzf.h>

#include <algorithm>
#include <utility>

#include "encoding/rdb/format.h"

namespace scoria::rdb {
namespace {

// LZF's best is a reference of three bytes that stands for 264.
constexpr uint64_t kMaxInflation = 88;
constexpr size_t kLzfWindowBytes = 8192;
constexpr std::string_view kBadLzf = "a compressed string is damaged";

}  // namespace

Reader::Reader(Source source, size_t max_string_bytes)
    : source_(std::move(source)), max_string_bytes_(std::min<size_t>(max_string_bytes, INT32_MAX)) {}

Reader::Reader(std::string_view bytes, size_t max_string_bytes)
    : Reader([bytes]() mutable { return std::exchange(bytes, {}); }, max_string_bytes) {}

bool Reader::Fail(std::string_view complaint, Fault fault) {
  if (!ok()) return false;
  fault_ = fault;
  complaint_ = complaint;
  fetched_ = offset();
  window_ = {};
  return false;
}

bool Reader::Fetch() {
  if (ok()) window_ = source_();
  fetched_ += window_.size();
  return !window_.empty();
}

std::string_view Reader::Some(uint64_t most) {
  if (AtEnd()) Fail("the data ends too soon");
  return encoding::TakeBytes(window_, most);
}

uint8_t Reader::Byte() {
  const std::string_view byte = Some(1);
  return byte.empty() ? 0 : byte.front();
}

uint64_t Reader::LittleEndian(size_t size) {
  if (window_.size() >= size) return encoding::TakeFixed(window_, size);
  uint64_t value = 0;
  for (size_t i = 0; i < size; ++i) value |= uint64_t{Byte()} << (8 * i);
  return ok() ? value : 0;
}

uint64_t Reader::BigEndian(size_t size) { return __builtin_bswap64(LittleEndian(size)) >> (64 - 8 * size); }

uint64_t Reader::Length() { return LengthAfter(Byte()); }

uint64_t Reader::LengthAfter(uint8_t first) {
  if (first < kLength14) return first;
  if (first < kLength32) return (first - kLength14) * 256 + Byte();
  if (first <= kLength64) return BigEndian(first == kLength32 ? 4 : 8);
  Fail("a length has an unknown form");
  return 0;
}

bool Reader::Admits(uint64_t string_bytes) {
  if (string_bytes <= max_string_bytes_) return ok();
  return Fail("an element takes more than " + std::to_string(max_string_bytes_) + " bytes", Fault::kTooLarge);
}

std::string_view Reader::Raw(uint64_t size, std::string& buffer) {
  buffer.clear();
  while (buffer.size() < size) {
    const std::string_view piece = Some(size - buffer.size());
    if (!Admits(buffer.size() + piece.size())) {
      buffer.clear();
      break;
    }
    buffer.append(piece);
  }
  return buffer;
}

Reader::StringHead Reader::ReadStringHead() {
  const uint8_t first = Byte();
  if (first >= kInteger8 && first < kCompressed) return {StringHead::kInteger, uint64_t{1} << (first - kInteger8)};
  if (first != kCompressed) return {StringHead::kPlain, LengthAfter(first)};
  const uint64_t compressed_size = Length();
  const uint64_t size = Length();
  if (size == 0 || size / kMaxInflation >= compressed_size) Fail(kBadLzf);
  return ok() ? StringHead{StringHead::kCompressed, size, compressed_size} : StringHead();
}

std::string_view Reader::StringAfter(const StringHead& head, std::string& buffer) {
  if (head.form == StringHead::kPlain) return Raw(head.size, buffer);
  if (head.form == StringHead::kInteger) {
    buffer = std::to_string(SignExtended(LittleEndian(head.size), 8 * head.size));
  } else if (Raw(head.compressed_size, compressed_); Admits(head.size)) {
    buffer.resize(head.size);
    if (lzf_decompress(compressed_.data(), compressed_.size(), buffer.data(), head.size) != head.size) Fail(kBadLzf);
  }
  if (!ok()) buffer.clear();
  return buffer;
}

StringPieces::StringPieces(Reader& in) : in_(in), head_(in.ReadStringHead()), size_(head_.size), left_(size_) {
  if (head_.size <= kPieceBytes) size_ = left_ = in.StringAfter(head_, buffer_).size();
}

std::string_view StringPieces::Next() {
  if (left_ == 0 || !in_.ok()) return {};
  std::string_view piece = buffer_;
  if (size_ > kPieceBytes) {
    piece = head_.form == Reader::StringHead::kPlain ? in_.Some(std::min<uint64_t>(left_, kPieceBytes)) : Inflate();
  }
  left_ -= piece.size();
  return piece;
}

// liblzf inflates a string only as a whole, and a long one need not fit in memory. LZF is a series of
//   | 000lllll | l + 1 bytes |      and      | lllddddd | if l is 7, more of it: 1 byte | dddddddd |
// The second repeats l + 2 bytes from d + 1 bytes back.
std::string_view StringPieces::Inflate() {
  buffer_.erase(0, buffer_.size() - std::min(buffer_.size(), kLzfWindowBytes));
  const size_t start = buffer_.size();
  while (in_.ok() && buffer_.size() - start < std::min<uint64_t>(left_, kPieceBytes)) {
    const uint8_t control = CompressedByte();
    size_t length = control / 32;
    if (length == 0) {
      for (int i = 0; i <= control; ++i) buffer_.push_back(static_cast<char>(CompressedByte()));
      continue;
    }
    length += 2 + (length == 7 ? CompressedByte() : 0);
    const size_t distance = (control % 32) * 256 + CompressedByte() + 1;
    if (distance > buffer_.size()) in_.Fail(kBadLzf);
    for (; in_.ok() && length > 0; --length) buffer_.push_back(buffer_[buffer_.size() - distance]);
  }
  const std::string_view piece = std::string_view(buffer_).substr(start);
  if (piece.size() > left_ || (piece.size() == left_ && head_.compressed_size > 0)) in_.Fail(kBadLzf);
  return in_.ok() ? piece : std::string_view();
}

uint8_t StringPieces::CompressedByte() {
  if (head_.compressed_size-- == 0) in_.Fail(kBadLzf);
  return in_.Byte();
}

}  // namespace scoria::rdb
