#include "encoding/journal/patch.h"

#include "encoding/bytes/integers.h"

namespace scoria::encoding {

void AppendSplice(std::string& patch, size_t offset, size_t removed, std::string_view inserted) {
  PutVarint(patch, offset);
  PutVarint(patch, removed);
  PutSized(patch, inserted);
}

bool ApplyPatch(std::string_view patch, std::string& row) {
  while (!patch.empty()) {
    const uint64_t offset = TakeVarint(patch);
    const uint64_t removed = TakeVarint(patch);
    if (patch.empty()) return false;
    const uint64_t size = TakeVarint(patch);
    if (size > patch.size() || offset > row.size() || removed > row.size() - offset) return false;
    row.replace(offset, removed, TakeBytes(patch, size));
  }
  return true;
}

}  // namespace scoria::encoding
