#include "server/script/interpreter.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "engine/txn/transaction.h"
#include "server/script/libraries.h"

namespace scoria {
namespace {

constexpr int kInstructionsBetweenChecks = 1000;
constexpr size_t kGrantBytes = 8 << 10;
// Allocating counts as work. Beyond the first amount the next instruction reports it; beyond the second, an event loop
// does not wait even for that.
constexpr size_t kWorkToReportAtOnce = 64 << 10;
constexpr size_t kWorkToRefuseOnLoop = 1 << 20;
// Some instructions, such as comparing long strings, take much longer than they are counted for.
constexpr auto kLongestOnLoop = std::chrono::milliseconds(2);
constexpr int64_t kLoadTimeoutMs = 500;
constexpr size_t kWorkForSourceByte = 16;
// Lua's lexer counts in ints.
constexpr size_t kMaxSourceBytes = 256 << 20;
constexpr size_t kMaxErrorBytes = 64 << 10;

constexpr int kHandlerIndex = 1;
constexpr int kRunBodyIndex = 2;

}  // namespace

Interpreter::Interpreter(ScriptMemory& memory, ScriptKind kind)
    : memory_(memory), kind_bytes_(memory.bytes_by_kind[static_cast<int>(kind)]) {
  main_ = lua_newstate(Allocate, this);
  if (main_ == nullptr) std::abort();
  for (int slot = 0; slot < kLastSlot; ++slot) {
    lua_pushboolean(main_, 0);
    luaL_ref(main_, LUA_REGISTRYINDEX);
  }
  OpenSandbox(main_, kind);
  lua_settop(main_, 0);
  lua_pushcfunction(main_, OnError);
  lua_pushcfunction(main_, RunBody);
  lua_gc(main_, LUA_GCCOLLECT, 0);
}

Interpreter::~Interpreter() {
  lua_close(main_);
  kind_bytes_ -= granted_bytes_;
}

Status Interpreter::Protect(ScriptRun& run, absl::FunctionRef<void(lua_State*)> body) {
  run_ = &run;
  body_ = &body;
  unreported_work_ = 0;
  first_check_.reset();
  error_place_.clear();
  lua_sethook(main_, OnInstructions, LUA_MASKCOUNT, kInstructionsBetweenChecks);
  lua_pushvalue(main_, kRunBodyIndex);
  has_limit_ = true;
  const int outcome = lua_pcall(main_, 0, 0, kHandlerIndex);
  has_limit_ = false;

  Status status = std::exchange(stop_, {});
  if (status.ok() && outcome != 0)
    status = {Error::kCoded, (outcome == LUA_ERRRUN ? "" : "ERR ") + std::string(StringAt(main_, -1))};
  // It counts against what else the transaction does. This much is done, and is not worth doing again.
  (void)run.txn.Spend(unreported_work_);
  lua_settop(main_, kRunBodyIndex);
  if (place_to_restore_ != nullptr)
    std::memcpy(std::exchange(place_to_restore_, nullptr), bytes_to_restore_.data(), bytes_to_restore_.size());
  run_ = nullptr;
  return status;
}

int Interpreter::RunBody(lua_State* lua) {
  (*Of(lua).body_)(lua);
  return 0;
}

// Turns what was raised into the text of an error reply, and notes where it was raised.
int Interpreter::OnError(lua_State* lua) {
  Interpreter& self = Of(lua);
  if (self.is_stopped()) return 1;
  lua_Debug frame{};
  for (int level = 1; lua_getstack(lua, level, &frame) && lua_getinfo(lua, "Sl", &frame); ++level) {
    if (frame.what[0] == 'C') continue;
    self.error_place_ = std::string_view(frame.source).substr(0, LUA_IDSIZE);
    self.error_place_ += ':' + std::to_string(frame.currentline);
    break;
  }
  std::string text = "ERR ";
  if (lua_istable(lua, 1)) {
    lua_pushliteral(lua, "err");
    lua_rawget(lua, 1);
    text = lua_isstring(lua, -1) ? CStringAt(lua, -1).substr(0, kMaxErrorBytes) : "ERR unknown error";
  } else if (lua_isstring(lua, 1)) {
    text += CStringAt(lua, 1).substr(0, kMaxErrorBytes);
  } else {
    text += !lua_isboolean(lua, 1) ? luaL_typename(lua, 1) : lua_toboolean(lua, 1) ? "true" : "false";
  }
  PushString(lua, text);
  return 1;
}

void Interpreter::Stop(lua_State* lua, const Status& cause) {
  if (!is_stopped()) stop_ = cause;
  lua_pushnil(lua);
  lua_error(lua);
}

void Interpreter::OnInstructions(lua_State* lua, lua_Debug* /*event*/) {
  Interpreter& self = Of(lua);
  self.unreported_work_ += lua_gethookcount(lua) * kWorkForStep;
  lua_sethook(lua, OnInstructions, LUA_MASKCOUNT, kInstructionsBetweenChecks);
  self.Require(lua, self.Check());
  // Lua lets garbage grow as large as what is alive, and does not collect when it is refused memory.
  const size_t max_bytes = self.max_bytes();
  if (self.run_->entry != nullptr && self.bytes_ > self.bytes_after_collection_ + max_bytes / 8 &&
      self.memory_.bytes() > max_bytes / 2) {
    lua_gc(lua, LUA_GCCOLLECT, 0);
    self.bytes_after_collection_ = self.bytes_;
  }
}

Status Interpreter::Check() {
  SCORIA_TRY(run_->txn.Spend(std::exchange(unreported_work_, 0)));
  if (run_->entry == nullptr) {
    const auto now = std::chrono::steady_clock::now();
    if (!first_check_) first_check_ = now;
    return now - *first_check_ > kLongestOnLoop ? Error::kNeedsWorker : Error::kNone;
  }
  if (run_->has_load_timeout && run_->entry->age_ms() > kLoadTimeoutMs)
    return Status::Invalid("Error registering functions: ERR FUNCTION LOAD timeout");
  return run_->entry->Check();
}

bool Interpreter::LoadText(lua_State* lua, std::string_view text, const char* chunk_name) {
  if (text.size() > kMaxSourceBytes) Stop(lua, {Error::kTooLarge, "a script may be 256 MB long at most"});
  struct Source {
    Interpreter& self;
    std::string_view rest;
    bool has_begun = false;
  } source{*this, text};
  const auto read = [](lua_State* reading, void* state, size_t* size) {
    Source& from = *static_cast<Source*>(state);
    // Lua tells bytecode by its first byte, which is no space.
    std::string_view piece = " ";
    if (std::exchange(from.has_begun, true)) {
      piece = from.rest.substr(0, 4096);
      from.rest.remove_prefix(piece.size());
      from.self.Spend(reading, piece.size() * kWorkForSourceByte);
    }
    *size = piece.size();
    return piece.data();
  };
  const int outcome = lua_load(lua, read, &source, chunk_name);
  Require(lua);
  return outcome == 0;
}

void Interpreter::LoadBytecode(lua_State* lua, std::string_view bytecode) {
  // An event loop does this once for a script. If that counted, it might never get to keep a large one.
  if (bytecode.size() > kWorkToRefuseOnLoop / 4) Require(lua, run_->txn.RequireWorker());
  const size_t work = unreported_work_;
  const int outcome = luaL_loadbuffer(lua, bytecode.data(), bytecode.size(), "");
  unreported_work_ = work;
  Require(lua);
  if (outcome != 0) lua_error(lua);
}

void Interpreter::RestoreAfterRun(void* place, size_t size) {
  if (std::exchange(place_to_restore_, place) == nullptr) bytes_to_restore_.assign(static_cast<char*>(place), size);
}

void* Interpreter::Allocate(void* self, void* block, size_t old_size, size_t new_size) {
  Interpreter& interpreter = *static_cast<Interpreter*>(self);
  if (new_size <= old_size) {
    interpreter.Release(old_size - new_size);
  } else if (!interpreter.MayAllocate(new_size - old_size)) [[unlikely]] {
    interpreter.is_spoiled_ = true;
    return nullptr;
  }
  if (new_size == 0) {
    std::free(block);
    return nullptr;
  }
  void* moved = block == nullptr ? std::malloc(new_size) : std::realloc(block, new_size);
  if (moved == nullptr) std::abort();
  return moved;
}

bool Interpreter::MayAllocate(size_t bytes) {
  Status refusal;
  unreported_work_ += bytes / 2;
  if (unreported_work_ > kWorkToReportAtOnce && has_limit_) [[unlikely]] {
    lua_sethook(main_, OnInstructions, LUA_MASKCOUNT, 1);
    if (unreported_work_ > kWorkToRefuseOnLoop) refusal = run_->txn.RequireWorker();
  }
  if (refusal.ok() && Acquire(bytes)) [[likely]]
    return true;
  if (!is_stopped()) stop_ = refusal.ok() ? OutOfMemory() : refusal;
  return false;
}

bool Interpreter::Acquire(size_t bytes) {
  if (bytes > granted_bytes_ - bytes_) [[unlikely]] {
    if (has_limit_ && (bytes > max_bytes() || memory_.bytes() + bytes > max_bytes())) return false;
    kind_bytes_ += bytes + kGrantBytes;
    granted_bytes_ += bytes + kGrantBytes;
  }
  bytes_ += bytes;
  return true;
}

void Interpreter::Release(size_t bytes) {
  bytes_ -= bytes;
  if (granted_bytes_ - bytes_ <= 2 * kGrantBytes) [[likely]]
    return;
  kind_bytes_ -= granted_bytes_ - bytes_ - kGrantBytes;
  granted_bytes_ = bytes_ + kGrantBytes;
  bytes_after_collection_ = std::min(bytes_after_collection_, bytes_);
}

Status Interpreter::OutOfMemory() const {
  return {Error::kTooLarge, "scripts would use more than " + std::to_string(max_bytes()) +
                                " bytes of memory at once, the limit that maxmemory sets"};
}

void Interpreter::Loan::Add(size_t bytes) {
  Interpreter& self = Of(lua_);
  if (!self.Acquire(bytes)) self.Stop(lua_, self.OutOfMemory());
  bytes_ += bytes;
}

void LuaOutput::Grow(size_t more) {
  const size_t capacity = std::max({bytes_.size() + more, 2 * bytes_.capacity(), size_t{256}});
  loan_.Add(capacity - bytes_.capacity());
  Spend(lua_, capacity / 2);
  bytes_.reserve(capacity);
}

}  // namespace scoria
