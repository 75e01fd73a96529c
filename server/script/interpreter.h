#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <lua.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/types/double_text.h"
#include "server/script/running_scripts.h"

// Only this folder sees Lua. It is Lua's C++ build, so its errors are exceptions and run destructors.
namespace scoria {

class ScriptHost;
class Transaction;
struct Registration;

// What all interpreters together hold.
struct ScriptMemory {
  std::atomic<size_t> max_bytes = 0;
  std::array<std::atomic<size_t>, 2> bytes_by_kind{};

  size_t bytes() const { return bytes_by_kind[0] + bytes_by_kind[1]; }
};

// All that belongs to one attempt at a script.
struct ScriptRun {
  Transaction& txn;
  RunningScripts::Entry* entry = nullptr;  // Null on an event loop.
  ScriptHost* host = nullptr;
  Registration* registration = nullptr;  // While a library's body runs.
  bool is_read_only = false;
  bool has_load_timeout = false;
  int protocol = 2;  // Of the replies that the script gets.
  std::optional<uint64_t> random_state;
};

// A sandboxed Lua state that counts its work and its memory. Threading: one thread at a time.
//
// An attempt that cannot go on is *stopped*. That unwinds like a Lua error, but every function that catches errors
// raises it again, so no more of the script runs.
class Interpreter {
 public:
  // Slots of Lua's registry, which luaL_ref hands out in this order.
  enum Slot { kRunGlobals = 1, kLoadGlobals, kCallback, kLastSlot = kCallback };

  // Memory outside of Lua's heap that counts as the script's.
  class Loan {
   public:
    explicit Loan(lua_State* lua) : lua_(lua) {}
    ~Loan() { Of(lua_).Release(bytes_); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    // Stops the script if there is no room.
    void Add(size_t bytes);

   private:
    lua_State* lua_;
    size_t bytes_ = 0;
  };

  // While it lasts, Lua is refused no memory. It is for code that could not cope, and whose needs are bounded.
  class Exemption {
   public:
    explicit Exemption(lua_State* lua) : interpreter_(Of(lua)) { interpreter_.has_limit_ = false; }
    ~Exemption() { interpreter_.has_limit_ = true; }
    Exemption(const Exemption&) = delete;
    Exemption& operator=(const Exemption&) = delete;

   private:
    Interpreter& interpreter_;
  };

  Interpreter(ScriptMemory& memory, ScriptKind kind);
  ~Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  static Interpreter& Of(lua_State* lua) {
    void* self = nullptr;
    lua_getallocf(lua, &self);
    return *static_cast<Interpreter*>(self);
  }

  // Runs `body`, on an empty stack. Gives the reason for a stop, or a Lua error as kCoded, with `error_place` set.
  Status Protect(ScriptRun& run, absl::FunctionRef<void(lua_State*)> body);
  // Such as "@user_script:3". Empty if it is unknown.
  const std::string& error_place() const { return error_place_; }
  size_t bytes() const { return bytes_; }
  // It was refused memory, and should not be used again.
  bool is_spoiled() const { return is_spoiled_; }

  // The rest is for code that runs under Protect. `lua` is the running coroutine.

  ScriptRun& run() const { return *run_; }
  size_t max_bytes() const { return memory_.max_bytes; }
  bool is_stopped() const { return !stop_.ok(); }
  // Stops the script if `status` is an error, or if it was stopped before.
  void Require(lua_State* lua, const Status& status = {}) {
    if (!status.ok() || is_stopped()) [[unlikely]]
      Stop(lua, status);
  }
  // Counts work as Transaction::Spend does. Now and then it looks whether the script must stop.
  void Spend(lua_State* lua, size_t work) {
    if ((unreported_work_ += work) >= kWorkBetweenChecks) [[unlikely]]
      Require(lua, Check());
  }
  // Pushes the function, or else an error message and returns false. It takes source text only.
  bool LoadText(lua_State* lua, std::string_view text, const char* chunk_name);
  // Pushes the function that the server itself has compiled.
  void LoadBytecode(lua_State* lua, std::string_view bytecode);
  // Puts `size` bytes of Lua's heap back as they are now when the run ends. A run may name one place only.
  void RestoreAfterRun(void* place, size_t size);

  // Buffers for redis.call, which keep their capacity.
  std::vector<std::string_view> words;
  std::vector<DoubleText> numbers;
  std::string reply;

 private:
  static constexpr size_t kWorkBetweenChecks = 8000;

  static void* Allocate(void* self, void* block, size_t old_size, size_t new_size);
  static void OnInstructions(lua_State* lua, lua_Debug* event);
  static int OnError(lua_State* lua);
  static int RunBody(lua_State* lua);

  void Stop(lua_State* lua, const Status& cause);
  Status Check();
  bool Acquire(size_t bytes);
  void Release(size_t bytes);
  bool MayAllocate(size_t bytes);
  Status OutOfMemory() const;

  ScriptMemory& memory_;
  std::atomic<size_t>& kind_bytes_;
  size_t bytes_ = 0;
  size_t granted_bytes_ = 0;  // What `memory_` counts for it.
  size_t bytes_after_collection_ = 0;
  bool has_limit_ = false;
  bool is_spoiled_ = false;
  lua_State* main_ = nullptr;

  ScriptRun* run_ = nullptr;
  const absl::FunctionRef<void(lua_State*)>* body_ = nullptr;
  Status stop_;
  size_t unreported_work_ = 0;
  std::optional<std::chrono::steady_clock::time_point> first_check_;
  std::string error_place_;
  void* place_to_restore_ = nullptr;
  std::string bytes_to_restore_;
};

inline void Spend(lua_State* lua, size_t work) { Interpreter::Of(lua).Spend(lua, work); }

// The work of one Lua instruction, and of handling one element of a table.
inline constexpr size_t kWorkForStep = 8;
inline constexpr size_t kWorkForElement = 64;

// A string that a library function builds.
class LuaOutput {
 public:
  explicit LuaOutput(lua_State* lua) : lua_(lua), loan_(lua) {}

  size_t size() const { return bytes_.size(); }
  std::string_view view() const { return bytes_; }
  void append(std::string_view bytes) { WithRoomFor(bytes.size()).append(bytes); }
  void push_back(char byte) { WithRoomFor(1).push_back(byte); }
  // The caller appends `more` bytes at most.
  std::string& WithRoomFor(size_t more) {
    if (more > bytes_.capacity() - bytes_.size()) Grow(more);
    return bytes_;
  }
  // For a function that returns it.
  int Push() const {
    lua_pushlstring(lua_, bytes_.data(), bytes_.size());
    return 1;
  }

 private:
  void Grow(size_t more);

  lua_State* lua_;
  Interpreter::Loan loan_;
  std::string bytes_;
};

inline void PushString(lua_State* lua, std::string_view text) { lua_pushlstring(lua, text.data(), text.size()); }

// Empty for a value that is neither a string nor a number.
inline std::string_view StringAt(lua_State* lua, int index) {
  size_t size = 0;
  const char* data = lua_tolstring(lua, index, &size);
  return {data == nullptr ? "" : data, size};
}

// The same up to the first zero byte, where Redis takes a C string.
inline std::string_view CStringAt(lua_State* lua, int index) { return StringAt(lua, index).data(); }

// As StringAt, but such a value is a bad argument.
inline std::string_view CheckString(lua_State* lua, int index) {
  size_t size = 0;
  const char* data = luaL_checklstring(lua, index, &size);
  return {data, size};
}

// Drops the fraction. As on Redis on x86, a number that does not fit gives the lowest.
inline int64_t ToInteger(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<int64_t>(number) : INT64_MIN;
}

}  // namespace scoria
