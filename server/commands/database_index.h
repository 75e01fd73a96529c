#pragma once

#include <string_view>

#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"

namespace scoria {

// A database's number is checked in two steps, each with its own error: that it fits an int, and that it is in use.

inline int ReadDatabaseIndex(ArgCursor& args, std::string_view complaint = {}) {
  return static_cast<int>(args.IntegerIn(INT32_MIN, INT32_MAX, complaint));
}

inline Status CheckDatabaseIndex(const Transaction& txn, int index) {
  return index >= 0 && index < txn.database_count() ? Status::Ok() : Status::Invalid("DB index is out of range");
}

}  // namespace scoria
