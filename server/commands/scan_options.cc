#include "server/commands/scan_options.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string>

#include "engine/types/numbers.h"
#include "server/config/glob.h"

namespace scoria {

// Redis is laxer here than with other integers: it takes what strtoull does, unless that is a plain negative number.
Result<uint64_t> ParseCursor(std::string_view word) {
  if (const std::optional<int64_t> plain = ParseInteger(word)) {
    if (*plain >= 0) return static_cast<uint64_t>(*plain);
  } else {
    const std::string terminated(word);
    char* stop = nullptr;
    errno = 0;
    const uint64_t cursor = std::strtoull(terminated.c_str(), &stop, 10);
    if (errno == 0 && stop != terminated.c_str() && *stop == '\0') return cursor;
  }
  return Status::Invalid("invalid cursor");
}

Result<ScanOptions> ParseScanOptions(ArgCursor& args, ScanTarget target) {
  ScanOptions options;
  while (!args.done()) {
    if (args.Take("count")) {
      options.count = args.Integer();
      if (options.count < 1) args.Fail(Error::kSyntax);
    } else if (args.Take("match")) {
      options.pattern = args.String();
    } else if (target == ScanTarget::kKeys && args.Take("type")) {
      options.type_name = args.String();
    } else if (args.Take("novalues")) {
      if (target != ScanTarget::kFields) return Status::Invalid("NOVALUES option can only be used in HSCAN");
      options.with_values = false;
    } else {
      return Error::kSyntax;
    }
  }
  SCORIA_TRY(args.Finish());
  return options;
}

Result<bool> MatchesPattern(Transaction& txn, std::string_view pattern, std::string_view name) {
  // Only a lone star matches the empty name.
  if (pattern == "*") return true;
  // The cap is far beyond a loop's budget, and keeps a long walk from exhausting a worker's.
  constexpr size_t kMaxCharge = size_t{1} << 28;
  SCORIA_TRY(txn.Spend(std::min(pattern.size() * name.size(), kMaxCharge)));
  return GlobMatch(pattern, name);
}

void ScanPage::Finish(uint64_t next_cursor) {
  reply_.InsertAt(mark_, [&](ReplyWriter& front) {
    front.Array(2);
    front.Bulk(IntegerText(static_cast<int64_t>(next_cursor)).view());
    front.Array(items_);
  });
}

}  // namespace scoria
