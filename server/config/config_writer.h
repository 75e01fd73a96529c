#pragma once

#include <string>
#include <string_view>

#include "engine/base/status.h"
#include "server/config/config.h"

namespace scoria {

class LiveConfig;

// Changes the text of a configuration file as little as it takes to read as `config`.
Result<std::string> RewriteConfigText(std::string_view text, const Config& config);

// Does so to the file that the server was started with, atomically, and keeps its mode. Waits for the disk.
Status RewriteConfigFile(const LiveConfig& live_config);

}  // namespace scoria
