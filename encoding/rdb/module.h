#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "encoding/rdb/reader.h"
#include "encoding/rows/value_type.h"

// A Bloom or Cuckoo filter travels as the value of a module, which any reader of RDB can at least step over.
//   | module's ID | for each chunk of the filter's dump: 02, iterator, 05, chunk as a string | 00 |
// The ID is a length: the nine letters of "scoria-bf" or "scoria-cf" in six bits each, then a version, 0, in ten.
namespace scoria::rdb {

class Writer;

// Fails `in`, and returns kNone, for any other module.
ValueType ReadFilterType(Reader& in);
// Returns the chunk's iterator, or 0 at the end and after a fault.
int64_t ReadFilterChunk(Reader& in, std::string& chunk);

void WriteFilterType(Writer& out, ValueType type);
// An iterator of 0 ends the value.
void WriteFilterChunk(Writer& out, int64_t iterator, std::string_view chunk);

}  // namespace scoria::rdb
