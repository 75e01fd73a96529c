#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "encoding/values/hyperloglog.h"
#include "engine/structures/bytes.h"
#include "engine/txn/transaction.h"

namespace scoria {

// A string that holds a HyperLogLog. A missing key has seen nothing, and a write creates it.
// Threading: that of its transaction, with which it ends. Cost: O(1) for each element or key.
class HyperLogLog {
 public:
  using Keys = std::span<const std::string_view>;

  // Refuses a string that does not start as a HyperLogLog does. Deeper damage is refused by the call that meets it.
  static Result<HyperLogLog> Open(Transaction& txn, std::string_view name);

  static Result<int64_t> CountUnion(Transaction& txn, Keys names);
  // Stores the union of the keys in the first of them.
  static Status Merge(Transaction& txn, Keys names);

  bool exists() const { return key_.exists(); }
  // Any change ends the life of this view.
  std::string_view sketch() const { return copy_.empty() ? bytes_.packed().value_or("") : copy_; }

  // Returns whether that changed anything.
  Result<bool> Add(std::span<const std::string_view> elements);
  // Notes the count in the string for the next call.
  Result<int64_t> Count();
  // Also reads the registers. Returns whether the sketch was sparse.
  Result<bool> MakeDense(encoding::hll::Registers& registers);

 private:
  struct Union;

  explicit HyperLogLog(Key& key) : key_(key), bytes_(key) {}

  static Status Unite(Transaction& txn, Keys names, Union& all);

  Status Absorb(const Union& all);
  Result<bool> Raise(encoding::hll::Observation observation);
  void Apply(const encoding::hll::Edit& edit);
  void MarkStale();
  Status SaveCopy();

  Key& key_;
  Bytes bytes_;
  // A sketch is read and edited where it is packed, so that the journal gets only the edits. One that is new, too long
  // to be packed or about to change all over is held here instead, until SaveCopy.
  std::string copy_;
};

}  // namespace scoria
