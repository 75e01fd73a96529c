#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/types/stream_group.h"
#include "server/command/arg_cursor.h"
#include "server/resp/reply_writer.h"

// How the stream commands read IDs, write entries and word their shared errors.
namespace scoria {

inline constexpr size_t kWorkForId = 64;

using StreamIds = absl::InlinedVector<StreamId, 8>;

// "ms-sequence", or "ms" with `missing_sequence`.
std::optional<StreamId> ParseStreamId(std::string_view word, uint64_t missing_sequence = 0);
// The same, or "-" or "+" for the lowest or the highest.
std::optional<StreamId> ParseStreamIdOrExtreme(std::string_view word, uint64_t missing_sequence = 0);
// The same as ParseStreamId, or "ms-*" or "*".
std::optional<Stream::WantedId> ParseWantedId(std::string_view word);

// These fail `args` if a word is no ID.
StreamId CheckId(std::optional<StreamId> id, ArgCursor& args);
inline StreamId ReadId(ArgCursor& args) { return CheckId(ParseStreamId(args.String()), args); }
Result<StreamIds> ReadRemainingIds(ArgCursor& args, Transaction& txn);
// An end of a range may be "-" or "+", and "(" leaves it out.
StreamId RangeStart(std::string_view word, ArgCursor& args);
StreamId RangeEnd(std::string_view word, ArgCursor& args);

void WriteId(StreamId id, ReplyWriter& reply);
void WriteEntry(const encoding::StreamEntry& entry, ReplyWriter& reply);
// As an array.
Status WriteEntries(Stream& stream, RankRange range, ReplyWriter& reply, Direction direction = Direction::kForward);

Status InvalidId();
// What Redis makes of a word that it takes for a C string.
inline std::string_view UpToZeroByte(std::string_view word) { return word.substr(0, word.find('\0')); }
// For a subcommand with words that it does not take.
Status BadSubcommandSyntax(const ArgCursor& args);

// Both refuse a missing group. The first has one message for a missing key too, which `suffix` ends.
Result<StreamGroup> RequireKeyAndGroup(Stream& stream, std::string_view key, std::string_view name,
                                       std::string_view suffix = {});
Result<StreamGroup> RequireGroup(Stream& stream, std::string_view key, std::string_view name);

}  // namespace scoria
