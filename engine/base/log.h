#pragma once

#include <string>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

enum class LogLevel { kDebug, kVerbose, kNotice, kWarning, kNothing };

// Sends the log to a file from now on. It starts on standard output.
Status OpenLogFile(const std::string& path);
void SetLogLevel(LogLevel level);
bool IsLogged(LogLevel level);

// Writes one line. Control characters are escaped, so that no text can forge a line.
void Log(LogLevel level, std::string_view message);

}  // namespace scoria
