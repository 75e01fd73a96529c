#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "encoding/values/function_library.h"
#include "server/script/interpreter.h"

// What scripts can call.
namespace scoria {

class ReplyWriter;

// Gives a new state its libraries and its read-only globals.
void OpenSandbox(lua_State* lua, ScriptKind kind);
// Chooses the table that the globals show.
void ShowGlobals(lua_State* lua, Interpreter::Slot slot);

// Each pushes its library's table.
void OpenString(lua_State* lua);
void OpenJson(lua_State* lua);
void OpenMessagePack(lua_State* lua);
void OpenStruct(lua_State* lua);
void OpenRedis(lua_State* lua, ScriptKind kind);
// The `redis` that a library's body sees.
void OpenRedisForLoading(lua_State* lua);

// Replaces a packaged function, in the table on top of the stack, with one that checks first. The guard calls the
// original in its own frame, so that errors name the same function and line. It has the original's one upvalue.
void Guard(lua_State* lua, const char* name, lua_CFunction guard);
inline lua_CFunction Original(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(2)); }

// Takes the RESP value at the front of `resp`, which the server wrote, and pushes it.
void PushReply(lua_State* lua, std::string_view& resp);
// Pops a value and writes it as a reply.
void WriteReply(lua_State* lua, ReplyWriter& reply, int depth = 0);
// The `err` field of the value on top of the stack, as the text of an error reply, if it is such a table.
std::optional<std::string_view> ErrorIn(lua_State* lua);
// Pushes a table whose `err` field is `text`, which starts with its code.
void PushError(lua_State* lua, std::string_view text);

// What a library's body has passed to redis.register_function.
struct Registration {
  // If it is not empty, the library has been checked before, and only this function's callback is kept, in kCallback.
  std::string_view wanted;
  std::vector<encoding::FunctionInfo> functions;
  std::set<std::string> folded_names;
  size_t bytes = 0;
};

}  // namespace scoria
