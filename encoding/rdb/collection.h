#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "encoding/rdb/format.h"
#include "encoding/rdb/packed.h"
#include "encoding/rows/value_type.h"

// Lists, sets, sorted sets and hashes. All of their forms are read, and the plain ones are written:
//   kList, kSet: | count | strings |
//   kZSet:       | count | for each: member, score: a double in 8 bytes |
//   kHash:       | count | for each: field, value |
//   kTimedHash:  | base time: le64 | count | for each: 0 or 1 + deadline - base time, field, value |
// Example: the sorted set of "al" at 1.5 is 05 | 01 | 02 61 6c | 00 00 00 00 00 00 f8 3f.
namespace scoria::rdb {

class Writer;

struct Element {
  std::string_view name;  // A list's element, a member or a field.
  std::string_view value;
  double score = 0;
  int64_t deadline_ms = kNoDeadline;
};

// kNone unless `type` is a form of one of the four.
ValueType CollectionTypeOf(Type type);

// Reads what follows the type of a collection. It holds one element, or one packed string, at a time.
// It refuses an empty collection, a score that is NaN and a deadline beyond 48 bits, but cannot see duplicates.
class CollectionReader {
 public:
  CollectionReader(Reader& in, Type type);

  // Null at the end, and after a fault. The element lasts until the next call.
  const Element* Next();

 private:
  bool Advance();
  void ReadPlain();
  void ReadPacked();
  void ReadScoreText();
  void SetScore(std::string_view text);
  void SetDeadline(uint64_t deadline_ms);

  Reader& in_;
  Type type_;
  ValueType value_type_ = ValueType::kNone;
  std::optional<Packing> packing_;
  uint64_t base_ms_ = 0;
  uint64_t left_ = 1;  // Elements, or packed strings.
  bool is_empty_ = true;
  std::string packed_;
  std::optional<PackedCursor> cursor_;
  std::string name_;
  std::string value_;
  Element element_;
};

// Writes what follows the type, which is one of those drawn above. Add is then called `count` times.
class CollectionWriter {
 public:
  // No deadline is before `base_ms`.
  CollectionWriter(Writer& out, Type type, uint64_t count, int64_t base_ms = 0);

  void Add(const Element& element);

 private:
  Writer& out_;
  Type type_;
  int64_t base_ms_;
};

}  // namespace scoria::rdb
