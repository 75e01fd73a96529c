#pragma once

#include <string>
#include <string_view>

#include "engine/base/status.h"
#include "server/config/config.h"

namespace scoria {

// client-output-buffer-limit: any number of times a class, a hard limit, a soft limit and its seconds.
Status SetOutputLimits(std::string_view value, Config& config);
std::string ShowOutputLimits(const Config& config);

// latency-tracking-info-percentiles.
Status SetPercentiles(std::string_view value, Config& config);
std::string ShowPercentiles(const Config& config);

}  // namespace scoria
