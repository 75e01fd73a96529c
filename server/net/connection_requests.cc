// The half of Connection that runs requests.

#include "server/command/command_table.h"
#include "server/dispatch/dispatch.h"
#include "server/net/connection.h"
#include "server/net/event_loop.h"

namespace scoria {
namespace {

constexpr int kRequestsInOneTurn = 256;
constexpr int kPrefetchedRequests = 64;
constexpr size_t kPrefetchedKeys = 128;
// A command that has failed this often locks its keys one by one and keeps them, so it cannot starve.
constexpr int kAttemptsOnLoop = 4;

}  // namespace

RequestLimits Connection::request_limits() const {
  return {!session_.login.needs_password(), loop_.max_request_bytes(),
          static_cast<int64_t>(loop_.config().max_bulk_bytes)};
}

void Connection::RunBuffered() {
  input_.Consume(RunRequests(input_.view()));
  AfterRequests();
}

// Returns how many bytes it has finished with.
size_t Connection::RunRequests(std::string_view input) {
  loop_.RefreshConfig();
  if (output_.size() == 0) loop_.LendBuffer(output_.bytes());
  loop_.call().ledger().StopClock();
  awaited_request_bytes_ = 0;
  size_t used = 0;
  loop_.call().txn().BeginRun();
  for (int count = 0; used < input.size() && !session_.close_after_reply; ++count) {
    if (session_.client->needs_attention()) [[unlikely]] {
      if (session_.client->is_killed()) break;
      DeliverMail();
    }
    // A waiter's turn holds up its key, so it does not wait for the client to read.
    if (is_output_full() && !session_.blocked) {
      wait_ = Wait::kOutput;
      break;
    }
    if (count == kRequestsInOneTurn) {
      wait_ = Wait::kTurn;
      loop_.ResumeAfterOthers(this);
      break;
    }
    const RequestParser::Outcome outcome = parser_.Parse(input.substr(used), request_limits());
    if (outcome == RequestParser::Outcome::kIncomplete) {
      awaited_request_bytes_ = parser_.needed_bytes();
      break;
    }
    if (outcome == RequestParser::Outcome::kError) {
      Refuse(Status::Invalid(std::string(parser_.error())));
      break;
    }
    const size_t size = parser_.consumed();
    session_.input_bytes = input.size() - used;
    if (!parser_.words().empty() && !RunRequest(parser_.words(), input.substr(used + size))) break;
    used += size;
    prefetched_bytes_ -= std::min(prefetched_bytes_, size);
  }
  loop_.call().txn().EndRun();
  if (awaited_request_bytes_ == 0) parser_.Reset();
  return used;
}

// What must wait until the rest of the input is in `input_`.
void Connection::AfterRequests() {
  session_.input_bytes = input_.size();
  session_.RenewCard(static_cast<int64_t>(last_active_ms_));
  if (job_command_ != nullptr) {
    StartJob();
  } else if (awaited_request_bytes_ > 0) {
    // Whoever waits for room holds none, so those who hold it can finish. They may overdraw, as they cannot wait.
    const size_t budget = loop_.input_budget_bytes();
    const bool holds_room = input_.is_charged();
    if (!input_.Reserve(awaited_request_bytes_, holds_room ? budget + budget / 2 : budget)) {
      if (holds_room) {
        Refuse({Error::kTooLarge, "too many large requests are arriving at once for the memory that maxmemory allows"});
      } else {
        is_out_of_memory_ = true;
        wait_ = Wait::kTurn;
        loop_.ResumeLater(this);
      }
    }
  }
  output_.Hold(std::exchange(unheld_position_, 0));
}

// Returns false if the request has to be tried again, after a wait.
bool Connection::RunRequest(Args words, std::string_view following) {
  if (session_.blocked && input_ended_) [[unlikely]] {
    wait_ = Wait::kBlocked;
    return false;
  }
  const size_t reply_offset = output_.size();
  ReplyWriter reply(output_.bytes(), session_.protocol());
  const auto [command, answer] = Dispatch(words, session_, loop_.call(), reply);
  if (!answer.ok()) [[unlikely]] {
    AwaitRetry(answer.status().error(), *command, words, following);
    return false;
  }
  if (answer->is_paused) [[unlikely]] {
    AwaitEndOfPause();
    return false;
  }
  if (session_.reply_mode != ReplyMode::kOn && !KeepsReply(command, *answer)) [[unlikely]]
    reply.Discard();
  if (command != nullptr && command->run == nullptr) {
    loop_.RefreshConfig();
    for (size_t rest = output_.size() - reply_offset;
         (command->flags & kMailFirst) != 0 && TakeMail(output_.size() - rest);) {
    }
  }
  return Answered(command, *answer);
}

void Connection::AwaitRetry(Error why, const Command& command, Args words, std::string_view following) {
  if (why == Error::kThrottled || why == Error::kExcluded) {
    wait_ = Wait::kTurn;
    return loop_.ResumeLater(this);
  }
  // Waiting for one key is fair as it is, and on the slow path a hot key would be held for far longer.
  const bool awaits_only_key = why == Error::kKeyBusy && command.run != nullptr &&
                               command.keys.first == command.keys.last && !command.keys.is_movable();
  if (!awaits_only_key) ++failed_attempts_;
  if (why == Error::kNeedsWorker || why == Error::kRestart || failed_attempts_ >= kAttemptsOnLoop) {
    job_command_ = &command;
    wait_ = Wait::kJob;
  } else {
    wait_ = why == Error::kKeyCold ? Wait::kColdKey : Wait::kKey;
    loop_.call().txn().AwaitBusyKey(Resumer());
  }
  if (why == Error::kKeyCold) Prefetch(command, words, following);
}

// One cold key suggests more. Those of this request and of the next few are read side by side.
void Connection::Prefetch(const Command& command, Args words, std::string_view following) {
  std::vector<std::string_view> keys;
  const auto prefetch_keys = [&] {
    if (keys.size() > kPrefetchedKeys) return false;
    for (const std::string_view key : keys) loop_.call().txn().Prefetch(session_.database, key);
    return true;
  };
  const auto prefetch = [&](Args request) {
    const Result<const Command*> next = loop_.server().commands.Find(request);
    if (!next.ok() || (*next)->name == "select") return false;
    keys.clear();
    AppendKeys(**next, request, keys);
    return prefetch_keys();
  };
  const size_t own_size = parser_.consumed();
  if (prefetched_bytes_ == 0) {
    prefetched_bytes_ = own_size;
    AppendRequestKeys(command, words, session_, keys);
    if (keys.size() > 1 && !prefetch_keys()) return;
  } else if (prefetched_bytes_ > own_size) {
    return;
  }
  RequestParser parser;
  for (int count = 0; count < kPrefetchedRequests && !following.empty(); ++count) {
    if (parser.Parse(following.substr(0, InputBuffer::kFreeBytes), request_limits()) !=
        RequestParser::Outcome::kComplete)
      return;
    if (parser.words().empty() || !prefetch(parser.words())) return;
    prefetched_bytes_ += parser.consumed();
    following.remove_prefix(parser.consumed());
  }
}

void Connection::StartJob() {
  // The words may have pointed into the loop's buffer.
  input_.Pin();
  parser_.Parse(input_.view(), {});
  job_ = std::make_unique<Job>(*std::exchange(job_command_, nullptr), parser_.words(), session_);
  job_->Advance(Resumer());
}

void Connection::EndJob() {
  const Answer& answer = job_->Conclude();
  const bool is_finished = Answered(&job_->command(), answer);
  if (KeepsReply(&job_->command(), answer)) {
    spilled_ = job_->TakeSpilled();
  } else {
    job_->reply_rest().clear();
  }
  if (spilled_) {
    spilled_position_ = std::exchange(unheld_position_, 0);
    spilled_rest_ = std::move(job_->reply_rest());
    wait_ = Wait::kOutput;
  } else {
    output_.bytes().append(job_->reply_rest());
  }
  job_.reset();
  if (is_finished) {
    prefetched_bytes_ -= std::min(prefetched_bytes_, parser_.consumed());
    input_.Consume(parser_.consumed());
  }
  input_.Unpin();
  parser_.Reset();
}

// Returns false if the request stays, as it is blocked.
bool Connection::Answered(const Command* command, const Answer& answer) {
  failed_attempts_ = 0;
  if (answer.is_blocked) [[unlikely]] {
    Block();
    return false;
  }
  if (timeout_at_ms_ != 0) CallOffTimeout();
  if (session_.tracker) [[unlikely]]
    session_.EndCachingChoice(command);
  unheld_position_ = std::max({unheld_position_, answer.position, session_.login.position()});
  return true;
}

// Applies CLIENT REPLY to a request that has had its answer.
bool Connection::KeepsReply(const Command* command, const Answer& answer) {
  ReplyMode& mode = session_.reply_mode;
  if (mode == ReplyMode::kOn || answer.is_blocked) return true;
  if (mode == ReplyMode::kResuming) {
    // The first reply after a silence vouches for the writes in it.
    unheld_position_ = std::max(unheld_position_, session_.position);
    mode = ReplyMode::kOn;
    return true;
  }
  if (mode != ReplyMode::kOff) mode = mode == ReplyMode::kSkipNext ? ReplyMode::kSkip : ReplyMode::kResuming;
  // What confirms a subscription is a message.
  constexpr uint32_t kSubscribes = kPubSub | kWhileSubscribed;
  return command != nullptr && (command->flags & kSubscribes) == kSubscribes && !answer.is_error && !session_.multi;
}

void Connection::Block() {
  wait_ = Wait::kBlocked;
  const BlockedCommand& blocked = *session_.blocked;
  if (blocked.timeout_ms != 0 && timeout_at_ms_ == 0) SetTimeout(blocked.timeout_ms);
  // A wake that came during the attempt has been spent.
  if (session_.client->unblock() != Unblock::kNo || blocked.waiter->is_offered_a_turn()) session_.client->Wake();
}

// CLIENT UNPAUSE wakes it sooner.
void Connection::AwaitEndOfPause() {
  wait_ = Wait::kPaused;
  session_.client->set_paused(true);
  SetTimeout(loop_.server().pause.remaining_ms());
}

void Connection::SetTimeout(int64_t after_ms) {
  uv_update_time(loop_.uv());
  // The loop's clock rounds down.
  timeout_at_ms_ = uv_now(loop_.uv()) + after_ms + 1;
  loop_.SetTimeout(this, timeout_at_ms_);
}

void Connection::CallOffTimeout() { loop_.CallOffTimeout(this, std::exchange(timeout_at_ms_, 0)); }

// Puts the oldest mail, if there is any, into the part of the output that is not held yet.
bool Connection::TakeMail(size_t offset) {
  const std::optional<Client::Mail> mail = session_.client->TakeMail();
  if (!mail) return false;
  output_.bytes().insert(offset, mail->bytes);
  unheld_position_ = std::max(unheld_position_, mail->position);
  return true;
}

void Connection::DeliverMail() {
  if (output_.size() == 0) loop_.LendBuffer(output_.bytes());
  while (may_deliver_mail() && TakeMail(output_.size())) {
  }
  output_.Hold(std::exchange(unheld_position_, 0));
}

// For input after which the next request cannot be found.
void Connection::Refuse(const Status& status) {
  session_.EndBlocking();
  ReplyWriter reply(output_.bytes(), session_.protocol());
  AnswerWithError(status, {}, reply);
  CountRejection(nullptr, session_, reply.error_text());
  session_.close_after_reply = true;
}

}  // namespace scoria
