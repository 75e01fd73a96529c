#pragma once

#include <string>
#include <string_view>

#include "engine/base/blob.h"

namespace scoria {

// A transaction's private version of one row, with the patch that leads to it from the committed version.
class Draft {
 public:
  bool is_active() const { return active_; }
  const BlobRef& value() const { return value_; }
  // Empty if only the whole value describes the change.
  std::string_view patch() const { return patch_; }

  // Null deletes the row.
  void Assign(BlobRef value);
  // Replaces `removed` bytes at `offset` with `inserted`, which is no view of the draft. `committed` is the row's value
  // outside the transaction.
  void Splice(const BlobRef& committed, size_t offset, size_t removed, std::string_view inserted);

  // Ends the draft and returns its value, with little room to spare.
  BlobRef Take();
  void Clear();

 private:
  BlobRef value_;
  size_t capacity_ = 0;
  std::string patch_;
  bool active_ = false;
  bool patchable_ = true;
};

}  // namespace scoria
