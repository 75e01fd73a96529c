#include "server/script/running_scripts.h"

#include <algorithm>

#include "engine/base/log.h"

namespace scoria {
namespace {

// Half of the workers, so that endless scripts cannot keep other commands from the disk.
constexpr size_t kMaxScriptsOnWorkers = 24;
constexpr int64_t kSlowMs = 100;
constexpr size_t kReportedWords = 128;
constexpr size_t kReportedWordBytes = 1024;

std::string KillCommand(ScriptKind kind) { return kind == ScriptKind::kEval ? "SCRIPT KILL" : "FUNCTION KILL"; }

Status Busy(ScriptKind kind) {
  return {Error::kCoded,
          "BUSY Redis is busy running a script. You can only call " + KillCommand(kind) + " or SHUTDOWN NOSAVE."};
}

}  // namespace

RunningScripts::Entry::~Entry() {
  if (!has_entered_) return;
  const std::lock_guard lock(all_.mutex_);
  all_.SetBusy(*this, false);
  std::erase(all_.entries_, this);
}

Status RunningScripts::Entry::Enter() {
  const std::lock_guard lock(all_.mutex_);
  if (all_.entries_.size() == kMaxScriptsOnWorkers) return Error::kExcluded;
  start_ = std::chrono::steady_clock::now();
  all_.entries_.push_back(this);
  has_entered_ = true;
  return Status::Ok();
}

Status RunningScripts::Entry::Check() {
  if (is_killed_) return {Error::kStopped, "Script killed by user with SCRIPT KILL..."};
  if (all_.is_shutting_down_ && age_ms() >= kSlowMs) return {Error::kStopped, "Script killed by the server's shutdown"};
  const int64_t threshold_ms = all_.busy_threshold_ms_;
  if (threshold_ms == 0 || is_busy_ || age_ms() < threshold_ms) return Status::Ok();
  Log(LogLevel::kWarning, "A script has outrun busy-reply-threshold; " + KillCommand(kind_) + " stops it");
  const std::lock_guard lock(all_.mutex_);
  all_.SetBusy(*this, !is_killed_);
  return Status::Ok();
}

void RunningScripts::SetBusy(Entry& entry, bool is_busy) {
  if (entry.is_busy_.exchange(is_busy) != is_busy) busy_count_ += is_busy ? 1 : -1;
}

Status RunningScripts::CheckNoneBusy() const {
  const std::lock_guard lock(mutex_);
  for (const Entry* entry : entries_) {
    if (entry->is_busy_) return Busy(entry->kind_);
  }
  return Status::Ok();
}

Status RunningScripts::Kill(ScriptKind kind) {
  const std::lock_guard lock(mutex_);
  Status outcome(Error::kCoded, "NOTBUSY No scripts in execution right now.");
  for (Entry* entry : entries_) {
    if (entry->is_killed_ || (!entry->is_busy_ && entry->age_ms() < kSlowMs)) continue;
    if (entry->kind_ == kind) {
      entry->is_killed_ = true;
      SetBusy(*entry, false);
      outcome = Status::Ok();
    } else if (!outcome.ok()) {
      outcome = Busy(entry->kind_);
    }
  }
  return outcome;
}

std::optional<RunningScripts::Report> RunningScripts::OldestFunction() const {
  const std::lock_guard lock(mutex_);
  for (const Entry* entry : entries_) {
    if (entry->kind_ != ScriptKind::kFunction || entry->request_.empty()) continue;
    Report report{{}, entry->age_ms()};
    for (const std::string_view word : entry->request_.first(std::min(entry->request_.size(), kReportedWords)))
      report.request.emplace_back(word.substr(0, kReportedWordBytes));
    return report;
  }
  return std::nullopt;
}

}  // namespace scoria
