#pragma once

#include <cstdint>

#include "engine/txn/transaction.h"
#include "server/command/command.h"
#include "server/command/server_state.h"
#include "server/resp/reply_writer.h"

namespace scoria {

// What became of a command whose reply has been written.
struct Answer {
  // The journal position that must be acknowledged before the reply is sent.
  uint64_t position = 0;
  bool is_error = false;
};

// The command that `words` call, if this session may call it so.
Result<const Command*> FindCommand(Args words, const CommandTable& commands, bool needs_password);

Answer AnswerWithError(const Status& status, std::string_view command_name, ReplyWriter& reply);
Answer RunControlCommand(const Command& command, Args words, ControlContext context, ReplyWriter& reply);
// One attempt, as one transaction. An error is always one that asks for another attempt, and leaves no reply.
Result<Answer> AttemptDataCommand(const Command& command, Args words, int database, Pace pace, Transaction& txn,
                                  ReplyWriter& reply);

}  // namespace scoria
