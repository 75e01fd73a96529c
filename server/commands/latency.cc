#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/engine.h"
#include "server/command/arg_cursor.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/config/live_config.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

constexpr int64_t kGraphWidth = 60;

// How many calls took up to about 1, 2, 4 and so on microseconds, wherever that number grows.
void WriteHistogram(const CommandTotals& totals, ReplyWriter& reply) {
  std::vector<std::pair<int64_t, uint64_t>> steps;
  uint64_t calls = 0;
  for (size_t bucket = 0; bucket < kDurationBuckets; ++bucket) {
    calls += totals.buckets[bucket];
    const int64_t end_ns = BucketEndNs(bucket);
    if (end_ns >= 1024 && std::has_single_bit(static_cast<uint64_t>(end_ns)) &&
        calls > (steps.empty() ? 0 : steps.back().second))
      steps.emplace_back(end_ns / 1000, calls);
  }
  reply.Map(2);
  reply.Bulk("calls");
  reply.Integer(static_cast<int64_t>(totals.calls));
  reply.Bulk("histogram_usec");
  reply.Map(steps.size());
  for (const auto& [end_us, count] : steps) {
    reply.Integer(end_us);
    reply.Integer(static_cast<int64_t>(count));
  }
}

// LATENCY HISTOGRAM [command ...]
Status Histogram(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const Args wanted = args.Rest();
  TotalsByCommand commands;
  if (context.server.config.Get()->latency_tracking) commands = context.server.stats.Commands();
  std::erase_if(commands, [&](const auto& entry) {
    const std::string_view name = entry.first;
    const auto names_it = [&](std::string_view word) {
      return IsKeyword(word, name) || IsKeyword(word, name.substr(0, name.find('|')));
    };
    return entry.second.calls == 0 || (!wanted.empty() && std::none_of(wanted.begin(), wanted.end(), names_it));
  });
  reply.Map(commands.size());
  for (const auto& [name, totals] : commands) {
    reply.Bulk(name);
    WriteHistogram(totals, reply);
  }
  return Status::Ok();
}

// LATENCY LATEST
Status Latest(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  const LatencySpikes::Histories histories = context.server.stats.spikes.All();
  reply.Array(histories.size());
  for (const auto& [event, history] : histories) {
    reply.Array(4);
    reply.Bulk(event);
    reply.Integer(history.samples.back().unix_seconds);
    reply.Integer(history.samples.back().duration_ms);
    reply.Integer(history.longest_ms);
  }
  return Status::Ok();
}

// It has no samples if there is no such event.
LatencySpikes::History HistoryOf(std::string_view event, const ServerState& server) {
  LatencySpikes::Histories histories = server.stats.spikes.All();
  const auto found = histories.find(event);
  return found == histories.end() ? LatencySpikes::History() : std::move(found->second);
}

// LATENCY HISTORY event
Status History(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const LatencySpikes::History history = HistoryOf(args.String(), context.server);
  reply.Array(history.samples.size());
  for (const auto& [unix_seconds, duration_ms] : history.samples) {
    reply.Array(2);
    reply.Integer(unix_seconds);
    reply.Integer(duration_ms);
  }
  return Status::Ok();
}

// LATENCY GRAPH event
Status Graph(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const std::string_view event = args.String();
  const LatencySpikes::History history = HistoryOf(event, context.server);
  if (history.samples.empty()) return Status::Invalid(fmt::format("No samples available for event '{}'", event));
  const auto [low, high] = std::ranges::minmax(history.samples, {}, &LatencySpikes::Sample::duration_ms);
  std::string text = fmt::format("{} - high {} ms, low {} ms (all time high {} ms)\n", event, high.duration_ms,
                                 low.duration_ms, history.longest_ms);
  const int64_t now_seconds = SystemClockMs() / 1000;
  for (const auto& [unix_seconds, duration_ms] : history.samples) {
    text += fmt::format("{:>7} s ago {:>7} ms {}\n", now_seconds - unix_seconds, duration_ms,
                        std::string(1 + duration_ms * (kGraphWidth - 1) / high.duration_ms, '#'));
  }
  reply.Verbatim(text);
  return Status::Ok();
}

// LATENCY RESET [event ...]
Status LatencyReset(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  LatencySpikes& spikes = context.server.stats.spikes;
  int64_t count = 0;
  if (args.done()) {
    for (const auto& [event, history] : spikes.All()) count += spikes.Forget(event) ? 1 : 0;
  }
  for (const std::string_view event : args.Rest()) count += spikes.Forget(event) ? 1 : 0;
  reply.Integer(count);
  return Status::Ok();
}

// LATENCY DOCTOR
Status Doctor(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  const int64_t threshold_ms = context.server.config.Get()->latency_threshold_ms;
  const LatencySpikes::Histories histories = context.server.stats.spikes.All();
  std::string text;
  for (const auto& [event, history] : histories) {
    int64_t sum_ms = 0;
    for (const LatencySpikes::Sample& sample : history.samples) sum_ms += sample.duration_ms;
    text += fmt::format("{}: {} latency spikes, of {} ms on average and {} ms at worst.\n", event,
                        history.samples.size(), sum_ms / std::ssize(history.samples), history.longest_ms);
  }
  if (!histories.empty()) {
    text += "SLOWLOG GET names the slow commands. Their time includes reading rows that were not cached.\n";
  } else if (threshold_ms == 0) {
    text += "Latency monitoring is disabled. CONFIG SET latency-monitor-threshold <milliseconds> turns it on.\n";
  } else {
    text += fmt::format("No command has taken {} ms or more.\n", threshold_ms);
  }
  if (const uint64_t count = context.server.engine.Stats().throttled_writes; count > 0)
    text += fmt::format("Writes have waited for write-back {} times. A faster disk or more maxmemory helps.\n", count);
  reply.Verbatim(text);
  return Status::Ok();
}

constexpr uint32_t kLatencyFlags = kAdmin | kNoScript | kLoading | kStale;

constexpr Command kLatencyCommands[] = {
    {.name = "latency",
     .arity = -2,
     .summary = "Groups the commands about the time that commands take.",
     .cost = "That of the subcommand"},
    {.name = "latency|histogram",
     .arity = -2,
     .flags = kLatencyFlags,
     .control = Histogram,
     .summary = "Gives the distribution of durations for the commands named, or for all.",
     .cost = "O(n) for n commands"},
    {.name = "latency|latest",
     .arity = 2,
     .flags = kLatencyFlags,
     .control = Latest,
     .summary = "Gives each event's latest spike, and its longest.",
     .cost = "O(1)",
     .difference = "The only events are `command` and `fast-command`."},
    {.name = "latency|history",
     .arity = 3,
     .flags = kLatencyFlags,
     .control = History,
     .summary = "Gives an event's last 160 spikes.",
     .cost = "O(1)"},
    {.name = "latency|graph",
     .arity = 3,
     .flags = kLatencyFlags,
     .control = Graph,
     .summary = "Draws an event's spikes as text.",
     .cost = "O(1)",
     .difference = "It draws a bar on each line."},
    {.name = "latency|reset",
     .arity = -2,
     .flags = kLatencyFlags,
     .control = LatencyReset,
     .summary = "Forgets the spikes of the events named, or of all.",
     .cost = "O(1)"},
    {.name = "latency|doctor",
     .arity = 2,
     .flags = kLatencyFlags,
     .control = Doctor,
     .summary = "Sums up the spikes and their likely causes, in words.",
     .cost = "O(1)"},
    HelpCommand("latency|help"),
};

}  // namespace

std::span<const Command> LatencyCommands() { return kLatencyCommands; }

}  // namespace scoria
