#include "server/command/server_state.h"

#include <fmt/core.h>

#include "engine/base/random.h"

namespace scoria {

std::string NewRunId() {
  return fmt::format("{:016x}{:016x}{:08x}", RandomSeed(), RandomSeed(), static_cast<uint32_t>(RandomSeed()));
}

}  // namespace scoria
