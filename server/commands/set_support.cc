#include "server/commands/set_support.h"

#include <algorithm>

namespace scoria {

Result<int64_t> ParsePopCount(ArgCursor& args) {
  if (args.remaining() > 1) return Error::kSyntax;
  const int64_t count = args.done() ? 1 : args.IntegerIn(0, INT64_MAX, "value is out of range, must be positive");
  SCORIA_TRY(args.Finish());
  return count;
}

Result<int64_t> ParseCountLimit(ArgCursor& args) {
  int64_t limit = 0;
  while (args.Take("limit")) limit = args.IntegerIn(0, INT64_MAX, "LIMIT can't be negative");
  SCORIA_TRY(args.Finish());
  return limit;
}

Status ReplyWithRange(ZSet& zset, RankRange range, Direction direction, MemberWriter writer) {
  writer.BeginArray(range.count);
  return zset.Visit(range, direction, writer);
}

Status PopIntoArray(ZSet& zset, Direction direction, int64_t limit, MemberWriter writer) {
  const int64_t count = std::min(limit, zset.size());
  writer.BeginArray(count);
  return PopMembers(zset, direction, count, writer);
}

Status PopMembers(ZSet& zset, Direction direction, int64_t count, MemberWriter writer) {
  const bool takes_lowest = direction == Direction::kForward;
  SCORIA_TRY(zset.Pop({takes_lowest ? 0 : zset.size() - count, count}, direction, writer));
  if (count > 0) zset.key().NotifyRemoval(kZSetEvent, takes_lowest ? "zpopmin" : "zpopmax");
  return Status::Ok();
}

}  // namespace scoria
