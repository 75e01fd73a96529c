#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "encoding/values/function_library.h"
#include "server/script/function_cache.h"
#include "server/script/running_scripts.h"
#include "server/script/script_cache.h"
#include "server/script/script_host.h"

namespace scoria {

class Transaction;
struct CommittedEvents;
struct Config;

// A request to run a script or a function.
struct Invocation {
  Transaction& txn;
  ScriptHost& host;
  ScriptHost::Words request;
  ScriptHost::Words keys;
  ScriptHost::Words arguments;
  bool is_read_only;  // The command ends in _RO.
};

// Runs Lua, on a pool of interpreters. An error in a script is a refusal, so what it wrote before stays.
// Threading: thread-safe.
class Scripting {
 public:
  // A library that has been compiled and run once.
  struct CheckedLibrary {
    std::string name;
    std::vector<encoding::FunctionInfo> functions;
    std::string_view source;
    size_t bytes = 0;  // That `functions` takes.
  };

  Scripting();
  ~Scripting();

  void Apply(const Config& settings);
  ScriptCache& scripts() { return scripts_; }
  FunctionCache& functions() { return functions_; }
  RunningScripts& running() { return running_; }
  size_t InterpreterBytes(ScriptKind kind) const;
  // Frees the interpreters that are not in use, with what they have loaded.
  void DropInterpreters(ScriptKind kind);

  // Without `source`, the script must be cached.
  Status Eval(const Sha& sha, std::optional<std::string_view> source, const Invocation& invocation, ReplyWriter& reply);
  // Caches a script for good.
  Status Load(const Sha& sha, std::string_view source, Transaction& txn);

  Result<CheckedLibrary> CheckLibrary(std::string_view source, Transaction& txn);
  Result<std::shared_ptr<Script>> CompileLibrary(std::string_view source, Transaction& txn);
  Status CallFunction(const CachedFunction& function, const Invocation& invocation, ReplyWriter& reply);

 private:
  class Attempt;
  struct Pool;

  RunningScripts running_;
  ScriptCache scripts_;
  FunctionCache functions_;
  const std::unique_ptr<Pool> pool_;
};

// Writes what a transaction's scripts gave to redis.log.
void WriteScriptLog(const CommittedEvents& committed);

inline Status NoScript() { return {Error::kCoded, "NOSCRIPT No matching script. Please use EVAL."}; }

}  // namespace scoria
