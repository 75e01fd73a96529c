#pragma once

#include <optional>

#include "encoding/rdb/format.h"
#include "encoding/rdb/reader.h"
#include "encoding/rdb/writer.h"
#include "engine/txn/key.h"

// Carries the value of a key, without its name and deadline, to and from Redis's RDB format.
// Threading: that of the key's transaction. Memory: one element, or one packed node, whatever the value's size.
namespace scoria::rdb {

// The type that SaveValue will write, or nothing for a missing key. A hash may turn out to have expired.
Result<std::optional<Type>> ChooseType(Key& key);
// Writes what follows that type. It is kIo if the sink fails.
Status SaveValue(Key& key, Type type, Writer& out);

// Reads what follows `type` into `scratch`, a key from Transaction::Scratch. A hash whose fields have all expired
// leaves it missing. If the data is at fault, the error is kInvalid, `in` says more, and `scratch` must be dropped.
Status LoadValue(Reader& in, Type type, Key& scratch);

}  // namespace scoria::rdb
