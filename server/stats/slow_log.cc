#include "server/stats/slow_log.h"

#include <algorithm>
#include <utility>

#include "engine/base/countdown.h"
#include "engine/base/options.h"

namespace scoria {
namespace {

constexpr size_t kMaxSamples = 160;

size_t MemoryFor(const SlowLog::Entry& entry) {
  size_t bytes = sizeof(entry) + entry.address.size() + entry.client_name.size();
  for (const std::string& word : entry.words) bytes += sizeof(std::string) + word.size();
  return bytes;
}

}  // namespace

void SlowLog::Configure(int64_t threshold_ns, size_t max_entries, size_t max_bytes) {
  const std::lock_guard lock(mutex_);
  threshold_ns_ = threshold_ns;
  max_entries_ = max_entries;
  max_bytes_ = max_bytes;
  Trim();
}

// A transaction's entries come after its commit, so a reset or another client's command may have overtaken them.
void SlowLog::Add(Entry entry) {
  entry.unix_seconds = SystemClockMs() / 1000;
  const std::lock_guard lock(mutex_);
  if (entry.ended_ns < reset_ns_) return;
  entry.id = next_id_++;
  bytes_ += MemoryFor(entry);
  auto place = entries_.begin();
  for (; place != entries_.end() && place->ended_ns > entry.ended_ns; ++place) std::swap(place->id, entry.id);
  entries_.insert(place, std::move(entry));
  Trim();
}

void SlowLog::Trim() {
  for (; entries_.size() > max_entries_ || bytes_ > max_bytes_; entries_.pop_back())
    bytes_ -= MemoryFor(entries_.back());
}

std::vector<SlowLog::Entry> SlowLog::Latest(size_t count) const {
  const std::lock_guard lock(mutex_);
  return {entries_.begin(), entries_.begin() + static_cast<ptrdiff_t>(std::min(count, entries_.size()))};
}

size_t SlowLog::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

void SlowLog::Reset() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
  bytes_ = 0;
  reset_ns_ = SteadyNs();
}

void LatencySpikes::Add(std::string_view event, int64_t duration_ns) {
  if (duration_ns < threshold_ns_) return;
  const Sample sample{SystemClockMs() / 1000, duration_ns / 1'000'000};
  const std::lock_guard lock(mutex_);
  History& history = histories_[std::string(event)];
  std::deque<Sample>& samples = history.samples;
  if (samples.empty() || samples.back().unix_seconds != sample.unix_seconds) samples.push_back(sample);
  if (samples.size() > kMaxSamples) samples.pop_front();
  samples.back().duration_ms = std::max(samples.back().duration_ms, sample.duration_ms);
  history.longest_ms = std::max(history.longest_ms, sample.duration_ms);
}

LatencySpikes::Histories LatencySpikes::All() const {
  const std::lock_guard lock(mutex_);
  return histories_;
}

bool LatencySpikes::Forget(std::string_view event) {
  const std::lock_guard lock(mutex_);
  return histories_.erase(std::string(event)) > 0;
}

}  // namespace scoria
