#include "server/dispatch/ledger.h"

#include <algorithm>
#include <utility>

#include "server/command/error_text.h"
#include "server/command/server_state.h"

namespace scoria {
namespace {

// A script may run any number of commands, so what is noted of them is bounded.
constexpr size_t kUnmergedRuns = 32;
constexpr size_t kMaxSlowEntries = 128;
constexpr size_t kMaxMonitorBytes = 2 << 20;

bool IsShownToMonitors(const Command& command) { return (command.flags & kAdmin) == 0; }

SlowLog::Entry SlowEntry(Args words, const Session& session, int64_t ended_ns, int64_t duration_ns) {
  return {.ended_ns = ended_ns,
          .duration_ns = duration_ns,
          .words = SlowLogWords(words),
          .address = session.client->endpoint().address,
          .client_name = session.name};
}

std::string LineFor(Args words, const Session& session, int database) {
  const Client::Endpoint& endpoint = session.client->endpoint();
  if (!endpoint.is_unix) return MonitorLine(words, database, endpoint.address);
  return MonitorLine(words, database, "unix:" + endpoint.address.substr(0, endpoint.address.rfind(':')));
}

}  // namespace

struct Ledger::Nested {
  // Calls of one command that took about as long as each other.
  struct Runs {
    const Command* command;
    size_t bucket;
    uint64_t calls = 0;
    uint64_t failed_calls = 0;
    uint64_t rejected_calls = 0;
    int64_t duration_ns = 0;
  };

  Runs& RunsOf(const Command& command, size_t bucket) {
    if (runs.size() >= kUnmergedRuns) {
      const auto same = std::find_if(runs.rbegin(), runs.rend(), [&](const Runs& some) {
        return some.command == &command && some.bucket == bucket;
      });
      if (same != runs.rend()) return *same;
    }
    return runs.emplace_back(Runs{&command, bucket});
  }

  void NoteError(std::string_view text) { Statistics::AddError(errors, last_error_code = ErrorCodeOf(text), 1); }

  std::vector<Runs> runs;
  int64_t last_ended_ns = 0;
  Statistics::Counts errors;
  std::string last_error_code;  // Empty if the last command succeeded.
  std::vector<SlowLog::Entry> slow_entries;
  std::string monitor_lines;
  uint64_t unshown_count = 0;
};

Ledger::Ledger() = default;
Ledger::~Ledger() = default;

Ledger::Nested& Ledger::nested() {
  if (!nested_) nested_ = std::make_unique<Nested>();
  has_nested_ = true;
  return *nested_;
}

int64_t Ledger::BeginNested(const Command& command, Args words, const Session& session, int database, int depth) {
  Nested& notes = nested();
  const bool is_queued = runs_queue_ && depth == 0;
  if (!session.server.stats.monitors.empty() && IsShownToMonitors(command)) [[unlikely]] {
    if (notes.monitor_lines.size() >= kMaxMonitorBytes) {
      ++notes.unshown_count;
    } else {
      notes.monitor_lines += is_queued ? LineFor(words, session, database) : MonitorLine(words, database, "lua");
    }
  }
  // Queued commands follow each other at once, but a script works in between.
  return is_queued ? std::max(clock_ns_, notes.last_ended_ns) : SteadyNs();
}

void Ledger::EndNested(const Command& command, Args words, const Session& session, int64_t began_ns,
                       const Status& status) {
  Nested& notes = nested();
  notes.last_ended_ns = SteadyNs();
  const int64_t duration_ns = notes.last_ended_ns - began_ns;
  Nested::Runs& runs = notes.RunsOf(command, DurationBucket(duration_ns));
  ++runs.calls;
  runs.duration_ns += duration_ns;
  notes.last_error_code.clear();
  if (!status.ok()) {
    ++runs.failed_calls;
    notes.NoteError(ErrorText(status, command.name));
  }
  if (session.server.stats.slow_log.Wants(duration_ns) && notes.slow_entries.size() < kMaxSlowEntries) [[unlikely]]
    notes.slow_entries.push_back(SlowEntry(words, session, notes.last_ended_ns, duration_ns));
}

void Ledger::RejectNested(const Command* command, std::string_view error_text) {
  if (command != nullptr) ++nested().RunsOf(*command, 0).rejected_calls;
  nested().NoteError(error_text);
}

void Ledger::ForgetNested() {
  if (!std::exchange(has_nested_, false)) return;
  std::vector<Nested::Runs> runs = std::move(nested_->runs);
  runs.clear();
  *nested_ = {.runs = std::move(runs)};
}

void Ledger::Post(const Command& command, Args words, Session& session, std::string_view error_text, Stage stage) {
  Statistics& stats = session.server.stats;
  if (!stats.monitors.empty() && stage.is_first) [[unlikely]]
    ShowMonitors(command, words, session);
  session.counters->CountCalls(command.name, stage.is_first ? 1 : 0, DurationBucket(duration_ns_), duration_ns_);
  if (!stage.is_last) return;
  if (!error_text.empty()) [[unlikely]] {
    Bump(session.counters->Of(command.name).failed_calls, 1);
    // A script that passes a command's error on makes no second one.
    const std::string code = ErrorCodeOf(error_text);
    if (!has_nested_ || nested_->last_error_code != code) stats.CountErrors(code);
  }
  if (has_nested_) PostNested(session);
  if (duration_ns_ >= stats.notable_ns()) [[unlikely]] {
    stats.spikes.Add((command.flags & kFast) != 0 ? "fast-command" : "command", duration_ns_);
    if (!runs_queue_ && stats.slow_log.Wants(duration_ns_))
      stats.slow_log.Add(SlowEntry(words, session, clock_ns_, duration_ns_));
  }
}

// A script comes before its commands, and EXEC after them.
void Ledger::ShowMonitors(const Command& command, Args words, Session& session) {
  std::string lines = has_nested_ ? std::move(nested_->monitor_lines) : "";
  if (has_nested_ && nested_->unshown_count > 0) {
    const std::string notice = "... (" + std::to_string(nested_->unshown_count) + " more commands)";
    lines += LineFor(std::array<std::string_view, 1>{notice}, session, session.database);
  }
  if (IsShownToMonitors(command))
    lines.insert(runs_queue_ ? lines.size() : 0, LineFor(words, session, session.database));
  if (!lines.empty()) session.server.stats.monitors.Send(lines, session.position);
}

void Ledger::PostNested(Session& session) {
  Statistics& stats = session.server.stats;
  for (const Nested::Runs& runs : nested_->runs) {
    const std::string_view name = runs.command->name;
    session.counters->CountCalls(name, runs.calls, runs.bucket, runs.duration_ns);
    if (runs.failed_calls > 0) Bump(session.counters->Of(name).failed_calls, runs.failed_calls);
    if (runs.rejected_calls > 0) Bump(session.counters->Of(name).rejected_calls, runs.rejected_calls);
  }
  for (const auto& [code, count] : nested_->errors) stats.CountErrors(code, count);
  for (SlowLog::Entry& entry : nested_->slow_entries) stats.slow_log.Add(std::move(entry));
  ForgetNested();
}

void CountRejection(const Command* command, Session& session, std::string_view error_text) {
  if (command != nullptr) Bump(session.counters->Of(command->name).rejected_calls, 1);
  session.server.stats.CountErrors(ErrorCodeOf(error_text));
}

}  // namespace scoria
