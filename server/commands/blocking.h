#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "server/dispatch/call.h"

namespace scoria {

// Both give milliseconds, or 0 for no timeout.
Result<int64_t> ParseTimeoutInSeconds(std::string_view word, Transaction& txn);
Result<int64_t> ParseTimeoutInMilliseconds(std::string_view word, int64_t now_ms);

// The first of the keys that holds a value of `type` for this client to take. If there is none, the command blocks, and
// the caller writes the reply that it gives where it cannot wait. `timeout` is in seconds.
Result<std::optional<std::string_view>> FirstKeyOrBlock(Call& call, Args names, ValueType type,
                                                        std::string_view timeout);

}  // namespace scoria
