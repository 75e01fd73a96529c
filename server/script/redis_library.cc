// The `redis` table.

#include "engine/base/log.h"
#include "engine/txn/transaction.h"
#include "server/config/version.h"
#include "server/resp/reply_writer.h"
#include "server/script/libraries.h"
#include "server/script/script_host.h"

namespace scoria {
namespace {

constexpr size_t kKeptReplyBytes = 64 << 10;
constexpr size_t kMaxLogBytes = 1024;
constexpr int kReplicateToAll = 3;

int Raise(lua_State* lua, std::string_view message) {
  PushError(lua, "ERR " + std::string(message));
  return lua_error(lua);
}

int Return(lua_State* lua, std::string_view error_message) {
  PushError(lua, "ERR " + std::string(error_message));
  return 1;
}

// Turns the arguments into the interpreter's `words`.
Status ReadWords(lua_State* lua, Interpreter& interpreter) {
  const int count = lua_gettop(lua);
  if (count == 0) return {Error::kCoded, "ERR Please specify at least one argument for this redis lib call"};
  interpreter.words.clear();
  interpreter.numbers.clear();
  interpreter.numbers.reserve(count);
  for (int index = 1; index <= count; ++index) {
    const int type = lua_type(lua, index);
    if (type == LUA_TSTRING) {
      interpreter.words.push_back(StringAt(lua, index));
    } else if (type == LUA_TNUMBER) {
      // Adding zero turns -0 into 0.
      interpreter.words.push_back(interpreter.numbers.emplace_back(lua_tonumber(lua, index) + 0.0).view());
    } else {
      return {Error::kCoded, "ERR Lua redis lib command arguments must be strings or integers"};
    }
  }
  return Status::Ok();
}

// Pushes the reply, and returns whether it is no error.
bool CallCommand(lua_State* lua) {
  Interpreter& interpreter = Interpreter::Of(lua);
  const ScriptRun& run = interpreter.run();
  interpreter.Spend(lua, kWorkForElement * lua_gettop(lua));
  struct Buffer {
    std::string& bytes;
    ~Buffer() { bytes.capacity() > kKeptReplyBytes ? std::string().swap(bytes) : bytes.clear(); }
  } const buffer{interpreter.reply};

  Status status = ReadWords(lua, interpreter);
  if (status.ok()) {
    ReplyWriter reply(buffer.bytes, run.protocol);
    reply.LimitTo(std::min<size_t>(interpreter.max_bytes() / 4, INT32_MAX));
    status = run.host->Run(interpreter.words, run.is_read_only, reply);
    if (status.ok()) status = reply.status();
  }
  if (status.is_refusal()) {
    PushError(lua, status.message());
    return false;
  }
  interpreter.Require(lua, status);
  // One command may take long, and counts for little here.
  if (run.entry != nullptr) interpreter.Require(lua, run.entry->Check());
  std::string_view resp = buffer.bytes;
  PushReply(lua, resp);
  return buffer.bytes[0] != '-';
}

int Call(lua_State* lua) { return CallCommand(lua) ? 1 : lua_error(lua); }

int CallAndReturnErrors(lua_State* lua) {
  CallCommand(lua);
  return 1;
}

int CheckPermission(lua_State* lua) {
  Interpreter& interpreter = Interpreter::Of(lua);
  const Status status = ReadWords(lua, interpreter);
  const Result<bool> is_permitted = status.ok() ? interpreter.run().host->IsPermitted(interpreter.words) : status;
  if (!is_permitted.ok()) {
    PushError(lua, is_permitted.status().message());
    return lua_error(lua);
  }
  lua_pushboolean(lua, *is_permitted);
  return 1;
}

int SetProtocol(lua_State* lua) {
  if (lua_gettop(lua) != 1) return Raise(lua, "redis.setresp() requires one argument.");
  const int64_t protocol = ToInteger(lua_tonumber(lua, 1));
  if (protocol != 2 && protocol != 3) return Raise(lua, "RESP version must be 2 or 3.");
  Interpreter::Of(lua).run().protocol = static_cast<int>(protocol);
  return 0;
}

int Sha1Hex(lua_State* lua) {
  if (lua_gettop(lua) != 1) return Raise(lua, "wrong number of arguments");
  const std::string_view bytes = StringAt(lua, 1);
  Spend(lua, 16 * kWorkForElement + 2 * bytes.size());
  PushString(lua, ViewOf(ShaOf(bytes)));
  return 1;
}

bool HasOneString(lua_State* lua) { return lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TSTRING; }

int ErrorReply(lua_State* lua) {
  if (!HasOneString(lua)) return Return(lua, "wrong number or type of arguments");
  const std::string_view text = CStringAt(lua, 1);
  PushError(lua, text.substr(text.starts_with('-') ? 1 : 0));
  return 1;
}

int StatusReply(lua_State* lua) {
  if (!HasOneString(lua)) return Return(lua, "wrong number or type of arguments");
  lua_createtable(lua, 0, 1);
  lua_insert(lua, 1);
  lua_setfield(lua, 1, "ok");
  return 1;
}

// Every write is journaled, so it only checks its argument.
int SetReplication(lua_State* lua) {
  if (lua_gettop(lua) != 1) return Raise(lua, "redis.set_repl() requires one argument.");
  if ((ToInteger(lua_tonumber(lua, 1)) & ~int64_t{kReplicateToAll}) != 0)
    return Raise(lua, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  return 0;
}

// The line is written at commit, so only the last attempt writes it.
int WriteLog(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count < 2) return Raise(lua, "redis.log() requires two arguments or more.");
  if (!lua_isnumber(lua, 1)) return Raise(lua, "First argument must be a number (log level).");
  const int64_t level = ToInteger(lua_tonumber(lua, 1));
  if (level < 0 || level > static_cast<int>(LogLevel::kWarning)) return Raise(lua, "Invalid log level.");
  Interpreter& interpreter = Interpreter::Of(lua);
  const ScriptRun& run = interpreter.run();
  if (!IsLogged(static_cast<LogLevel>(level))) return 0;
  if (run.registration != nullptr && !run.registration->wanted.empty()) return 0;
  std::string line = "Script:";
  for (int index = 2; index <= count && line.size() < kMaxLogBytes; ++index) {
    if (!lua_isstring(lua, index)) continue;
    line += ' ';
    line += StringAt(lua, index).substr(0, kMaxLogBytes - line.size());
  }
  interpreter.Spend(lua, 256 * kWorkForElement);
  interpreter.Require(lua, run.txn.Emit({kLogEvent, static_cast<int>(level), {}, std::move(line)}));
  return 0;
}

template <bool Value>
int Always(lua_State* lua) {
  lua_pushboolean(lua, Value);
  return 1;
}

// redis.register_function.

// Where its arguments are on the stack, or 0 for one that was not given.
struct FunctionArguments {
  int name = 0;
  int callback = 0;
  int description = 0;
  uint32_t flags = 0;
};

uint32_t ReadFlags(lua_State* lua) {
  if (!lua_istable(lua, -1))
    Raise(lua, "flags argument to redis.register_function must be a table representing function flags");
  uint32_t flags = 0;
  for (int position = 1; lua_rawgeti(lua, -1, position), !lua_isnil(lua, -1); ++position) {
    Spend(lua, kWorkForElement);
    const uint32_t flag = ScriptFlagNamed(FoldCase(StringAt(lua, -1).substr(0, 32)));
    if (flag == 0) Raise(lua, "unknown flag given");
    flags |= flag;
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return flags;
}

FunctionArguments ReadNamedArguments(lua_State* lua) {
  if (!lua_istable(lua, 1)) {
    Raise(lua,
          "calling redis.register_function with a single argument is only applicable to Lua table (representing named "
          "arguments).");
  }
  FunctionArguments arguments;
  const auto keep = [lua](int index, bool has_type, const std::string& name, const char* type) {
    if (!has_type) Raise(lua, name + " argument given to redis.register_function must be a " + type);
    lua_pushvalue(lua, -1);
    lua_replace(lua, index);
    return index;
  };
  lua_settop(lua, 4);
  for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
    if (!lua_isstring(lua, -2)) Raise(lua, "named argument key given to redis.register_function is not a string");
    const std::string key = FoldCase(StringAt(lua, -2).substr(0, 32));
    if (key == "function_name") {
      arguments.name = keep(2, lua_isstring(lua, -1), key, "string");
    } else if (key == "callback") {
      arguments.callback = keep(3, lua_isfunction(lua, -1), key, "function");
    } else if (key == "description") {
      arguments.description = keep(4, lua_isstring(lua, -1), key, "string");
    } else if (key == "flags") {
      arguments.flags = ReadFlags(lua);
    } else {
      Raise(lua, "unknown argument given to redis.register_function");
    }
  }
  if (arguments.name == 0) Raise(lua, "redis.register_function must get a function name argument");
  if (arguments.callback == 0) Raise(lua, "redis.register_function must get a callback argument");
  return arguments;
}

FunctionArguments ReadFunctionArguments(lua_State* lua) {
  if (lua_gettop(lua) == 1) return ReadNamedArguments(lua);
  if (lua_gettop(lua) != 2) Raise(lua, "wrong number of arguments to redis.register_function");
  if (!lua_isstring(lua, 1)) Raise(lua, "first argument to redis.register_function must be a string");
  if (!lua_isfunction(lua, 2)) Raise(lua, "second argument to redis.register_function must be a function");
  return {.name = 1, .callback = 2};
}

int RegisterFunction(lua_State* lua) {
  Interpreter& interpreter = Interpreter::Of(lua);
  Registration* registration = interpreter.run().registration;
  if (registration == nullptr) return Raise(lua, "redis.register_function can only be called on FUNCTION LOAD command");
  const FunctionArguments arguments = ReadFunctionArguments(lua);
  const std::string_view name = StringAt(lua, arguments.name);
  if (!registration->wanted.empty()) {
    if (name != registration->wanted) return 0;
    lua_pushvalue(lua, arguments.callback);
    lua_rawseti(lua, LUA_REGISTRYINDEX, Interpreter::kCallback);
    return 0;
  }

  std::optional<std::string_view> description;
  if (arguments.description != 0) description = StringAt(lua, arguments.description);
  const size_t bytes = 2 * (sizeof(encoding::FunctionInfo) + name.size()) + description.value_or("").size();
  interpreter.Spend(lua, 4 * bytes);
  if ((registration->bytes += bytes) > interpreter.run().txn.StagingRoom())
    interpreter.Require(lua, LibrariesTooLarge());
  if (const Status status = CheckFunctionName(name); !status.ok()) return Raise(lua, status.message());
  if (!registration->folded_names.insert(FoldCase(name)).second)
    return Raise(lua, "Function already exists in the library");
  registration->functions.push_back({std::string(name), arguments.flags, std::optional<std::string>(description)});
  return 0;
}

constexpr luaL_Reg kFunctions[] = {{"call", Call},
                                   {"pcall", CallAndReturnErrors},
                                   {"acl_check_cmd", CheckPermission},
                                   {"setresp", SetProtocol},
                                   {"sha1hex", Sha1Hex},
                                   {"error_reply", ErrorReply},
                                   {"status_reply", StatusReply},
                                   {"set_repl", SetReplication},
                                   {nullptr, nullptr}};
// The last two are for a debugger, and do what they do on Redis when none is attached.
constexpr luaL_Reg kEvalFunctions[] = {{"replicate_commands", Always<true>},
                                       {"breakpoint", Always<false>},
                                       {"debug", [](lua_State* /*lua*/) { return 0; }},
                                       {nullptr, nullptr}};

void SetInteger(lua_State* lua, const char* name, int value) {
  lua_pushinteger(lua, value);
  lua_setfield(lua, -2, name);
}

void PushCommonPart(lua_State* lua) {
  lua_newtable(lua);
  lua_pushcfunction(lua, WriteLog);
  lua_setfield(lua, -2, "log");
  SetInteger(lua, "LOG_DEBUG", static_cast<int>(LogLevel::kDebug));
  SetInteger(lua, "LOG_VERBOSE", static_cast<int>(LogLevel::kVerbose));
  SetInteger(lua, "LOG_NOTICE", static_cast<int>(LogLevel::kNotice));
  SetInteger(lua, "LOG_WARNING", static_cast<int>(LogLevel::kWarning));
  SetInteger(lua, "REDIS_VERSION_NUM", kRedisVersionNumber);
  PushString(lua, kRedisVersion);
  lua_setfield(lua, -2, "REDIS_VERSION");
}

}  // namespace

void OpenRedis(lua_State* lua, ScriptKind kind) {
  PushCommonPart(lua);
  luaL_register(lua, nullptr, kFunctions);
  if (kind == ScriptKind::kEval) luaL_register(lua, nullptr, kEvalFunctions);
  SetInteger(lua, "REPL_NONE", 0);
  SetInteger(lua, "REPL_AOF", 1);
  SetInteger(lua, "REPL_SLAVE", 2);
  SetInteger(lua, "REPL_REPLICA", 2);
  SetInteger(lua, "REPL_ALL", kReplicateToAll);
}

void OpenRedisForLoading(lua_State* lua) {
  PushCommonPart(lua);
  lua_pushcfunction(lua, RegisterFunction);
  lua_setfield(lua, -2, "register_function");
}

}  // namespace scoria
