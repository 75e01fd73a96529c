#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <new>
#include <string_view>

#include "engine/base/ref.h"

namespace scoria {

// What the allocator sets aside for an object: it has four sizes for each power of two.
inline size_t AllocatedBytes(size_t size) {
  const size_t step = std::max<size_t>(16, std::bit_ceil(size) / 8);
  return (size + step - 1) & ~(step - 1);
}

// The bytes of one row. Nobody changes a shared blob, so the cache, write-back and scans hold it without copying.
class Blob : public RefCounted {
 public:
  // How far a blob that was made with this size can grow in place.
  static size_t CapacityFor(size_t size) { return AllocatedBytes(sizeof(Blob) + size) - sizeof(Blob); }
  static Ref<Blob> Allocate(size_t size) {
    return Ref<Blob>(new (::operator new(sizeof(Blob) + CapacityFor(size))) Blob(size));
  }
  static Ref<Blob> Copy(std::string_view bytes) {
    Ref<Blob> blob = Allocate(bytes.size());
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

inline size_t AllocatedBytes(const BlobRef& blob) { return blob ? AllocatedBytes(sizeof(Blob) + blob->size()) : 0; }

}  // namespace scoria
