// The packaged cjson. It takes memory behind Lua's back, leaks it if Lua is refused any, and cannot be stopped. So each
// call is weighed before it starts.

#include <algorithm>
#include <cmath>

#include "server/script/libraries.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int luaopen_cjson(lua_State* lua);

namespace scoria {
namespace {

// cjson sizes its buffer in an int, with room for six times a string's length.
constexpr size_t kMaxJsonBytes = 128 << 20;
constexpr int kMaxJsonDepth = 1000;
constexpr size_t kMaxScalarBytes = 24;
// What Lua may need for one table or element, while its container grows.
constexpr size_t kMemoryForElement = 128;

// The upvalues of the guards: cjson's settings, the function itself, and for encode the one that tells those settings
// which concern sparse arrays.
constexpr int kSettings = lua_upvalueindex(1);
constexpr int kSparseArraySettings = lua_upvalueindex(3);

void CheckSize(lua_State* lua, size_t bytes) {
  if (bytes > kMaxJsonBytes) Interpreter::Of(lua).Require(lua, {Error::kTooLarge, "JSON may be 128 MB long at most"});
}

// Whether cjson would fill the gaps of such an array with nulls.
bool IsPadded(lua_State* lua, double length, double count) {
  lua_pushvalue(lua, kSparseArraySettings);
  lua_call(lua, 0, 3);
  const double ratio = lua_tonumber(lua, -2);
  const double safe_length = lua_tonumber(lua, -1);
  lua_pop(lua, 3);
  return ratio == 0 || length <= count * ratio || length <= safe_length;
}

// Adds an upper bound on the length of the JSON for the value at `index`, which is negative.
void Weigh(lua_State* lua, int index, int depth, size_t& bytes) {
  const int type = lua_type(lua, index);
  const std::string_view text = type == LUA_TSTRING ? StringAt(lua, index) : std::string_view();
  Spend(lua, 2 * kWorkForElement + 4 * text.size());
  const auto is_escaped = [](unsigned char c) { return c < ' ' || c == '"' || c == '/' || c == '\\' || c == 0x7f; };
  bytes += type == LUA_TNUMBER ? kMaxScalarBytes : 6 + text.size() + 5 * std::ranges::count_if(text, is_escaped);
  CheckSize(lua, bytes);
  if (type != LUA_TTABLE) return;

  if (depth > kMaxJsonDepth) luaL_error(lua, "Cannot serialise, excessive nesting (%d)", depth);
  luaL_checkstack(lua, 8, "Cannot serialise, excessive nesting");
  bool is_array = true;
  double length = 0;
  double count = 0;
  for (lua_pushnil(lua); lua_next(lua, index - 1) != 0; lua_pop(lua, 1)) {
    const double position = lua_type(lua, -2) == LUA_TNUMBER ? lua_tonumber(lua, -2) : 0;
    is_array = is_array && position >= 1 && position == std::floor(position);
    length = std::max(length, std::min<double>(position, INT32_MAX));
    ++count;
    if (!lua_istable(lua, -2)) Weigh(lua, -2, depth + 1, bytes);
    Weigh(lua, -1, depth + 1, bytes);
  }
  if (!is_array || length <= count || !IsPadded(lua, length, count)) return;
  bytes += 5 * static_cast<size_t>(length);
  CheckSize(lua, bytes);
  Spend(lua, kWorkForElement * static_cast<size_t>(length));
}

int Encode(lua_State* lua) {
  size_t bytes = 0;
  if (lua_gettop(lua) == 1) Weigh(lua, -1, 1, bytes);
  Interpreter::Loan loan(lua);
  loan.Add(2 * bytes);
  const Interpreter::Exemption exemption(lua);
  return Original(lua)(lua);
}

int Decode(lua_State* lua) {
  const std::string_view json = StringAt(lua, 1);
  CheckSize(lua, json.size());
  Spend(lua, 4 * json.size());
  const size_t elements = std::ranges::count_if(json, [](char c) { return c == ',' || c == '[' || c == '{'; });
  Spend(lua, 2 * kWorkForElement * elements);
  Interpreter::Loan loan(lua);
  loan.Add(2 * json.size() + kMemoryForElement * elements);
  const Interpreter::Exemption exemption(lua);
  return Original(lua)(lua);
}

int ChangeSharedSetting(lua_State* lua) {
  Interpreter::Of(lua).RestoreAfterRun(lua_touserdata(lua, kSettings), lua_objlen(lua, kSettings));
  return Original(lua)(lua);
}

// A buffer that cjson kept would be memory that nothing counts.
int PretendToKeepBuffer(lua_State* lua) {
  lua_pushboolean(lua, lua_isnoneornil(lua, 1) || (lua_toboolean(lua, 1) && StringAt(lua, 1) != "off"));
  return 1;
}

int NewModule(lua_State* lua) {
  lua_pushcfunction(lua, luaopen_cjson);
  lua_call(lua, 0, 1);
  lua_getfield(lua, -1, "encode_keep_buffer");
  lua_pushboolean(lua, 0);
  lua_call(lua, 1, 0);
  lua_pushcfunction(lua, PretendToKeepBuffer);
  lua_setfield(lua, -2, "encode_keep_buffer");
  lua_pushcfunction(lua, NewModule);
  lua_setfield(lua, -2, "new");
  Guard(lua, "decode", Decode);

  lua_getfield(lua, -1, "encode");
  lua_getupvalue(lua, -1, 1);
  lua_insert(lua, -2);
  lua_getfield(lua, -3, "encode_sparse_array");
  lua_pushcclosure(lua, Encode, 3);
  lua_setfield(lua, -2, "encode");
  return 1;
}

}  // namespace

void OpenJson(lua_State* lua) {
  NewModule(lua);
  for (const char* name : {"encode_sparse_array", "encode_max_depth", "decode_max_depth", "encode_number_precision",
                           "encode_invalid_numbers", "decode_invalid_numbers"})
    Guard(lua, name, ChangeSharedSetting);
}

}  // namespace scoria
