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

constexpr uint64_t kMaxShortStringBytes = 16 << 10;
constexpr int kFilledChunkBits = 15;
// Point reads need no worker when the chunks are cached. Beyond a few, one seek is cheaper, and it passes over gaps.
constexpr uint64_t kMaxPointReads = 8;

constexpr std::array<char, 4096> kZeros{};

Status VisitZeros(uint64_t count, Bytes::Visitor visit) {
  while (count > 0) {
    const size_t size = std::min<uint64_t>(count, kZeros.size());
    SCORIA_TRY(visit({kZeros.data(), size}));
    count -= size;
  }
  return Status::Ok();
}

}  // namespace

Bytes::Bytes(Key& key, int part, int edited_chunk_bits)
    : part_(key, encoding::Family::kBytes, part), edited_chunk_bits_(edited_chunk_bits) {}

uint64_t Bytes::size() const { return DecodeBytesTop(part_.packed()).size; }

std::optional<std::string_view> Bytes::packed() const {
  const BytesTop top = DecodeBytesTop(part_.packed());
  if (top.chunk_bits != 0) return std::nullopt;
  return top.contents;
}

Status Bytes::Read(uint64_t offset, uint64_t length, Visitor visit) {
  if (length == 0) return Status::Ok();
  SCORIA_TRY(part_.txn().Spend(length));
  if (const std::optional<std::string_view> contents = packed()) return visit(contents->substr(offset, length));

  uint64_t next = offset;
  SCORIA_TRY(VisitStored(offset, offset + length, [&](uint64_t start, std::string_view piece) -> Result<bool> {
    SCORIA_TRY(VisitZeros(start - next, visit));
    SCORIA_TRY(visit(piece));
    next = start + piece.size();
    return true;
  }));
  return VisitZeros(offset + length - next, visit);
}

Status Bytes::CopyOut(uint64_t offset, std::span<char> out) {
  std::fill(out.begin(), out.end(), '\0');
  return VisitStored(offset, offset + out.size(), [&](uint64_t start, std::string_view piece) -> Result<bool> {
    piece.copy(out.data() + (start - offset), piece.size());
    return true;
  });
}

Status Bytes::VisitStored(uint64_t first, uint64_t end, StoredVisitor visit) {
  const BytesTop top = DecodeBytesTop(part_.packed());
  end = std::min(end, top.size);
  if (first >= end) return Status::Ok();
  if (top.chunk_bits == 0) {
    SCORIA_TRY(part_.txn().Spend(end - first));
    return visit(first, top.contents.substr(first, end - first)).status();
  }

  const auto visit_chunk = [&](encoding::RowId id, std::string_view chunk) -> Result<bool> {
    const uint64_t chunk_start = id.number << top.chunk_bits;
    const uint64_t start = std::max(first, chunk_start);
    if (start - chunk_start >= chunk.size()) return true;
    return visit(start, chunk.substr(start - chunk_start, end - start));
  };
  const auto chunks_before = [&](uint64_t offset) { return ((offset - 1) >> top.chunk_bits) + 1; };
  const uint64_t first_chunk = first >> top.chunk_bits;
  const uint64_t end_chunk = chunks_before(end);
  // The string has at most this many rows, so a cache that holds as many has them all.
  const uint64_t most_rows = chunks_before(top.size);
  if (end_chunk - first_chunk > kMaxPointReads) return part_.Scan(first_chunk, end_chunk, most_rows, visit_chunk);

  bool go_on = true;
  for (uint64_t number = first_chunk; go_on && number < end_chunk; ++number) {
    SCORIA_ASSIGN(const BlobRef chunk, part_.Read({number}));
    if (!chunk) continue;
    SCORIA_ASSIGN(go_on, visit_chunk({number}, chunk->view()));
  }
  return Status::Ok();
}

Status Bytes::Extend(uint64_t new_size) { return new_size > size() ? Write(new_size, "") : Status::Ok(); }

Status Bytes::AppendSparsely(uint64_t offset, std::string_view bytes) {
  const uint64_t step = std::min<uint64_t>(uint64_t{1} << edited_chunk_bits_, kZeros.size());
  for (uint64_t done = 0; done < bytes.size();) {
    const std::string_view piece = bytes.substr(done, step - (offset + done) % step);
    if (piece != std::string_view(kZeros.data(), piece.size())) SCORIA_TRY(Write(offset + done, piece));
    done += piece.size();
  }
  return Extend(offset + bytes.size());
}

void Bytes::SplicePacked(uint64_t offset, uint64_t removed, std::string_view inserted) {
  part_.SplicePacked(encoding::kShortBytesTag.size() + offset, removed, inserted);
}

Status Bytes::Fill(std::string_view bytes) {
  if (bytes.size() <= kMaxShortStringBytes) return Write(0, bytes);
  part_.SplicePacked(0, part_.packed().size(), encoding::EncodeLongBytesTop(kFilledChunkBits, 0));
  return WriteChunks(0, bytes);
}

Status Bytes::Write(uint64_t offset, std::string_view bytes) {
  const BytesTop top = DecodeBytesTop(part_.packed());
  if (top.chunk_bits != 0) return WriteChunks(offset, bytes);
  if (offset + bytes.size() > kMaxShortStringBytes) {
    const std::string contents(top.contents);
    part_.SplicePacked(0, part_.packed().size(), encoding::EncodeLongBytesTop(edited_chunk_bits_, 0));
    SCORIA_TRY(WriteChunks(0, contents));
    return WriteChunks(offset, bytes);
  }
  SCORIA_TRY(part_.txn().Spend(bytes.size()));
  if (part_.packed().empty()) part_.SplicePacked(0, 0, encoding::kShortBytesTag);
  if (offset > top.size) SplicePacked(top.size, 0, std::string(offset - top.size, '\0'));
  SplicePacked(offset, std::min<uint64_t>(bytes.size(), top.size - std::min(top.size, offset)), bytes);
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
