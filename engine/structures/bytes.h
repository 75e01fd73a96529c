#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

#include "engine/txn/part.h"

namespace scoria {

// A byte string. A short one is packed into the header row; a long one is cut into chunks, and a chunk that was never
// written takes no space and reads as zeros. The key must exist before a write. Cost: the chunks that a call touches.
class Bytes {
 public:
  // It must not change the key.
  using Visitor = absl::FunctionRef<Status(std::string_view piece)>;

  explicit Bytes(Key& key, int part = 0);

  uint64_t size() const;

  // Visits a range, which lies within the string, in consecutive pieces.
  Status Read(uint64_t offset, uint64_t length, Visitor visit);
  // Overwrites from `offset` on. The string grows as needed, with zeros in any gap.
  Status Write(uint64_t offset, std::string_view bytes);
  // Gives an empty string its whole contents. Faster than Write, as it lays them out to be read whole.
  Status Fill(std::string_view bytes);

 private:
  Status WriteChunks(uint64_t offset, std::string_view bytes);

  Part part_;
};

}  // namespace scoria
