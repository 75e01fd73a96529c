#include "engine/types/common_subsequence.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

struct LcsOptions {
  bool length_only = false;
  bool matches = false;
  bool with_match_length = false;
  int64_t min_match_length = 0;
};

Result<LcsOptions> ReadLcsOptions(ArgCursor& args) {
  LcsOptions options;
  while (!args.done()) {
    if (args.Take("len")) {
      options.length_only = true;
    } else if (args.Take("idx")) {
      options.matches = true;
    } else if (args.Take("withmatchlen")) {
      options.with_match_length = true;
    } else if (args.Take("minmatchlen")) {
      options.min_match_length = args.Integer();
    } else {
      args.Fail(Error::kSyntax);
    }
  }
  SCORIA_TRY(args.Finish());
  if (options.length_only && options.matches) {
    return Status::Invalid("If you want both the length and indexes, please just use IDX.");
  }
  return options;
}

Result<String> OpenOperand(Transaction& txn, std::string_view name) {
  Result<String> string = String::Open(txn, name);
  if (string.status().error() != Error::kWrongType) return string;
  return Status::Invalid("The specified keys must contain string values");
}

void ReplyWithMatches(const CommonSubsequence& common, const LcsOptions& options, ReplyWriter& reply) {
  reply.Map(2);
  reply.Bulk("matches");
  const uint64_t mark = reply.Mark();
  uint64_t count = 0;
  common.ForEachMatch([&](CommonSubsequence::Match match) {
    if (match.length < options.min_match_length) return;
    ++count;
    reply.Array(options.with_match_length ? 3 : 2);
    for (const int64_t offset : {match.first_offset, match.second_offset}) {
      reply.Array(2);
      reply.Integer(offset);
      reply.Integer(offset + match.length - 1);
    }
    if (options.with_match_length) reply.Integer(match.length);
  });
  reply.InsertAt(mark, [&](ReplyWriter& front) { front.Array(count); });
  reply.Bulk("len");
  reply.Integer(common.length());
}

// LCS key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]
Status Lcs(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(String first, OpenOperand(txn, args.String()));
  SCORIA_ASSIGN(String second, OpenOperand(txn, args.String()));
  SCORIA_ASSIGN(const LcsOptions options, ReadLcsOptions(args));
  SCORIA_ASSIGN(const CommonSubsequence common, CommonSubsequence::Find(txn, first, second));
  if (options.matches) {
    ReplyWithMatches(common, options, reply);
  } else if (options.length_only) {
    reply.Integer(common.length());
  } else {
    reply.Bulk(common.Text());
  }
  return Status::Ok();
}

constexpr Command kLcsCommands[] = {
    {.name = "lcs",
     .arity = -3,
     .flags = kReadOnly,
     .keys = KeysFrom(1, 2),
     .run = Lcs,
     .summary = "Finds the longest sequence of bytes that two strings both hold in the same order.",
     .cost = "O(n m / 64) for strings of n and m bytes",
     .difference = "Its table, a bit for each pair of bytes, must also fit into an eighth of maxmemory."},
};

}  // namespace

std::span<const Command> LcsCommands() { return kLcsCommands; }

}  // namespace scoria
