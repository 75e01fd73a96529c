#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/structures/bytes.h"
#include "engine/txn/transaction.h"
#include "engine/types/ranks.h"

namespace scoria {

// A Redis string or counter. A missing key reads as empty, and a write creates it. A refused call changes nothing.
// Threading: that of its transaction, with which it ends. Cost: the bytes that a call reads or writes.
class String {
 public:
  static constexpr int64_t kMaxBytes = int64_t{512} << 20;

  static Result<String> Open(Transaction& txn, std::string_view name);
  // Replaces a key's value, of any type, and its deadline. A deadline that has passed leaves no key.
  static Status Assign(Key& key, std::string_view value, int64_t deadline_ms = kNoDeadline);

  // `key` is a string or missing.
  explicit String(Key& key) : key_(key), bytes_(key) {}

  Key& key() const { return key_; }
  bool exists() const { return key_.exists(); }
  int64_t size() const { return static_cast<int64_t>(bytes_.size()); }

  // The range lies within the string.
  Status Read(RankRange range, Bytes::Visitor visit);
  // Replaces `out` with the whole string. The caller has checked its size.
  Status CopyTo(std::string& out);

  // All four keep the deadline.
  Status Append(std::string_view suffix);
  // Pads with zeros up to `offset`, which is not negative. Writing nothing neither pads nor creates.
  Status Overwrite(int64_t offset, std::string_view bytes);
  // Both return the new value.
  Result<int64_t> AddInteger(int64_t delta);
  Result<std::string> AddLongDouble(long double delta);

 private:
  // The counter's text, copied into `buffer`: "0" for a missing key, and empty for a string that does not fit.
  Result<std::string_view> ReadCounter(std::span<char> buffer);
  Status WriteCounter(std::string_view text);

  Key& key_;
  Bytes bytes_;
};

}  // namespace scoria
