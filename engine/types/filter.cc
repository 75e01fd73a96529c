#include "engine/types/filter.h"

#include <optional>

namespace scoria {
namespace {

constexpr int kTablePart = 0;
constexpr int kShapePart = 1;
// Items land anywhere in a table, and each dirties a chunk, so chunks are as small as a Bloom filter's blocks.
constexpr int kChunkBits = 9;
static_assert(size_t{1} << kChunkBits == encoding::BloomShape::kBlockBytes);

constexpr size_t kDumpChunkBytes = 256 << 10;

// Visits the runs of a dump chunk. Returns false at the first that is malformed or lies beyond `table_bytes`.
template <typename Visit>
Result<bool> ForEachRun(std::string_view contents, uint64_t table_bytes, Visit visit) {
  while (!contents.empty()) {
    const std::optional<encoding::TableRun> run = encoding::TakeTableRun(contents);
    if (!run || run->offset > table_bytes || run->bytes.size() > table_bytes - run->offset) return false;
    SCORIA_TRY(visit(*run));
  }
  return true;
}

}  // namespace

template <typename Shape>
Filter<Shape>::Filter(Key& key) : table_(key, kTablePart, kChunkBits), key_(key), stored_shape_(key, kShapePart) {}

template <typename Shape>
Status Filter<Shape>::ReadShape() {
  if (!exists()) return Status::Ok();
  std::optional<Shape> shape = Shape::Decode(stored_shape_.packed().value_or(""));
  if (!shape) return {Error::kDamaged, "a filter's shape is damaged"};
  shape_ = std::move(*shape);
  return Status::Ok();
}

template <typename Shape>
Result<bool> Filter<Shape>::Reshape(Shape shape) {
  if (!shape.IsSound()) return false;
  shape_ = std::move(shape);
  if (!exists()) key_.Reset(Shape::kType);
  SCORIA_TRY(stored_shape_.Write(0, shape_.Encode()));
  SCORIA_TRY(table_.Extend(shape_.table_bytes()));
  return true;
}

// The iterator of a chunk of the table is kShapeIterator plus the offset at which the chunk ends.
template <typename Shape>
Result<DumpChunk> Filter<Shape>::Dump(int64_t iterator) {
  DumpChunk chunk;
  if (iterator == 0) chunk = {DumpChunk::kShapeIterator, shape_.Encode()};
  const auto append = [&](uint64_t offset, std::string_view piece) -> Result<bool> {
    encoding::PutTableRun(chunk.bytes, {offset, piece});
    chunk.iterator = DumpChunk::kShapeIterator + static_cast<int64_t>(offset + piece.size());
    return chunk.bytes.size() < kDumpChunkBytes;
  };
  if (iterator > 0) SCORIA_TRY(table_.VisitStored(iterator - DumpChunk::kShapeIterator, table_.size(), append));
  if (chunk.iterator != 0) chunk.bytes = encoding::SealDumpChunk(std::move(chunk.bytes), Shape::kType, chunk.iterator);
  return chunk;
}

template <typename Shape>
Result<bool> Filter<Shape>::LoadShape(std::string_view chunk) {
  SCORIA_TRY(txn().Spend(chunk.size()));
  const auto contents = encoding::UnsealDumpChunk(chunk, Shape::kType, DumpChunk::kShapeIterator);
  std::optional<Shape> shape = Shape::Decode(contents.value_or(""));
  if (!shape) return false;
  return Reshape(std::move(*shape));
}

template <typename Shape>
Result<bool> Filter<Shape>::LoadTable(int64_t iterator, std::string_view chunk) {
  SCORIA_TRY(txn().Spend(chunk.size()));
  const auto contents = encoding::UnsealDumpChunk(chunk, Shape::kType, iterator);
  if (iterator <= DumpChunk::kShapeIterator || !contents) return false;
  SCORIA_ASSIGN(const bool fits, ForEachRun(*contents, table_.size(), [](encoding::TableRun) { return Status::Ok(); }));
  if (!fits) return false;
  return ForEachRun(*contents, table_.size(),
                    [&](encoding::TableRun run) { return table_.Write(run.offset, run.bytes); });
}

template class Filter<encoding::BloomShape>;
template class Filter<encoding::CuckooShape>;

}  // namespace scoria
