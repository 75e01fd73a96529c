#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/dispatch/dispatch.h"

namespace scoria {

// A data command on the slow path: its keys are locked first, in order, and then a worker runs it.
// Threading: its owner calls Advance, and touches it again only after `resume` has been called, on any thread.
class Job {
 public:
  // `words` must outlive it.
  Job(Engine& engine, const Command& command, Args words, const Session& session);

  // Takes the next step, and calls `resume` when that is over. The job may then be done.
  void Advance(std::function<void()> resume);

  bool is_done() const { return answer_.has_value(); }
  const Answer& answer() const { return *answer_; }
  // The reply is what spilled, if anything, and then the rest.
  std::unique_ptr<SpilledReply> TakeSpilled() { return std::move(spilled_); }
  std::string& reply_rest() { return reply_; }

 private:
  void Run(std::function<void()> resume);

  Engine& engine_;
  const Command& command_;
  const Args words_;
  const int database_;
  const int protocol_;
  std::vector<std::string_view> keys_;
  bool has_prefetched_ = false;
  Transaction txn_;
  std::string reply_;
  std::unique_ptr<SpilledReply> spilled_;
  std::optional<Answer> answer_;
};

}  // namespace scoria
