#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <string_view>

#include "engine/base/ref.h"

namespace scoria {

// The bytes of one row. Nobody changes a shared blob, so the cache, write-back and scans hold it without copying.
class Blob : public RefCounted {
 public:
  static Ref<Blob> Allocate(size_t size, size_t capacity) {
    return Ref<Blob>(new (::operator new(sizeof(Blob) + capacity)) Blob(size));
  }
  static Ref<Blob> Copy(std::string_view bytes) {
    Ref<Blob> blob = Allocate(bytes.size(), bytes.size());
    std::copy(bytes.begin(), bytes.end(), blob->data());
    return blob;
  }
  static void Destroy(Blob* blob) { ::operator delete(blob); }

  char* data() { return reinterpret_cast<char*>(this + 1); }
  size_t size() const { return size_; }
  void set_size(size_t size) { size_ = static_cast<uint32_t>(size); }
  std::string_view view() const { return {reinterpret_cast<const char*>(this + 1), size_}; }

 private:
  explicit Blob(size_t size) : size_(static_cast<uint32_t>(size)) {}

  uint32_t size_;
};

// Null stands for a row that does not exist.
using BlobRef = Ref<Blob>;

// About what the allocator sets aside for an object of `size` bytes.
inline size_t AllocatedBytes(size_t size) { return size + size / 8 + 8; }
inline size_t AllocatedBytes(const BlobRef& blob) { return blob ? AllocatedBytes(sizeof(Blob) + blob->size()) : 0; }

}  // namespace scoria
