#include "server/script/script.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "server/resp/split_words.h"

namespace scoria {
namespace {

constexpr size_t kMaxShebangBytes = 4096;

bool HasShebang(std::string_view source) { return source.starts_with("#!"); }

}  // namespace

Sha ShaOf(std::string_view bytes) {
  // Looking the algorithm up takes longer than hashing a short script.
  static const EVP_MD* const kSha1 = EVP_MD_fetch(nullptr, "SHA1", nullptr);
  std::array<unsigned char, 20> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, kSha1, nullptr) != 1) std::abort();
  Sha sha;
  for (size_t i = 0; i < sha.size(); ++i) sha[i] = "0123456789abcdef"[(digest[i / 2] >> (i % 2 == 0 ? 4 : 0)) & 15];
  return sha;
}

std::optional<Sha> ParseSha(std::string_view text) {
  Sha sha;
  if (text.size() != sha.size()) return std::nullopt;
  std::transform(text.begin(), text.end(), sha.begin(), absl::ascii_tolower);
  return sha;
}

uint32_t ScriptFlagNamed(std::string_view name) {
  const auto found = std::find(kScriptFlagNames.begin(), kScriptFlagNames.end(), name);
  return found == kScriptFlagNames.end() ? 0 : 1U << (found - kScriptFlagNames.begin());
}

Result<ScriptHeader> ParseScriptHeader(std::string_view source) {
  if (!HasShebang(source)) return ScriptHeader{std::nullopt, source};
  const size_t line_end = source.find('\n');
  if (line_end > kMaxShebangBytes) return Status::Invalid("Invalid script shebang");
  const std::optional<std::vector<std::string>> words = SplitWords(source.substr(0, line_end));
  if (!words) return Status::Invalid("Invalid engine in script shebang");
  if (words->front() != "#!lua") return Status::Invalid("Unexpected engine in script shebang: " + words->front());
  uint32_t flags = 0;
  for (const std::string& option : std::span(*words).subspan(1)) {
    constexpr std::string_view kPrefix = "flags=";
    if (!option.starts_with(kPrefix)) return Status::Invalid("Unknown lua shebang option: " + option);
    if (option == kPrefix) continue;
    for (const std::string& name : std::vector<std::string>(absl::StrSplit(option.substr(kPrefix.size()), ','))) {
      if (ScriptFlagNamed(name) == 0) return Status::Invalid("Unexpected flag in script shebang: " + name);
      flags |= ScriptFlagNamed(name);
    }
  }
  return ScriptHeader{flags, source.substr(line_end)};
}

Result<LibraryHeader> ParseLibraryHeader(std::string_view source) {
  if (!HasShebang(source)) return Status::Invalid("Missing library metadata");
  const size_t line_end = source.find('\n');
  const std::optional<std::vector<std::string>> words =
      line_end > kMaxShebangBytes ? std::nullopt : SplitWords(source.substr(0, line_end));
  if (!words) return Status::Invalid("Invalid library metadata");
  std::optional<std::string> name;
  for (const std::string& option : std::span(*words).subspan(1)) {
    constexpr std::string_view kPrefix = "name=";
    if (!FoldCase(option).starts_with(kPrefix)) return Status::Invalid("Invalid metadata value given: " + option);
    if (name) return Status::Invalid("Invalid metadata value, name argument was given multiple times");
    name = option.substr(kPrefix.size());
  }
  if (!name) return Status::Invalid("Library name was not given");
  SCORIA_TRY(CheckFunctionName(*name));
  const std::string engine = words->front().substr(2);
  if (FoldCase(engine) != "lua") return Status::Invalid("Engine '" + engine + "' not found");
  return LibraryHeader{std::move(*name), source.substr(line_end)};
}

Status CheckFunctionName(std::string_view name) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (!name.empty() && std::all_of(name.begin(), name.end(), is_allowed)) return Status::Ok();
  return Status::Invalid(
      "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long");
}

std::string FoldCase(std::string_view name) {
  std::string folded(name);
  absl::AsciiStrToLower(&folded);
  return folded;
}

}  // namespace scoria
