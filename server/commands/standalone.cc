// What a server answers that has no replicas, no cluster and no modules.

#include "engine/runtime/engine.h"
#include "server/command/arg_cursor.h"
#include "server/commands/blocking.h"
#include "server/commands/control_commands.h"
#include "server/config/live_config.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

// ROLE
Status Role(ArgCursor& /*args*/, ControlContext& /*context*/, ReplyWriter& reply) {
  reply.Array(3);
  reply.Bulk("master");
  reply.Integer(0);
  reply.Array(0);
  return Status::Ok();
}

// No replica will ever answer, so a client that asks for one gets `answer`, which is in RESP, when its time is up.
Status AwaitReplicas(int64_t replicas, int64_t timeout_ms, const std::string& answer, Call& call, ReplyWriter& reply) {
  call.txn().DependOn(call.session().position);
  reply.Insert(reply.Mark(), answer);
  return replicas <= 0 ? Status::Ok() : call.Block({.timeout_ms = timeout_ms, .notes = TimeoutReply{answer}});
}

// WAIT numreplicas timeout
Status Wait(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const int64_t replicas = args.Integer();
  SCORIA_TRY(args.status());
  SCORIA_ASSIGN(const int64_t timeout_ms, ParseTimeoutInMilliseconds(args.String(), call.txn().now_ms()));
  return AwaitReplicas(replicas, timeout_ms, ":0\r\n", call, reply);
}

// WAITAOF numlocal numreplicas timeout
Status WaitAof(ArgCursor& args, Call& call, ReplyWriter& reply) {
  args.IntegerIn(0, 1);
  const int64_t replicas = args.IntegerIn(0, INT64_MAX, "value is out of range, must be positive");
  SCORIA_TRY(args.status());
  SCORIA_ASSIGN(const int64_t timeout_ms, ParseTimeoutInMilliseconds(args.String(), call.txn().now_ms()));
  // A transaction's own writes come later, and are synced before its reply only under one policy.
  const bool is_synced = !call.is_nested() || call.server().config.Get()->appendfsync == SyncPolicy::kAlways;
  if (!call.is_nested()) {
    SCORIA_TRY(call.txn().RequireWorker());
    SCORIA_TRY(call.server().engine.SyncThrough(call.session().position));
  }
  return AwaitReplicas(replicas, timeout_ms, is_synced ? "*2\r\n:1\r\n:0\r\n" : "*2\r\n:0\r\n:0\r\n", call, reply);
}

// MODULE LIST
Status ListModules(ArgCursor& /*args*/, ControlContext& /*context*/, ReplyWriter& reply) {
  reply.Array(0);
  return Status::Ok();
}

Status RefuseCluster(ArgCursor& /*args*/, ControlContext& /*context*/, ReplyWriter& /*reply*/) {
  return Status::Invalid("This instance has cluster support disabled");
}

constexpr Command ClusterCommand(std::string_view name, int arity, uint32_t flags = kStale) {
  return {.name = name,
          .arity = arity,
          .flags = flags,
          .control = RefuseCluster,
          .summary = "Answers that cluster support is disabled.",
          .cost = "O(1)"};
}

constexpr Command kStandaloneCommands[] = {
    {.name = "role",
     .arity = 1,
     .flags = kNoScript | kLoading | kStale | kFast,
     .control = Role,
     .summary = "Answers that the server is a master with no replicas.",
     .cost = "O(1)"},
    {.name = "wait",
     .arity = 3,
     .flags = kBlocking,
     .call = Wait,
     .summary = "Answers that no replica has the writes: at once if asked for none, or else after the timeout.",
     .cost = "O(1)"},
    {.name = "waitaof",
     .arity = 4,
     .flags = kBlocking,
     .call = WaitAof,
     .summary = "Syncs the connection's writes to disk whatever `appendfsync` says, and then does as WAIT does.",
     .cost = "One fsync",
     .difference = "It starts the fsync instead of waiting for one, and the timeout applies only to replicas."},
    {.name = "module",
     .arity = -2,
     .summary = "Groups the commands about modules.",
     .cost = "That of the subcommand",
     .difference = "Modules cannot be loaded."},
    {.name = "module|list",
     .arity = 2,
     .flags = kAdmin | kNoScript,
     .control = ListModules,
     .summary = "Gives an empty list.",
     .cost = "O(1)"},
    HelpCommand("module|help"),
    ClusterCommand("readonly", 1, kLoading | kStale | kFast),
    ClusterCommand("readwrite", 1, kLoading | kStale | kFast),
    ClusterCommand("asking", 1, kFast),
    {.name = "cluster",
     .arity = -2,
     .summary = "Groups the commands with which clients look for a cluster.",
     .cost = "O(1)",
     .difference = "The subcommands that manage a cluster are unknown."},
    ClusterCommand("cluster|info", 2),
    ClusterCommand("cluster|keyslot", 3),
    ClusterCommand("cluster|myid", 2),
    ClusterCommand("cluster|nodes", 2),
    ClusterCommand("cluster|shards", 2, kLoading | kStale),
    ClusterCommand("cluster|slots", 2, kLoading | kStale),
    ClusterCommand("cluster|help", 2, kLoading | kStale),
};

}  // namespace

std::span<const Command> StandaloneCommands() { return kStandaloneCommands; }

}  // namespace scoria
