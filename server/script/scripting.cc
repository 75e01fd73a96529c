#include "server/script/scripting.h"

#include <absl/container/flat_hash_map.h>

#include "engine/txn/transaction.h"
#include "server/config/config.h"
#include "server/script/libraries.h"

namespace scoria {
namespace {

constexpr size_t kSpareInterpreters = 8;
// An interpreter is dropped once it holds this much, which is how it forgets the scripts that are no longer used.
constexpr size_t kMaxIdleBytes = 8 << 20;
constexpr size_t kMaxIdleBytesUnderPressure = 256 << 10;

void PushArray(lua_State* lua, ScriptHost::Words words) {
  Spend(lua, kWorkForElement * words.size());
  lua_createtable(lua, static_cast<int>(words.size()), 0);
  int position = 0;
  for (const std::string_view word : words) {
    Spend(lua, word.size() / 4);
    PushString(lua, word);
    lua_rawseti(lua, -2, ++position);
  }
}

// Pops a library's function and runs it.
void RunLibraryBody(lua_State* lua, Registration& registration) {
  ScriptRun& run = Interpreter::Of(lua).run();
  run.registration = &registration;
  ShowGlobals(lua, Interpreter::kLoadGlobals);
  lua_call(lua, 0, 0);
  ShowGlobals(lua, Interpreter::kRunGlobals);
  run.registration = nullptr;
}

}  // namespace

// An interpreter, and the scripts that it has loaded.
struct Machine {
  struct Loaded {
    std::shared_ptr<Script> script;
    int reference = LUA_NOREF;
  };

  Machine(ScriptMemory& memory, ScriptKind kind) : interpreter(memory, kind) {}

  Interpreter interpreter;
  absl::flat_hash_map<Sha, Loaded> loaded;
};

// The interpreters of one kind that are not in use. Each event loop keeps one, and the workers share a few.
class IdleMachines {
 public:
  ~IdleMachines() { Clear(); }

  // Null if there is none.
  std::unique_ptr<Machine> Take(Pace pace) {
    if (pace == Pace::kLoop) return std::unique_ptr<Machine>(OwnSlot().exchange(nullptr));
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) return nullptr;
    std::unique_ptr<Machine> machine = std::move(spare_.back());
    spare_.pop_back();
    return machine;
  }

  void Keep(Pace pace, std::unique_ptr<Machine> machine) {
    if (pace == Pace::kLoop) return machine.reset(OwnSlot().exchange(machine.release()));
    const std::lock_guard lock(mutex_);
    if (spare_.size() < kSpareInterpreters) spare_.push_back(std::move(machine));
  }

  void Clear() {
    for (Slot& slot : slots_) delete slot.machine.exchange(nullptr);
    while (Take(Pace::kWorker)) {
    }
  }

 private:
  struct alignas(64) Slot {
    std::atomic<Machine*> machine = nullptr;
  };

  // Threads that share a slot only get in each other's way.
  std::atomic<Machine*>& OwnSlot() {
    static std::atomic<size_t> thread_count = 0;
    thread_local const size_t thread = thread_count++;
    return slots_[thread % slots_.size()].machine;
  }

  std::array<Slot, kMaxIoThreads> slots_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Machine>> spare_;
};

struct Scripting::Pool {
  IdleMachines& idle(ScriptKind kind) { return idle_by_kind[static_cast<int>(kind)]; }

  ScriptMemory memory;
  std::array<IdleMachines, 2> idle_by_kind;
};

// Holds an interpreter for one attempt at a request.
class Scripting::Attempt {
 public:
  Attempt(Scripting& scripting, ScriptKind kind, Transaction& txn, ScriptHost::Words request = {})
      : pool_(*scripting.pool_), kind_(kind), entry_(scripting.running_, kind, request), run_{txn} {}

  ~Attempt() {
    if (!machine_ || machine_->interpreter.is_spoiled()) return;
    const size_t bytes = machine_->interpreter.bytes();
    if (bytes > kMaxIdleBytes) return;
    if (bytes > kMaxIdleBytesUnderPressure && pool_.memory.bytes() > pool_.memory.max_bytes / 2) return;
    pool_.idle(kind_).Keep(run_.txn.pace(), std::move(machine_));
  }

  Status Begin() {
    if (run_.txn.pace() == Pace::kWorker) {
      SCORIA_TRY(entry_.Enter());
      run_.entry = &entry_;
    }
    machine_ = pool_.idle(kind_).Take(run_.txn.pace());
    if (!machine_) machine_ = std::make_unique<Machine>(pool_.memory, kind_);
    return Status::Ok();
  }

  // Null if this interpreter has not met the script.
  Machine::Loaded* Find(const Sha& sha) {
    const auto found = machine_->loaded.find(sha);
    return found == machine_->loaded.end() ? nullptr : &found->second;
  }

  Machine::Loaded& Remember(const std::shared_ptr<Script>& script) {
    Machine::Loaded& loaded = machine_->loaded[script->sha];
    if (loaded.script != script) loaded.script = script;
    return loaded;
  }

  // `body` is the part of the source that is Lua.
  Result<std::shared_ptr<Script>> Compile(const Sha& sha, std::string_view body) {
    const bool is_eval = kind_ == ScriptKind::kEval;
    const auto script = std::make_shared<Script>();
    script->sha = sha;
    Status complaint;
    SCORIA_TRY(machine_->interpreter.Protect(run_, [&](lua_State* lua) {
      if (!machine_->interpreter.LoadText(lua, body, is_eval ? "@user_script" : "@user_function")) {
        complaint =
            Status::Invalid((is_eval ? "Error compiling script (new function): " : "Error compiling function: ") +
                            std::string(CStringAt(lua, -1)));
        return;
      }
      const auto append = [](lua_State* /*lua*/, const void* bytes, size_t size, void* out) {
        static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), size);
        return 0;
      };
      lua_dump(lua, append, &script->bytecode);
    }));
    SCORIA_TRY(complaint);
    script->bytecode.shrink_to_fit();
    return script;
  }

  Result<std::shared_ptr<Script>> CompileScript(const Sha& sha, std::string_view source) {
    SCORIA_ASSIGN(const ScriptHeader header, ParseScriptHeader(source));
    SCORIA_ASSIGN(std::shared_ptr<Script> script, Compile(sha, header.body));
    script->flags = header.flags;
    return script;
  }

  Result<std::shared_ptr<Script>> CompileLibrary(std::string_view source, const LibraryHeader& header) {
    SCORIA_TRY(run_.txn.Spend(source.size()));
    return Compile(ShaOf(source), header.body);
  }

  // Pushes the script's function.
  void Push(lua_State* lua, Machine::Loaded& loaded) {
    if (loaded.reference == LUA_NOREF) {
      machine_->interpreter.LoadBytecode(lua, loaded.script->bytecode);
      loaded.reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, loaded.reference);
  }

  // `call` leaves the script's result on the stack. Errors name the script as `name`.
  Status Invoke(std::string_view name, std::optional<uint32_t> flags, const Invocation& invocation, ReplyWriter& reply,
                absl::FunctionRef<void(lua_State*)> call) {
    const bool is_declared_read_only = (flags.value_or(0) & kNoWritesFlag) != 0;
    if (invocation.is_read_only && flags && !is_declared_read_only)
      return Status::Invalid("Can not execute a script with write flag using *_ro command.");
    run_.host = &invocation.host;
    run_.is_read_only = invocation.is_read_only || is_declared_read_only;
    Status returned;
    Status status = machine_->interpreter.Protect(run_, [&](lua_State* lua) {
      call(lua);
      const std::optional<std::string_view> error = ErrorIn(lua);
      if (!error) return WriteReply(lua, reply);
      returned = {Error::kCoded, std::string(*error)};
    });
    if (status.ok()) return returned;
    const std::string& place = machine_->interpreter.error_place();
    if (!status.is_refusal() || place.empty()) return status;
    return {Error::kCoded, std::string(status.message()) + " script: " + std::string(name) + ", on " + place + '.'};
  }

  Status Register(const Script& library, Registration& registration) {
    Status status = machine_->interpreter.Protect(run_, [&](lua_State* lua) {
      machine_->interpreter.LoadBytecode(lua, library.bytecode);
      run_.has_load_timeout = true;
      RunLibraryBody(lua, registration);
    });
    if (status.error() != Error::kCoded) return status;
    return Status::Invalid("Error registering functions: " + std::string(status.message()));
  }

 private:
  Pool& pool_;
  const ScriptKind kind_;
  RunningScripts::Entry entry_;
  ScriptRun run_;
  std::unique_ptr<Machine> machine_;
};

void WriteScriptLog(const CommittedEvents& committed) {
  for (const Event& event : committed.events) {
    if (event.kind == kLogEvent) Log(static_cast<LogLevel>(event.database), event.subject);
  }
}

Scripting::Scripting() : pool_(std::make_unique<Pool>()) {}

Scripting::~Scripting() = default;

void Scripting::Apply(const Config& settings) {
  const size_t maxmemory_bytes = settings.maxmemory_bytes;
  running_.set_busy_threshold_ms(settings.busy_reply_threshold_ms);
  pool_->memory.max_bytes = maxmemory_bytes / 4;
  scripts_.set_max_bytes(maxmemory_bytes / 16);
  functions_.set_max_bytes(maxmemory_bytes / 16);
}

size_t Scripting::InterpreterBytes(ScriptKind kind) const {
  return pool_->memory.bytes_by_kind[static_cast<int>(kind)];
}

void Scripting::DropInterpreters(ScriptKind kind) { pool_->idle(kind).Clear(); }

Status Scripting::Eval(const Sha& sha, std::optional<std::string_view> source, const Invocation& invocation,
                       ReplyWriter& reply) {
  Attempt attempt(*this, ScriptKind::kEval, invocation.txn, invocation.request);
  SCORIA_TRY(attempt.Begin());
  Machine::Loaded* loaded = attempt.Find(sha);
  if (loaded == nullptr || !loaded->script->is_cached) [[unlikely]] {
    std::shared_ptr<Script> script = scripts_.Find(sha);
    if (!script) {
      if (!source) return NoScript();
      SCORIA_ASSIGN(script, attempt.CompileScript(sha, *source));
      // A full cache does not keep it from running.
      if (const auto cached = scripts_.Add(script, /*is_evictable=*/true); cached.ok()) script = *cached;
    }
    loaded = &attempt.Remember(script);
  }
  scripts_.NoteUse(*loaded->script);
  return attempt.Invoke(ViewOf(sha), loaded->script->flags, invocation, reply, [&](lua_State* lua) {
    attempt.Push(lua, *loaded);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, Interpreter::kRunGlobals);
    PushArray(lua, invocation.keys);
    lua_setfield(lua, -2, "KEYS");
    PushArray(lua, invocation.arguments);
    lua_setfield(lua, -2, "ARGV");
    lua_pop(lua, 1);
    lua_call(lua, 0, 1);
  });
}

Status Scripting::Load(const Sha& sha, std::string_view source, Transaction& txn) {
  std::shared_ptr<Script> script = scripts_.Find(sha);
  if (!script) {
    Attempt attempt(*this, ScriptKind::kEval, txn);
    SCORIA_TRY(attempt.Begin());
    SCORIA_ASSIGN(script, attempt.CompileScript(sha, source));
  }
  return scripts_.Add(std::move(script), /*is_evictable=*/false).status();
}

Result<Scripting::CheckedLibrary> Scripting::CheckLibrary(std::string_view source, Transaction& txn) {
  SCORIA_ASSIGN(LibraryHeader header, ParseLibraryHeader(source));
  Attempt attempt(*this, ScriptKind::kFunction, txn);
  SCORIA_TRY(attempt.Begin());
  SCORIA_ASSIGN(const std::shared_ptr<Script> library, attempt.CompileLibrary(source, header));
  Registration registration;
  SCORIA_TRY(attempt.Register(*library, registration));
  if (registration.functions.empty()) return Status::Invalid("No functions registered");
  return CheckedLibrary{std::move(header.name), std::move(registration.functions), source, registration.bytes};
}

Result<std::shared_ptr<Script>> Scripting::CompileLibrary(std::string_view source, Transaction& txn) {
  SCORIA_ASSIGN(const LibraryHeader header, ParseLibraryHeader(source));
  Attempt attempt(*this, ScriptKind::kFunction, txn);
  SCORIA_TRY(attempt.Begin());
  return attempt.CompileLibrary(source, header);
}

// The library's body runs anew each time. Its local variables would otherwise carry state from call to call, different
// in each interpreter and changed by attempts that left no other trace.
Status Scripting::CallFunction(const CachedFunction& function, const Invocation& invocation, ReplyWriter& reply) {
  Attempt attempt(*this, ScriptKind::kFunction, invocation.txn, invocation.request);
  SCORIA_TRY(attempt.Begin());
  Machine::Loaded& loaded = attempt.Remember(function.library);
  Registration registration{.wanted = function.name};
  return attempt.Invoke(function.name, function.flags, invocation, reply, [&](lua_State* lua) {
    attempt.Push(lua, loaded);
    RunLibraryBody(lua, registration);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, Interpreter::kCallback);
    lua_pushboolean(lua, 0);
    lua_rawseti(lua, LUA_REGISTRYINDEX, Interpreter::kCallback);
    PushArray(lua, invocation.keys);
    PushArray(lua, invocation.arguments);
    lua_call(lua, 2, 1);
  });
}

}  // namespace scoria
