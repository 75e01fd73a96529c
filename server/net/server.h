#pragma once

#include "engine/base/status.h"

namespace scoria {

class LiveConfig;

// Opens the data directory and serves it until SIGTERM, SIGINT or SHUTDOWN. If the journal or the store fails, it
// closes all connections, recovers as after a crash, and serves again.
Status RunServer(LiveConfig& config);

}  // namespace scoria
