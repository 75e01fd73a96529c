#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"
#include "server/resp/reply_writer.h"

namespace scoria {

// What the BF and CF commands share. `Kind` is Bloom or Cuckoo.

inline constexpr std::string_view kOwnDumpFormat =
    "The chunks are in a format of Scoria's own: they do not move to or from Redis.";

// Many of these commands' errors have no code in Redis.
inline Status BareError(std::string text) { return {Error::kCoded, std::move(text)}; }
inline Status FilterNotFound() { return Status::Invalid("not found"); }
inline Status FilterExists() { return Status::Invalid("item exists"); }

template <typename Kind>
Result<Kind> OpenExistingFilter(Transaction& txn, std::string_view name) {
  Result<Kind> filter = Kind::Open(txn, name);
  if (filter.ok() && !filter->exists()) return FilterNotFound();
  return filter;
}

// For the commands that take a key of another type for a missing one, as they do in Redis.
template <typename Kind>
Result<std::optional<Kind>> FindFilter(Transaction& txn, std::string_view name) {
  Result<Kind> filter = Kind::Open(txn, name);
  if (!filter.ok() && filter.status().error() != Error::kWrongType) return filter.status();
  if (!filter.ok() || !filter->exists()) return std::nullopt;
  return std::move(*filter);
}

// BF.EXISTS key item, BF.MEXISTS key item [item ...], and the same for CF
template <typename Kind, bool Many>
Status FilterContains(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(std::optional<Kind> filter, FindFilter<Kind>(txn, args.String()));
  if (Many) reply.Array(args.remaining());
  for (const std::string_view item : args.Rest()) {
    SCORIA_ASSIGN(const bool is_there, filter ? filter->Contains(item) : Result<bool>(false));
    reply.Boolean(is_there);
  }
  return Status::Ok();
}

struct Insertion {
  bool may_create = true;
  Args items;
};

// Reads the words of an INSERT after its key. `take_option` returns whether it has taken one of the filter's own.
template <typename TakeOption>
Result<Insertion> ReadInsertion(ArgCursor& args, TakeOption take_option) {
  Insertion insertion;
  while (!args.done() && !args.Take("items")) {
    if (args.Take("nocreate")) {
      insertion.may_create = false;
      continue;
    }
    const Result<bool> taken = take_option();
    if (!args.status().ok()) return Error::kWrongArity;
    SCORIA_TRY(taken);
    if (!*taken) return BareError("Unknown argument received");
  }
  insertion.items = args.Rest();
  if (insertion.items.empty()) return Error::kWrongArity;
  return insertion;
}

template <typename Kind>
Result<Kind> OpenForInsertion(Transaction& txn, std::string_view name, const typename Kind::Settings& settings = {},
                              bool may_create = true) {
  SCORIA_ASSIGN(Kind filter, Kind::Open(txn, name));
  if (!filter.exists()) SCORIA_TRY(may_create ? filter.Create(settings) : FilterNotFound());
  return filter;
}

template <typename Kind>
Status ReserveFilter(Transaction& txn, std::string_view name, const typename Kind::Settings& settings) {
  SCORIA_ASSIGN(Kind filter, Kind::Open(txn, name));
  return filter.exists() ? FilterExists() : filter.Create(settings);
}

}  // namespace scoria
