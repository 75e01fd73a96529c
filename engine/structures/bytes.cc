#include "engine/structures/bytes.h"

#include <algorithm>
#include <array>
#include <string>

#include "encoding/structures/bytes_top.h"
#include "engine/txn/transaction.h"

namespace scoria {
namespace {

using encoding::BytesTop;
using encoding::DecodeBytesTop;

constexpr uint64_t kMaxPackedBytes = 16 << 10;
// A string that is changed in places copies and writes back a chunk for each change, so its chunks are small.
constexpr int kEditedChunkBits = 12;
constexpr int kFilledChunkBits = 15;

Status VisitZeros(uint64_t count, Bytes::Visitor visit) {
  static constexpr std::array<char, 4096> kZeros{};
  while (count > 0) {
    const size_t size = std::min<uint64_t>(count, kZeros.size());
    SCORIA_TRY(visit({kZeros.data(), size}));
    count -= size;
  }
  return Status::Ok();
}

}  // namespace

Bytes::Bytes(Key& key, int part) : part_(key, encoding::Family::kBytes, part) {}

uint64_t Bytes::size() const { return DecodeBytesTop(part_.packed()).size; }

Status Bytes::Read(uint64_t offset, uint64_t length, Visitor visit) {
  if (length == 0) return Status::Ok();
  SCORIA_TRY(part_.txn().Spend(length));
  const BytesTop top = DecodeBytesTop(part_.packed());
  if (top.chunk_bits == 0) return visit(top.contents.substr(offset, length));

  const uint64_t chunk_bytes = uint64_t{1} << top.chunk_bits;
  for (const uint64_t end = offset + length; offset < end;) {
    const uint64_t start = offset % chunk_bytes;
    const uint64_t wanted = std::min(end - offset, chunk_bytes - start);
    SCORIA_ASSIGN(const BlobRef chunk, part_.Read({offset / chunk_bytes}));
    const std::string_view present = chunk && start < chunk->size() ? chunk->view().substr(start, wanted) : "";
    if (!present.empty()) SCORIA_TRY(visit(present));
    SCORIA_TRY(VisitZeros(wanted - present.size(), visit));
    offset += wanted;
  }
  return Status::Ok();
}

Status Bytes::Fill(std::string_view bytes) {
  if (bytes.size() <= kMaxPackedBytes) return Write(0, bytes);
  part_.SplicePacked(0, part_.packed().size(), encoding::EncodeLongBytesTop(kFilledChunkBits, 0));
  return WriteChunks(0, bytes);
}

Status Bytes::Write(uint64_t offset, std::string_view bytes) {
  const BytesTop top = DecodeBytesTop(part_.packed());
  if (top.chunk_bits != 0) return WriteChunks(offset, bytes);
  if (offset + bytes.size() > kMaxPackedBytes) {
    const std::string contents(top.contents);
    part_.SplicePacked(0, part_.packed().size(), encoding::EncodeLongBytesTop(kEditedChunkBits, 0));
    SCORIA_TRY(WriteChunks(0, contents));
    return WriteChunks(offset, bytes);
  }
  SCORIA_TRY(part_.txn().Spend(bytes.size()));
  constexpr size_t kStart = encoding::kShortBytesTag.size();
  if (part_.packed().empty()) part_.SplicePacked(0, 0, encoding::kShortBytesTag);
  if (offset > top.size) part_.SplicePacked(kStart + top.size, 0, std::string(offset - top.size, '\0'));
  part_.SplicePacked(kStart + offset, std::min<uint64_t>(bytes.size(), top.size - std::min(top.size, offset)), bytes);
  return Status::Ok();
}

Status Bytes::WriteChunks(uint64_t offset, std::string_view bytes) {
  const BytesTop top = DecodeBytesTop(part_.packed());
  const uint64_t chunk_bytes = uint64_t{1} << top.chunk_bits;
  if (const uint64_t end = offset + bytes.size(); end > top.size) {
    part_.SplicePacked(0, part_.packed().size(), encoding::EncodeLongBytesTop(top.chunk_bits, end));
  }
  while (!bytes.empty()) {
    const encoding::RowId id{offset / chunk_bytes};
    const uint64_t start = offset % chunk_bytes;
    const std::string_view piece = bytes.substr(0, chunk_bytes - start);
    const bool may_exist = offset - start < top.size;
    std::optional<size_t> old_size;
    if (may_exist && piece.size() < chunk_bytes) {
      SCORIA_ASSIGN(const BlobRef chunk, part_.Read(id));
      if (chunk) old_size = chunk->size();
    }
    if (may_exist && piece.size() == chunk_bytes) {
      SCORIA_TRY(part_.Replace(id, piece));
    } else if (!old_size) {
      SCORIA_TRY(start == 0 ? part_.Add(id, piece) : part_.Add(id, std::string(start, '\0').append(piece)));
    } else if (start > *old_size) {
      SCORIA_TRY(part_.Splice(id, *old_size, 0, std::string(start - *old_size, '\0').append(piece)));
    } else {
      SCORIA_TRY(part_.Splice(id, start, std::min(piece.size(), *old_size - start), piece));
    }
    offset += piece.size();
    bytes.remove_prefix(piece.size());
  }
  return Status::Ok();
}

}  // namespace scoria
