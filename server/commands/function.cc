#include <bit>
#include <deque>

#include "encoding/rdb/payload.h"
#include "encoding/rdb/reader.h"
#include "encoding/rdb/writer.h"
#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/commands/control_commands.h"
#include "server/commands/script_call.h"
#include "server/config/glob.h"
#include "server/script/function_store.h"

namespace scoria {
namespace {

// In a payload, each library's source follows this byte. Release candidates of Redis 7.0 wrote the other.
constexpr uint8_t kLibraryOpcode = 245;
constexpr uint8_t kDraftLibraryOpcode = 246;

Result<FunctionStore> OpenStore(Call& call) { return FunctionStore::Open(call.txn(), *call.server().scripting); }

// Inside EXEC the libraries stay locked, since other commands may change them or come after.
Result<CachedFunction> FindFunction(Call& call, const std::string& name) {
  if (!call.is_nested()) return FunctionStore::FindWithoutLock(call.txn(), *call.server().scripting, name);
  SCORIA_ASSIGN(FunctionStore store, OpenStore(call));
  return store.Find(name);
}

// FCALL function numkeys [key ...] [arg ...]
template <bool IsReadOnly>
Status FCall(ArgCursor& args, Call& call, ReplyWriter& reply) {
  Scripting& scripting = *call.server().scripting;
  SCORIA_TRY(call.txn().Spend(args.words()[1].size()));
  const std::string name = FoldCase(args.String());
  const uint64_t generation = scripting.functions().generation();
  SCORIA_ASSIGN(const CachedFunction function, FindFunction(call, name));
  const int64_t key_count = args.IntegerIn(INT64_MIN, INT64_MAX, "Bad number of keys provided");
  SCORIA_TRY(args.status());
  ScriptCall host(call);
  SCORIA_ASSIGN(const Invocation invocation, host.Prepare(args.words(), key_count, IsReadOnly));
  Status status = scripting.CallFunction(function, invocation, reply);
  if (scripting.functions().generation() == generation || !(status.ok() || status.is_refusal())) return status;

  // If the function was replaced while it ran, it may have seen what was written after that.
  const Result<CachedFunction> current = FindFunction(call, name);
  if (current.ok() && current->library->sha == function.library->sha) return status;
  return current.ok() || current.status().is_refusal() ? Error::kRestart : current.status();
}

// FUNCTION LOAD [REPLACE] code
Status FunctionLoad(ArgCursor& args, Call& call, ReplyWriter& reply) {
  FunctionStore::Policy policy = FunctionStore::Policy::kAdd;
  for (; args.remaining() > 1; policy = FunctionStore::Policy::kReplace) {
    if (!args.Take("replace")) return Status::Invalid("Unknown option given: " + std::string(args.String()));
  }
  SCORIA_ASSIGN(const Scripting::CheckedLibrary library,
                call.server().scripting->CheckLibrary(args.String(), call.txn()));
  SCORIA_ASSIGN(FunctionStore store, OpenStore(call));
  SCORIA_TRY(store.Install({&library, 1}, policy));
  reply.Bulk(library.name);
  return Status::Ok();
}

// FUNCTION DELETE library
Status FunctionDelete(ArgCursor& args, Call& call, ReplyWriter& reply) {
  SCORIA_ASSIGN(FunctionStore store, OpenStore(call));
  SCORIA_ASSIGN(const bool existed, store.Delete(args.String()));
  if (!existed) return Status::Invalid("Library not found");
  reply.Ok();
  return Status::Ok();
}

// FUNCTION FLUSH [ASYNC | SYNC]
Status FunctionFlush(ArgCursor& args, Call& call, ReplyWriter& reply) {
  if (args.remaining() > 1) return UnknownSubcommandOrArity(args.words());
  if (!TakeFlushMode(args)) return Status::Invalid("FUNCTION FLUSH only supports SYNC|ASYNC option");
  SCORIA_TRY(call.txn().RequireWorker());
  SCORIA_ASSIGN(FunctionStore store, OpenStore(call));
  store.Flush();
  call.server().scripting->DropInterpreters(ScriptKind::kFunction);
  reply.Ok();
  return Status::Ok();
}

void DescribeFunction(const encoding::FunctionInfo& function, ReplyWriter& reply) {
  reply.Map(3);
  reply.Bulk("name");
  reply.Bulk(function.name);
  reply.Bulk("description");
  function.description ? reply.Bulk(*function.description) : reply.Null();
  reply.Bulk("flags");
  reply.Set(std::popcount(function.flags % (1U << kScriptFlagNames.size())));
  for (const std::string_view name : kScriptFlagNames) {
    if ((function.flags & ScriptFlagNamed(name)) != 0) reply.Simple(name);
  }
}

// FUNCTION LIST [LIBRARYNAME pattern] [WITHCODE]
Status FunctionList(ArgCursor& args, Call& call, ReplyWriter& reply) {
  bool with_code = false;
  std::optional<std::string_view> pattern;
  while (!args.done()) {
    if (!with_code && args.Take("withcode")) {
      with_code = true;
    } else if (!pattern && args.Take("libraryname")) {
      if (args.done()) return Status::Invalid("library name argument was not given");
      pattern = args.String();
    } else {
      return Status::Invalid("Unknown argument " + std::string(args.String()));
    }
  }
  SCORIA_ASSIGN(FunctionStore store, OpenStore(call));
  const uint64_t mark = reply.Mark();
  uint64_t count = 0;
  SCORIA_TRY(store.ForEach([&](std::string_view name, const encoding::FunctionLibrary& library) -> Status {
    SCORIA_TRY(call.txn().Spend(name.size() * pattern.value_or("").size() + 256 * library.functions.size()));
    if (pattern && !GlobMatch(*pattern, name, /*ignore_case=*/true)) return Status::Ok();
    ++count;
    reply.Map(with_code ? 4 : 3);
    reply.Bulk("library_name");
    reply.Bulk(name);
    reply.Bulk("engine");
    reply.Bulk("LUA");
    reply.Bulk("functions");
    reply.Array(library.functions.size());
    for (const encoding::FunctionInfo& function : library.functions) DescribeFunction(function, reply);
    if (with_code) {
      reply.Bulk("library_code");
      reply.Bulk(library.source);
    }
    return Status::Ok();
  }));
  reply.InsertAt(mark, [count](ReplyWriter& head) { head.Array(count); });
  return Status::Ok();
}

// FUNCTION STATS
Status FunctionStats(ArgCursor& /*args*/, Call& call, ReplyWriter& reply) {
  const RunningScripts& running = call.server().scripting->running();
  const std::optional<RunningScripts::Report> oldest = running.OldestFunction();
  if (!oldest) SCORIA_TRY(running.CheckNoneBusy());
  SCORIA_ASSIGN(const FunctionStore store, OpenStore(call));
  reply.Map(2);
  reply.Bulk("running_script");
  if (oldest) {
    reply.Map(3);
    reply.Bulk("name");
    reply.Bulk(oldest->request[1]);
    reply.Bulk("command");
    reply.Array(oldest->request.size());
    for (const std::string& word : oldest->request) reply.Bulk(word);
    reply.Bulk("duration_ms");
    reply.Integer(oldest->age_ms);
  } else {
    reply.Null();
  }
  reply.Bulk("engines");
  reply.Map(1);
  reply.Bulk("LUA");
  reply.Map(2);
  reply.Bulk("libraries_count");
  reply.Integer(store.library_count());
  reply.Bulk("functions_count");
  reply.Integer(store.function_count());
  return Status::Ok();
}

// FUNCTION KILL
Status FunctionKill(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  SCORIA_TRY(context.server.scripting->running().Kill(ScriptKind::kFunction));
  reply.Ok();
  return Status::Ok();
}

// FUNCTION DUMP
Status FunctionDump(ArgCursor& /*args*/, Call& call, ReplyWriter& reply) {
  SCORIA_ASSIGN(FunctionStore store, OpenStore(call));
  const uint64_t mark = reply.Mark();
  rdb::Writer out([&reply](std::string_view bytes) {
    reply.BulkPiece(bytes);
    return true;
  });
  SCORIA_TRY(store.ForEach([&](std::string_view /*name*/, const encoding::FunctionLibrary& library) -> Status {
    SCORIA_TRY(call.txn().Spend(8 * library.source.size()));
    out.Byte(kLibraryOpcode);
    out.String(library.source);
    return Status::Ok();
  }));
  rdb::SealPayload(out);
  const uint64_t size = reply.Mark() - mark;
  reply.InsertAt(mark, [size](ReplyWriter& head) { head.BeginBulk(size); });
  reply.EndBulk();
  return Status::Ok();
}

Result<std::deque<std::string>> ReadSources(std::string_view payload, size_t room) {
  const std::optional<std::string_view> body = rdb::UnsealPayload(payload);
  if (!body) return Status::Invalid("DUMP payload version or checksum are wrong");
  std::deque<std::string> sources;
  for (rdb::Reader in(*body, room); !in.AtEnd();) {
    const uint8_t opcode = in.Byte();
    if (opcode == kDraftLibraryOpcode) return Status::Invalid("Pre-GA function format not supported");
    if (opcode != kLibraryOpcode) return Status::Invalid("given type is not a function");
    const size_t bytes = sizeof(Scripting::CheckedLibrary) + in.String(sources.emplace_back()).size();
    if (in.fault() == rdb::Reader::Fault::kTooLarge || bytes > room) return LibrariesTooLarge();
    if (!in.ok()) return Status::Invalid("Failed loading library payload");
    room -= bytes;
  }
  return sources;
}

// FUNCTION RESTORE payload [FLUSH | APPEND | REPLACE]
Status FunctionRestore(ArgCursor& args, Call& call, ReplyWriter& reply) {
  if (args.remaining() > 2) return UnknownSubcommandOrArity(args.words());
  const std::string_view payload = args.String();
  const FunctionStore::Policy policy = args.Take("flush")     ? FunctionStore::Policy::kFlush
                                       : args.Take("replace") ? FunctionStore::Policy::kReplace
                                                              : FunctionStore::Policy::kAppend;
  if (!args.done() && !args.Take("append"))
    return Status::Invalid("Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
  Transaction& txn = call.txn();
  SCORIA_TRY(txn.RequireWorker());
  SCORIA_ASSIGN(const std::deque<std::string> sources, ReadSources(payload, txn.StagingRoom()));
  std::vector<Scripting::CheckedLibrary> libraries;
  size_t bytes = 0;
  for (const std::string& source : sources) {
    SCORIA_ASSIGN(libraries.emplace_back(), call.server().scripting->CheckLibrary(source, txn));
    if ((bytes += libraries.back().bytes) > txn.StagingRoom()) return LibrariesTooLarge();
  }
  SCORIA_ASSIGN(FunctionStore store, OpenStore(call));
  SCORIA_TRY(store.Install(libraries, policy));
  reply.Ok();
  return Status::Ok();
}

constexpr Command kFunctionCommands[] = {
    {.name = "fcall",
     .arity = -3,
     .flags = kRunsScript,
     .keys = KeysCountedAt(2),
     .call = FCall<false>,
     .summary = "Runs a function as one transaction.",
     .cost = "That of the function and of its library's top level",
     .difference = "A library's local variables start afresh at each call. Otherwise as EVAL."},
    {.name = "fcall_ro",
     .arity = -3,
     .flags = kRunsScript | kReadOnly,
     .keys = KeysCountedAt(2),
     .call = FCall<true>,
     .summary = "Runs a function that has the flag no-writes.",
     .cost = "That of the function and of its library's top level"},
    {.name = "function",
     .arity = -2,
     .summary = "Manages libraries of Lua functions.",
     .cost = "That of the subcommand"},
    {.name = "function|load",
     .arity = -3,
     .flags = kWrite | kDenyOom | kNoScript,
     .call = FunctionLoad,
     .summary = "Stores a library, and gives its name.",
     .cost = "O(n) for n bytes, and that of the library's top level"},
    {.name = "function|delete",
     .arity = 3,
     .flags = kWrite | kNoScript,
     .call = FunctionDelete,
     .summary = "Deletes a library with its functions.",
     .cost = "O(n) for its n functions"},
    {.name = "function|flush",
     .arity = -2,
     .flags = kWrite | kNoScript,
     .call = FunctionFlush,
     .summary = "Deletes all libraries.",
     .cost = "O(n) for n cached functions"},
    {.name = "function|list",
     .arity = -2,
     .flags = kNoScript,
     .call = FunctionList,
     .summary = "Describes the libraries and their functions.",
     .cost = "O(n) for n bytes of libraries"},
    {.name = "function|stats",
     .arity = 2,
     .flags = kNoScript | kAllowBusy,
     .call = FunctionStats,
     .summary = "Counts the libraries and functions, and shows the call that has run longest.",
     .cost = "O(1)"},
    {.name = "function|kill",
     .arity = 2,
     .flags = kNoScript | kAllowBusy,
     .control = FunctionKill,
     .summary = "Stops the functions that have run for 100 ms or are busy.",
     .cost = "O(1)",
     .difference = "It also stops a function that has written, and undoes the writes."},
    {.name = "function|dump",
     .arity = 2,
     .flags = kNoScript,
     .call = FunctionDump,
     .summary = "Gives all libraries, in Redis's format.",
     .cost = "O(n) for n bytes of libraries"},
    {.name = "function|restore",
     .arity = -3,
     .flags = kWrite | kDenyOom | kNoScript,
     .call = FunctionRestore,
     .summary = "Stores the libraries that FUNCTION DUMP gave, all or none.",
     .cost = "That of loading each"},
    HelpCommand("function|help"),
};

}  // namespace

std::span<const Command> FunctionCommands() { return kFunctionCommands; }

}  // namespace scoria
