#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/structures/bytes.h"
#include "engine/txn/transaction.h"
#include "engine/types/bit_field.h"
#include "engine/types/ranks.h"
#include "engine/types/string.h"

namespace scoria {

// A string, seen as bits. Bit 0 is the top bit of the first byte. A missing key, and all beyond the end, read as zeros.
// Threading: that of its transaction, with which it ends. Cost: the stored chunks that a call touches; gaps are free.
class Bitmap {
 public:
  static constexpr int64_t kMaxBits = String::kMaxBytes * 8;

  static Result<Bitmap> Open(Transaction& txn, std::string_view name);

  // `key` is a string or missing.
  explicit Bitmap(Key& key) : key_(key), bytes_(key) {}

  Key& key() const { return key_; }
  bool exists() const { return key_.exists(); }
  int64_t size_bytes() const { return static_cast<int64_t>(bytes_.size()); }

  // Both take a range of bits that lies within the string.
  Result<int64_t> CountOnes(RankRange range);
  Result<std::optional<int64_t>> Find(bool bit, RankRange range);

  Result<int64_t> Get(BitField field);
  // Creates or pads the string so that it holds the field.
  Status MakeRoom(BitField field);
  // Makes room, stores `value`, and returns what the field held.
  Result<int64_t> Exchange(BitField field, int64_t value);

 private:
  Key& key_;
  Bytes bytes_;
};

}  // namespace scoria
