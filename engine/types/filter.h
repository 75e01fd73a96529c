#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "encoding/values/filters.h"
#include "engine/structures/bytes.h"
#include "engine/txn/transaction.h"

namespace scoria {

// One step of a filter's dump. An iterator of 0 says that the dump is over.
struct DumpChunk {
  // The shape comes first, under this iterator.
  static constexpr int64_t kShapeIterator = 1;

  int64_t iterator = 0;
  std::string bytes;
};

// What Bloom and Cuckoo filters share: a shape in the header row, a table that takes space only where it has been
// written, and a dump of the two. Threading: that of its transaction, with which it ends.
template <typename Shape>
class Filter {
 public:
  explicit Filter(Key& key);

  // `Kind` is the derived class. The key need not exist.
  template <typename Kind>
  static Result<Kind> OpenAs(Transaction& txn, std::string_view name) {
    SCORIA_ASSIGN(Key* const key, txn.Open(name, Shape::kType));
    Kind filter(*key);
    SCORIA_TRY(filter.ReadShape());
    return filter;
  }

  // After the constructor, unless the key is missing.
  Status ReadShape();

  bool exists() const { return key_.exists(); }
  // All zeros for a missing key.
  const Shape& shape() const { return shape_; }
  // What the filter takes once all of its table is in use.
  int64_t size_bytes() const { return static_cast<int64_t>(table_.size() + stored_shape_.size()); }

  // The chunk that follows `iterator`, or the first for 0. The key exists. Cost: a bounded number of stored bytes.
  Result<DumpChunk> Dump(int64_t iterator);
  // Both return false, having changed nothing, for a damaged chunk. The first creates the key; the second needs it.
  Result<bool> LoadShape(std::string_view chunk);
  Result<bool> LoadTable(int64_t iterator, std::string_view chunk);

 protected:
  Transaction& txn() const { return key_.txn(); }
  // Creates the filter or adds layers to it. Returns false, having changed nothing, if the shape is not sound.
  Result<bool> Reshape(Shape shape);
  Status SaveCounts() { return stored_shape_.Write(0, shape_.EncodeCounts()); }

  Shape shape_;
  Bytes table_;

 private:
  Key& key_;
  Bytes stored_shape_;
};

extern template class Filter<encoding::BloomShape>;
extern template class Filter<encoding::CuckooShape>;

}  // namespace scoria
