// cmsgpack and struct: Lua values to bytes and back.

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "encoding/bytes/integers.h"
#include "server/script/libraries.h"

namespace scoria {
namespace {

using encoding::PutBigEndian;

int64_t SignExtend(uint64_t value, size_t size) {
  const size_t spare_bits = 64 - 8 * std::clamp<size_t>(size, 1, 8);
  return static_cast<int64_t>(value << spare_bits) >> spare_bits;
}

uint32_t FloatBits(double number) { return std::bit_cast<uint32_t>(static_cast<float>(number)); }

double FloatOfBits(uint64_t bits, size_t size) {
  return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

// MessagePack. In each family of tags, the next one has a number or length of twice the size.

enum Tag : uint8_t {
  kSmallMap = 0x80,
  kSmallArray = 0x90,
  kSmallString = 0xa0,
  kNil = 0xc0,
  kFalse = 0xc2,
  kTrue = 0xc3,
  kFloat32 = 0xca,
  kFloat64 = 0xcb,
  kUnsigned8 = 0xcc,
  kSigned8 = 0xd0,
  kString8 = 0xd9,
  kArray16 = 0xdc,
  kMap16 = 0xde,
  kSmallNegative = 0xe0,
};

// Deeper tables are packed as nil, as in Redis.
constexpr int kMaxPackedDepth = 16;
constexpr int kMaxUnpackedDepth = 1000;

// Uses the first tag of a family, from the one for `size` bytes on, that holds `bits` bits.
void PutTagged(LuaOutput& out, int tag, size_t size, uint64_t value, size_t bits) {
  for (; 8 * size < bits; size *= 2) ++tag;
  out.push_back(static_cast<char>(tag));
  PutBigEndian(out, value, size);
}

void PutCount(LuaOutput& out, uint64_t count, Tag small_tag, uint64_t small_counts, Tag tag, size_t size) {
  if (count < small_counts) return out.push_back(static_cast<char>(small_tag + count));
  PutTagged(out, tag, size, count, std::bit_width(count));
}

void PackNumber(LuaOutput& out, double number) {
  const int64_t integer = ToInteger(number);
  const auto bits = static_cast<uint64_t>(integer);
  if (static_cast<double>(integer) != number) {
    const bool is_single = static_cast<float>(number) == number;
    PutTagged(out, kFloat32, 4, is_single ? FloatBits(number) : std::bit_cast<uint64_t>(number), is_single ? 32 : 64);
  } else if (integer >= -32 && integer < 128) {
    out.push_back(static_cast<char>(integer));
  } else if (integer > 0) {
    PutTagged(out, kUnsigned8, 1, bits, std::bit_width(bits));
  } else {
    PutTagged(out, kSigned8, 1, bits, std::bit_width(~bits) + 1);
  }
}

void PackValue(lua_State* lua, LuaOutput& out, int depth);

// A table whose keys are 1 to n is an array.
void PackTable(lua_State* lua, LuaOutput& out, int depth) {
  luaL_checkstack(lua, 4, "too many nested tables");
  int count = 0;
  double highest = 0;
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    const double position = lua_type(lua, -2) == LUA_TNUMBER ? lua_tonumber(lua, -2) : 0;
    highest = position >= 1 && position == std::floor(position) ? std::max(highest, position) : HUGE_VAL;
    ++count;
  }
  if (highest == count) {
    PutCount(out, count, kSmallArray, 16, kArray16, 2);
    for (int position = 1; position <= count; ++position) {
      lua_rawgeti(lua, -1, position);
      PackValue(lua, out, depth + 1);
    }
    return;
  }
  PutCount(out, count, kSmallMap, 16, kMap16, 2);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0;) {
    lua_pushvalue(lua, -2);
    PackValue(lua, out, depth + 1);
    PackValue(lua, out, depth + 1);
  }
}

// Pops the value.
void PackValue(lua_State* lua, LuaOutput& out, int depth) {
  Spend(lua, kWorkForElement);
  const int type = lua_type(lua, -1);
  if (type == LUA_TSTRING) {
    PutCount(out, lua_objlen(lua, -1), kSmallString, 32, kString8, 1);
    out.append(StringAt(lua, -1));
  } else if (type == LUA_TNUMBER) {
    PackNumber(out, lua_tonumber(lua, -1));
  } else if (type == LUA_TTABLE && depth < kMaxPackedDepth) {
    PackTable(lua, out, depth);
  } else {
    out.push_back(static_cast<char>(type != LUA_TBOOLEAN ? kNil : lua_toboolean(lua, -1) ? kTrue : kFalse));
  }
  lua_pop(lua, 1);
}

int PackMessages(lua_State* lua) {
  const int count = lua_gettop(lua);
  luaL_argcheck(lua, count > 0, 0, "MessagePack pack needs input.");
  LuaOutput out(lua);
  for (int index = 1; index <= count; ++index) {
    lua_pushvalue(lua, index);
    PackValue(lua, out, 0);
  }
  return out.Push();
}

class MessageReader {
 public:
  MessageReader(lua_State* lua, std::string_view input) : lua_(lua), rest_(input) {}

  size_t remaining() const { return rest_.size(); }

  void PushNext(int depth) {
    Spend(lua_, kWorkForElement);
    if (depth > kMaxUnpackedDepth) luaL_error(lua_, "Too many nested data structures in input.");
    luaL_checkstack(lua_, 2, "too many return values at once; use unpack_one or unpack_limit instead.");
    const auto tag = static_cast<uint8_t>(TakeNumber(1));
    // The size of what follows, if the tag is among `count` from `first` on, or else 0.
    const auto size_in = [tag](Tag first, int count, size_t least) {
      return tag >= first && tag < first + count ? least << (tag - first) : 0;
    };
    if (tag < kSmallMap || tag >= kSmallNegative) return lua_pushinteger(lua_, SignExtend(tag, 1));
    if (tag < kSmallArray) return PushMap(tag - kSmallMap, depth);
    if (tag < kSmallString) return PushArray(tag - kSmallArray, depth);
    if (tag < kNil) return PushString(lua_, Take(tag - kSmallString));
    if (tag == kNil) return lua_pushnil(lua_);
    if (tag == kFalse || tag == kTrue) return lua_pushboolean(lua_, tag == kTrue);
    if (const size_t size = size_in(kFloat32, 2, 4)) return lua_pushnumber(lua_, FloatOfBits(TakeNumber(size), size));
    // As in Redis, a number from 2^63 on comes out negative.
    if (const size_t size = size_in(kUnsigned8, 4, 1)) return lua_pushinteger(lua_, SignExtend(TakeNumber(size), 8));
    if (const size_t size = size_in(kSigned8, 4, 1)) return lua_pushinteger(lua_, SignExtend(TakeNumber(size), size));
    if (const size_t size = size_in(kString8, 3, 1)) return PushString(lua_, Take(TakeNumber(size)));
    if (const size_t size = size_in(kArray16, 2, 2)) return PushArray(TakeNumber(size), depth);
    if (const size_t size = size_in(kMap16, 2, 2)) return PushMap(TakeNumber(size), depth);
    luaL_error(lua_, "Bad data format in input.");
  }

 private:
  // Enough to spare a small table from growing, and too little for a false count to waste much.
  static int SizeHint(uint64_t count) { return static_cast<int>(std::min<uint64_t>(count, 32)); }

  std::string_view Take(size_t size) {
    if (size > rest_.size()) luaL_error(lua_, "Missing bytes in input.");
    return encoding::TakeBytes(rest_, size);
  }

  uint64_t TakeNumber(size_t size) {
    std::string_view bytes = Take(size);
    return encoding::TakeBigEndian(bytes, size);
  }

  void PushArray(uint64_t count, int depth) {
    lua_createtable(lua_, SizeHint(count), 0);
    for (uint64_t position = 1; position <= count; ++position) {
      PushNext(depth + 1);
      lua_rawseti(lua_, -2, static_cast<int>(position));
    }
  }

  // It grows as Redis's does, which gives its keys the same order.
  void PushMap(uint64_t count, int depth) {
    for (lua_newtable(lua_); count > 0; --count) {
      PushNext(depth + 1);
      PushNext(depth + 1);
      lua_rawset(lua_, -3);
    }
  }

  lua_State* lua_;
  std::string_view rest_;
};

// With a limit or an offset, the values follow the offset to go on from, which is -1 at the end.
int UnpackSome(lua_State* lua, lua_Integer limit, lua_Integer offset) {
  const std::string_view input = CheckString(lua, 1);
  const int size = static_cast<int>(input.size());
  if (offset < 0 || limit < 0)
    luaL_error(lua, "Invalid request to unpack with offset of %d and limit of %d.", static_cast<int>(offset), size);
  if (offset > size) luaL_error(lua, "Start offset %d greater than input length %d.", static_cast<int>(offset), size);
  const bool wants_all = limit == 0 && offset == 0;
  lua_settop(lua, 1);
  MessageReader reader(lua, input.substr(offset));
  for (; reader.remaining() > 0 && (wants_all || limit > 0); --limit) reader.PushNext(0);
  if (!wants_all) {
    lua_pushinteger(lua, reader.remaining() == 0 ? -1 : size - static_cast<int>(reader.remaining()));
    lua_insert(lua, 2);
  }
  return lua_gettop(lua) - 1;
}

constexpr luaL_Reg kMessagePack[] = {
    {"pack", PackMessages},
    {"unpack", [](lua_State* lua) { return UnpackSome(lua, 0, 0); }},
    {"unpack_one", [](lua_State* lua) { return UnpackSome(lua, 1, luaL_optinteger(lua, 2, 0)); }},
    {"unpack_limit",
     [](lua_State* lua) { return UnpackSome(lua, luaL_checkinteger(lua, 2), luaL_optinteger(lua, 3, 0)); }},
    {nullptr, nullptr}};

// struct.

struct Field {
  enum Kind { kInteger, kFloat, kPadding, kChars, kTerminated };

  Kind kind;
  size_t size;
  bool is_signed = false;
  size_t gap = 0;  // Before it, for alignment.
};

// Reads the format that is a function's first argument.
class Format {
 public:
  explicit Format(lua_State* lua, bool skips_unknown_letters = false)
      : lua_(lua), next_(luaL_checkstring(lua, 1)), skips_unknown_letters_(skips_unknown_letters) {}

  // The next field, if the last one ended at `offset`.
  std::optional<Field> Next(size_t offset) {
    while (*next_ != '\0') {
      Spend(lua_, kWorkForElement);
      std::optional<Field> field = TakeOption();
      if (!field) continue;
      const size_t unit = field->kind == Field::kChars ? 1 : std::clamp<size_t>(field->size, 1, alignment_);
      field->gap = (unit - (offset & (unit - 1))) & (unit - 1);
      return field;
    }
    return std::nullopt;
  }

  // For both, the bytes beyond the eighth are zeros.
  void Put(LuaOutput& out, uint64_t bits, size_t size) const {
    for (size_t next = 0; next < size; ++next)
      out.push_back(static_cast<char>(Place(next, size) < 8 ? bits >> (8 * Place(next, size)) : 0));
  }
  uint64_t Get(std::string_view bytes) const {
    uint64_t bits = 0;
    for (size_t next = 0; next < bytes.size(); ++next) {
      const size_t place = Place(next, bytes.size());
      if (place < 8) bits |= uint64_t{static_cast<uint8_t>(bytes[next])} << (8 * place);
    }
    return bits;
  }

 private:
  static constexpr int kMaxIntegerBytes = 32;

  size_t Place(size_t index, size_t size) const { return is_big_endian_ ? size - 1 - index : index; }

  size_t TakeNumber(size_t otherwise) {
    if (!std::isdigit(static_cast<unsigned char>(*next_))) return otherwise;
    size_t number = 0;
    while (std::isdigit(static_cast<unsigned char>(*next_))) {
      number = 10 * number + (*next_++ - '0');
      if (number > INT32_MAX) luaL_error(lua_, "integral size overflow");
    }
    return number;
  }

  // Nothing for an option that only affects those after it.
  std::optional<Field> TakeOption() {
    const char option = *next_++;
    const auto integer = [option](size_t size) { return Field{Field::kInteger, size, option >= 'a'}; };
    switch (option) {
      case 'b':
      case 'B':
        return integer(1);
      case 'h':
      case 'H':
        return integer(2);
      case 'l':
      case 'L':
      case 'T':
        return integer(8);
      case 'i':
      case 'I': {
        const int size = static_cast<int>(TakeNumber(4));
        if (size > kMaxIntegerBytes)
          luaL_error(lua_, "integral size %d is larger than limit of %d", size, kMaxIntegerBytes);
        return integer(size);
      }
      case 'f':
        return Field{Field::kFloat, 4};
      case 'd':
        return Field{Field::kFloat, 8};
      case 'x':
        return Field{Field::kPadding, 1};
      case 'c':
        return Field{Field::kChars, TakeNumber(1)};
      case 's':
        return Field{Field::kTerminated, 0};
      case '<':
      case '>':
        is_big_endian_ = option == '>';
        break;
      case '!':
        alignment_ = TakeNumber(8);
        if (!std::has_single_bit(alignment_))
          luaL_error(lua_, "alignment %d is not a power of 2", static_cast<int>(alignment_));
        break;
      case ' ':
        break;
      default:
        if (skips_unknown_letters_ && std::isalnum(static_cast<unsigned char>(option))) break;
        luaL_argerror(lua_, 1, lua_pushfstring(lua_, "invalid format option '%c'", option));
    }
    return std::nullopt;
  }

  lua_State* lua_;
  const char* next_;
  bool skips_unknown_letters_;
  bool is_big_endian_ = false;
  size_t alignment_ = 1;
};

uint64_t BitsOf(double number, const Field& field) {
  if (field.kind == Field::kFloat) return field.size == 4 ? FloatBits(number) : std::bit_cast<uint64_t>(number);
  if (number >= 0x1p64) return 0;
  return number >= 0 ? static_cast<uint64_t>(number) : static_cast<uint64_t>(ToInteger(number));
}

int PackStruct(lua_State* lua) {
  Format format(lua);
  LuaOutput out(lua);
  lua_pushnil(lua);  // Redis reports a missing argument as nil.
  int argument = 2;
  while (const std::optional<Field> field = format.Next(out.size())) {
    format.Put(out, 0, field->gap);
    if (field->kind == Field::kInteger || field->kind == Field::kFloat) {
      format.Put(out, BitsOf(luaL_checknumber(lua, argument++), *field), field->size);
    } else if (field->kind != Field::kPadding) {
      const std::string_view text = CheckString(lua, argument++);
      luaL_argcheck(lua, text.size() >= field->size, argument, "string too short");
      out.append(field->size == 0 ? text : text.substr(0, field->size));
    }
    if (field->kind == Field::kPadding || field->kind == Field::kTerminated) out.push_back('\0');
  }
  return out.Push();
}

int UnpackStruct(lua_State* lua) {
  Format format(lua);
  const std::string_view data = CheckString(lua, 2);
  size_t offset = static_cast<size_t>(luaL_optinteger(lua, 3, 1)) - 1;
  luaL_argcheck(lua, offset != SIZE_MAX, 3, "offset must be 1 or greater");
  const auto take = [&](size_t size) {
    luaL_argcheck(lua, offset <= data.size() && size <= data.size() - offset, 2, "data string too short");
    offset += size;
    return data.substr(offset - size, size);
  };
  lua_settop(lua, 2);
  while (const std::optional<Field> field = format.Next(offset)) {
    luaL_checkstack(lua, 2, "too many results");
    take(field->gap);
    const std::string_view bytes = take(field->size);
    if (field->kind == Field::kFloat) {
      lua_pushnumber(lua, FloatOfBits(format.Get(bytes), field->size));
    } else if (field->kind == Field::kInteger) {
      const uint64_t bits = format.Get(bytes);
      lua_pushnumber(lua,
                     field->is_signed ? static_cast<double>(SignExtend(bits, field->size)) : static_cast<double>(bits));
    } else if (field->kind == Field::kTerminated) {
      const size_t end = data.find('\0', offset);
      if (end == std::string_view::npos) luaL_error(lua, "unfinished string in data");
      PushString(lua, take(end - offset));
      take(1);
    } else if (field->kind == Field::kChars && field->size > 0) {
      PushString(lua, bytes);
    } else if (field->kind == Field::kChars) {
      // The value before it is its length.
      if (lua_gettop(lua) == 2 || !lua_isnumber(lua, -1)) luaL_error(lua, "format 'c0' needs a previous size");
      PushString(lua, take(BitsOf(lua_tonumber(lua, -1), *field)));
      lua_replace(lua, -2);
    }
  }
  lua_pushinteger(lua, static_cast<lua_Integer>(offset + 1));
  return lua_gettop(lua) - 2;
}

int SizeOfStruct(lua_State* lua) {
  Format format(lua, /*skips_unknown_letters=*/true);  // As in Redis.
  size_t size = 0;
  while (const std::optional<Field> field = format.Next(size)) {
    luaL_argcheck(lua, field->kind != Field::kTerminated, 1, "option 's' has no fixed size");
    luaL_argcheck(lua, field->kind != Field::kChars || field->size > 0, 1, "option 'c0' has no fixed size");
    size += field->gap + field->size;
  }
  lua_pushinteger(lua, static_cast<lua_Integer>(size));
  return 1;
}

constexpr luaL_Reg kStruct[] = {
    {"pack", PackStruct}, {"unpack", UnpackStruct}, {"size", SizeOfStruct}, {nullptr, nullptr}};

}  // namespace

void OpenMessagePack(lua_State* lua) {
  lua_newtable(lua);
  luaL_register(lua, nullptr, kMessagePack);
}

void OpenStruct(lua_State* lua) {
  lua_newtable(lua);
  luaL_register(lua, nullptr, kStruct);
}

}  // namespace scoria
