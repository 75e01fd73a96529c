#include "encoding/rows/header_row.h"

#include "encoding/bytes/integers.h"

namespace scoria::encoding {
namespace {

constexpr unsigned kTypeMask = 0x0f;
constexpr unsigned kHasDeadline = 0x10;
constexpr unsigned kHasCollection = 0x20;
constexpr unsigned kHasPartTable = 0x40;
constexpr unsigned kHasInnerDeadline = 0x80;

}  // namespace

SmallBytes EncodeHeader(const Header& header) {
  const bool has_deadline = header.deadline_ms != kNoDeadline;
  const bool has_inner_deadline = header.inner_deadline_ms != kNoDeadline;
  SmallBytes out;
  PutFixed(out,
           static_cast<unsigned>(header.type) | (has_deadline ? kHasDeadline : 0) |
               (header.collection_id != 0 ? kHasCollection : 0) | (header.has_part_table ? kHasPartTable : 0) |
               (has_inner_deadline ? kHasInnerDeadline : 0),
           1);
  if (has_deadline) PutVarint(out, header.deadline_ms);
  if (has_inner_deadline) PutVarint(out, header.inner_deadline_ms);
  if (has_deadline || has_inner_deadline) PutVarint(out, header.due_ms() - header.filed_ms);
  if (header.collection_id != 0) PutVarint(out, header.collection_id);
  return out;
}

size_t DecodeHeader(std::string_view row, Header* header) {
  std::string_view in = row;
  const uint64_t flags = TakeFixed(in, 1);
  *header = {.type = static_cast<ValueType>(flags & kTypeMask), .has_part_table = (flags & kHasPartTable) != 0};
  if ((flags & (kHasDeadline | kHasInnerDeadline)) != 0) {
    if ((flags & kHasDeadline) != 0) header->deadline_ms = static_cast<int64_t>(TakeVarint(in));
    if ((flags & kHasInnerDeadline) != 0) header->inner_deadline_ms = static_cast<int64_t>(TakeVarint(in));
    header->filed_ms = static_cast<int64_t>(static_cast<uint64_t>(header->due_ms()) - TakeVarint(in));
  }
  if ((flags & kHasCollection) != 0) header->collection_id = TakeVarint(in);
  return row.size() - in.size();
}

std::string_view FindPart(std::string_view body, int index) {
  const auto count = static_cast<int>(TakeFixed(body, 1));
  std::string_view sizes = TakeBytes(body, count * kPartSizeBytes);
  for (int part = 1; part <= count; ++part) {
    const std::string_view bytes = TakeBytes(body, TakeFixed(sizes, kPartSizeBytes));
    if (part == index) return bytes;
  }
  return index == 0 ? body : body.substr(0, 0);
}

}  // namespace scoria::encoding
