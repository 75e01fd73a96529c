#pragma once

#include <cstdint>
#include <string_view>

#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"
#include "server/resp/reply_writer.h"

namespace scoria {

// The counted form of HRANDFIELD and its kin: count [<values keyword>]
struct PickRequest {
  int64_t count = 0;
  bool may_repeat = false;  // Asked for with a negative count.
  bool with_values = false;
};

// Reads all the remaining words. `values_keyword` is in lower case, or empty if the command has none.
Result<PickRequest> ParsePickRequest(ArgCursor& args, std::string_view values_keyword);

// Opens the array of picks from a collection of `size` elements, and returns how many are to follow.
Result<int64_t> BeginPicks(const PickRequest& request, int64_t size, Transaction& txn, ReplyWriter& reply);

// `collection` has Map's size, VisitRandom and VisitSample. `write_value` replies with an element's value, if
// elements have one.
template <typename Sampled, typename WriteValue>
Status ReplyWithPicks(const PickRequest& request, Sampled& collection, Transaction& txn, ReplyWriter& reply,
                      WriteValue write_value) {
  SCORIA_ASSIGN(const int64_t picks, BeginPicks(request, collection.size(), txn, reply));
  const auto write_pick = [&](std::string_view name, auto... value) {
    if (request.with_values && reply.protocol() == 3) reply.Array(2);
    reply.Bulk(name);
    if (request.with_values) (write_value(value), ...);
    return reply.status();
  };
  if (!request.may_repeat && picks > 0) return collection.VisitSample(picks, write_pick);
  for (int64_t i = 0; i < picks; ++i) SCORIA_TRY(collection.VisitRandom(write_pick));
  return Status::Ok();
}

// A whole command: key [count [<values keyword>]]
template <typename Sampled, typename WriteValue>
Status PickFromKey(ArgCursor& args, std::string_view values_keyword, Transaction& txn, ReplyWriter& reply,
                   WriteValue write_value) {
  const std::string_view key = args.String();
  if (!args.done()) {
    SCORIA_ASSIGN(const PickRequest request, ParsePickRequest(args, values_keyword));
    SCORIA_ASSIGN(Sampled collection, Sampled::Open(txn, key));
    return ReplyWithPicks(request, collection, txn, reply, write_value);
  }
  SCORIA_ASSIGN(Sampled collection, Sampled::Open(txn, key));
  if (!collection.exists()) {
    reply.Null();
    return Status::Ok();
  }
  return collection.VisitRandom([&](std::string_view name, auto... /*value*/) {
    reply.Bulk(name);
    return Status::Ok();
  });
}

}  // namespace scoria
