#include "server/config/config_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/file.h"
#include "server/config/setting_values.h"
#include "server/config/settings.h"
#include "server/resp/split_words.h"

namespace scoria {
namespace {

constexpr std::string_view kOptionPrefix = "--";

Status WithPlace(std::string_view place, const Status& status) {
  return status.ok() ? status : Status::Invalid(fmt::format("{}: {}", place, status.message()));
}

// A lone word, or one such as "requirepass=secret", may hold a password, so it is not repeated.
Status UnknownSetting(std::string_view name, bool has_value) {
  const bool is_plain = std::all_of(name.begin(), name.end(),
                                    [](unsigned char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; });
  if (has_value && is_plain) return Status::Invalid(fmt::format("unknown setting '{}'", name));
  return Status::Invalid("expected the name of a setting, a space and a value");
}

// It may be repeated, and CONFIG does not show it.
bool IsUser(std::string_view name) { return EqualsIgnoringCase(name, "user"); }

Status Apply(std::string_view name, std::span<const std::string> values, Config& config) {
  if (IsUser(name)) {
    config.users.emplace_back(values.begin(), values.end());
    return Status::Ok();
  }
  const Setting* setting = FindSetting(name);
  if (setting == nullptr) return UnknownSetting(name, !values.empty());
  if (values.empty()) return Status::Invalid(fmt::format("{} needs a value", setting->name));
  if (values.size() > 1 && !setting->is_list) {
    return Status::Invalid(fmt::format("{} takes one value; put quotes around one that has spaces", setting->name));
  }
  return WithPlace(setting->name, setting->parse(fmt::to_string(fmt::join(values, " ")), config));
}

Status ApplyLine(absl::string_view line, Config& config) {
  if (line.find('\0') != absl::string_view::npos) return Status::Invalid("this is not UTF-8 text");
  line = absl::StripAsciiWhitespace(line);
  if (line.empty() || line.front() == '#') return Status::Ok();
  const std::optional<std::vector<std::string>> words = SplitWords({line.data(), line.size()});
  if (!words) return Status::Invalid("unbalanced quotes");
  // The first value may well start with a #: it could be a password. So do a user's hashes.
  for (size_t i = 2; i < words->size() && !IsUser(words->front()); ++i) {
    if ((*words)[i].starts_with('#')) return Status::Invalid("a comment needs a line of its own");
  }
  return Apply(words->front(), std::span(*words).subspan(1), config);
}

// Reads as a stream, since the file may be a pipe.
Status ApplyFile(const std::string& path, Config& config) {
  std::ifstream file(path);
  std::string text;
  for (std::string line; std::getline(file, line);) text.append(line).push_back('\n');
  if (!file.eof()) return SystemError("read", path);
  std::error_code ignored;
  config.config_file = std::filesystem::absolute(path, ignored).lexically_normal();
  return ApplyConfigText(text, path, config);
}

// Applies the option at `next` and steps over it and its values.
Status ApplyOption(std::span<const std::string_view> arguments, size_t& next, Config& config) {
  std::string_view name = arguments[next++].substr(kOptionPrefix.size());
  std::vector<std::string> values;
  if (const size_t equals = name.find('='); equals != std::string_view::npos) {
    values.emplace_back(name.substr(equals + 1));
    name = name.substr(0, equals);
  }
  for (; next < arguments.size(); ++next) {
    const std::string_view word = arguments[next];
    // A value that is still owed may start with dashes, unless it names a setting.
    if (word.starts_with(kOptionPrefix) &&
        (!values.empty() || FindSetting(word.substr(0, word.find('=')).substr(kOptionPrefix.size())) != nullptr)) {
      break;
    }
    values.emplace_back(word);
  }
  return Apply(name, values, config);
}

}  // namespace

Result<Config> ReadConfig(std::span<const std::string_view> arguments) {
  Config config;
  size_t next = 0;
  if (!arguments.empty() && !arguments.front().starts_with('-')) {
    SCORIA_TRY(ApplyFile(std::string(arguments[next++]), config));
  }
  while (next < arguments.size()) {
    const std::string place = fmt::format("argument {}", next + 1);
    if (!arguments[next].starts_with(kOptionPrefix)) return Status::Invalid(place + ": expected --name value");
    SCORIA_TRY(WithPlace(place, ApplyOption(arguments, next, config)));
  }
  return config;
}

Status ApplyConfigText(std::string_view text, std::string_view file_name, Config& config) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const std::string lines = absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
  int line_number = 0;
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    SCORIA_TRY(WithPlace(fmt::format("{}, line {}", file_name, ++line_number), ApplyLine(line, config)));
  }
  return Status::Ok();
}

}  // namespace scoria
