#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

// Passes the effects of each whole record after `position` to `visit`, reading from `segment` on, and returns the
// position of the last. A tail that was torn before it was synced is dropped. Damage to anything that is known to
// have been synced, or a missing file, is an error that names the file.
Result<uint64_t> ReadJournal(const std::string& folder, uint64_t history_id, uint64_t segment, uint64_t position,
                             const std::function<Status(std::string_view effects)>& visit);

}  // namespace scoria
