#include "server/stats/statistics.h"

#include <absl/strings/ascii.h>

#include <cmath>
#include <utility>

#include "server/config/config.h"

namespace scoria {
namespace {

constexpr size_t kMaxErrorCodeBytes = 32;

}  // namespace

std::string ErrorCodeOf(std::string_view error_text) {
  const size_t space = error_text.find(' ');
  if (space == 0 || space > kMaxErrorCodeBytes) return "ERR";
  std::string code(error_text.substr(0, space));
  std::replace_if(
      code.begin(), code.end(), [](unsigned char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
  return code;
}

int64_t CommandTotals::PercentileNs(double percentile) const {
  const double rank = std::max(1.0, std::ceil(static_cast<double>(calls) * percentile / 100));
  size_t bucket = 0;
  for (uint64_t seen = buckets[0]; static_cast<double>(seen) < rank && seen < calls;) seen += buckets[++bucket];
  return BucketEndNs(bucket);
}

LoopCounters::~LoopCounters() {
  for (const auto& counters : by_command_) delete counters.load();
}

CommandCounters& LoopCounters::Add(std::string_view name, size_t slot) {
  auto* counters = new CommandCounters{name};
  by_command_[slot].store(counters, std::memory_order_release);
  return *counters;
}

void LoopCounters::SampleRates(int64_t now_ms) {
  const int64_t elapsed_ms = std::max<int64_t>(now_ms - std::exchange(sampled_ms_, now_ms), 1);
  const auto rate = [&](size_t index, uint64_t count) {
    return ((count - std::exchange(sampled_[index], count)) * 1000 + elapsed_ms / 2) / elapsed_ms;
  };
  commands_per_second = rate(0, commands);
  input_bytes_per_second = rate(1, net_input_bytes);
  output_bytes_per_second = rate(2, net_output_bytes);
}

void LoopCounters::AddTo(TotalsByCommand& totals) const {
  for (const auto& slot : by_command_) {
    const CommandCounters* counters = slot.load(std::memory_order_acquire);
    if (counters == nullptr) continue;
    CommandTotals& total = totals[counters->name];
    total.duration_ns += counters->duration_ns;
    total.rejected_calls += counters->rejected_calls;
    total.failed_calls += counters->failed_calls;
    for (size_t bucket = 0; bucket < kDurationBuckets; ++bucket) {
      const uint64_t calls = counters->buckets[bucket].load(std::memory_order_relaxed);
      total.buckets[bucket] += calls;
      total.calls += calls;
    }
  }
}

void Statistics::Apply(const Config& config) {
  const auto in_ns = [](int64_t count, int64_t unit_ns) { return std::min(count, INT64_MAX / unit_ns) * unit_ns; };
  const int64_t slow_ns = config.slowlog_threshold_us < 0 ? INT64_MAX : in_ns(config.slowlog_threshold_us, 1000);
  const int64_t spike_ns = config.latency_threshold_ms == 0 ? INT64_MAX : in_ns(config.latency_threshold_ms, 1'000'000);
  slow_log.Configure(slow_ns, config.slowlog_max_entries, config.maxmemory_bytes / 64);
  spikes.set_threshold_ns(spike_ns);
  notable_ns_ = std::min(slow_ns, spike_ns);
}

uint64_t Statistics::Sum(std::atomic<uint64_t> LoopCounters::*counter) const {
  uint64_t sum = 0;
  for (const LoopCounters& counters : loops_) sum += (counters.*counter).load(std::memory_order_relaxed);
  return sum;
}

TotalsByCommand Statistics::SumCommands() const {
  TotalsByCommand totals;
  for (const LoopCounters& counters : loops_) counters.AddTo(totals);
  return totals;
}

TotalsByCommand Statistics::Commands() const {
  const std::lock_guard lock(baselines_mutex_);
  TotalsByCommand totals = SumCommands();
  for (const auto& [name, baseline] : command_baselines_) {
    CommandTotals& total = totals[name];
    total.calls -= baseline.calls;
    total.duration_ns -= baseline.duration_ns;
    total.rejected_calls -= baseline.rejected_calls;
    total.failed_calls -= baseline.failed_calls;
    for (size_t bucket = 0; bucket < kDurationBuckets; ++bucket) total.buckets[bucket] -= baseline.buckets[bucket];
  }
  std::erase_if(totals, [](const auto& entry) { return entry.second.calls + entry.second.rejected_calls == 0; });
  return totals;
}

void Statistics::AddError(Counts& errors, std::string_view code, uint64_t count) {
  errors[std::string(errors.size() < kMaxErrorCodes || errors.contains(code) ? code : "OTHER")] += count;
}

void Statistics::CountErrors(std::string_view code, uint64_t count) {
  const std::lock_guard lock(errors_mutex_);
  AddError(errors_, code, count);
}

Statistics::Counts Statistics::Errors() const {
  const std::lock_guard lock(errors_mutex_);
  return errors_;
}

void Statistics::Reset(Counts baselines) {
  const std::scoped_lock lock(baselines_mutex_, errors_mutex_);
  baselines_ = std::move(baselines);
  command_baselines_ = SumCommands();
  errors_.clear();
}

Statistics::Counts Statistics::Baselines() const {
  const std::lock_guard lock(baselines_mutex_);
  return baselines_;
}

}  // namespace scoria
