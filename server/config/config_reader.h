#pragma once

#include <span>
#include <string_view>

#include "engine/base/status.h"
#include "server/config/config.h"

namespace scoria {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Reads the arguments of `scoria-server [FILE] [--name value]...`. A later setting overrides an earlier one.
// An error names the file and line, or the argument, and never shows a value: it might be a password.
Result<Config> ReadConfig(std::span<const std::string_view> arguments);

// Applies text in the syntax of redis.conf. `file_name` is for errors.
Status ApplyConfigText(std::string_view text, std::string_view file_name, Config& config);

}  // namespace scoria
