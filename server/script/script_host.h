#pragma once

#include <span>
#include <string_view>

#include "engine/base/status.h"

namespace scoria {

class ReplyWriter;

// The server's commands, as a script reaches them.
class ScriptHost {
 public:
  using Words = std::span<const std::string_view>;

  // A refusal comes back as kCoded, for the script to see. Any other error ends the script.
  virtual Status Run(Words words, bool is_read_only, ReplyWriter& reply) = 0;
  // Whether the client's user has the right to run a command.
  virtual Result<bool> IsPermitted(Words words) = 0;

 protected:
  ~ScriptHost() = default;
};

}  // namespace scoria
