#include "server/command/error_text.h"

#include <fmt/core.h>

namespace scoria {

std::string ErrorText(const Status& status, std::string_view command_name) {
  switch (status.error()) {
    case Error::kWrongType:
      return "WRONGTYPE Operation against a key holding the wrong kind of value";
    case Error::kSyntax:
      return "ERR syntax error";
    case Error::kWrongArity:
      return fmt::format("ERR wrong number of arguments for '{}' command", command_name);
    case Error::kNotInteger:
      return "ERR value is not an integer or out of range";
    case Error::kNotFloat:
      return "ERR value is not a valid float";
    case Error::kInvalid:
    case Error::kStopped:
      return fmt::format("ERR {}", status.message());
    case Error::kCoded:
      return std::string(status.message());
    case Error::kTooLarge:
      return fmt::format("OOM {}", status.message());
    case Error::kIo:
    case Error::kDamaged:
      return fmt::format("IOERR {}", status.message());
    default:
      // Success or a call to try again, which the dispatcher should have dealt with.
      return fmt::format("ERR internal error {} in '{}' command", static_cast<int>(status.error()), command_name);
  }
}

}  // namespace scoria
