#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <optional>
#include <string>

#include "engine/runtime/engine.h"
#include "server/acl/denial_log.h"
#include "server/command/arg_cursor.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/config/live_config.h"
#include "server/resp/reply_writer.h"
#include "server/script/scripting.h"
#include "server/stats/allocator.h"

namespace scoria {
namespace {

// The text of one reply to INFO, and the sources of its figures.
class Report {
 public:
  explicit Report(const ServerState& server)
      : server_(server), config_(server.config.Get()), baselines_(server.stats.Baselines()) {}

  const ServerState& server() const { return server_; }
  const Config& config() const { return *config_; }
  // Asks the engine once at most, so that the sections agree.
  const EngineStats& engine() {
    if (!engine_) engine_ = server_.engine.Stats();
    return *engine_;
  }

  void BeginSection(std::string_view title) { text_ += fmt::format("{}# {}\r\n", text_.empty() ? "" : "\r\n", title); }
  template <typename Value>
  void Add(std::string_view name, const Value& value) {
    text_ += fmt::format("{}:{}\r\n", name, value);
  }
  // For a counter that CONFIG RESETSTAT sets back.
  void AddCount(std::string_view name, uint64_t count) {
    counts_[std::string(name)] = count;
    Add(name, count - baselines_[std::string(name)]);
  }
  const Statistics::Counts& counts() const { return counts_; }
  // For text that the server did not choose, which could otherwise forge a line.
  void AddEscaped(std::string_view name, const std::string& value) { Add(name, absl::Utf8SafeCHexEscape(value)); }
  const std::string& text() const { return text_; }

 private:
  const ServerState& server_;
  std::shared_ptr<const Config> config_;
  Statistics::Counts baselines_;
  Statistics::Counts counts_;
  std::optional<EngineStats> engine_;
  std::string text_;
};

std::string HumanSize(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{}B", bytes);
  constexpr std::string_view kUnits = "KMGTPE";
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024; size /= 1024) ++unit;
  return fmt::format("{:.2f}{}", size, kUnits[unit]);
}

void AddSize(Report& report, std::string_view name, uint64_t bytes) {
  report.Add(name, bytes);
  report.Add(fmt::format("{}_human", name), HumanSize(bytes));
}

std::string Ratio(uint64_t part, uint64_t whole) {
  return fmt::format("{:.2f}", static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1)));
}

void AddServer(Report& report) {
  const auto uptime = std::chrono::steady_clock::now() - report.server().start_time;
  utsname system{};
  ::uname(&system);
  report.Add("redis_version", kRedisVersion);
  report.Add("scoria_version", SCORIA_VERSION);
  report.Add("redis_mode", "standalone");
  report.AddEscaped("os", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  report.Add("arch_bits", sizeof(void*) * CHAR_BIT);
  report.Add("multiplexing_api", "epoll");
  report.Add("process_id", ::getpid());
  report.Add("run_id", report.server().run_id);
  report.Add("tcp_port", report.config().port);
  report.Add("server_time_usec", std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1));
  report.Add("uptime_in_seconds", uptime / std::chrono::seconds(1));
  report.Add("uptime_in_days", uptime / std::chrono::days(1));
  report.AddEscaped("config_file", report.config().config_file);
  report.Add("event_loops", report.server().loop_count);
}

void AddClients(Report& report) {
  report.Add("connected_clients", report.server().connected_clients.load());
  report.Add("maxclients", report.config().maxclients);
  report.Add("total_watched_keys", report.engine().watched_keys);
  report.Add("total_blocking_keys", report.engine().awaited_keys);
  report.Add("total_blocking_keys_on_nokey", report.engine().keys_awaited_for_deletion);
  report.Add("blocked_clients", report.server().clients.blocked_count());
  report.Add("pubsub_clients", report.server().channels.CountClients());
  report.Add("tracking_clients", report.server().tracking.Count().clients);
}

void AddMemory(Report& report) {
  // maxmemory caps the resident size, so that is what monitors should hold against it.
  AddSize(report, "used_memory", report.engine().resident_bytes);
  AddSize(report, "used_memory_rss", report.engine().resident_bytes);
  AddSize(report, "used_memory_peak", std::max<uint64_t>(PeakResidentBytes(), report.engine().resident_bytes));
  AddSize(report, "total_system_memory", ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  report.Add("mem_clients_normal", report.server().ClientBytes());
  const std::optional<AllocatorStats> allocator = ReadAllocatorStats();
  report.Add("mem_allocator", allocator ? allocator->name : "libc");
  if (allocator) {
    report.Add("allocator_allocated", allocator->allocated_bytes);
    report.Add("allocator_active", allocator->active_bytes);
    report.Add("allocator_resident", allocator->resident_bytes);
    report.Add("allocator_frag_ratio", Ratio(allocator->active_bytes, allocator->allocated_bytes));
    report.Add("mem_fragmentation_ratio", Ratio(report.engine().resident_bytes, allocator->allocated_bytes));
  }
  AddSize(report, "maxmemory", report.config().maxmemory_bytes);
  report.Add("maxmemory_policy", "noeviction");
  Scripting& scripting = *report.server().scripting;
  const size_t eval_bytes = scripting.InterpreterBytes(ScriptKind::kEval);
  const size_t function_bytes = scripting.InterpreterBytes(ScriptKind::kFunction);
  AddSize(report, "used_memory_lua", eval_bytes);
  report.Add("used_memory_vm_eval", eval_bytes);
  report.Add("used_memory_vm_functions", function_bytes);
  AddSize(report, "used_memory_vm_total", eval_bytes + function_bytes);
  AddSize(report, "used_memory_scripts", scripting.scripts().bytes() + scripting.functions().bytes());
  report.Add("number_of_cached_scripts", scripting.scripts().size());
}

void AddPersistence(Report& report) {
  report.Add("loading", 0);  // Recovery ends before the server answers anyone.
  // No snapshot is ever taken, so this is every change since the start.
  report.Add("rdb_changes_since_last_save", report.server().stats.Sum(&LoopCounters::changes));
  report.Add("rdb_bgsave_in_progress", 0);
  report.Add("aof_enabled", 1);
  report.Add("aof_rewrite_in_progress", 0);
  report.Add("aof_rewrite_scheduled", 0);
  report.Add("aof_last_write_status", report.engine().write_back_failing ? "err" : "ok");
}

void AddStats(Report& report) {
  const ServerState& server = report.server();
  const Statistics& stats = server.stats;
  report.AddCount("total_connections_received", server.total_connections);
  report.AddCount("total_commands_processed", stats.Sum(&LoopCounters::commands));
  report.Add("instantaneous_ops_per_sec", stats.Sum(&LoopCounters::commands_per_second));
  report.AddCount("total_net_input_bytes", stats.Sum(&LoopCounters::net_input_bytes));
  report.AddCount("total_net_output_bytes", stats.Sum(&LoopCounters::net_output_bytes));
  report.Add("instantaneous_input_kbps", Ratio(stats.Sum(&LoopCounters::input_bytes_per_second), 1024));
  report.Add("instantaneous_output_kbps", Ratio(stats.Sum(&LoopCounters::output_bytes_per_second), 1024));
  report.AddCount("rejected_connections", server.rejected_connections);
  report.AddCount("client_output_buffer_limit_disconnections", server.clients.killed_for_mail_count());
  report.AddCount("keyspace_hits", stats.Sum(&LoopCounters::key_hits));
  report.AddCount("keyspace_misses", stats.Sum(&LoopCounters::key_misses));
  report.Add("pubsub_channels", server.channels.CountNames(ChannelKind::kPlain));
  report.Add("pubsub_patterns", server.channels.CountNames(ChannelKind::kPattern));
  report.Add("pubsubshard_channels", server.channels.CountNames(ChannelKind::kShard));
  report.Add("total_forks", 0);
  report.AddCount("expired_subkeys", report.engine().expired_fields);
  report.AddCount("expired_keys", report.engine().expired_keys);
  report.Add("evicted_keys", 0);
  report.AddCount("evicted_scripts", server.scripting->scripts().evictions());
  const Tracking::Counts tracked = server.tracking.Count();
  report.Add("tracking_total_keys", tracked.keys);
  report.Add("tracking_total_items", tracked.items);
  report.Add("tracking_total_prefixes", tracked.prefixes);
  uint64_t errors = 0;
  for (const auto& [code, count] : stats.Errors()) errors += count;
  report.Add("total_error_replies", errors);
  const DenialLog& denials = server.users.denials();
  report.AddCount("acl_access_denied_auth", denials.total(Denial::kLogin));
  report.AddCount("acl_access_denied_cmd", denials.total(Denial::kCommand));
  report.AddCount("acl_access_denied_key", denials.total(Denial::kKey));
  report.AddCount("acl_access_denied_channel", denials.total(Denial::kChannel));
}

void AddReplication(Report& report) {
  report.Add("role", "master");
  report.Add("connected_slaves", 0);
  report.Add("master_repl_offset", 0);
}

void AddCpu(Report& report) {
  const auto seconds = [](const timeval& time) { return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec); };
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  report.Add("used_cpu_sys", seconds(usage.ru_stime));
  report.Add("used_cpu_user", seconds(usage.ru_utime));
}

void AddStorage(Report& report) {
  const EngineStats& stats = report.engine();
  report.Add("cache_bytes", stats.cache_bytes);
  report.Add("cache_budget_bytes", stats.cache_budget_bytes);
  report.Add("block_cache_bytes", stats.block_cache_bytes);
  report.Add("dirty_bytes", stats.dirty_bytes);
  report.Add("store_reads", stats.store_reads);
  report.Add("journal_position", stats.journal_position);
  report.Add("journal_syncs", stats.journal_syncs);
  report.Add("write_backs", stats.write_backs);
  report.Add("throttled_writes", stats.throttled_writes);
  report.Add("write_back_failing", stats.write_back_failing ? 1 : 0);
  report.Add("compaction_pending", stats.compaction_pending ? 1 : 0);
  report.Add("table_bytes", stats.table_bytes);
}

void AddCommandStats(Report& report) {
  for (const auto& [name, totals] : report.server().stats.Commands()) {
    report.Add(fmt::format("cmdstat_{}", name),
               fmt::format("calls={},usec={},usec_per_call={},rejected_calls={},failed_calls={}", totals.calls,
                           totals.duration_ns / 1000, Ratio(totals.duration_ns, totals.calls * 1000),
                           totals.rejected_calls, totals.failed_calls));
  }
}

void AddErrorStats(Report& report) {
  for (const auto& [code, count] : report.server().stats.Errors())
    report.Add("errorstat_" + code, fmt::format("count={}", count));
}

void AddLatencyStats(Report& report) {
  if (!report.config().latency_tracking || report.config().latency_percentiles.empty()) return;
  for (const auto& [name, totals] : report.server().stats.Commands()) {
    if (totals.calls == 0) continue;
    std::string text;
    for (const double percentile : report.config().latency_percentiles) {
      text += fmt::format("{}p{}={:.3f}", text.empty() ? "" : ",", percentile,
                          static_cast<double>(totals.PercentileNs(percentile)) / 1000);
    }
    report.Add(fmt::format("latency_percentiles_usec_{}", name), text);
  }
}

void AddCluster(Report& report) { report.Add("cluster_enabled", 0); }

void AddKeyspace(Report& report) {
  for (const EngineStats::Keyspace& keyspace : report.engine().keyspaces) {
    report.Add(fmt::format("db{}", keyspace.database),
               fmt::format("keys={},expires={}", keyspace.keys, keyspace.volatile_keys));
  }
}

struct Section {
  std::string_view name;
  std::string_view title;
  void (*add)(Report& report);
  bool is_default = true;
};

constexpr Section kSections[] = {
    {"server", "Server", AddServer},
    {"clients", "Clients", AddClients},
    {"memory", "Memory", AddMemory},
    {"persistence", "Persistence", AddPersistence},
    {"stats", "Stats", AddStats},
    {"replication", "Replication", AddReplication},
    {"cpu", "CPU", AddCpu},
    {"storage", "Storage", AddStorage},
    {"commandstats", "Commandstats", AddCommandStats, false},
    {"errorstats", "Errorstats", AddErrorStats},
    {"latencystats", "Latencystats", AddLatencyStats, false},
    {"cluster", "Cluster", AddCluster},
    {"keyspace", "Keyspace", AddKeyspace},
};

// INFO [section ...]
Status Info(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const Args words = args.Rest();
  const auto asks_for = [words](std::string_view name) {
    return std::any_of(words.begin(), words.end(), [name](std::string_view word) { return IsKeyword(word, name); });
  };
  const bool wants_default = words.empty() || asks_for("default");
  const bool wants_all = asks_for("all") || asks_for("everything");
  Report report(context.server);
  for (const Section& section : kSections) {
    if (!wants_all && !(wants_default && section.is_default) && !asks_for(section.name)) continue;
    report.BeginSection(section.title);
    section.add(report);
  }
  reply.Verbatim(report.text());
  return Status::Ok();
}

constexpr Command kInfoCommands[] = {
    {.name = "info",
     .arity = -1,
     .flags = kLoading | kStale,
     .control = Info,
     .summary = "Reports the server's state and counters, for the sections named or for all.",
     .cost = "O(n) for n databases and commands in use",
     .difference = "It has a subset of the sections and fields, and adds a `storage` section."},
};

}  // namespace

void ResetStatistics(ServerState& server) {
  Report report(server);
  AddStats(report);
  server.stats.Reset(report.counts());
}

std::span<const Command> InfoCommands() { return kInfoCommands; }

}  // namespace scoria
