#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/txn/transaction.h"

namespace scoria {

// Walks over the selected database as it was at one instant. They lock no key, skip expired keys, and need a worker.

using KeyVisitor = absl::FunctionRef<Status(std::string_view name, ValueType type)>;

// Visits about `count` keys from `cursor` on. Returns the next cursor, which is below 2^48, or 0 at the end.
Result<uint64_t> ScanKeys(Transaction& txn, uint64_t cursor, uint64_t count, KeyVisitor visit);

// Cost: a few seeks.
Result<std::optional<std::string>> RandomKey(Transaction& txn);

}  // namespace scoria
