// Replies as Lua values, and Lua values as replies.

#include <charconv>
#include <cstdlib>

#include "server/resp/reply_writer.h"
#include "server/script/libraries.h"

namespace scoria {
namespace {

constexpr int kMaxReplyDepth = 1000;

int64_t IntegerOf(std::string_view line) {
  int64_t value = 0;
  std::from_chars(line.data(), line.data() + line.size(), value);
  return value;
}

std::string_view TakeWithLineEnd(std::string_view& resp, size_t size) {
  const std::string_view taken = resp.substr(0, size);
  resp.remove_prefix(size + 2);
  return taken;
}

// Replaces the value on top of the stack with a table that has it as its one field.
void Wrap(lua_State* lua, const char* field) {
  lua_createtable(lua, 0, 1);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, field);
}

void PushAggregate(lua_State* lua, char type, int count, std::string_view& resp) {
  luaL_checkstack(lua, 6, "the reply is nested too deeply");
  lua_createtable(lua, type == '*' ? count : 0, 0);
  for (int position = 1; position <= count; ++position) {
    Spend(lua, kWorkForElement);
    PushReply(lua, resp);
    if (type == '*') {
      lua_rawseti(lua, -2, position);
      continue;
    }
    type == '%' ? PushReply(lua, resp) : lua_pushboolean(lua, 1);
    lua_rawset(lua, -3);
  }
  if (type != '*') Wrap(lua, type == '%' ? "map" : "set");
}

// If the table on top of the stack has such a field, pushes it.
bool PushField(lua_State* lua, std::string_view name, int type) {
  PushString(lua, name);
  lua_rawget(lua, -2);
  if (lua_type(lua, -1) == type) return true;
  lua_pop(lua, 1);
  return false;
}

bool WriteVerbatim(lua_State* lua, ReplyWriter& reply) {
  if (!PushField(lua, "format", LUA_TSTRING)) return false;
  std::string format(CStringAt(lua, -1).substr(0, 3));
  format.resize(3, ' ');
  lua_pop(lua, 1);
  if (!PushField(lua, "string", LUA_TSTRING)) return false;
  reply.Verbatim(StringAt(lua, -1), format);
  lua_pop(lua, 1);
  return true;
}

void WriteEntries(lua_State* lua, bool with_values, ReplyWriter& reply, int depth) {
  uint64_t count = 0;
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) ++count;
  with_values ? reply.Map(count) : reply.Set(count);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0;) {
    lua_pushvalue(lua, -2);
    WriteReply(lua, reply, depth + 1);
    with_values ? WriteReply(lua, reply, depth + 1) : lua_pop(lua, 1);
  }
}

// It ends at the first nil.
void WriteArray(lua_State* lua, ReplyWriter& reply, int depth) {
  int count = 0;
  for (bool has_more = true; has_more; lua_pop(lua, 1)) {
    lua_rawgeti(lua, -1, count + 1);
    has_more = !lua_isnil(lua, -1);
    if (has_more) ++count;
  }
  reply.Array(count);
  for (int position = 1; position <= count; ++position) {
    lua_rawgeti(lua, -1, position);
    WriteReply(lua, reply, depth + 1);
  }
}

// Leaves anything above the table on the stack. No metamethod runs.
void WriteTable(lua_State* lua, ReplyWriter& reply, int depth) {
  if (const std::optional<std::string_view> error = ErrorIn(lua)) return reply.Error(*error);
  if (PushField(lua, "ok", LUA_TSTRING)) return reply.Simple(CStringAt(lua, -1));
  if (PushField(lua, "double", LUA_TNUMBER)) return reply.Double(lua_tonumber(lua, -1));
  if (PushField(lua, "big_number", LUA_TSTRING)) return reply.BigNumber(StringAt(lua, -1));
  if (PushField(lua, "verbatim_string", LUA_TTABLE)) {
    if (WriteVerbatim(lua, reply)) return;
    lua_pop(lua, 1);
  }
  if (PushField(lua, "map", LUA_TTABLE)) return WriteEntries(lua, true, reply, depth);
  if (PushField(lua, "set", LUA_TTABLE)) return WriteEntries(lua, false, reply, depth);
  WriteArray(lua, reply, depth);
}

std::string_view WithoutLineEnds(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

}  // namespace

void PushError(lua_State* lua, std::string_view text) {
  const size_t space = text.find(' ');
  const bool has_code = space != std::string_view::npos;
  PushString(lua, has_code ? text.substr(0, space + 1) : "ERR ");
  PushString(lua, WithoutLineEnds(text.substr(has_code ? space + 1 : 0)));
  lua_concat(lua, 2);
  Wrap(lua, "err");
}

std::optional<std::string_view> ErrorIn(lua_State* lua) {
  if (!lua_istable(lua, -1) || !PushField(lua, "err", LUA_TSTRING)) return std::nullopt;
  const std::string_view text = WithoutLineEnds(CStringAt(lua, -1));
  lua_pop(lua, 1);
  return text;
}

void PushReply(lua_State* lua, std::string_view& resp) {
  const char type = resp[0];
  const std::string_view line = TakeWithLineEnd(resp, resp.find('\r')).substr(1);
  switch (type) {
    case ':':
      return lua_pushinteger(lua, IntegerOf(line));
    case '$':
      return line[0] == '-' ? lua_pushboolean(lua, 0) : PushString(lua, TakeWithLineEnd(resp, IntegerOf(line)));
    case '*':
    case '%':
    case '~':
      return line[0] == '-' ? lua_pushboolean(lua, 0)
                            : PushAggregate(lua, type, static_cast<int>(IntegerOf(line)), resp);
    case '+':
    case '(':
      PushString(lua, line);
      return Wrap(lua, type == '+' ? "ok" : "big_number");
    case '-':
      return PushError(lua, line);
    case '#':
      return lua_pushboolean(lua, line == "t");
    case ',':
      lua_pushnumber(lua, std::strtod(line.data(), nullptr));
      return Wrap(lua, "double");
    case '=': {
      const std::string_view text = TakeWithLineEnd(resp, IntegerOf(line));
      PushString(lua, text.substr(4));
      Wrap(lua, "string");
      PushString(lua, text.substr(0, 3));
      lua_setfield(lua, -2, "format");
      return Wrap(lua, "verbatim_string");
    }
    default:
      return lua_pushnil(lua);
  }
}

void WriteReply(lua_State* lua, ReplyWriter& reply, int depth) {
  Interpreter& interpreter = Interpreter::Of(lua);
  const int below = lua_gettop(lua) - 1;
  const uint64_t mark = reply.Mark();
  const int type = lua_type(lua, -1);
  if (type == LUA_TSTRING) {
    reply.Bulk(StringAt(lua, -1));
  } else if (type == LUA_TNUMBER) {
    reply.Integer(ToInteger(lua_tonumber(lua, -1)));
  } else if (type == LUA_TBOOLEAN && interpreter.run().protocol == 3) {
    reply.Boolean(lua_toboolean(lua, -1) != 0);
  } else if (type == LUA_TBOOLEAN && lua_toboolean(lua, -1)) {
    reply.Integer(1);
  } else if (type != LUA_TTABLE) {
    reply.Null();
  } else if (depth == kMaxReplyDepth || !lua_checkstack(lua, 8)) {
    reply.Error("ERR reached lua stack limit");
  } else {
    WriteTable(lua, reply, depth);
  }
  lua_settop(lua, below);
  reply.BulkPiece("");  // Lets a reply of nothing but lines spill too.
  // A table that holds another many times over can make a reply of any size.
  interpreter.Require(lua, reply.status());
  interpreter.Spend(lua, kWorkForElement + (reply.Mark() - mark) / (type == LUA_TTABLE ? 16 : 2));
}

}  // namespace scoria
