#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/txn/transaction.h"
#include "server/command/arg_cursor.h"
#include "server/resp/reply_writer.h"

namespace scoria {

// What SCAN and its kin share.

// Decides which options apply: TYPE is for keys, and NOVALUES for fields.
enum class ScanTarget { kKeys, kFields, kMembers };

struct ScanOptions {
  std::string_view pattern = "*";
  int64_t count = 10;
  std::optional<std::string_view> type_name;
  bool with_values = true;
};

Result<uint64_t> ParseCursor(std::string_view word);
// Reads all the remaining words.
Result<ScanOptions> ParseScanOptions(ArgCursor& args, ScanTarget target);

// Matches a name against a glob pattern, and charges the transaction for the work.
Result<bool> MatchesPattern(Transaction& txn, std::string_view pattern, std::string_view name);

// One page of results. They go straight to the reply, and the cursor and their number are put before them at the end.
class ScanPage {
 public:
  explicit ScanPage(ReplyWriter& reply) : reply_(reply), mark_(reply.Mark()) {}

  void Add(std::string_view item) {
    reply_.Bulk(item);
    ++items_;
  }
  void Finish(uint64_t next_cursor);

 private:
  ReplyWriter& reply_;
  uint64_t mark_;
  uint64_t items_ = 0;
};

// HSCAN and its kin: key cursor [option ...]
// `add_value` adds an element's value to the page, if elements have one.
template <typename Scanned, typename AddValue>
Status ScanKey(ArgCursor& args, ScanTarget target, Transaction& txn, ReplyWriter& reply, AddValue add_value) {
  const std::string_view key = args.String();
  SCORIA_ASSIGN(const uint64_t cursor, ParseCursor(args.String()));
  SCORIA_ASSIGN(Scanned collection, Scanned::Open(txn, key));
  ScanPage page(reply);
  if (!collection.exists()) {  // Redis does not look at the options then.
    page.Finish(0);
    return Status::Ok();
  }
  SCORIA_ASSIGN(const ScanOptions options, ParseScanOptions(args, target));
  const auto add_if_matching = [&](std::string_view name, auto... value) -> Status {
    SCORIA_ASSIGN(const bool matches, MatchesPattern(txn, options.pattern, name));
    if (matches) page.Add(name);
    if (matches && options.with_values) (add_value(page, value), ...);
    return Status::Ok();
  };
  SCORIA_ASSIGN(const uint64_t next_cursor, collection.Scan(cursor, options.count, add_if_matching));
  page.Finish(next_cursor);
  return Status::Ok();
}

}  // namespace scoria
