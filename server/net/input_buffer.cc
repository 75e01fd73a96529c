#include "server/net/input_buffer.h"

#include <algorithm>
#include <utility>

namespace scoria {

void InputBuffer::Append(std::string_view bytes) {
  (is_pinned_ ? arrived_ : bytes_).append(bytes);
  Charge();
}

void InputBuffer::Consume(size_t size) {
  if (size == 0) return;
  start_ += size;
  reserved_bytes_ = 0;
  if (start_ >= bytes_.size() - start_) {
    std::string(view()).swap(bytes_);
    start_ = 0;
  }
  Charge();
}

bool InputBuffer::Reserve(size_t size, size_t max_total_bytes) {
  if (size <= std::max({kFreeBytes, reserved_bytes_, bytes_.size() - start_})) return true;
  if (!memory_.Fits(size, max_total_bytes)) return false;
  reserved_bytes_ = size;
  // The read that ends the request may bring the start of the next.
  bytes_.reserve(start_ + size + kFreeBytes / 2);
  Charge();
  return true;
}

void InputBuffer::Unpin() {
  is_pinned_ = false;
  bytes_.append(std::exchange(arrived_, {}));
}

}  // namespace scoria
