#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"

namespace scoria {

// The ways in which commands take and give deadlines. `args` only names the command in an error.

struct TimeForm {
  int64_t unit_ms = 1;
  bool from_now = false;
};

inline constexpr TimeForm kSecondsFromNow{1000, true};
inline constexpr TimeForm kMillisecondsFromNow{1, true};
inline constexpr TimeForm kUnixSeconds{1000, false};
inline constexpr TimeForm kUnixMilliseconds{1, false};

// Unix time in milliseconds, which may be long past.
Result<int64_t> ToDeadline(const ArgCursor& args, Transaction& txn, int64_t amount, TimeForm form);
// The same for SET and its kin, whose amount must be a positive integer.
Result<int64_t> ParsePositiveDeadline(const ArgCursor& args, Transaction& txn, std::string_view amount, TimeForm form);
// The other way, to the nearest unit.
int64_t FromDeadline(Transaction& txn, int64_t deadline_ms, TimeForm form);

// The same two for the fields of a hash. The amount may be 0, deadlines have 46 bits, and seconds are rounded up.
Result<int64_t> ParseFieldDeadline(const ArgCursor& args, Transaction& txn, std::string_view amount, TimeForm form);
int64_t FromFieldDeadline(Transaction& txn, int64_t deadline_ms, TimeForm form);

// Takes the next word if it is EX, PX, EXAT or PXAT.
std::optional<TimeForm> TakeTimeForm(ArgCursor& args);

// One of EX, PX, EXAT and PXAT with its amount, or a keyword that takes none, such as KEEPTTL.
// An option may be repeated, but not mixed with another.
class TtlOption {
 public:
  explicit TtlOption(std::string_view bare_keyword) : bare_keyword_(bare_keyword) {}

  // Returns whether the next word was such an option.
  bool TakeFrom(ArgCursor& args);

  bool is_bare() const { return !keyword_.empty() && !form_; }
  // kNoDeadline unless an amount was given. Redis checks the amount only after all the options' syntax.
  Result<int64_t> Deadline(const ArgCursor& args, Transaction& txn) const {
    if (!form_) return kNoDeadline;
    return ParsePositiveDeadline(args, txn, amount_, *form_);
  }

 private:
  bool TakeKeyword(ArgCursor& args, std::string_view keyword);

  std::string_view bare_keyword_;
  std::string_view keyword_;
  std::optional<TimeForm> form_;
  std::string_view amount_;
};

}  // namespace scoria
