#include "server/commands/random_picks.h"

#include <algorithm>
#include <cstdlib>

namespace scoria {
namespace {

constexpr uint64_t kMinItemBytes = std::string_view("$0\r\n\r\n").size();
constexpr size_t kWorkPerPick = 64;

}  // namespace

Result<PickRequest> ParsePickRequest(ArgCursor& args, std::string_view values_keyword) {
  const int64_t count = args.IntegerIn(-INT64_MAX, INT64_MAX);
  const bool with_values = !values_keyword.empty() && args.Take(values_keyword);
  SCORIA_TRY(args.Finish());
  if (with_values && std::abs(count) > INT64_MAX / 2) return Status::Invalid("value is out of range");
  return PickRequest{.count = std::abs(count), .may_repeat = count < 0, .with_values = with_values};
}

Result<int64_t> BeginPicks(const PickRequest& request, int64_t size, Transaction& txn, ReplyWriter& reply) {
  const int64_t picks = request.may_repeat && size > 0 ? request.count : std::min(request.count, size);
  const uint64_t items = request.with_values ? 2 * picks : picks;
  if (items > kMaxReplyBytes / kMinItemBytes) return ReplyTooLarge();
  SCORIA_TRY(txn.Spend(picks * kWorkPerPick));
  reply.Array(reply.protocol() == 3 ? static_cast<uint64_t>(picks) : items);
  return picks;
}

}  // namespace scoria
