#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/dispatch/call.h"

namespace scoria {

// A request on the slow path: its keys are locked first, in order, and then a worker runs it.
// Threading: its owner calls Advance, and touches it or the session again only after `resume` has been called, on any
// thread.
class Job {
 public:
  // `words` must outlive it.
  Job(const Command& command, Args words, Session& session);

  // Takes the next step, and calls `resume` when that is over. The job may then be done.
  void Advance(std::function<void()> resume);
  // Whether the next Advance should wait for a moment. Asking clears it.
  bool TakeWishToPause() { return std::exchange(wishes_to_pause_, false); }

  const Command& command() const { return command_; }
  bool is_done() const { return answer_.has_value(); }
  // Call it once when the job is done, on the session's event loop.
  const Answer& Conclude();
  // The reply is what spilled, if anything, and then the rest.
  std::unique_ptr<SpilledReply> TakeSpilled() { return reply_.TakeSpilled(); }
  std::string& reply_rest() { return reply_rest_; }

 private:
  void Run(std::function<void()> resume);

  const Command& command_;
  const Args words_;
  Session& session_;
  std::vector<std::string_view> keys_;
  bool has_prefetched_ = false;
  bool wishes_to_pause_ = false;
  bool was_excluded_ = false;
  int failed_attempts_ = 0;
  Call call_;
  const std::string spill_folder_;
  std::string reply_rest_;
  ReplyWriter reply_;
  std::optional<Answer> answer_;
};

}  // namespace scoria
