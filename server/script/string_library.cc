// Lua's string library, with a pattern matcher of our own: Lua's cannot be stopped, and can overflow the stack.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>

#include "server/script/libraries.h"

namespace scoria {
namespace {

constexpr size_t kNoMatch = std::string_view::npos;
constexpr int kMaxPatternDepth = 2000;

// Whether `byte` is in the class that `%letter` names. A letter that names none stands for itself.
bool IsInClass(unsigned char byte, unsigned char letter) {
  const auto unless_upper = [letter](int is_member) { return (is_member != 0) != (std::isupper(letter) != 0); };
  switch (std::tolower(letter)) {
    case 'a':
      return unless_upper(std::isalpha(byte));
    case 'c':
      return unless_upper(std::iscntrl(byte));
    case 'd':
      return unless_upper(std::isdigit(byte));
    case 'l':
      return unless_upper(std::islower(byte));
    case 'p':
      return unless_upper(std::ispunct(byte));
    case 's':
      return unless_upper(std::isspace(byte));
    case 'u':
      return unless_upper(std::isupper(byte));
    case 'w':
      return unless_upper(std::isalnum(byte));
    case 'x':
      return unless_upper(std::isxdigit(byte));
    case 'z':
      return unless_upper(byte == 0);
    default:
      return byte == letter;
  }
}

// `set` is what stands between the brackets.
bool IsInSet(unsigned char byte, std::string_view set) {
  const bool is_negated = set.front() == '^';
  for (size_t next = is_negated ? 1 : 0; next < set.size(); ++next) {
    const unsigned char first = set[next];
    bool is_member = byte == first;
    if (first == '%') {
      is_member = IsInClass(byte, ++next < set.size() ? set[next] : ']');
    } else if (next + 2 < set.size() && set[next + 1] == '-') {
      next += 2;
      is_member = first <= byte && byte <= static_cast<unsigned char>(set[next]);
    }
    if (is_member) return !is_negated;
  }
  return is_negated;
}

// An item stands for one byte: a literal, a dot, a class or a set.
bool FitsItem(char byte, std::string_view item) {
  if (item.size() == 1) return item[0] == '.' || item[0] == byte;
  return item[0] == '%' ? IsInClass(byte, item[1]) : IsInSet(byte, item.substr(1, item.size() - 2));
}

// Matches one pattern against one text, by backtracking.
class Matcher {
 public:
  struct Span {
    size_t start;
    size_t end;
  };

  // As in Lua 5.1, a zero byte ends the pattern.
  Matcher(lua_State* lua, std::string_view text, std::string_view pattern, bool may_be_anchored = true)
      : lua_(lua), interpreter_(Interpreter::Of(lua)), text_(text), pattern_(pattern.data()) {
    interpreter_.Spend(lua, pattern_.size());
    is_anchored_ = may_be_anchored && pattern_.starts_with('^');
    if (is_anchored_) pattern_.remove_prefix(1);
  }

  bool is_anchored() const { return is_anchored_; }

  // The first match that starts at `from` or later.
  std::optional<Span> Search(size_t from) {
    for (size_t start = from; start <= text_.size(); ++start) {
      capture_count_ = 0;
      if (const size_t end = Match(start, pattern_, 0); end != kNoMatch) return Span{start, end};
      if (is_anchored_) break;
    }
    return std::nullopt;
  }

  // A pattern without captures has the whole match as its first.
  void PushCapture(int index, Span whole) const {
    if (index >= std::max(capture_count_, 1)) luaL_error(lua_, "invalid capture index");
    const Span span = capture_count_ == 0 ? whole : captures_[index];
    if (span.end == kOpen) luaL_error(lua_, "unfinished capture");
    if (span.end == kPosition) return lua_pushinteger(lua_, static_cast<lua_Integer>(span.start + 1));
    PushString(lua_, text_.substr(span.start, span.end - span.start));
  }

  int PushCaptures(Span whole, int least_count = 1) const {
    const int count = std::max(capture_count_, least_count);
    luaL_checkstack(lua_, count + 2, "too many captures");
    for (int index = 0; index < count; ++index) PushCapture(index, whole);
    return count;
  }

 private:
  // In place of a capture's end.
  static constexpr size_t kOpen = kNoMatch;
  static constexpr size_t kPosition = kNoMatch - 1;

  std::string_view TakeItem(std::string_view& pattern) const {
    size_t size = pattern[0] == '%' ? 2 : 1;
    if (size > pattern.size()) luaL_error(lua_, "malformed pattern (ends with '%%')");
    if (pattern[0] == '[') {
      // The first member may be a bracket.
      const size_t first = pattern.starts_with("[^") ? 2 : 1;
      size = first;
      while (size < pattern.size() && (size == first || pattern[size] != ']')) size += pattern[size] == '%' ? 2 : 1;
      if (++size > pattern.size()) luaL_error(lua_, "malformed pattern (missing ']')");
    }
    const std::string_view item = pattern.substr(0, size);
    pattern.remove_prefix(size);
    return item;
  }

  bool Fits(size_t at, std::string_view item) const {
    interpreter_.Spend(lua_, kWorkForStep + item.size());
    return at < text_.size() && FitsItem(text_[at], item);
  }

  // Matches all of `pattern` from `at` on, and returns where that ends.
  size_t Match(size_t at, std::string_view pattern, int depth) {
    if (depth > kMaxPatternDepth) luaL_error(lua_, "pattern too complex");
    interpreter_.Spend(lua_, kWorkForStep);
    while (!pattern.empty() && at != kNoMatch) {
      if (pattern[0] == '(') return OpenCapture(at, pattern.substr(1), depth + 1);
      if (pattern[0] == ')') return CloseCapture(at, pattern.substr(1), depth + 1);
      if (pattern == "$") return at == text_.size() ? at : kNoMatch;
      const std::string_view item = TakeItem(pattern);
      if (item == "%b") {
        at = MatchBalanced(at, pattern);
      } else if (item == "%f") {
        at = MatchFrontier(at, pattern);
      } else if (item[0] == '%' && std::isdigit(static_cast<unsigned char>(item[1]))) {
        at = MatchAgain(at, item[1] - '1');
      } else if (!pattern.empty() && std::string_view("?*+-").find(pattern[0]) != kNoMatch) {
        return MatchRepeated(at, item, pattern[0], pattern.substr(1), depth + 1);
      } else {
        at = Fits(at, item) ? at + 1 : kNoMatch;
      }
    }
    return at;
  }

  size_t MatchRepeated(size_t at, std::string_view item, char quantifier, std::string_view rest, int depth) {
    if (quantifier == '-') {
      size_t end = Match(at, rest, depth);
      while (end == kNoMatch && Fits(at, item)) end = Match(++at, rest, depth);
      return end;
    }
    const size_t least = quantifier == '+' ? 1 : 0;
    const size_t most = quantifier == '?' ? 1 : SIZE_MAX;
    size_t count = 0;
    while (count < most && Fits(at + count, item)) ++count;
    size_t end = kNoMatch;
    for (++count; end == kNoMatch && count > least;) end = Match(at + --count, rest, depth);
    return end;
  }

  size_t OpenCapture(size_t at, std::string_view rest, int depth) {
    if (capture_count_ == LUA_MAXCAPTURES) luaL_error(lua_, "too many captures");
    const bool is_position = rest.starts_with(')');
    captures_[capture_count_++] = {at, is_position ? kPosition : kOpen};
    const size_t end = Match(at, rest.substr(is_position ? 1 : 0), depth);
    if (end == kNoMatch) --capture_count_;
    return end;
  }

  size_t CloseCapture(size_t at, std::string_view rest, int depth) {
    int index = capture_count_ - 1;
    while (index >= 0 && captures_[index].end != kOpen) --index;
    if (index < 0) return luaL_error(lua_, "invalid pattern capture");
    captures_[index].end = at;
    const size_t end = Match(at, rest, depth);
    if (end == kNoMatch) captures_[index].end = kOpen;
    return end;
  }

  size_t MatchBalanced(size_t at, std::string_view& pattern) const {
    if (pattern.size() < 2) luaL_error(lua_, "unbalanced pattern");
    const char opener = pattern[0];
    const char closer = pattern[1];
    pattern.remove_prefix(2);
    if (!text_.substr(at).starts_with(opener)) return kNoMatch;
    size_t unclosed = 1;
    size_t end = at + 1;
    for (; end < text_.size() && unclosed > 0; ++end) {
      if (text_[end] == closer) {
        --unclosed;
      } else if (text_[end] == opener) {
        ++unclosed;
      }
    }
    interpreter_.Spend(lua_, 2 * (end - at));
    return unclosed == 0 ? end : kNoMatch;
  }

  size_t MatchFrontier(size_t at, std::string_view& pattern) const {
    if (!pattern.starts_with('[')) luaL_error(lua_, "missing '[' after '%%f' in pattern");
    const std::string_view set = TakeItem(pattern);
    interpreter_.Spend(lua_, kWorkForStep + 2 * set.size());
    const char before = at == 0 ? '\0' : text_[at - 1];
    const char after = at == text_.size() ? '\0' : text_[at];
    return !FitsItem(before, set) && FitsItem(after, set) ? at : kNoMatch;
  }

  size_t MatchAgain(size_t at, int index) const {
    if (index < 0 || index >= capture_count_ || captures_[index].end == kOpen)
      return luaL_error(lua_, "invalid capture index");
    const auto [start, end] = captures_[index];
    if (end == kPosition) return kNoMatch;
    interpreter_.Spend(lua_, kWorkForStep + (end - start) / 4);
    return text_.substr(at).starts_with(text_.substr(start, end - start)) ? at + end - start : kNoMatch;
  }

  lua_State* lua_;
  Interpreter& interpreter_;
  std::string_view text_;
  std::string_view pattern_;
  bool is_anchored_;
  int capture_count_ = 0;
  std::array<Span, LUA_MAXCAPTURES> captures_;
};

// The third argument of find and match, as an offset.
size_t StartOfSearch(lua_State* lua, std::string_view text) {
  const lua_Integer position = luaL_optinteger(lua, 3, 1);
  const lua_Integer size = std::ssize(text);
  return std::clamp<lua_Integer>(position < 0 ? size + position : position - 1, 0, size);
}

int PushSpan(lua_State* lua, Matcher::Span span) {
  lua_pushinteger(lua, static_cast<lua_Integer>(span.start + 1));
  lua_pushinteger(lua, static_cast<lua_Integer>(span.end));
  return 2;
}

int PushNil(lua_State* lua) {
  lua_pushnil(lua);
  return 1;
}

int Find(lua_State* lua) {
  const std::string_view text = CheckString(lua, 1);
  const std::string_view pattern = CheckString(lua, 2);
  const size_t from = StartOfSearch(lua, text);
  if (lua_toboolean(lua, 4) || std::strpbrk(pattern.data(), "^$*+?.([%-") == nullptr) {
    const void* found = ::memmem(text.data() + from, text.size() - from, pattern.data(), pattern.size());
    const size_t start = found == nullptr ? text.size() : static_cast<const char*>(found) - text.data();
    Spend(lua, start - from + pattern.size());
    return found == nullptr ? PushNil(lua) : PushSpan(lua, {start, start + pattern.size()});
  }
  Matcher matcher(lua, text, pattern);
  const std::optional<Matcher::Span> found = matcher.Search(from);
  if (!found) return PushNil(lua);
  PushSpan(lua, *found);
  return 2 + matcher.PushCaptures(*found, 0);
}

int Match(lua_State* lua) {
  const std::string_view text = CheckString(lua, 1);
  Matcher matcher(lua, text, CheckString(lua, 2));
  const std::optional<Matcher::Span> found = matcher.Search(StartOfSearch(lua, text));
  return found ? matcher.PushCaptures(*found) : PushNil(lua);
}

size_t NextStart(Matcher::Span match) { return std::max(match.end, match.start + 1); }

// Its upvalues are the text, the pattern and the offset to go on from.
int NextMatch(lua_State* lua) {
  Matcher matcher(lua, StringAt(lua, lua_upvalueindex(1)), StringAt(lua, lua_upvalueindex(2)),
                  /*may_be_anchored=*/false);
  const std::optional<Matcher::Span> found = matcher.Search(lua_tointeger(lua, lua_upvalueindex(3)));
  if (!found) return 0;
  lua_pushinteger(lua, static_cast<lua_Integer>(NextStart(*found)));
  lua_replace(lua, lua_upvalueindex(3));
  return matcher.PushCaptures(*found);
}

int EachMatch(lua_State* lua) {
  CheckString(lua, 1);
  CheckString(lua, 2);
  lua_settop(lua, 2);
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, NextMatch, 3);
  return 1;
}

// Appends what the third argument of gsub makes of a match.
void AppendReplacement(lua_State* lua, const Matcher& matcher, Matcher::Span match, LuaOutput& out) {
  const std::string_view matched = StringAt(lua, 1).substr(match.start, match.end - match.start);
  if (lua_isstring(lua, 3)) {
    const std::string_view form = StringAt(lua, 3);
    Spend(lua, form.size() * kWorkForStep);
    for (const char* next = form.data(); next < form.data() + form.size(); ++next) {
      // A lone % at the end gives the zero byte that follows every Lua string.
      if (*next != '%' || !std::isdigit(static_cast<unsigned char>(*++next))) {
        out.push_back(*next);
      } else if (*next == '0') {
        out.append(matched);
      } else {
        matcher.PushCapture(*next - '1', match);
        out.append(StringAt(lua, -1));
        lua_pop(lua, 1);
      }
    }
    return;
  }
  if (lua_istable(lua, 3)) {
    matcher.PushCapture(0, match);
    lua_gettable(lua, 3);
  } else {
    lua_pushvalue(lua, 3);
    lua_call(lua, matcher.PushCaptures(match), 1);
  }
  if (lua_toboolean(lua, -1) && !lua_isstring(lua, -1))
    luaL_error(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
  out.append(lua_toboolean(lua, -1) ? StringAt(lua, -1) : matched);
  lua_pop(lua, 1);
}

int Substitute(lua_State* lua) {
  const std::string_view text = CheckString(lua, 1);
  Matcher matcher(lua, text, CheckString(lua, 2));
  const lua_Integer most = luaL_optinteger(lua, 4, std::ssize(text) + 1);
  luaL_argcheck(lua, lua_isstring(lua, 3) || lua_istable(lua, 3) || lua_isfunction(lua, 3), 3,
                "string/function/table expected");
  LuaOutput out(lua);
  lua_Integer count = 0;
  size_t copied = 0;
  for (size_t from = 0; count < most && (count == 0 || !matcher.is_anchored()); ++count) {
    const std::optional<Matcher::Span> match = matcher.Search(from);
    if (!match) break;
    out.append(text.substr(copied, match->start - copied));
    AppendReplacement(lua, matcher, *match, out);
    copied = match->end;
    from = NextStart(*match);
  }
  out.append(text.substr(copied));
  out.Push();
  lua_pushinteger(lua, count);
  return 2;
}

// Lua's own takes a step for each byte, and as long for copies of nothing.
int Repeat(lua_State* lua) {
  const std::string_view piece = CheckString(lua, 1);
  const size_t count = std::clamp<lua_Integer>(luaL_checkinteger(lua, 2), 0, INT32_MAX);
  const size_t size = std::min(piece.size(), size_t{UINT32_MAX}) * count;
  LuaOutput out(lua);
  std::string& bytes = out.WithRoomFor(size);
  if (size > 0) bytes = piece;
  while (bytes.size() < size) bytes.append(bytes, 0, size - bytes.size());
  return out.Push();
}

constexpr luaL_Reg kReplacements[] = {{"find", Find},       {"match", Match},     {"gmatch", EachMatch},
                                      {"gfind", EachMatch}, {"gsub", Substitute}, {"rep", Repeat},
                                      {nullptr, nullptr}};

}  // namespace

void OpenString(lua_State* lua) {
  lua_pushcfunction(lua, luaopen_string);
  lua_call(lua, 0, 1);
  luaL_register(lua, nullptr, kReplacements);
}

}  // namespace scoria
