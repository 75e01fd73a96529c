// The subcommands of MEMORY that are about the whole process.

#include <fmt/core.h>

#include "engine/runtime/engine.h"
#include "server/commands/control_commands.h"
#include "server/config/live_config.h"
#include "server/dispatch/call.h"
#include "server/stats/allocator.h"

namespace scoria {
namespace {

// MEMORY STATS
Status MemoryStats(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  const EngineStats engine = context.server.engine.Stats();
  uint64_t keys = 0;
  for (const EngineStats::Keyspace& keyspace : engine.keyspaces) keys += keyspace.keys;
  std::vector<std::pair<std::string_view, uint64_t>> figures = {
      {"peak.allocated", std::max<uint64_t>(PeakResidentBytes(), engine.resident_bytes)},
      {"total.allocated", engine.resident_bytes},
      {"clients.normal", context.server.ClientBytes()},
      {"keys.count", keys},
      {"cache.bytes", engine.cache_bytes},
      {"block-cache.bytes", engine.block_cache_bytes},
      {"dirty.bytes", engine.dirty_bytes},
  };
  if (const std::optional<AllocatorStats> allocator = ReadAllocatorStats()) {
    figures.emplace_back("allocator.allocated", allocator->allocated_bytes);
    figures.emplace_back("allocator.active", allocator->active_bytes);
    figures.emplace_back("allocator.resident", allocator->resident_bytes);
  }
  reply.Map(figures.size());
  for (const auto& [name, figure] : figures) {
    reply.Bulk(name);
    reply.Integer(static_cast<int64_t>(figure));
  }
  return Status::Ok();
}

// MEMORY DOCTOR
Status MemoryDoctor(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  const EngineStats engine = context.server.engine.Stats();
  const size_t limit = context.server.config.Get()->maxmemory_bytes;
  std::string findings;
  if (engine.resident_bytes > limit) findings += "That is over the limit, so the caches are being shrunk.\n";
  if (const size_t bytes = context.server.ClientBytes(); bytes > limit / 8)
    findings += fmt::format("Clients hold {} MB, which the cache lacks. CLIENT LIST shows which.\n", bytes >> 20);
  if (engine.write_back_failing) findings += "Write-back is failing, so dirty data cannot leave memory. See the log.\n";
  reply.Verbatim(
      fmt::format("The process holds {} MB of the {} MB that maxmemory allows, {} MB of it as hot cache.\n{}",
                  engine.resident_bytes >> 20, limit >> 20, engine.cache_bytes >> 20,
                  findings.empty() ? "No memory problem was found.\n" : findings));
  return Status::Ok();
}

// MEMORY PURGE
Status MemoryPurge(ArgCursor& /*args*/, Transaction& txn, ReplyWriter& reply) {
  SCORIA_TRY(txn.RequireWorker());
  ReleaseFreeMemory();
  reply.Ok();
  return Status::Ok();
}

// MEMORY MALLOC-STATS
Status MallocStats(ArgCursor& /*args*/, Transaction& txn, ReplyWriter& reply) {
  SCORIA_TRY(txn.RequireWorker());
  reply.Verbatim(DescribeAllocator());
  return Status::Ok();
}

constexpr Command kMemoryReportCommands[] = {
    {.name = "memory|stats",
     .arity = 2,
     .control = MemoryStats,
     .summary = "Gives the sizes of the process, its caches and its clients' buffers.",
     .cost = "O(n) for n databases",
     .difference = "It has the figures that apply to Scoria, and its totals are resident sizes."},
    {.name = "memory|doctor",
     .arity = 2,
     .control = MemoryDoctor,
     .summary = "Says in words how memory is used, and what is wrong.",
     .cost = "O(n) for n databases"},
    {.name = "memory|purge",
     .arity = 2,
     .run = MemoryPurge,
     .summary = "Has the allocator give its unused pages back to the system.",
     .cost = "O(n) for n such pages"},
    {.name = "memory|malloc-stats",
     .arity = 2,
     .run = MallocStats,
     .summary = "Gives the allocator's own report.",
     .cost = "O(1)"},
};

}  // namespace

std::span<const Command> MemoryReportCommands() { return kMemoryReportCommands; }

}  // namespace scoria
