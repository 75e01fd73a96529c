#include <optional>

#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/permissions.h"
#include "server/commands/control_commands.h"
#include "server/config/glob.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

using enum ChannelKind;

void Confirm(std::string_view verb, ChannelKind kind, std::optional<std::string_view> name, const Session& session,
             ReplyWriter& reply) {
  const Subscriptions& own = session.subscriptions;
  reply.Push(3);
  reply.Bulk(std::string(kind == kPlain ? "" : kind == kPattern ? "p" : "s").append(verb));
  name ? reply.Bulk(*name) : reply.Null();
  reply.Integer(static_cast<int64_t>(kind == kShard ? own.names(kShard).size()
                                                    : own.names(kPlain).size() + own.names(kPattern).size()));
}

// SUBSCRIBE | PSUBSCRIBE | SSUBSCRIBE name [name ...]
template <ChannelKind Kind>
Status Subscribe(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  Session& session = context.session;
  if (Kind == kShard && session.multi) return Status::Invalid("SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
  const Args names = args.Rest();
  size_t bytes = 0;
  for (const std::string_view name : names) bytes += Subscriptions::MemoryFor(name);
  SCORIA_TRY(session.MakeRoom(bytes));
  for (const std::string_view name : names) {
    session.subscriptions.Add(Kind, name);
    Confirm("subscribe", Kind, name, session, reply);
  }
  // Its user may have lost one of them since the request was checked.
  RefreshLogin(session);
  return Status::Ok();
}

// UNSUBSCRIBE | PUNSUBSCRIBE | SUNSUBSCRIBE [name ...]
template <ChannelKind Kind>
Status Unsubscribe(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  Session& session = context.session;
  const Args given = args.Rest();
  const Subscriptions::NameSet& all = session.subscriptions.names(Kind);
  const auto names = given.empty() ? std::vector<std::string>(all.begin(), all.end())
                                   : std::vector<std::string>(given.begin(), given.end());
  if (names.empty()) Confirm("unsubscribe", Kind, std::nullopt, session, reply);
  for (const std::string& name : names) {
    session.subscriptions.Remove(Kind, name);
    Confirm("unsubscribe", Kind, name, session, reply);
  }
  session.Recount();
  return Status::Ok();
}

// PUBLISH | SPUBLISH channel message
template <ChannelKind Kind>
Status Publish(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const std::string_view channel = args.String();
  const std::string_view message = args.String();
  const Channels& channels = call.server().channels;
  // The message may speak of what the client wrote before it, so it waits until that is durable.
  const uint64_t position = call.session().position;
  if (!call.is_nested()) {
    // With no key open, nothing can make this attempt fail.
    reply.Integer(channels.Publish(Kind, channel, message, position));
    return Status::Ok();
  }
  call.txn().DependOn(position);
  reply.Integer(channels.CountReceivers(Kind, channel));
  return call.txn().Emit({.kind = Kind == kShard ? kShardMessageEvent : kMessageEvent,
                          .name = std::string(channel),
                          .subject = std::string(message)});
}

// PUBSUB CHANNELS | SHARDCHANNELS [pattern]
template <ChannelKind Kind>
Status ListChannels(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  if (args.remaining() > 1) return UnknownSubcommandOrArity(args.words());
  std::vector<std::string> names = context.server.channels.Names(Kind);
  if (!args.done()) {
    std::erase_if(names, [pattern = args.String()](const std::string& name) { return !GlobMatch(pattern, name); });
  }
  reply.Array(names.size());
  for (const std::string& name : names) reply.Bulk(name);
  return Status::Ok();
}

// PUBSUB NUMSUB | SHARDNUMSUB [channel ...]
template <ChannelKind Kind>
Status CountSubscribers(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  reply.Array(2 * args.remaining());
  for (const std::string_view name : args.Rest()) {
    reply.Bulk(name);
    reply.Integer(context.server.channels.CountSubscribers(Kind, name));
  }
  return Status::Ok();
}

// PUBSUB NUMPAT
Status CountPatterns(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  reply.Integer(context.server.channels.CountNames(kPattern));
  return Status::Ok();
}

constexpr uint32_t kPubSubFlags = kPubSub | kLoading | kStale;
constexpr uint32_t kSubscribes = kPubSubFlags | kNoScript | kWhileSubscribed;
constexpr uint32_t kUnsubscribes = kSubscribes | kMailFirst;

constexpr Command kPubSubCommands[] = {
    {.name = "subscribe",
     .arity = -2,
     .flags = kSubscribes,
     .control = Subscribe<kPlain>,
     .summary = "Listens to channels.",
     .cost = "O(1) for each channel"},
    {.name = "psubscribe",
     .arity = -2,
     .flags = kSubscribes,
     .control = Subscribe<kPattern>,
     .summary = "Listens to all channels that match patterns.",
     .cost = "O(1) for each pattern"},
    {.name = "ssubscribe",
     .arity = -2,
     .flags = kSubscribes,
     .control = Subscribe<kShard>,
     .summary = "Listens to shard channels.",
     .cost = "O(1) for each channel"},
    {.name = "unsubscribe",
     .arity = -1,
     .flags = kUnsubscribes,
     .control = Unsubscribe<kPlain>,
     .summary = "Stops listening to some channels, or to all.",
     .cost = "O(1) for each channel"},
    {.name = "punsubscribe",
     .arity = -1,
     .flags = kUnsubscribes,
     .control = Unsubscribe<kPattern>,
     .summary = "Stops listening to some patterns, or to all.",
     .cost = "O(1) for each pattern"},
    {.name = "sunsubscribe",
     .arity = -1,
     .flags = kUnsubscribes,
     .control = Unsubscribe<kShard>,
     .summary = "Stops listening to some shard channels, or to all.",
     .cost = "O(1) for each channel"},
    {.name = "publish",
     .arity = 3,
     .flags = kPubSubFlags | kFast,
     .call = Publish<kPlain>,
     .summary = "Sends a message to a channel's listeners, and counts them.",
     .cost = "O(n + p) for n listeners and p patterns"},
    {.name = "spublish",
     .arity = 3,
     .flags = kPubSubFlags | kFast,
     .call = Publish<kShard>,
     .summary = "Sends a message to a shard channel's listeners, and counts them.",
     .cost = "O(n) for n listeners"},
    {.name = "pubsub", .arity = -2, .summary = "Groups the commands about channels.", .cost = "That of the subcommand"},
    {.name = "pubsub|channels",
     .arity = -2,
     .flags = kPubSubFlags,
     .control = ListChannels<kPlain>,
     .summary = "Lists the channels that have listeners, or those of them that match a pattern.",
     .cost = "O(n) for n channels"},
    {.name = "pubsub|shardchannels",
     .arity = -2,
     .flags = kPubSubFlags,
     .control = ListChannels<kShard>,
     .summary = "Lists the shard channels that have listeners, or those of them that match a pattern.",
     .cost = "O(n) for n channels"},
    {.name = "pubsub|numsub",
     .arity = -2,
     .flags = kPubSubFlags,
     .control = CountSubscribers<kPlain>,
     .summary = "Counts the listeners of each channel named.",
     .cost = "O(1) for each channel"},
    {.name = "pubsub|shardnumsub",
     .arity = -2,
     .flags = kPubSubFlags,
     .control = CountSubscribers<kShard>,
     .summary = "Counts the listeners of each shard channel named.",
     .cost = "O(1) for each channel"},
    {.name = "pubsub|numpat",
     .arity = 2,
     .flags = kPubSubFlags,
     .control = CountPatterns,
     .summary = "Counts the patterns that have listeners.",
     .cost = "O(1)"},
    HelpCommand("pubsub|help"),
};

}  // namespace

std::span<const Command> PubSubCommands() { return kPubSubCommands; }

}  // namespace scoria
