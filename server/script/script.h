#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

// The two ways to run Lua: EVAL and its kin, and the functions of a library.
enum class ScriptKind : uint8_t { kEval, kFunction };

// A SHA-1 digest, in lower-case hexadecimal.
using Sha = std::array<char, 40>;

Sha ShaOf(std::string_view bytes);
// Takes any letter case. Nothing if the length is wrong.
std::optional<Sha> ParseSha(std::string_view text);
inline std::string_view ViewOf(const Sha& sha) { return {sha.data(), sha.size()}; }

// Flag i is bit i of a mask, which is stored with each function.
inline constexpr std::array<std::string_view, 5> kScriptFlagNames = {"no-writes", "allow-oom", "allow-stale",
                                                                     "no-cluster", "allow-cross-slot-keys"};
inline constexpr uint32_t kNoWritesFlag = 1;
// The flag's bit, or 0 if there is no such flag.
uint32_t ScriptFlagNamed(std::string_view name);

// A script or a library, compiled. Any interpreter can load it.
struct Script {
  Sha sha;  // Of the source.
  std::string bytecode;
  // Nothing for a script without a shebang, which may write unless the command forbids it.
  std::optional<uint32_t> flags;

  // ScriptCache keeps these.
  std::atomic<bool> is_cached = false;
  std::atomic<bool> is_evictable = false;
  std::atomic<uint64_t> last_use = 0;
};

// What the line that starts with #! says. `body` keeps that line's end, so that line numbers hold.
struct ScriptHeader {
  std::optional<uint32_t> flags;
  std::string_view body;
};
struct LibraryHeader {
  std::string name;
  std::string_view body;
};

Result<ScriptHeader> ParseScriptHeader(std::string_view source);
Result<LibraryHeader> ParseLibraryHeader(std::string_view source);
inline Status LibrariesTooLarge() {
  return {Error::kTooLarge, "the libraries are larger than the limit that maxmemory sets for one transaction"};
}
// For the name of a library or a function.
Status CheckFunctionName(std::string_view name);
// Function names are compared in this form.
std::string FoldCase(std::string_view name);

}  // namespace scoria
