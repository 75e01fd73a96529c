#pragma once

#include <string_view>
#include <vector>

#include "server/dispatch/call.h"

namespace scoria {

struct Dispatched {
  // Null if the request calls none that it may.
  const Command* command;
  // An error asks for another attempt, or a Job, and leaves no reply.
  Result<Answer> answer;
};

// Does all for a request that an event loop can: refuses it, queues it, runs it, or makes one attempt at it.
Dispatched Dispatch(Args words, Session& session, Call& call, ReplyWriter& reply);

// Whether the pause that is on holds a request back.
bool IsHeldByPause(const Command& command, Args words, const Session& session);

// As in Redis, a message counts as a write, and so does PFCOUNT, which stores its estimate.
bool HasEffects(const Command& command);

// Appends the keys that a request is known to need, which for EXEC are those of the queued commands.
void AppendRequestKeys(const Command& command, Args words, const Session& session, std::vector<std::string_view>& out);

}  // namespace scoria
