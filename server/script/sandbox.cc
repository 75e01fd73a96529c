// Lua's own libraries, made safe: nothing reaches the system, outlasts a run, catches a stop or works unseen for long.

#include <algorithm>
#include <cmath>

#include "engine/base/random.h"
#include "engine/txn/transaction.h"
#include "server/script/libraries.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int luaopen_bit(lua_State* lua);

namespace scoria {
namespace {

// Read-only tables. Lua has none, so scripts get an empty proxy, whose metatable reads from the real table and refuses
// writes. The functions that go around metatables know a proxy by this mark, which no script can make.

char proxy_mark;
constexpr char kReadOnly[] = "Attempt to modify a readonly table";

int RefuseWrite(lua_State* lua) { return luaL_error(lua, kReadOnly); }

int RefuseMissingGlobal(lua_State* lua) {
  if (!lua_isstring(lua, 2)) luaL_error(lua, "The name of a global variable must be a string or number");
  return luaL_error(lua, "Script attempted to access nonexistent global variable '%s'", lua_tostring(lua, 2));
}

// Replaces the table on top of the stack with its proxy. For that, getmetatable gives the value at `shown_metatable`,
// or if this is 0 the proxy itself.
void MakeReadOnly(lua_State* lua, int shown_metatable) {
  lua_newtable(lua);
  lua_createtable(lua, 1, 3);
  lua_pushvalue(lua, -3);
  lua_setfield(lua, -2, "__index");
  lua_pushcfunction(lua, RefuseWrite);
  lua_setfield(lua, -2, "__newindex");
  lua_pushlightuserdata(lua, &proxy_mark);
  lua_rawseti(lua, -2, 1);
  if (shown_metatable == 0) {
    lua_pushvalue(lua, -2);
  } else {
    lua_pushvalue(lua, shown_metatable);
  }
  lua_setfield(lua, -2, "__metatable");
  lua_setmetatable(lua, -2);
  lua_replace(lua, -2);
}

void ComplainOfMissingNames(lua_State* lua) {
  lua_createtable(lua, 0, 1);
  lua_pushcfunction(lua, RefuseMissingGlobal);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
}

bool IsProxy(lua_State* lua, int index) {
  if (!lua_getmetatable(lua, index)) return false;
  lua_rawgeti(lua, -1, 1);
  const bool is_proxy = lua_touserdata(lua, -1) == &proxy_mark;
  lua_pop(lua, 2);
  return is_proxy;
}

void CheckWritable(lua_State* lua) {
  if (!IsProxy(lua, 1)) return;
  lua_pushstring(lua, kReadOnly);
  lua_error(lua);
}

int WriteRaw(lua_State* lua) {
  CheckWritable(lua);
  return Original(lua)(lua);
}

// For functions that do not return their table.
int ReadRaw(lua_State* lua) {
  if (IsProxy(lua, 1) && luaL_getmetafield(lua, 1, "__index")) lua_replace(lua, 1);
  return Original(lua)(lua);
}

// Its upvalues are the packaged `next` and the guarded one.
int Pairs(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_pushvalue(lua, lua_upvalueindex(IsProxy(lua, 1) ? 2 : 1));
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

// Functions that catch errors.

// As in Redis, an error table becomes its text.
int ProtectedCall(lua_State* lua) {
  luaL_checkany(lua, 1);
  const bool has_failed = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0) != 0;
  Interpreter::Of(lua).Require(lua);
  luaL_checkstack(lua, 2, "too many results");
  if (has_failed && lua_istable(lua, 1)) {
    lua_pushliteral(lua, "err");
    lua_rawget(lua, 1);
    lua_remove(lua, lua_isstring(lua, 2) ? 1 : 2);
  }
  lua_pushboolean(lua, !has_failed);
  lua_insert(lua, 1);
  return lua_gettop(lua);
}

int HandleUnlessStopped(lua_State* lua) {
  if (Interpreter::Of(lua).is_stopped()) return 1;
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_insert(lua, 1);
  lua_call(lua, lua_gettop(lua) - 1, 1);
  return 1;
}

int PassOnStop(lua_State* lua) {
  const int results = Original(lua)(lua);
  Interpreter::Of(lua).Require(lua);
  return results;
}

int ProtectedCallWithHandler(lua_State* lua) {
  luaL_checkany(lua, 2);
  lua_settop(lua, 2);
  lua_pushcclosure(lua, HandleUnlessStopped, 1);
  return PassOnStop(lua);
}

// A coroutine counts its instructions anew, and is not told of large allocations, which an event loop cannot afford.
int NewCoroutine(lua_State* lua) {
  Interpreter& interpreter = Interpreter::Of(lua);
  interpreter.Require(lua, interpreter.run().txn.RequireWorker());
  interpreter.Spend(lua, 1000 * kWorkForStep);
  return Original(lua)(lua);
}

// Lua exits if it is refused memory for a coroutine that is not running, so the stack grows beforehand.
void MakeRoomToResume(lua_State* lua, int coroutine_index) {
  lua_State* coroutine = lua_tothread(lua, coroutine_index);
  if (coroutine == nullptr) return;
  const Interpreter::Exemption exemption(lua);
  lua_checkstack(coroutine, lua_gettop(lua) + 1);
}

int Resume(lua_State* lua) {
  MakeRoomToResume(lua, 1);
  return PassOnStop(lua);
}

int ResumeWrapped(lua_State* lua) {
  MakeRoomToResume(lua, lua_upvalueindex(1));
  return PassOnStop(lua);
}

// Replaces the function on top of the stack.
void GuardFunction(lua_State* lua, lua_CFunction guard) {
  if (lua_getupvalue(lua, -1, 1) == nullptr) lua_pushnil(lua);
  lua_insert(lua, -2);
  lua_pushcclosure(lua, guard, 2);
}

int NewWrappedCoroutine(lua_State* lua) {
  NewCoroutine(lua);
  GuardFunction(lua, ResumeWrapped);
  return 1;
}

int LoadText(lua_State* lua, std::string_view text, const char* chunk_name) {
  if (Interpreter::Of(lua).LoadText(lua, text, chunk_name)) return 1;
  lua_pushnil(lua);
  lua_insert(lua, -2);
  return 2;
}

int LoadString(lua_State* lua) {
  const std::string_view text = CheckString(lua, 1);
  return LoadText(lua, text, luaL_optstring(lua, 2, text.data()));
}

// It gathers the text first, since Lua 5.1's parser is not safe from a collection that the reader sets off.
int LoadPieces(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TFUNCTION);
  const char* chunk_name = luaL_optstring(lua, 2, "=(load)");
  LuaOutput text(lua);
  for (;; lua_pop(lua, 1)) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 0, 1);
    if (!lua_isnil(lua, -1) && !lua_isstring(lua, -1)) luaL_error(lua, "reader function must return a string");
    if (StringAt(lua, -1).empty()) return LoadText(lua, text.view(), chunk_name);
    text.append(StringAt(lua, -1));
  }
}

// The collector's settings would outlast the run, so they stay as they are.
int CollectGarbage(lua_State* lua) {
  const std::string_view option = luaL_optstring(lua, 1, "collect");
  if (option == "stop" || option == "restart" || option == "setpause" || option == "setstepmul") {
    lua_pushinteger(lua, option.starts_with("set") ? LUAI_GCPAUSE : 0);
    return 1;
  }
  if (option != "count") Spend(lua, 4 * Interpreter::Of(lua).bytes());
  return Original(lua)(lua);
}

// Loops over a table's elements.

int64_t LengthOfTable(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  return static_cast<int64_t>(lua_objlen(lua, 1));
}

// A sparse table can claim a length of billions, and a loop over them could not be stopped.
void SpendOnElements(lua_State* lua, int64_t count, size_t work_for_each) {
  Interpreter& interpreter = Interpreter::Of(lua);
  if (count <= 0) return;
  if (count > static_cast<int64_t>(interpreter.bytes())) luaL_error(lua, "position out of bounds");
  interpreter.Spend(lua, count * work_for_each);
}

// Lua's own overflows on a range of 2^31 elements.
int Unpack(lua_State* lua) {
  const int64_t length = LengthOfTable(lua);
  const int64_t count = int64_t{luaL_optint(lua, 3, length)} - luaL_optint(lua, 2, 1) + 1;
  if (count > LUAI_MAXCSTACK) luaL_error(lua, "too many results to unpack");
  SpendOnElements(lua, count, kWorkForStep);
  return Original(lua)(lua);
}

int Insert(lua_State* lua) {
  CheckWritable(lua);
  if (lua_gettop(lua) == 3) SpendOnElements(lua, LengthOfTable(lua) - luaL_checkint(lua, 2), 2 * kWorkForStep);
  return Original(lua)(lua);
}

int Remove(lua_State* lua) {
  if (lua_isnumber(lua, 2) && luaL_checkint(lua, 2) > 0)
    SpendOnElements(lua, LengthOfTable(lua) - luaL_checkint(lua, 2), 2 * kWorkForStep);
  return Original(lua)(lua);
}

int VisitElements(lua_State* lua) {
  SpendOnElements(lua, LengthOfTable(lua), kWorkForElement);
  return Original(lua)(lua);
}

int Compare(lua_State* lua) {
  Spend(lua, kWorkForElement + (lua_type(lua, 1) == LUA_TSTRING ? lua_objlen(lua, 1) / 4 : 0));
  if (lua_isnil(lua, lua_upvalueindex(1))) {
    lua_pushboolean(lua, lua_lessthan(lua, 1, 2));
  } else {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
  }
  return 1;
}

// An order that is written in Lua counts its own work.
int Sort(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  if (lua_isnil(lua, 2) || lua_iscfunction(lua, 2)) lua_pushcclosure(lua, Compare, 1);
  return Original(lua)(lua);
}

// The generator of lrand48, so that a seed gives the same numbers as on Redis.

int SeedRandom(lua_State* lua) {
  Interpreter::Of(lua).run().random_state = uint64_t{static_cast<uint32_t>(luaL_checkint(lua, 1))} << 16 | 0x330e;
  return 0;
}

int Random(lua_State* lua) {
  constexpr uint64_t kStates = uint64_t{1} << 48;
  std::optional<uint64_t>& state = Interpreter::Of(lua).run().random_state;
  state = state ? (*state * 0x5deece66d + 11) % kStates : RandomBelow(kStates);
  const double fraction = static_cast<double>((*state >> 17) % INT32_MAX) / INT32_MAX;
  const int count = lua_gettop(lua);
  if (count > 2) luaL_error(lua, "wrong number of arguments");
  if (count == 0) {
    lua_pushnumber(lua, fraction);
    return 1;
  }
  const double low = count == 2 ? luaL_checkint(lua, 1) : 1;
  const double high = luaL_checkint(lua, count);
  luaL_argcheck(lua, low <= high, count, "interval is empty");
  lua_pushnumber(lua, low + std::floor(fraction * (high - low + 1)));
  return 1;
}

// The packaged function overruns its buffer for a width of -2^31.
int ToHex(lua_State* lua) {
  if (!lua_isnone(lua, 2)) {
    const auto width = static_cast<int32_t>(ToInteger(std::nearbyint(luaL_checknumber(lua, 2))));
    lua_pushinteger(lua, std::clamp(width, -8, 8));
    lua_replace(lua, 2);
  }
  return Original(lua)(lua);
}

void OpenPackaged(lua_State* lua, lua_CFunction open, const char* name) {
  lua_pushcfunction(lua, open);
  lua_pushstring(lua, name);
  lua_call(lua, 1, 0);
  lua_getglobal(lua, *name == '\0' ? "_G" : name);
}

void SetFunction(lua_State* lua, const char* name, lua_CFunction function) {
  lua_pushcfunction(lua, function);
  lua_setfield(lua, -2, name);
}

// Pushes the real globals.
void OpenBase(lua_State* lua) {
  OpenPackaged(lua, luaopen_base, "");
  for (const char* name : {"dofile", "loadfile", "print", "newproxy", "getfenv", "setfenv"}) {
    lua_pushnil(lua);
    lua_setfield(lua, -2, name);
  }
  lua_getglobal(lua, "next");
  lua_pushvalue(lua, -2);
  Guard(lua, "next", ReadRaw);
  lua_pop(lua, 1);
  lua_getglobal(lua, "next");
  lua_pushcclosure(lua, Pairs, 2);
  lua_setglobal(lua, "pairs");
  Guard(lua, "rawget", ReadRaw);
  Guard(lua, "rawset", WriteRaw);
  Guard(lua, "setmetatable", WriteRaw);
  Guard(lua, "xpcall", ProtectedCallWithHandler);
  Guard(lua, "collectgarbage", CollectGarbage);
  Guard(lua, "unpack", Unpack);
  SetFunction(lua, "pcall", ProtectedCall);
  SetFunction(lua, "loadstring", LoadString);
  SetFunction(lua, "load", LoadPieces);
}

void OpenLibraries(lua_State* lua, ScriptKind kind, int shown_metatable) {
  const auto publish = [&](const char* name) {
    MakeReadOnly(lua, shown_metatable);
    lua_setglobal(lua, name);
  };
  lua_getglobal(lua, "coroutine");
  Guard(lua, "create", NewCoroutine);
  Guard(lua, "wrap", NewWrappedCoroutine);
  Guard(lua, "resume", Resume);
  publish("coroutine");

  OpenPackaged(lua, luaopen_table, "table");
  Guard(lua, "insert", Insert);
  Guard(lua, "remove", Remove);
  Guard(lua, "sort", Sort);
  for (const char* name : {"concat", "maxn", "foreach", "foreachi"}) Guard(lua, name, VisitElements);
  publish("table");

  OpenPackaged(lua, luaopen_math, "math");
  SetFunction(lua, "random", Random);
  SetFunction(lua, "randomseed", SeedRandom);
  publish("math");

  OpenPackaged(lua, luaopen_os, "os");
  lua_newtable(lua);
  lua_getfield(lua, -2, "clock");
  lua_setfield(lua, -2, "clock");
  lua_replace(lua, -2);
  publish("os");

  OpenPackaged(lua, luaopen_bit, "bit");
  Guard(lua, "tohex", ToHex);
  publish("bit");

  OpenString(lua);
  publish("string");
  OpenJson(lua);
  publish("cjson");
  OpenMessagePack(lua);
  publish("cmsgpack");
  OpenStruct(lua);
  publish("struct");
  OpenRedis(lua, kind);
  publish("redis");
}

void ProtectStringMetatable(lua_State* lua, int shown_metatable) {
  lua_pushliteral(lua, "");
  lua_getmetatable(lua, -1);
  lua_newtable(lua);
  lua_getglobal(lua, "string");
  lua_setfield(lua, -2, "__index");
  MakeReadOnly(lua, shown_metatable);
  lua_setfield(lua, -2, "__metatable");
  lua_pop(lua, 2);
}

}  // namespace

void Guard(lua_State* lua, const char* name, lua_CFunction guard) {
  lua_getfield(lua, -1, name);
  GuardFunction(lua, guard);
  lua_setfield(lua, -2, name);
}

void OpenSandbox(lua_State* lua, ScriptKind kind) {
  // Lua makes these messages where it could not survive being refused the memory, so they are kept.
  for (const char* text : {"C stack overflow", "cannot resume non-suspended coroutine", "error in error handling"}) {
    lua_pushboolean(lua, 1);
    lua_setfield(lua, LUA_REGISTRYINDEX, text);
  }
  lua_newtable(lua);
  MakeReadOnly(lua, 0);
  const int shown_metatable = lua_gettop(lua);
  OpenBase(lua);
  OpenLibraries(lua, kind, shown_metatable);
  ProtectStringMetatable(lua, shown_metatable);
  ComplainOfMissingNames(lua);
  lua_pushvalue(lua, -1);
  lua_rawseti(lua, LUA_REGISTRYINDEX, Interpreter::kRunGlobals);
  MakeReadOnly(lua, shown_metatable);
  lua_pushvalue(lua, -1);
  lua_setglobal(lua, "_G");
  lua_replace(lua, LUA_GLOBALSINDEX);
  // It lists the packaged libraries' tables, of which some are no longer needed.
  lua_pushnil(lua);
  lua_setfield(lua, LUA_REGISTRYINDEX, "_LOADED");
  if (kind != ScriptKind::kFunction) return;

  lua_newtable(lua);
  OpenRedisForLoading(lua);
  ComplainOfMissingNames(lua);
  MakeReadOnly(lua, shown_metatable);
  lua_setfield(lua, -2, "redis");
  ComplainOfMissingNames(lua);
  lua_rawseti(lua, LUA_REGISTRYINDEX, Interpreter::kLoadGlobals);
}

void ShowGlobals(lua_State* lua, Interpreter::Slot slot) {
  lua_getmetatable(lua, LUA_GLOBALSINDEX);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, slot);
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 1);
}

}  // namespace scoria
