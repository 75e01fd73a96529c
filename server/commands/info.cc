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
#include "server/command/arg_cursor.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/config/live_config.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

// The text of one reply to INFO, and the sources of its figures.
class Report {
 public:
  explicit Report(const ServerState& server) : server_(server), config_(server.config.Get()) {}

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
  // For text that the server did not choose, which could otherwise forge a line.
  void AddEscaped(std::string_view name, const std::string& value) { Add(name, absl::Utf8SafeCHexEscape(value)); }
  const std::string& text() const { return text_; }

 private:
  const ServerState& server_;
  std::shared_ptr<const Config> config_;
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

uint64_t SumOverLoops(const ServerState& server, std::atomic<uint64_t> LoopCounters::*counter) {
  uint64_t sum = 0;
  for (const LoopCounters& counters : server.loop_counters) sum += (counters.*counter).load(std::memory_order_relaxed);
  return sum;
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
  report.Add("blocked_clients", report.server().clients.blocked_count());
  report.Add("pubsub_clients", report.server().channels.CountClients());
  report.Add("tracking_clients", report.server().tracking.Count().clients);
}

void AddMemory(Report& report) {
  // maxmemory caps the resident size, so that is what monitors should hold against it.
  AddSize(report, "used_memory", report.engine().resident_bytes);
  AddSize(report, "used_memory_rss", report.engine().resident_bytes);
  AddSize(report, "maxmemory", report.config().maxmemory_bytes);
  report.Add("maxmemory_policy", "noeviction");
}

void AddPersistence(Report& report) {
  report.Add("loading", 0);  // Recovery ends before the server answers anyone.
  report.Add("aof_enabled", 1);
}

void AddStats(Report& report) {
  const ServerState& server = report.server();
  report.Add("total_connections_received", server.total_connections.load());
  report.Add("total_commands_processed", SumOverLoops(server, &LoopCounters::commands));
  report.Add("total_net_input_bytes", SumOverLoops(server, &LoopCounters::net_input_bytes));
  report.Add("total_net_output_bytes", SumOverLoops(server, &LoopCounters::net_output_bytes));
  report.Add("rejected_connections", server.rejected_connections.load());
  report.Add("expired_keys", report.engine().expired_keys);
  report.Add("evicted_keys", 0);
  const Tracking::Counts tracked = server.tracking.Count();
  report.Add("tracking_total_keys", tracked.keys);
  report.Add("tracking_total_items", tracked.items);
  report.Add("tracking_total_prefixes", tracked.prefixes);
  report.Add("total_error_replies", SumOverLoops(server, &LoopCounters::error_replies));
}

void AddReplication(Report& report) {
  report.Add("role", "master");
  report.Add("connected_slaves", 0);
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
    {"cluster", "Cluster", AddCluster},
    {"keyspace", "Keyspace", AddKeyspace},
};

// INFO [section ...]
Status Info(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const Args words = args.Rest();
  const auto asks_for = [words](std::string_view name) {
    return std::any_of(words.begin(), words.end(), [name](std::string_view word) { return IsKeyword(word, name); });
  };
  const bool wants_all = words.empty() || asks_for("default") || asks_for("all") || asks_for("everything");
  Report report(context.server);
  for (const Section& section : kSections) {
    if (!wants_all && !asks_for(section.name)) continue;
    report.BeginSection(section.title);
    section.add(report);
  }
  reply.Verbatim(report.text());
  return Status::Ok();
}

constexpr Command kCommands[] = {
    {.name = "info",
     .arity = -1,
     .flags = kLoading | kStale,
     .control = Info,
     .summary = "Reports the server's state and counters, for the sections named or for all.",
     .cost = "O(n) for n databases",
     .difference = "It has a subset of the sections and fields, and adds a `storage` section."},
};

}  // namespace

std::span<const Command> InfoCommands() { return kCommands; }

}  // namespace scoria
