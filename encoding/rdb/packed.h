#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "encoding/rdb/reader.h"

// Redis packs small collections, and the nodes of large ones, into strings of four kinds. Numbers are little-endian
// unless marked. A count with all bits set, or a zipmap's from 254 up, is unknown.
//   listpack: | size: 4 | count: 2 | entries: tag, contents, the size of both again | ff |
//   ziplist:  | size: 4 | offset of the last entry: 4 | count: 2 | entries: size of the one before, tag, contents | ff
//   | zipmap:   | pairs: 1 | for each: length, field, length, unused: 1, value, that many unused bytes | ff | intset:
//   | width: 4 | count: 4 | ascending integers of that width |
namespace scoria::rdb {

enum class Packing { kListpack, kZiplist, kZipmap, kIntset };

// Walks the entries of a packed string, and reports any damage to `in`. A copy walks on by itself.
class PackedCursor {
 public:
  PackedCursor(Reader& in, Packing packing, std::string_view bytes);

  // Also true after a fault.
  bool AtEnd();
  // Both take an entry, and fail if there is none. An integer's text is put in `buffer`.
  std::string_view Text(std::string& buffer);
  int64_t Integer();

 private:
  struct Entry {
    bool is_integer = false;
    int64_t integer = 0;
    std::string_view text;
  };

  Entry Next();
  Entry NextOfListpack();
  Entry NextOfZiplist();
  Entry NextOfZipmap();
  Entry NextOfIntset();

  void Require(bool condition);
  std::string_view Take(uint64_t size);
  uint64_t TakeNumber(size_t size);
  uint64_t TakeShortOrLong();
  Entry TakeText(uint64_t size) { return {.text = Take(size)}; }
  Entry TakeInteger(size_t size);

  Reader* in_;
  Packing packing_;
  std::string_view rest_;
  uint64_t count_ = 0;
  bool knows_count_ = true;
  uint64_t taken_ = 0;
  size_t width_ = 0;        // Of an intset.
  int64_t previous_ = 0;    // The size of a ziplist's entry, or an intset's integer.
  uint64_t last_size_ = 0;  // Of a ziplist's last entry, as its header has it.
};

// Example: 5, -1 and "al" are 10 00 00 00 | 03 00 | 05 01 | df ff 02 | 82 61 6c 03 | ff.
class ListpackBuilder {
 public:
  void AddText(std::string_view text);
  void AddInteger(int64_t value);
  // The listpack of the entries of both. It must be under 4 GB.
  static std::string Joined(const ListpackBuilder& front, const ListpackBuilder& back);

 private:
  void EndEntry(size_t start);

  std::string entries_;
  uint64_t count_ = 0;
};

}  // namespace scoria::rdb
