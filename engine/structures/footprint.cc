#include "engine/structures/footprint.h"

#include <algorithm>
#include <optional>

#include "encoding/structures/bytes_top.h"
#include "encoding/structures/map_top.h"
#include "encoding/structures/tree_page.h"
#include "engine/txn/part.h"

namespace scoria {
namespace {

using encoding::Family;
using encoding::kNumberLimit;

constexpr uint64_t kRowsPerSample = 32;
// A row's key, less any name in it.
constexpr uint64_t kRowKeyBytes = 10;

// The first rows of a range.
struct Sample {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  uint64_t first_number = 0;
  std::optional<uint64_t> next_number;  // Of the first row that it left out.

  uint64_t BytesScaledBy(uint64_t whole, uint64_t sampled) const {
    return static_cast<uint64_t>(static_cast<double>(bytes) * static_cast<double>(whole) /
                                 static_cast<double>(sampled));
  }
};

Result<Sample> TakeSample(Part& part, uint64_t first, uint64_t end, uint64_t max_rows) {
  Sample sample;
  SCORIA_TRY(part.Scan(first, end, std::nullopt, [&](encoding::RowId id, std::string_view value) -> Result<bool> {
    if (sample.rows == max_rows) {
      sample.next_number = id.number;
      return false;
    }
    if (sample.rows++ == 0) sample.first_number = id.number;
    sample.bytes += kRowKeyBytes + id.name.size() + value.size();
    return true;
  }));
  return sample;
}

// The number after the last that a page or a chunk of this part can have.
uint64_t EndOfNumbers(const Part& part, Family family) {
  if (family == Family::kTrees) {
    encoding::TreeTop top;
    encoding::DecodeTreeTop(part.packed(), &top);
    return top.last_page + 1;
  }
  const encoding::BytesTop top = encoding::DecodeBytesTop(part.packed());
  return (top.size >> top.chunk_bits) + 1;
}

// Pages and chunks leave gaps among their numbers, so each slice of those is judged by how dense its first rows are.
Result<uint64_t> EstimateBySlices(Part& part, uint64_t first, uint64_t end, uint64_t slices) {
  const uint64_t width = (end - first) / slices + 1;
  uint64_t bytes = 0;
  for (; first < end; first += width) {
    const uint64_t slice_end = std::min(first + width, end);
    SCORIA_ASSIGN(const Sample sample, TakeSample(part, first, slice_end, kRowsPerSample));
    bytes += sample.next_number
                 ? sample.BytesScaledBy(slice_end - sample.first_number, *sample.next_number - sample.first_number)
                 : sample.bytes;
  }
  return bytes;
}

Result<uint64_t> EstimateRowBytes(Part& part, Family family, uint64_t samples) {
  SCORIA_ASSIGN(const Sample start, TakeSample(part, 0, kNumberLimit, samples * kRowsPerSample));
  if (!start.next_number) return start.bytes;
  // Rows in hash order are a fair sample already.
  if (family == Family::kMaps) return start.BytesScaledBy(encoding::DecodeMapTop(part.packed()).size, start.rows);
  SCORIA_ASSIGN(const uint64_t rest, EstimateBySlices(part, *start.next_number, EndOfNumbers(part, family), samples));
  return start.bytes + rest;
}

}  // namespace

Result<uint64_t> EstimateValueBytes(Key& key, uint64_t samples) {
  uint64_t bytes = kRowKeyBytes;
  for (int index = 0; index < encoding::kMaxParts; ++index) {
    const size_t packed_bytes = Part(key, Family::kMaps, index).packed().size();
    if (packed_bytes == 0) continue;
    bytes += packed_bytes;
    // The family in which a part has rows shows which structure it is.
    for (const Family family : encoding::kElementFamilies) {
      Part part(key, family, index);
      SCORIA_ASSIGN(const uint64_t row_bytes, EstimateRowBytes(part, family, std::min(samples, kNumberLimit)));
      bytes += row_bytes;
      if (row_bytes > 0) break;
    }
  }
  return bytes;
}

}  // namespace scoria
