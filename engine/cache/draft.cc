#include "engine/cache/draft.h"

#include <cstring>

#include "encoding/journal/patch.h"

namespace scoria {

void Draft::Assign(BlobRef value) {
  capacity_ = value ? Blob::CapacityFor(value->size()) : 0;
  value_ = std::move(value);
  active_ = true;
  patchable_ = false;
  patch_.clear();
}

void Draft::Splice(const BlobRef& committed, size_t offset, size_t removed, std::string_view inserted) {
  const std::string_view old = (active_ ? value_ : committed)->view();
  const std::string_view after = old.substr(offset + removed);
  const size_t size = offset + inserted.size() + after.size();
  if (patchable_) {
    patchable_ = patch_.size() + inserted.size() < size;
    patchable_ ? encoding::AppendSplice(patch_, offset, removed, inserted) : patch_.clear();
  }
  if (!active_ || size > capacity_ || value_->is_shared()) {
    capacity_ = Blob::CapacityFor(size);
    BlobRef copy = Blob::Allocate(size);
    char* out = std::copy_n(old.data(), offset, copy->data());
    std::copy(after.begin(), after.end(), std::copy(inserted.begin(), inserted.end(), out));
    value_ = std::move(copy);
    active_ = true;
    return;
  }
  if (inserted.size() != removed) std::memmove(value_->data() + offset + inserted.size(), after.data(), after.size());
  std::copy(inserted.begin(), inserted.end(), value_->data() + offset);
  value_->set_size(size);
}

BlobRef Draft::Take() {
  BlobRef value = std::move(value_);
  if (value && capacity_ > Blob::CapacityFor(value->size())) value = Blob::Copy(value->view());
  Clear();
  return value;
}

void Draft::Clear() {
  value_ = {};
  active_ = false;
  patchable_ = true;
  patch_.clear();
}

}  // namespace scoria
