#include <gtest/gtest.h>

#include "tests/commands/command_test.h"

namespace scoria {
namespace {

constexpr char kShaOfReturn1[] = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
constexpr char kNoScriptReply[] = "(error) NOSCRIPT No matching script. Please use EVAL.";
// Too long for an event loop.
constexpr char kLongLoop[] = " for i=1,200000 do end ";

testing::AssertionResult Has(const std::string& reply, std::string_view part) {
  if (reply.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << reply.substr(0, 300) << " lacks " << part;
}

class ScriptTest : public CommandTest {
 protected:
  using Words = std::vector<std::string>;

  std::string Eval(const std::string& script) { return Cli(Words{"EVAL", script, "0"}); }

  static std::string Library(const std::string& name, const std::string& function, const std::string& body) {
    return "#!lua name=" + name + "\nredis.register_function('" + function + "', function(keys, args) " + body +
           " end)";
  }
  std::string Load(const std::string& name, const std::string& function, const std::string& body) {
    return Cli(Words{"FUNCTION", "LOAD", "REPLACE", Library(name, function, body)});
  }
};

TEST_F(ScriptTest, ValuesAreConvertedBothWays) {
  EXPECT_EQ(Cli("EVAL 'return {KEYS[1], ARGV[1], 3.9, true, false, {ok=\"A\"}, {err=\"E x\"}, nil, 1}' 1 k a"),
            R"(["k", "a", (integer) 3, (integer) 1, (nil), A, (error) E x])");
  Cli("HSET h f 0.5");
  EXPECT_EQ(Eval("return {redis.call('hgetall','h'), redis.call('get','none') == false, redis.call('echo', 0.1)}"),
            R"([["f", "0.5"], (integer) 1, "0.1"])");
  Cli("HELLO 3");
  EXPECT_EQ(Eval("redis.setresp(3) return {redis.call('hgetall','h').map.f, {map={a=false}}, {double=1.5}}"),
            R"(["0.5", {"a": f}, 1.5])");
}

TEST_F(ScriptTest, AnErrorNamesItsLineAndKeepsEarlierWrites) {
  const std::string reply = Eval("redis.call('set','k','x')\nredis.call('incr','k')");
  EXPECT_TRUE(Has(reply, "(error) ERR value is not an integer or out of range script: "));
  EXPECT_TRUE(Has(reply, ", on @user_script:2."));
  Crash();
  EXPECT_EQ(Cli("GET k"), R"("x")");
  EXPECT_TRUE(Has(Eval("error({})"), "ERR unknown error"));
  EXPECT_TRUE(Has(Eval("return ("), "ERR Error compiling script (new function): user_script:1:"));
  EXPECT_TRUE(Has(Cli("EVAL_RO \"redis.call('publish','c','m')\" 0"), "Write commands are not allowed"));
}

TEST_F(ScriptTest, AnUndeclaredColdKeyIsWrittenOnce) {
  Cli("SET cold 1");
  Restart();
  EXPECT_EQ(Cli(Words{"EVAL", "redis.call('incr','n') return redis.call('incr', cmsgpack.unpack(ARGV[1])[1])", "0",
                      "\x91\xa4"
                      "cold"}),
            "(integer) 2");
  EXPECT_EQ(Cli("MGET n cold"), R"(["1", "2"])");
}

TEST_F(ScriptTest, NothingCatchesTheMoveToAWorker) {
  const std::string slow = "local function slow() redis.call('incr','n')" + std::string(kLongLoop) + "return 7 end ";
  for (const char* call : {"pcall(slow)", "xpcall(slow, function() while true do end end)",
                           "coroutine.resume(coroutine.create(slow))", "pcall(coroutine.wrap(slow))"}) {
    Cli("DEL n");
    EXPECT_EQ(Eval(slow + "return {" + call + "}"), "[(integer) 1, (integer) 7]") << call;
    EXPECT_EQ(Cli("GET n"), R"("1")") << call;
  }
}

TEST_F(ScriptTest, SelectEndsWithTheScriptAndNothingBlocks) {
  Cli("MULTI");
  Eval("redis.call('select',1) redis.call('set','k','v') return redis.call('blpop','l',0)");
  Cli("EXISTS k");
  EXPECT_EQ(Cli("EXEC"), "[(nil), (integer) 0]");
  Cli("SELECT 1");
  EXPECT_EQ(Cli("GET k"), R"("v")");
}

TEST_F(ScriptTest, AScriptHasOnlyItsUsersRights) {
  Cli("ACL SETUSER u on nopass +eval +set ~a*");
  Cli("AUTH u any");
  EXPECT_EQ(
      Eval("return {redis.acl_check_cmd('set','a',1), redis.acl_check_cmd('set','b',1), redis.call('set','a',1)}"),
      "[(integer) 1, (nil), OK]");
  EXPECT_TRUE(Has(Eval("return redis.call('set','b',1)"), "ERR ACL failure in script: No permissions to access a key"));
  EXPECT_TRUE(Has(Eval("return redis.acl_check_cmd('set')"), "Wrong number of args"));
}

TEST_F(ScriptTest, AnUnsortedSortOfASetIsInOrder) {
  Cli("SADD s b c a");
  EXPECT_EQ(Eval("return redis.call('sort','s','by','none')"), R"(["a", "b", "c"])");
}

TEST_F(ScriptTest, TheCacheEvictsOnlyWhatEvalSent) {
  const std::string sha = kShaOfReturn1;
  const auto eval_others = [&](int first, int count) {
    for (int i = first; i < first + count; ++i) Eval("return -" + std::to_string(i));
  };
  Eval("return 1");
  eval_others(0, 499);
  EXPECT_EQ(Cli("EVALSHA " + sha + " 0"), "(integer) 1");
  eval_others(500, 499);
  EXPECT_EQ(Cli("SCRIPT EXISTS " + sha + " none"), "[(integer) 1, (integer) 0]");
  eval_others(1000, 1);
  EXPECT_EQ(Cli("EVALSHA " + sha + " 0"), kNoScriptReply);
  EXPECT_EQ(Cli("SCRIPT LOAD 'return 1'"), '"' + sha + '"');
  eval_others(0, 501);
  EXPECT_EQ(Cli("EVALSHA_RO " + sha + " 0"), "(integer) 1");
  Cli("MULTI");
  for (const std::string& line :
       Words{"SCRIPT FLUSH", "EVALSHA " + sha + " 0", "SCRIPT LOAD 'return 1'", "EVALSHA " + sha + " 0"})
    Cli(line);
  EXPECT_EQ(Cli("EXEC"), "[OK, " + std::string(kNoScriptReply) + ", \"" + sha + "\", (integer) 1]");
  EXPECT_TRUE(Has(Cli("SCRIPT KILL"), "NOTBUSY"));
  EXPECT_TRUE(Has(Cli("SCRIPT DEBUG YES"), "no Lua debugger"));
}

TEST_F(ScriptTest, SharedTablesAreReadOnly) {
  for (const char* script :
       {"x = 1", "redis.call = 1", "rawset(_G, 'x', 1)", "setmetatable(string, {})", "table.insert(math, 1)",
        "getmetatable('').__index.len = 1", "getmetatable(_G).__index = {}", "rawget(_G, 'cjson').null = 1",
        "select(2, pairs(os)).x = 1", "loadstring('x = 1')()",
        "for k, v in pairs(_G) do if k == 'bit' then v.x = 1 end end"})
    EXPECT_TRUE(Has(Eval(script), "Attempt to modify a readonly table")) << script;
}

TEST_F(ScriptTest, NoSettingOutlastsARun) {
  const std::string script =
      "local before = {cjson.encode(1/3), #KEYS} "
      "KEYS[1] = 1 cjson.encode_number_precision(2) before[3] = cjson.encode(1/3) "
      "return before";
  for (int run = 0; run < 2; ++run) EXPECT_EQ(Eval(script), R"(["0.33333333333333", (integer) 0, "0.33"])");
}

TEST_F(ScriptTest, TheSystemAndBytecodeAreOutOfReach) {
  for (const std::string name :
       {"io", "require", "package", "debug", "dofile", "loadfile", "print", "newproxy", "setfenv"})
    EXPECT_TRUE(Has(Eval("return " + name), "nonexistent global variable '" + name + "'"));
  EXPECT_EQ(Eval("return {next(os), next(os, 'clock')}"), R"(["clock"])");
  EXPECT_EQ(Eval("local code = string.dump(function() end) local pieces = {code} "
                 "return {loadstring(code) == nil, load(function() return table.remove(pieces) end) == nil}"),
            "[(integer) 1, (integer) 1]");
  EXPECT_TRUE(Has(Eval("\x1bLua"), "Error compiling script"));
}

TEST_F(ScriptTest, InputThatBreaksLuasOwnLibrariesGetsAnError) {
  const std::pair<const char*, const char*> cases[] = {
      {"return unpack({1}, -2, 2^31-1)", "too many results to unpack"},
      {"return ('a'):rep(1e5):find(('a?'):rep(1e5))", "pattern too complex"},
      {"table.insert({}, -2^31+1, 1)", "position out of bounds"},
      {"local t = {} t[1] = t return cjson.encode(t)", "excessive nesting"},
      {"cjson.decode_max_depth(1e9) return cjson.decode(('['):rep(1e5))", "too many nested"},
      {"cjson.encode_sparse_array(false, 0) return cjson.encode({[2e9] = 1})", "OOM JSON may be"},
      {"return cmsgpack.unpack(('\\145'):rep(1e5))", "Too many nested"},
      {"return cmsgpack.unpack('\\221\\255\\255\\255\\255')", "Missing bytes"},
      {"return struct.unpack('bc0', '\\255')", "data string too short"},
      {"local function f() return 1 + f() end f()", "stack overflow"},
      {"local function f() coroutine.wrap(f)() end f()", "stack overflow"},
      {"return bit.tohex(65535, -2^31) .. (''):rep(2^31-1)", "\"0000FFFF\""}};
  for (const auto& [script, part] : cases) EXPECT_TRUE(Has(Eval(script), part)) << script;
  EXPECT_NE(Eval("local t = {} t[1] = t return t").find("[(error) ERR reached lua stack limit]"), std::string::npos);
}

TEST_F(ScriptTest, RunningOutOfMemoryCannotBeCaughtAndLeavesNoTrace) {
  Cli("CONFIG SET maxmemory 64mb");
  Cli("SADD s " + std::string(1000, 'm'));
  for (const std::string hog :
       {"local s = 'x' while true do s = s .. s end", "return ('x'):rep(2^30)",
        "local t, s = {}, ('x'):rep(1e4) for i = 1, 1e4 do t[i] = s end return cmsgpack.pack(t)",
        "local t, s = {}, ('x'):rep(1e4) for i = 1, 1e3 do t[i] = s end return cjson.encode(t)",
        ("local t = {} for i = 1, 1e9 do t[i] = coroutine.wrap(function() coroutine.yield() end) t[i](unpack({}, 1, "
         "7e3)) end"),
        "return redis.pcall('srandmember', 's', -1e9)"}) {
    EXPECT_TRUE(Has(Eval("redis.call('set','k',1) pcall(function() " + hog + " end)"), "(error) OOM ")) << hog;
    EXPECT_EQ(Cli("EXISTS k"), "(integer) 0");
  }
  EXPECT_EQ(Eval("for i = 1, 100 do local s = ('x'):rep(1e6) .. i end return 1"), "(integer) 1");
}

TEST_F(ScriptTest, ASeedGivesRedissNumbers) {
  EXPECT_EQ(Eval("math.randomseed(10) return {math.random(1000), math.random(5, 500)}"),
            "[(integer) 879, (integer) 399]");
  EXPECT_NE(Eval("return {math.random(2^30), math.random(2^30)}"),
            Eval("return {math.random(2^30), math.random(2^30)}"));
}

TEST_F(ScriptTest, FunctionsSurviveACrashAndAFlushOfTheData) {
  EXPECT_EQ(Load("lib", "Add", "return redis.call('incrby', keys[1], args[1])"), R"("lib")");
  Cli("FLUSHALL");
  Crash();
  EXPECT_EQ(Cli("FCALL add 1 n 2"), "(integer) 2");
  EXPECT_TRUE(Has(Cli("FCALL_RO add 1 n 2"), "Can not execute a script with write flag"));
  Restart();
  EXPECT_EQ(
      Cli("FUNCTION LIST LIBRARYNAME L*"),
      R"([["library_name", "lib", "engine", "LUA", "functions", [["name", "Add", "description", (nil), "flags", []]]]])");
  EXPECT_EQ(Load("other", "ADD", ""), "(error) ERR Function ADD already exists");
  EXPECT_TRUE(Has(Cli("FUNCTION STATS"), R"("libraries_count", (integer) 1, "functions_count", (integer) 1)"));
  EXPECT_EQ(Cli("FUNCTION DELETE lib"), "OK");
  EXPECT_EQ(Cli("FCALL add 1 n 2"), "(error) ERR Function not found");
}

TEST_F(ScriptTest, ALibraryChangesWithItsTransactionOrNotAtAll) {
  Cli("CONFIG SET maxmemory 64mb");
  Load("lib", "f", "return 1");
  EXPECT_EQ(Cli("FCALL f 0"), "(integer) 1");
  for (const bool fails : {true, false}) {
    Cli("MULTI");
    Cli("FCALL f 0");
    Load("lib", "f", "return 2");
    Cli("FCALL f 0");
    Eval(fails ? "return ('x'):rep(2^30)" : kLongLoop);
    EXPECT_TRUE(Has(Cli("EXEC"), fails ? "(error) OOM" : R"([(integer) 1, "lib", (integer) 2, (nil)])"));
    EXPECT_EQ(Cli("FCALL f 0"), fails ? "(integer) 1" : "(integer) 2");
  }
}

TEST_F(ScriptTest, ALibrarysLocalsStartAfreshAtEachCall) {
  Cli(Words{"FUNCTION", "LOAD",
            "#!lua name=l\nlocal n = 0 redis.register_function('f', function() n = n + 1 return n end)"});
  for (int call = 0; call < 2; ++call) EXPECT_EQ(Cli("FCALL f 0"), "(integer) 1");
}

TEST_F(ScriptTest, RestoreStoresAllOfAPayloadOrNothing) {
  Load("a", "f", "return 1");
  Load("b", "g", "return 2");
  const std::string payload = Strings("FUNCTION DUMP").front();
  EXPECT_EQ(Cli("FUNCTION FLUSH"), "OK");
  Load("c", "g", "return 3");
  EXPECT_EQ(Cli(Words{"FUNCTION", "RESTORE", payload, "REPLACE"}), "(error) ERR Function g already exists");
  EXPECT_TRUE(Has(Cli(Words{"FUNCTION", "RESTORE", payload.substr(1), "FLUSH"}), "checksum are wrong"));
  EXPECT_EQ(Cli("FCALL f 0"), "(error) ERR Function not found");
  EXPECT_EQ(Cli("FCALL g 0"), "(integer) 3");
  EXPECT_EQ(Cli(Words{"FUNCTION", "RESTORE", payload, "FLUSH"}), "OK");
  EXPECT_EQ(Cli("FCALL g 0"), "(integer) 2");
  EXPECT_TRUE(Has(Cli(Words{"FUNCTION", "RESTORE", payload}), "already exists"));
}

}  // namespace
}  // namespace scoria
