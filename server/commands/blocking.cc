#include "server/commands/blocking.h"

#include <cmath>

#include "engine/types/numbers.h"

namespace scoria {
namespace {

Result<int64_t> CheckTimeout(long double timeout_ms, int64_t now_ms) {
  if (timeout_ms < 0) return Status::Invalid("timeout is negative");
  if (timeout_ms > static_cast<long double>(INT64_MAX - now_ms)) return Status::Invalid("timeout is out of range");
  return static_cast<int64_t>(timeout_ms);
}

}  // namespace

Result<int64_t> ParseTimeoutInSeconds(std::string_view word, Transaction& txn) {
  const std::optional<long double> seconds = ParseLongDouble(word);
  if (!seconds) return Status::Invalid("timeout is not a float or out of range");
  return CheckTimeout(std::ceil(*seconds * 1000), *seconds > 0 ? txn.now_ms() : 0);
}

Result<int64_t> ParseTimeoutInMilliseconds(std::string_view word, int64_t now_ms) {
  const std::optional<int64_t> milliseconds = ParseInteger(word);
  if (!milliseconds) return Status::Invalid("timeout is not an integer or out of range");
  return CheckTimeout(static_cast<long double>(*milliseconds), now_ms);
}

Result<std::optional<std::string_view>> FirstKeyOrBlock(Call& call, Args names, ValueType type,
                                                        std::string_view timeout) {
  SCORIA_ASSIGN(const int64_t timeout_ms, ParseTimeoutInSeconds(timeout, call.txn()));
  const BlockedCommand* blocked = call.blocked();
  for (const std::string_view name : names) {
    // What the other keys hold is owed to those who have waited longer.
    if (blocked != nullptr && !blocked->waiter->HasTurnOn(name)) continue;
    SCORIA_ASSIGN(const Key* key, call.txn().Open(name));
    if (key->type() == type) return name;
    if (key->exists() && blocked == nullptr) return Error::kWrongType;
  }
  SCORIA_TRY(call.Block({.keys = names, .timeout_ms = timeout_ms}));
  return std::nullopt;
}

}  // namespace scoria
