#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/error_text.h"
#include "server/command/permissions.h"
#include "server/commands/control_commands.h"
#include "server/commands/script_call.h"
#include "server/dispatch/dispatch.h"

namespace scoria {
namespace {

constexpr size_t kMaxKeysOpenedFirst = 32;

Status ScriptError(std::string_view message) { return {Error::kCoded, "ERR " + std::string(message)}; }

// Null if a script may run the command.
const char* ObjectionTo(const Command* command, Args words, bool is_read_only) {
  if (command == nullptr) return "Unknown Redis command called from script";
  if (!AcceptsWordCount(*command, words.size())) return "Wrong number of args calling Redis command from script";
  if ((command->flags & kNoScript) != 0) return "This Redis command is not allowed from script";
  return is_read_only && HasEffects(*command) ? "Write commands are not allowed from read-only scripts." : nullptr;
}

}  // namespace

Result<Invocation> ScriptCall::Prepare(Args request, int64_t key_count, bool is_read_only) {
  const Args rest = request.subspan(3);
  if (key_count > std::ssize(rest)) return Status::Invalid("Number of keys can't be greater than number of args");
  if (key_count < 0) return Status::Invalid("Number of keys can't be negative");
  const Args keys = rest.first(key_count);
  Transaction& txn = call_.txn();
  // To find a key busy or cold costs far less now than in the middle of the script.
  if (txn.pace() == Pace::kLoop && keys.size() <= kMaxKeysOpenedFirst) {
    for (const std::string_view key : keys) SCORIA_TRY(txn.Open(key));
  }
  return Invocation{txn, *this, request, keys, rest.subspan(key_count), is_read_only};
}

Status ScriptCall::Run(Words words, bool is_read_only, ReplyWriter& reply) {
  const Command* command = call_.server().commands.Resolve(words);
  if (const char* objection = ObjectionTo(command, words, is_read_only)) [[unlikely]] {
    Status refusal = ScriptError(objection);
    call_.ledger().RejectNested(command, refusal.message());
    return refusal;
  }
  Status status = call_.Run(*command, words, reply);
  if (status.is_refusal()) return {Error::kCoded, ErrorText(status, command->name)};
  return status;
}

Result<bool> ScriptCall::IsPermitted(Words words) {
  const Command* command = call_.server().commands.Resolve(words);
  if (command == nullptr) return ScriptError("Invalid command passed to redis.acl_check_cmd()");
  if (!AcceptsWordCount(*command, words.size())) return ScriptError("Wrong number of args for redis.acl_check_cmd()");
  return scoria::IsPermitted(*command, words, call_.session());
}

bool TakeFlushMode(ArgCursor& args) {
  if (!args.Take("sync")) args.Take("async");
  return args.done();
}

namespace {

Result<Sha> HashSource(std::string_view source, Transaction& txn) {
  SCORIA_TRY(txn.Spend(source.size()));
  return ShaOf(source);
}

// EVAL script numkeys [key ...] [arg ...]
// EVALSHA sha1 numkeys [key ...] [arg ...]
template <bool IsBySha, bool IsReadOnly>
Status Eval(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const std::string_view script = args.String();
  std::optional<Sha> sha;
  if constexpr (IsBySha) {
    sha = ParseSha(script);
  } else {
    SCORIA_ASSIGN(sha, HashSource(script, call.txn()));
  }
  if (!sha) return NoScript();
  const int64_t key_count = args.Integer();
  SCORIA_TRY(args.status());
  ScriptCall host(call);
  SCORIA_ASSIGN(const Invocation invocation, host.Prepare(args.words(), key_count, IsReadOnly));
  return call.server().scripting->Eval(*sha, IsBySha ? std::nullopt : std::optional(script), invocation, reply);
}

// SCRIPT LOAD script
Status ScriptLoad(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const std::string_view source = args.String();
  SCORIA_ASSIGN(const Sha sha, HashSource(source, call.txn()));
  SCORIA_TRY(call.server().scripting->Load(sha, source, call.txn()));
  reply.Bulk(ViewOf(sha));
  return Status::Ok();
}

// SCRIPT EXISTS sha1 [sha1 ...]
Status ScriptExists(ArgCursor& args, Call& call, ReplyWriter& reply) {
  SCORIA_TRY(call.txn().Spend(256 * args.remaining()));
  reply.Array(args.remaining());
  for (const std::string_view word : args.Rest()) {
    const std::optional<Sha> sha = ParseSha(word);
    reply.Integer(sha && call.server().scripting->scripts().Find(*sha) ? 1 : 0);
  }
  return Status::Ok();
}

// SCRIPT FLUSH [ASYNC | SYNC]
Status ScriptFlush(ArgCursor& args, Call& call, ReplyWriter& reply) {
  if (!TakeFlushMode(args)) return Status::Invalid("SCRIPT FLUSH only support SYNC|ASYNC option");
  SCORIA_TRY(call.txn().RequireWorker());
  call.server().scripting->scripts().Clear();
  call.server().scripting->DropInterpreters(ScriptKind::kEval);
  reply.Ok();
  return Status::Ok();
}

// SCRIPT KILL
Status ScriptKill(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  SCORIA_TRY(context.server.scripting->running().Kill(ScriptKind::kEval));
  reply.Ok();
  return Status::Ok();
}

// SCRIPT DEBUG YES | SYNC | NO
Status ScriptDebug(ArgCursor& args, ControlContext& /*context*/, ReplyWriter& reply) {
  if (args.Take("yes") || args.Take("sync")) return Status::Invalid("Scoria has no Lua debugger");
  if (!args.Take("no")) return Status::Invalid("Use SCRIPT DEBUG YES/SYNC/NO");
  reply.Ok();
  return Status::Ok();
}

constexpr std::string_view kScriptCost = "That of the script";

constexpr Command kEvalCommands[] = {
    {.name = "eval",
     .arity = -3,
     .flags = kRunsScript,
     .keys = KeysCountedAt(2),
     .call = Eval<false, false>,
     .summary = "Runs a Lua script as one transaction.",
     .cost = kScriptCost,
     .difference = "It delays only those who need its keys. A memory limit or a kill undoes all that it wrote."},
    {.name = "evalsha",
     .arity = -3,
     .flags = kRunsScript,
     .keys = KeysCountedAt(2),
     .call = Eval<true, false>,
     .summary = "Runs a cached script, named by its SHA-1.",
     .cost = kScriptCost},
    {.name = "eval_ro",
     .arity = -3,
     .flags = kRunsScript | kReadOnly,
     .keys = KeysCountedAt(2),
     .call = Eval<false, true>,
     .summary = "Runs a Lua script that may not write.",
     .cost = kScriptCost},
    {.name = "evalsha_ro",
     .arity = -3,
     .flags = kRunsScript | kReadOnly,
     .keys = KeysCountedAt(2),
     .call = Eval<true, true>,
     .summary = "Runs a cached script, which may not write.",
     .cost = kScriptCost},
    {.name = "script", .arity = -2, .summary = "Manages Lua scripts.", .cost = "That of the subcommand"},
    {.name = "script|load",
     .arity = 3,
     .flags = kNoScript | kStale,
     .call = ScriptLoad,
     .summary = "Caches a script until the next flush or restart, and gives its SHA-1.",
     .cost = "O(n) for n bytes",
     .difference = "The cache holds a sixteenth of `maxmemory` at most."},
    {.name = "script|exists",
     .arity = -3,
     .flags = kNoScript,
     .call = ScriptExists,
     .summary = "Tells for each SHA-1 whether its script is cached.",
     .cost = "O(log n) for each, among n scripts"},
    {.name = "script|flush",
     .arity = -2,
     .flags = kNoScript,
     .call = ScriptFlush,
     .summary = "Empties the script cache.",
     .cost = "O(n) for n scripts"},
    {.name = "script|kill",
     .arity = 2,
     .flags = kNoScript | kAllowBusy,
     .control = ScriptKill,
     .summary = "Stops the scripts that have run for 100 ms or are busy.",
     .cost = "O(1)",
     .difference = "It also stops a script that has written, and undoes the writes."},
    {.name = "script|debug",
     .arity = 3,
     .flags = kNoScript,
     .control = ScriptDebug,
     .summary = "Accepts NO.",
     .cost = "O(1)",
     .difference = "There is no debugger, so YES and SYNC are refused."},
    HelpCommand("script|help"),
};

}  // namespace

std::span<const Command> EvalCommands() { return kEvalCommands; }

}  // namespace scoria
