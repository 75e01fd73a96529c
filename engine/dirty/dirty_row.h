#pragma once

#include <cstdint>
#include <string_view>

#include "encoding/rows/row_key.h"
#include "engine/base/blob.h"

namespace scoria {

// A committed change to a row that the store does not have yet. Until it is sealed into a run, later changes to the
// same row replace its value, so a hot row is written back once.
class DirtyRow : public RefCounted {
 public:
  static Ref<DirtyRow> Make(std::string_view key_prefix, std::string_view key_rest) {
    const size_t size = key_prefix.size() + key_rest.size();
    Ref<DirtyRow> row(new (::operator new(sizeof(DirtyRow) + size)) DirtyRow(size));
    char* key = reinterpret_cast<char*>(row.get() + 1);
    std::copy(key_rest.begin(), key_rest.end(), std::copy(key_prefix.begin(), key_prefix.end(), key));
    return row;
  }
  static void Destroy(DirtyRow* row) {
    row->~DirtyRow();
    ::operator delete(row);
  }

  std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), key_size_}; }
  // With its place in a run.
  size_t memory_bytes() const { return AllocatedBytes(sizeof(DirtyRow) + key_size_) + AllocatedBytes(value) + 40; }

 private:
  explicit DirtyRow(size_t key_size) : key_size_(static_cast<uint32_t>(key_size)) {}

  uint32_t key_size_;

 public:
  BlobRef value;  // Null for a deletion.
  uint64_t position : 63 = 0;
  // The row is known not to have existed before, so if it is deleted again the store need never hear of it.
  bool was_absent : 1 = false;
};

// A row's committed value in the cache.
struct Cell {
  BlobRef value;
  // Of the last change, or 0 if it came from the store. The row is dirty until the store has that position.
  uint64_t position = 0;
  // Belongs to DirtyRows, which knows whether it is still valid.
  DirtyRow* dirty = nullptr;
};

}  // namespace scoria
