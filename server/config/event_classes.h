#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/status.h"
#include "engine/txn/event.h"

namespace scoria {

// The setting notify-keyspace-events is a mask of kinds of event and of the two channels to publish them on.
inline constexpr uint32_t kNotifiedKinds = 2 * kNewKeyEvent - 1;
inline constexpr uint32_t kKeyspaceChannel = 1U << 28;
inline constexpr uint32_t kKeyeventChannel = 1U << 29;

Result<uint32_t> ParseEventClasses(std::string_view letters);
std::string FormatEventClasses(uint32_t classes);

}  // namespace scoria
