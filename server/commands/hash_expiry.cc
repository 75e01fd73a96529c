#include <absl/strings/ascii.h>

#include <optional>
#include <string>

#include "engine/types/hash.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/commands/hash_reply.h"
#include "server/commands/time_options.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

using DeadlineChange = Hash::DeadlineChange;

// What a reply says of one field, besides a time.
constexpr int64_t kMissing = -2;
constexpr int64_t kPersistent = -1;
constexpr int64_t kConditionFailed = 0;
constexpr int64_t kChanged = 1;
constexpr int64_t kDeleted = 2;

int64_t CodeOf(DeadlineChange change, int64_t if_unchanged) {
  if (change == DeadlineChange::kNoField) return kMissing;
  if (change == DeadlineChange::kUnchanged) return if_unchanged;
  return change == DeadlineChange::kChanged ? kChanged : kDeleted;
}

// A command gives one notification for all its fields. It either deletes them or changes their deadlines.
class DeadlineNews {
 public:
  // `event` is that of a changed deadline.
  DeadlineNews(Hash& hash, std::string_view event) : key_(hash.key()), event_(event) {}

  Result<DeadlineChange> Note(Result<DeadlineChange> change) {
    if (!change.ok()) return change;
    if (*change == DeadlineChange::kFieldDeleted) event_ = "hdel";
    has_news_ |= *change == DeadlineChange::kFieldDeleted || *change == DeadlineChange::kChanged;
    return change;
  }

  void Notify() {
    if (has_news_) key_.NotifyRemoval(kHashEvent, event_);
  }

 private:
  Key& key_;
  std::string_view event_;
  bool has_news_ = false;
};

// FIELDS count field [field ...], which ends the command.
Result<Args> ParseFields(ArgCursor& args, std::string_view bad_count = "Number of fields must be a positive integer") {
  if (!args.Take("fields")) return Status::Invalid("Mandatory argument FIELDS is missing or not at the right position");
  const auto count = static_cast<size_t>(args.IntegerIn(1, INT64_MAX, bad_count));
  SCORIA_TRY(args.status());
  if (count != args.remaining()) return Status::Invalid("The `numfields` parameter must match the number of arguments");
  return args.Rest();
}

DeadlineCondition TakeCondition(ArgCursor& args) {
  if (args.Take("nx")) return {.if_absent = true};
  if (args.Take("xx")) return {.if_present = true};
  if (args.Take("gt")) return {.if_later = true};
  return {.if_sooner = args.Take("lt")};
}

// HEXPIRE | HPEXPIRE | HEXPIREAT | HPEXPIREAT key amount [NX | XX | GT | LT] FIELDS count field [field ...]
template <TimeForm Form>
Status HExpire(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  SCORIA_ASSIGN(const int64_t deadline_ms, ParseFieldDeadline(args, txn, args.String(), Form));
  const DeadlineCondition condition = TakeCondition(args);
  SCORIA_ASSIGN(const Args fields, ParseFields(args, "Parameter `numFields` should be greater than 0"));
  reply.Array(fields.size());
  DeadlineNews news(hash, "hexpire");
  for (const std::string_view field : fields) {
    SCORIA_ASSIGN(const DeadlineChange change, news.Note(hash.ExpireAt(field, deadline_ms, condition)));
    reply.Integer(CodeOf(change, kConditionFailed));
  }
  news.Notify();
  return Status::Ok();
}

// HTTL | HPTTL | HEXPIRETIME | HPEXPIRETIME key FIELDS count field [field ...]
template <TimeForm Form>
Status ReadDeadlines(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  SCORIA_ASSIGN(const Args fields, ParseFields(args));
  reply.Array(fields.size());
  for (const std::string_view field : fields) {
    SCORIA_ASSIGN(const std::optional<int64_t> deadline_ms, hash.DeadlineOf(field));
    if (!deadline_ms) {
      reply.Integer(kMissing);
    } else {
      reply.Integer(*deadline_ms == kNoDeadline ? kPersistent : FromFieldDeadline(txn, *deadline_ms, Form));
    }
  }
  return Status::Ok();
}

// HPERSIST key FIELDS count field [field ...]
Status HPersist(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  SCORIA_ASSIGN(const Args fields, ParseFields(args));
  reply.Array(fields.size());
  DeadlineNews news(hash, "hpersist");
  for (const std::string_view field : fields) {
    SCORIA_ASSIGN(const DeadlineChange change, news.Note(hash.Persist(field)));
    reply.Integer(CodeOf(change, kPersistent));
  }
  news.Notify();
  return Status::Ok();
}

// HGETDEL key FIELDS count field [field ...]
Status HGetDel(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  SCORIA_ASSIGN(const Args fields, ParseFields(args));
  reply.Array(fields.size());
  const int64_t old_size = hash.size();
  for (const std::string_view field : fields) {
    SCORIA_TRY(ReplyWithField(hash, field, reply));
    SCORIA_TRY(hash.Erase(field));
  }
  if (hash.size() < old_size) hash.key().NotifyRemoval(kHashEvent, "hdel");
  return Status::Ok();
}

// HGETEX and HSETEX take their options in any order, before or after the fields.
struct ExSyntax {
  std::string_view bare_keyword;  // The one that stands in place of a time.
  size_t words_per_field;
  bool has_conditions;
};

constexpr ExSyntax kGetExSyntax{"persist", 1, false};
constexpr ExSyntax kSetExSyntax{"keepttl", 2, true};

struct ExOptions {
  Args fields;
  std::optional<int64_t> deadline_ms;
  bool has_bare_keyword = false;
  std::optional<bool> fields_must_exist;
};

Status TakeExFields(ArgCursor& args, const ExSyntax& syntax, ExOptions& options) {
  if (!options.fields.empty()) return Status::Invalid("FIELDS keyword specified multiple times");
  if (args.done()) return Error::kWrongArity;
  const size_t words = args.IntegerIn(1, INT32_MAX, "invalid number of fields") * syntax.words_per_field;
  SCORIA_TRY(args.status());
  if (words > args.remaining()) return Status::Invalid("wrong number of arguments");
  options.fields = args.Strings(words);
  return Status::Ok();
}

Status TakeExOption(ArgCursor& args, Transaction& txn, const ExSyntax& syntax, ExOptions& options) {
  if (args.Take("fields")) return TakeExFields(args, syntax, options);
  if (const std::optional<TimeForm> form = TakeTimeForm(args); form || args.Take(syntax.bare_keyword)) {
    if (options.deadline_ms || options.has_bare_keyword) {
      return Status::Invalid("Only one of EX, PX, EXAT, PXAT or " +
                             absl::AsciiStrToUpper(std::string(syntax.bare_keyword)) + " arguments can be specified");
    }
    options.has_bare_keyword = !form;
    if (!form) return Status::Ok();
    if (args.done()) return Status::Invalid("missing expire time");
    SCORIA_ASSIGN(options.deadline_ms, ParseFieldDeadline(args, txn, args.String(), *form));
    return Status::Ok();
  }
  const std::string_view word = args.String();
  if (!syntax.has_conditions || (!IsKeyword(word, "fxx") && !IsKeyword(word, "fnx"))) {
    return Status::Invalid("unknown argument: " + std::string(word.substr(0, word.find('\0'))));
  }
  if (options.fields_must_exist) return Status::Invalid("Only one of FXX or FNX arguments can be specified");
  options.fields_must_exist = IsKeyword(word, "fxx");
  return Status::Ok();
}

// The commands' arities leave no room for a valid request without FIELDS.
Result<ExOptions> ParseExOptions(ArgCursor& args, Transaction& txn, const ExSyntax& syntax) {
  ExOptions options;
  while (!args.done()) SCORIA_TRY(TakeExOption(args, txn, syntax, options));
  return options;
}

// HGETEX key [EX | PX | EXAT | PXAT amount | PERSIST] FIELDS count field [field ...]
Status HGetEx(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, args.String()));
  SCORIA_ASSIGN(const ExOptions options, ParseExOptions(args, txn, kGetExSyntax));
  reply.Array(options.fields.size());
  DeadlineNews news(hash, options.has_bare_keyword ? "hpersist" : "hexpire");
  for (const std::string_view field : options.fields) {
    SCORIA_TRY(ReplyWithField(hash, field, reply));
    if (options.deadline_ms) SCORIA_TRY(news.Note(hash.ExpireAt(field, *options.deadline_ms)));
    if (options.has_bare_keyword) SCORIA_TRY(news.Note(hash.Persist(field)));
  }
  news.Notify();
  return Status::Ok();
}

Result<bool> MeetsCondition(Hash& hash, const ExOptions& options) {
  if (!options.fields_must_exist) return true;
  for (size_t i = 0; i < options.fields.size(); i += 2) {
    SCORIA_ASSIGN(const std::optional<std::string_view> value, hash.Get(options.fields[i]));
    if (value.has_value() != *options.fields_must_exist) return false;
  }
  return true;
}

// HSETEX key [FNX | FXX] [EX | PX | EXAT | PXAT amount | KEEPTTL] FIELDS count field value [field value ...]
Status HSetEx(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  SCORIA_ASSIGN(const ExOptions options, ParseExOptions(args, txn, kSetExSyntax));
  SCORIA_ASSIGN(Hash hash, Hash::Open(txn, name));
  SCORIA_ASSIGN(const bool applies, MeetsCondition(hash, options));
  reply.Integer(applies ? 1 : 0);
  if (!applies) return Status::Ok();
  // A deadline that is about to be replaced need not be cleared first.
  const auto old_deadline =
      options.has_bare_keyword || options.deadline_ms ? Hash::OldDeadline::kKeep : Hash::OldDeadline::kClear;
  for (size_t i = 0; i < options.fields.size(); i += 2) {
    SCORIA_TRY(hash.Put(options.fields[i], options.fields[i + 1], old_deadline));
  }
  hash.key().Notify(kHashEvent, "hset");
  if (!options.deadline_ms) return Status::Ok();
  DeadlineNews news(hash, "hexpire");
  for (size_t i = 0; i < options.fields.size(); i += 2) {
    SCORIA_TRY(news.Note(hash.ExpireAt(options.fields[i], *options.deadline_ms)));
  }
  news.Notify();
  return Status::Ok();
}

constexpr Command kHashExpiryCommands[] = {
    {.name = "hexpire",
     .arity = -6,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HExpire<kSecondsFromNow>,
     .summary = "Makes fields of a hash expire after some seconds.",
     .cost = "O(log n) for each field given"},
    {.name = "hpexpire",
     .arity = -6,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HExpire<kMillisecondsFromNow>,
     .summary = "Makes fields of a hash expire after some milliseconds.",
     .cost = "O(log n) for each field given"},
    {.name = "hexpireat",
     .arity = -6,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HExpire<kUnixSeconds>,
     .summary = "Makes fields of a hash expire at a Unix time in seconds.",
     .cost = "O(log n) for each field given"},
    {.name = "hpexpireat",
     .arity = -6,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HExpire<kUnixMilliseconds>,
     .summary = "Makes fields of a hash expire at a Unix time in milliseconds.",
     .cost = "O(log n) for each field given"},
    {.name = "httl",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadlines<kSecondsFromNow>,
     .summary = "Tells how many seconds fields of a hash have left.",
     .cost = "O(1) for each field given"},
    {.name = "hpttl",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadlines<kMillisecondsFromNow>,
     .summary = "Tells how many milliseconds fields of a hash have left.",
     .cost = "O(1) for each field given"},
    {.name = "hexpiretime",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadlines<kUnixSeconds>,
     .summary = "Gives the deadlines of fields as Unix times in seconds.",
     .cost = "O(1) for each field given"},
    {.name = "hpexpiretime",
     .arity = -5,
     .flags = kReadOnly | kFast,
     .keys = KeyAt(1),
     .run = ReadDeadlines<kUnixMilliseconds>,
     .summary = "Gives the deadlines of fields as Unix times in milliseconds.",
     .cost = "O(1) for each field given"},
    {.name = "hpersist",
     .arity = -5,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = HPersist,
     .summary = "Removes the deadlines of fields of a hash.",
     .cost = "O(log n) for each field given"},
    {.name = "hgetex",
     .arity = -5,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = HGetEx,
     .summary = "Reads fields of a hash, and sets or removes their deadlines.",
     .cost = "O(log n) for each field given"},
    {.name = "hsetex",
     .arity = -6,
     .flags = kWrite | kDenyOom | kFast,
     .keys = KeyAt(1),
     .run = HSetEx,
     .summary = "Stores fields with a deadline, optionally only if all or none of them exist.",
     .cost = "O(log n) for each field given"},
    {.name = "hgetdel",
     .arity = -5,
     .flags = kWrite | kFast,
     .keys = KeyAt(1),
     .run = HGetDel,
     .summary = "Reads fields of a hash and removes them.",
     .cost = "O(1) for each field given, or O(log n) if it has a deadline"},
};

}  // namespace

std::span<const Command> HashExpiryCommands() { return kHashExpiryCommands; }

}  // namespace scoria
