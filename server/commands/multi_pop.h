#pragma once

#include <cstdint>
#include <string_view>

#include "server/command/arg_cursor.h"

namespace scoria {

// The arguments of LMPOP and its kin: numkeys key [key ...] <end> [COUNT count]
struct MultiPop {
  Args keys;
  bool from_front = false;
  int64_t count = 1;
};

// Reads all the remaining words. The two keywords, in lower case, name the ends.
Result<MultiPop> ParseMultiPop(ArgCursor& args, std::string_view front_keyword, std::string_view back_keyword);

}  // namespace scoria
