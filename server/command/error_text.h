#pragma once

#include <string>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

// The error reply for a failed Status, with its code in front, such as "ERR syntax error".
std::string ErrorText(const Status& status, std::string_view command_name);

}  // namespace scoria
