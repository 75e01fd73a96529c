#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/txn/part.h"

namespace scoria {

// A byte string. A short one is packed into the header row; a long one is cut into chunks, and a chunk that was never
// written takes no space and reads as zeros. The key must exist before a write. Cost: the chunks that a call touches.
class Bytes {
 public:
  // Neither may change the key. The second returns whether to go on.
  using Visitor = absl::FunctionRef<Status(std::string_view piece)>;
  using StoredVisitor = absl::FunctionRef<Result<bool>(uint64_t offset, std::string_view piece)>;

  // A string that is changed in places copies and writes back a chunk for each change, so its chunks are small.
  static constexpr int kEditedChunkBits = 12;

  // `edited_chunk_bits` is the log2 of the chunk size that a short string takes when Write makes it long.
  explicit Bytes(Key& key, int part = 0, int edited_chunk_bits = kEditedChunkBits);

  uint64_t size() const;
  // The whole of a short string. Any change to the key ends the life of this view.
  std::optional<std::string_view> packed() const;

  // Visits a range, which lies within the string, in consecutive pieces.
  Status Read(uint64_t offset, uint64_t length, Visitor visit);
  // Fills `out` from `offset` on. What lies beyond the string's end reads as zeros.
  Status CopyOut(uint64_t offset, std::span<char> out);
  // Visits, in order, what is stored from `first` up to `end`. All between the pieces is zeros, and costs nothing.
  Status VisitStored(uint64_t first, uint64_t end, StoredVisitor visit);

  // Overwrites from `offset` on. The string grows as needed, with zeros in any gap.
  Status Write(uint64_t offset, std::string_view bytes);
  // Pads a shorter string with zeros.
  Status Extend(uint64_t new_size);
  // As Write, at or beyond the string's end, but it leaves out the chunks that would hold only zeros.
  Status AppendSparsely(uint64_t offset, std::string_view bytes);
  // The string is short and not empty, and stays short. `inserted` is no view of it.
  void SplicePacked(uint64_t offset, uint64_t removed, std::string_view inserted);
  // Gives an empty string its whole contents. Faster than Write, as it lays them out to be read whole.
  Status Fill(std::string_view bytes);

 private:
  Status WriteChunks(uint64_t offset, std::string_view bytes);

  Part part_;
  int edited_chunk_bits_;
};

}  // namespace scoria
