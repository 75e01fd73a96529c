#pragma once

#include "server/command/command.h"

namespace scoria {

// XREAD [COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]
Status XRead(ArgCursor& args, Call& call, ReplyWriter& reply);
// XREADGROUP GROUP group consumer [COUNT count] [BLOCK milliseconds] [NOACK] STREAMS key [key ...] id [id ...]
Status XReadGroup(ArgCursor& args, Call& call, ReplyWriter& reply);

}  // namespace scoria
