#include "tests/differential/family.h"

namespace scoria::differential {
namespace script_family {

std::string Joined(Picker& p, int most, std::initializer_list<std::string_view> pieces) {
  std::string text;
  for (int64_t count = p.Between(0, most); count > 0; --count) text += p.OneOf(pieces);
  return text;
}

// A Lua expression. No table in it has more than one name, since the order of names is not defined.
std::string Value(Picker& p, int depth = 0) {
  if (depth == 3 || p.Chance(55)) {
    if (p.Chance(30)) return p.OneOf({"", "-"}) + "2^" + std::to_string(p.Between(0, 64)) + p.OneOf({"", "-1", "+1"});
    return p.OneOf({"nil", "true", "false", "0", "-3.7", "0.5", "0.1", "1e100", "1/0", "''", "'a b'", "'1'",
                    "'x\\r\\ny'", "'\\0/\"'", "string.rep('x',31+#ARGV[1])", "cjson.null", "{}", "ARGV[1]"});
  }
  if (p.Chance(50)) {
    return "{" + p.OneOf({"ok", "double", "big_number", "map", "set", "other", "[2]", "[20]"}) + "=" +
           Value(p, depth + 1) + "}";
  }
  std::string list = "{";
  for (int64_t count = p.Between(1, 3); count > 0; --count) list += Value(p, depth + 1) + ",";
  return list + "}";
}

std::string PatternUse(Picker& p) {
  return p.OneOf({"return {string.find(s,p)}", "return {s:find(p,n)}", "return {s:find(p,n,true)}",
                  "return {s:match(p,n)}", "return {s:gsub(p,'<%0%1%%>')}", "return {s:gsub(p,'%2',n)}",
                  "return {s:gsub(p,{a=1,b=false,ab={}})}", "return {s:gsub(p,function(a,b) return b or a..a end)}",
                  "local t={} for a,b in s:gmatch(p) do t[#t+1]={a,b} end return t", "return s:rep(n)"});
}

Command Match(Picker& p) {
  return {"EVAL",
          "local s,p,n=ARGV[1],ARGV[2],ARGV[3] " + PatternUse(p),
          "0",
          Joined(p, 10, {"a", "a", "b", "ab", "(", ")", " ", "1", "A", "]", "-", "^", "%"}),
          Joined(p, 5, {"a",  "b",    ".",    "*",   "+",    "-",  "?",  "(",  ")",    "(.)",    "(a*)", "()",
                        "%a", "%A",   "%d",   "%s",  "%p",   "%u", "%W", "%(", "%b()", "%f[%w]", "%1",   "^",
                        "$",  "[ab]", "[^a]", "[]]", "[a-]", "[",  "]",  "%",  "%f",   "[%d-b]", "[^]]", "[A-a]"}),
          std::to_string(p.Between(-4, 6))};
}

Command Pack(Picker& p) {
  const std::string format = Joined(p, 4, {"b", "B", "h",  "H",  "l", "L", "T", "i", "I3", "i7", "f",  "d",
                                           "x", "c", "c2", "c0", "s", "<", ">", "!", "!4", " ",  "!3", "i33"});
  const std::string values = p.OneOf({"1,2,3,4", "-1,300,-70000,2^40", "0.5,-2.5,123,7", "'ab',2,'xyz'"});
  return {"EVAL",
          p.OneOf({"return struct.size(ARGV[1])", "return struct.pack(ARGV[1]," + values + ")",
                   "local t={struct.unpack(ARGV[1],'\\2\\255ab\\0\\1\\2\\3\\200cdefghij\\0',#ARGV[1])} "
                   "for i,v in ipairs(t) do t[i]=tostring(v) end return t"}),
          "0", format};
}

Command Convert(Picker& p) {
  const std::string value = "local v=" + Value(p) + " ";
  return {"EVAL",
          value + p.OneOf({"return v", "redis.setresp(3) return v", "return redis.pcall('echo',v)",
                           "return cmsgpack.pack(v)", "return {cmsgpack.unpack(cmsgpack.pack(v,1))}",
                           "return {cmsgpack.unpack_one(cmsgpack.pack(1,v):sub(1,4),1)}",
                           "local ok,text=pcall(cjson.encode,v) return ok and {text,cjson.decode(text)}",
                           "return redis.error_reply(v)", "return redis.status_reply(v)", "return redis.sha1hex(v)"}),
          "0", p.ShortValue()};
}

std::string Body(Picker& p) {
  return p.OneOf({"", "", "redis.setresp(3) "}) +
         p.OneOf({"return redis.call(ARGV[1],KEYS[1])", "return {redis.pcall(ARGV[1],KEYS[1])}",
                  "redis.call('append',KEYS[1],'x') return redis.call(ARGV[1],KEYS[1])",
                  "return {pcall(redis.call,ARGV[1],KEYS[1])}",
                  "redis.call('select',1) return redis.call('type',KEYS[1])", "return missing",
                  "redis.call('del',KEYS[1]) error('failed')"});
}

// What follows the script.
Command WithArguments(Command command, Picker& p) {
  command.insert(command.end(),
                 {"1", p.Key("string"), p.OneOf({"get", "strlen", "incr", "llen", "set", "none", "multi"})});
  return command;
}

Command Eval(Picker& p) {
  const std::string shebang =
      p.Chance(70) ? "" : p.OneOf({"#!lua\n", "#!lua flags=no-writes\n", "#!lua flags=x\n", "#!js\n"});
  return WithArguments({p.OneOf({"EVAL", "EVAL", "EVAL_RO"}), shebang + Body(p)}, p);
}

Command LoadLibrary(Picker& p) {
  const std::string source = "#!lua name=" + p.OneOf({"one", "two"}) + "\nredis.register_function{function_name='" +
                             p.OneOf({"f", "g"}) + "',flags={" + p.OneOf({"", "'no-writes'"}) +
                             "},callback=function(KEYS,ARGV) " + Body(p) + " end}";
  return p.Chance(70) ? Command{"FUNCTION", "LOAD", "REPLACE", source} : Command{"FUNCTION", "LOAD", source};
}

Command Manage(Picker& p) {
  constexpr char kSha[] = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
  const std::vector<Command> commands = {{"SCRIPT", "LOAD", "return 1"}, {"SCRIPT", "EXISTS", kSha, "none"},
                                         {"SCRIPT", "FLUSH", "SYNC"},    {"EVALSHA", kSha, "0"},
                                         {"EVALSHA_RO", kSha, "0"},      {"FUNCTION", "DELETE", "one"},
                                         {"FUNCTION", "STATS"},          {"FUNCTION", "FLUSH"}};
  return commands[p.Between(0, std::ssize(commands) - 1)];
}

}  // namespace script_family

Family ScriptFamily() {
  using namespace script_family;
  std::vector<Generator> generators = {
      {6, Eval},
      {8, Match},
      {3, Pack},
      {8, Convert},
      {2, LoadLibrary},
      {3,
       [](Picker& p) {
         return WithArguments({p.OneOf({"FCALL", "FCALL_RO"}), p.OneOf({"f", "g", "F"})}, p);
       }},
      {3, Manage},
  };
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
