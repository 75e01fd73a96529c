#pragma once

#include <cstdint>
#include <string_view>

#include "engine/types/zset.h"
#include "server/command/arg_cursor.h"
#include "server/resp/reply_writer.h"

namespace scoria {

// What the commands of sets and sorted sets share. The two parsers read all the remaining words.

// [count]
Result<int64_t> ParsePopCount(ArgCursor& args);
// [LIMIT limit], where none is 0.
Result<int64_t> ParseCountLimit(ArgCursor& args);

// Writes the members that it is given as a visitor.
class MemberWriter {
 public:
  enum Layout { kNoScores, kFlat, kPairs };

  MemberWriter(ReplyWriter& reply, Layout layout) : reply_(reply), layout_(layout) {}
  // For a command that takes WITHSCORES.
  static MemberWriter For(ReplyWriter& reply, bool with_scores) {
    return {reply, !with_scores ? kNoScores : reply.protocol() == 3 ? kPairs : kFlat};
  }

  void BeginArray(int64_t members) const { reply_.Array(layout_ == kFlat ? 2 * members : members); }
  Status operator()(std::string_view member, double score) const {
    if (layout_ == kPairs) reply_.Array(2);
    reply_.Bulk(member);
    if (layout_ != kNoScores) reply_.Double(score);
    return Status::Ok();
  }

 private:
  ReplyWriter& reply_;
  Layout layout_;
};

Status ReplyWithRange(ZSet& zset, RankRange range, Direction direction, MemberWriter writer);

// Pops up to `limit` members into an array: the lowest if `direction` is forward, and otherwise the highest.
Status PopIntoArray(ZSet& zset, Direction direction, int64_t limit, MemberWriter writer);

// The same for exactly `count` members, which the set has, with no array around them.
Status PopMembers(ZSet& zset, Direction direction, int64_t count, MemberWriter writer);

// Gives `target` the value of a scratch collection, notifies `event`, and answers with the size.
template <typename Built>
Status StoreAndCount(Built& result, Key& target, EventKind kind, std::string_view event, ReplyWriter& reply) {
  reply.Integer(result.size());
  result.key().StoreIn(target, kind, event);
  return Status::Ok();
}

}  // namespace scoria
