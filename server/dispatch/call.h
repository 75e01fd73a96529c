#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/txn/transaction.h"
#include "engine/txn/waiter.h"
#include "server/command/command.h"
#include "server/command/server_state.h"
#include "server/dispatch/ledger.h"
#include "server/resp/reply_writer.h"

namespace scoria {

struct NestedDenials;

// What became of a request.
struct Answer {
  // The journal position that must be acknowledged before the reply is sent.
  uint64_t position = 0;
  bool is_error = false;
  // It has no reply yet, and waits as the session's BlockedCommand.
  bool is_blocked = false;
  // It has no reply yet, and is to be dispatched again when the pause is over.
  bool is_paused = false;
};

// One request's transaction, and all else that its handler may stage. One object serves many requests in turn.
// Threading: one thread at a time.
class Call {
 public:
  struct Blocking {
    Args keys;
    int64_t timeout_ms = 0;  // 0 for none.
    Waiter::Options options;
    std::any notes;  // For later attempts, which find them in the session's BlockedCommand.
  };

  explicit Call(ServerState& server);

  // For handlers.

  ServerState& server() const { return server_; }
  // A handler may be run again, so it reads the session and does not change it.
  Session& session() const { return *session_; }
  Transaction& txn() { return txn_; }
  Ledger& ledger() { return ledger_; }
  // Whether the command runs inside EXEC or a script.
  bool is_nested() const { return depth_ > 0; }
  bool is_in_script() const { return depth_ > (session_->multi ? 1 : 0); }

  // Runs another command, of any kind, as part of this one. Any error but a refusal must end the whole call; after a
  // refusal the caller rewinds the reply. A control command for which MustDefer holds is not for this.
  Status Run(const Command& command, Args words, ReplyWriter& reply);
  // Runs a control command after the commit instead, and puts its reply at the present end of `reply`.
  Status Defer(const Command& command, Args words, ReplyWriter& reply);
  static bool MustDefer(const Command& command) {
    return command.control != nullptr && (command.flags & (kNoScript | kRepeatable)) == kNoScript;
  }

  // For a blocking command that has found nothing, and has written the reply that it gives where it cannot wait.
  // Elsewhere that reply is dropped, and the command runs again at each turn that it gets on one of the keys.
  Status Block(Blocking blocking);
  // The command's state if this attempt is such a turn, or else null.
  const BlockedCommand* blocked() const { return is_nested() ? nullptr : session_->blocked.get(); }

  // For the dispatcher.

  // Locks the keys that the request names; see Transaction::Reserve.
  Status Reserve(Session& session, Args keys);
  // One attempt, as one transaction. An error is always one that asks for another attempt, and leaves no reply.
  Result<Answer> Attempt(const Command& command, Args words, Session& session, Pace pace, ReplyWriter& reply,
                         bool runs_alone = false);
  // What follows an answer, back on the session's event loop.
  void Conclude(const Command& command, Args words, const Answer& answer, ReplyWriter& reply);
  // Runs a control command on the session's event loop.
  Answer RunControl(const Command& command, Args words, Session& session, ReplyWriter& reply);

 private:
  struct Deferred {
    const Command* command;
    std::vector<std::string_view> words;
    uint64_t mark;
  };

  void Serve(Session& session);
  Status RunHandler(const Command& command, Args words, ReplyWriter& reply);
  Status TrackReads(const Command& command, Args words);
  void RunDeferred(ReplyWriter& reply);
  Status CheckNested(const Command& command, Args words);

  ServerState& server_;
  Session* session_ = nullptr;
  Transaction txn_;
  Ledger ledger_;
  int depth_ = 0;
  bool wants_to_block_ = false;
  std::unique_ptr<BlockedCommand> newly_blocked_;
  std::vector<Deferred> deferred_;
  std::shared_ptr<NestedDenials> denials_;
};

// Replaces whatever has been replied.
Answer AnswerWithError(const Status& status, std::string_view command_name, ReplyWriter& reply);

}  // namespace scoria
