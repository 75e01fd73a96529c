#pragma once

#include <string_view>

namespace scoria {

// The release of Redis whose replies Scoria gives. Clients choose their features by it.
inline constexpr std::string_view kRedisVersion = "7.4.0";
inline constexpr int kRedisVersionNumber = 0x07'04'00;

}  // namespace scoria
