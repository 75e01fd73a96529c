#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/base/countdown.h"
#include "server/command/command.h"

namespace scoria {

struct Session;

// Times a request, and notes the commands that run inside it. The statistics, the slow log and the monitors learn of
// them only from Post, so an abandoned attempt leaves no trace there either.
// Threading: one thread at a time. Post and CountRejection belong to the session's event loop.
class Ledger {
 public:
  // Which attempts at a blocking command this one is. The first is the call, and the last may fail or be slow.
  struct Stage {
    bool is_first = true;
    bool is_last = true;
  };

  Ledger();
  ~Ledger();

  // In a pipeline one request begins when the last has ended, so it costs one reading of the clock.
  void Begin(const Command& command) {
    if (clock_ns_ == 0) clock_ns_ = SteadyNs();
    runs_queue_ = (command.flags & kEndsMulti) != 0;
  }
  void End() {
    const int64_t now_ns = SteadyNs();
    duration_ns_ = now_ns - clock_ns_;
    clock_ns_ = now_ns;
  }
  // Call it when anything else may come before the next Begin.
  void StopClock() { clock_ns_ = 0; }

  // For a command inside EXEC or a script. `depth` is 0 directly inside the request. Returns the time for EndNested.
  int64_t BeginNested(const Command& command, Args words, const Session& session, int database, int depth);
  void EndNested(const Command& command, Args words, const Session& session, int64_t began_ns, const Status& status);
  // For one that does not get to run. `command` is null if it is unknown.
  void RejectNested(const Command* command, std::string_view error_text);
  // The transaction has left no trace.
  void ForgetNested();

  // `error_text` is empty unless the reply is an error.
  void Post(const Command& command, Args words, Session& session, std::string_view error_text, Stage stage);

 private:
  struct Nested;

  Nested& nested();
  void ShowMonitors(const Command& command, Args words, Session& session);
  void PostNested(Session& session);

  int64_t clock_ns_ = 0;
  int64_t duration_ns_ = 0;
  bool runs_queue_ = false;
  bool has_nested_ = false;
  std::unique_ptr<Nested> nested_;
};

// For a request that does not get to run. `command` is null if it is unknown.
void CountRejection(const Command* command, Session& session, std::string_view error_text);

}  // namespace scoria
