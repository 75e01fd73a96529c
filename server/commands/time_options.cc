#include "server/commands/time_options.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "engine/types/numbers.h"

namespace scoria {
namespace {

constexpr int64_t kLatestFieldDeadlineMs = (int64_t{1} << 46) - 1;

constexpr std::pair<std::string_view, TimeForm> kTimedKeywords[] = {
    {"ex", kSecondsFromNow},
    {"px", kMillisecondsFromNow},
    {"exat", kUnixSeconds},
    {"pxat", kUnixMilliseconds},
};

Status InvalidExpireTime(const ArgCursor& args) {
  std::string command(args.words().front());
  for (char& c : command) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return Status::Invalid("invalid expire time in '" + command + "' command");
}

}  // namespace

Result<int64_t> ToDeadline(const ArgCursor& args, Transaction& txn, int64_t amount, TimeForm form) {
  int64_t deadline_ms = 0;
  if (__builtin_mul_overflow(amount, form.unit_ms, &deadline_ms) ||
      (form.from_now && __builtin_add_overflow(deadline_ms, txn.now_ms(), &deadline_ms))) {
    return InvalidExpireTime(args);
  }
  return deadline_ms;
}

Result<int64_t> ParsePositiveDeadline(const ArgCursor& args, Transaction& txn, std::string_view amount, TimeForm form) {
  const std::optional<int64_t> number = ParseInteger(amount);
  if (!number) return Error::kNotInteger;
  if (*number <= 0) return InvalidExpireTime(args);
  return ToDeadline(args, txn, *number, form);
}

int64_t FromDeadline(Transaction& txn, int64_t deadline_ms, TimeForm form) {
  const int64_t amount_ms = form.from_now ? std::max<int64_t>(deadline_ms - txn.now_ms(), 0) : deadline_ms;
  const bool rounds_up = 2 * (amount_ms % form.unit_ms) >= form.unit_ms;
  return amount_ms / form.unit_ms + (rounds_up ? 1 : 0);
}

Result<int64_t> ParseFieldDeadline(const ArgCursor& args, Transaction& txn, std::string_view amount, TimeForm form) {
  const std::optional<int64_t> number = ParseInteger(amount);
  if (!number) return Error::kNotInteger;
  if (*number < 0) return Status::Invalid("invalid expire time, must be >= 0");
  SCORIA_ASSIGN(const int64_t deadline_ms, ToDeadline(args, txn, *number, form));
  if (deadline_ms > kLatestFieldDeadlineMs) return InvalidExpireTime(args);
  return deadline_ms;
}

int64_t FromFieldDeadline(Transaction& txn, int64_t deadline_ms, TimeForm form) {
  return (deadline_ms - (form.from_now ? txn.now_ms() : 0) + form.unit_ms - 1) / form.unit_ms;
}

std::optional<TimeForm> TakeTimeForm(ArgCursor& args) {
  for (const auto& [keyword, form] : kTimedKeywords) {
    if (args.Take(keyword)) return form;
  }
  return std::nullopt;
}

bool TtlOption::TakeFrom(ArgCursor& args) {
  for (const auto& [keyword, form] : kTimedKeywords) {
    if (!TakeKeyword(args, keyword)) continue;
    form_ = form;
    amount_ = args.String();
    return true;
  }
  return TakeKeyword(args, bare_keyword_);
}

bool TtlOption::TakeKeyword(ArgCursor& args, std::string_view keyword) {
  if (!args.Take(keyword)) return false;
  if (!keyword_.empty() && keyword_ != keyword) args.Fail(Error::kSyntax);
  keyword_ = keyword;
  return true;
}

}  // namespace scoria
