#include "server/commands/stream_syntax.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <string>

#include "encoding/bytes/integers.h"
#include "engine/types/numbers.h"

namespace scoria {
namespace {

constexpr size_t kMaxIdChars = 127;

// Redis refuses a plainly negative number, and otherwise takes all that strtoull does.
std::optional<uint64_t> ParseIdHalf(std::string_view text) {
  if (const std::optional<int64_t> plain = ParseInteger(text)) {
    return *plain < 0 ? std::nullopt : std::optional<uint64_t>(*plain);
  }
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const uint64_t value = std::strtoull(terminated.c_str(), &end, 10);
  if (errno != 0 || text.empty() || *end != '\0') return std::nullopt;
  return value;
}

bool IsExclusive(std::string_view word) { return word.size() > 1 && word.front() == '('; }

StreamId CheckNeighbour(std::optional<StreamId> id, std::string_view side, ArgCursor& args) {
  if (!id) args.Fail(Status::Invalid(fmt::format("invalid {} ID for the interval", side)));
  return id.value_or(StreamId());
}

}  // namespace

std::optional<StreamId> ParseStreamId(std::string_view word, uint64_t missing_sequence) {
  if (word.size() > kMaxIdChars) return std::nullopt;
  word = UpToZeroByte(word);
  const size_t dash = word.find('-');
  const std::optional<uint64_t> ms = ParseIdHalf(word.substr(0, dash));
  const std::optional<uint64_t> sequence =
      dash == std::string_view::npos ? missing_sequence : ParseIdHalf(word.substr(dash + 1));
  if (!ms || !sequence) return std::nullopt;
  return StreamId{*ms, *sequence};
}

std::optional<StreamId> ParseStreamIdOrExtreme(std::string_view word, uint64_t missing_sequence) {
  if (word == "-") return StreamId();
  if (word == "+") return StreamId::Max();
  return ParseStreamId(word, missing_sequence);
}

std::optional<Stream::WantedId> ParseWantedId(std::string_view word) {
  if (word == "*") return Stream::WantedId();
  if (word.ends_with("-*") && word.find('-') == word.size() - 2) {
    const std::optional<StreamId> id = ParseStreamId(word.substr(0, word.size() - 2));
    if (id) return Stream::WantedId{.ms = id->ms};
  } else if (const std::optional<StreamId> id = ParseStreamId(word)) {
    return Stream::WantedId{id->ms, id->sequence};
  }
  return std::nullopt;
}

StreamId CheckId(std::optional<StreamId> id, ArgCursor& args) {
  if (!id) args.Fail(InvalidId());
  return id.value_or(StreamId());
}

Result<StreamIds> ReadRemainingIds(ArgCursor& args, Transaction& txn) {
  SCORIA_TRY(txn.Spend(args.remaining() * kWorkForId));
  StreamIds ids;
  while (!args.done()) ids.push_back(ReadId(args));
  SCORIA_TRY(args.status());
  return ids;
}

StreamId RangeStart(std::string_view word, ArgCursor& args) {
  if (!IsExclusive(word)) return CheckId(ParseStreamIdOrExtreme(word), args);
  return CheckNeighbour(CheckId(ParseStreamId(word.substr(1)), args).Next(), "start", args);
}

StreamId RangeEnd(std::string_view word, ArgCursor& args) {
  if (!IsExclusive(word)) return CheckId(ParseStreamIdOrExtreme(word, UINT64_MAX), args);
  return CheckNeighbour(CheckId(ParseStreamId(word.substr(1), UINT64_MAX), args).Previous(), "end", args);
}

void WriteId(StreamId id, ReplyWriter& reply) {
  std::array<char, 2 * kMaxIntegerChars + 1> text;
  char* end = std::to_chars(text.data(), text.data() + kMaxIntegerChars, id.ms).ptr;
  *end++ = '-';
  end = std::to_chars(end, end + kMaxIntegerChars, id.sequence).ptr;
  reply.Bulk({text.data(), end});
}

void WriteEntry(const encoding::StreamEntry& entry, ReplyWriter& reply) {
  reply.Array(2);
  WriteId(entry.id, reply);
  reply.Array(entry.string_count);
  for (std::string_view rest = entry.strings; !rest.empty();) reply.Bulk(encoding::TakeSized(rest));
}

Status WriteEntries(Stream& stream, RankRange range, ReplyWriter& reply, Direction direction) {
  reply.Array(range.count);
  const auto write = [&](const encoding::StreamEntry& entry) { WriteEntry(entry, reply); };
  return stream.Read(range, write, direction);
}

Status InvalidId() { return Status::Invalid("Invalid stream ID specified as stream command argument"); }

Status BadSubcommandSyntax(const ArgCursor& args) {
  return Status::Invalid(fmt::format("unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.",
                                     args.words()[1], absl::AsciiStrToUpper(std::string(args.words()[0]))));
}

Result<StreamGroup> RequireKeyAndGroup(Stream& stream, std::string_view key, std::string_view name,
                                       std::string_view suffix) {
  SCORIA_ASSIGN(std::optional<StreamGroup> group, StreamGroup::Find(stream, name));
  if (group) return std::move(*group);
  return Status(Error::kCoded, fmt::format("NOGROUP No such key '{}' or consumer group '{}'{}", UpToZeroByte(key),
                                           UpToZeroByte(name), suffix));
}

Result<StreamGroup> RequireGroup(Stream& stream, std::string_view key, std::string_view name) {
  SCORIA_ASSIGN(std::optional<StreamGroup> group, StreamGroup::Find(stream, name));
  if (group) return std::move(*group);
  return Status(Error::kCoded, fmt::format("NOGROUP No such consumer group '{}' for key name '{}'", UpToZeroByte(name),
                                           UpToZeroByte(key)));
}

}  // namespace scoria
