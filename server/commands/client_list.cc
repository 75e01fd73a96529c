// The subcommands of CLIENT that see or reach other connections.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "engine/base/options.h"
#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/commands/blocking.h"
#include "server/commands/control_commands.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

enum class ClientType { kNormal, kPubSub, kReplication };

Result<ClientType> ParseType(std::string_view word) {
  if (IsKeyword(word, "normal")) return ClientType::kNormal;
  if (IsKeyword(word, "pubsub")) return ClientType::kPubSub;
  if (IsKeyword(word, "master") || IsKeyword(word, "replica") || IsKeyword(word, "slave"))
    return ClientType::kReplication;
  return Status::Invalid(fmt::format("Unknown client type '{}'", word));
}

// What is not given matches every client.
struct ClientFilter {
  bool Matches(const Client& client) const {
    if (client.is_killed() || (id && client.id() != *id)) return false;
    if ((address && client.endpoint().address != *address) ||
        (local_address && client.endpoint().local_address != *local_address) ||
        client.age_seconds() < least_age_seconds)
      return false;
    if (!type && !user) return true;
    const ClientCard card = client.card();
    return (!user || card.user == *user) &&
           (!type || *type == (card.is_subscriber() ? ClientType::kPubSub : ClientType::kNormal));
  }

  std::optional<uint64_t> id;
  std::optional<ClientType> type;
  std::optional<std::string_view> address;
  std::optional<std::string_view> local_address;
  std::optional<std::string_view> user;
  int64_t least_age_seconds = 0;
};

// CLIENT INFO
Status ClientInfo(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  context.session.RenewCard(SteadyMs());
  reply.Verbatim(context.session.client->Describe() + '\n');
  return Status::Ok();
}

// CLIENT LIST [TYPE type | ID id [id ...]]
Status ClientList(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  ClientFilter filter;
  std::vector<std::shared_ptr<Client>> clients;
  if (args.remaining() > 1 && args.Take("id")) {
    std::vector<int64_t> ids;
    while (!args.done()) ids.push_back(args.IntegerIn(INT64_MIN, INT64_MAX, "Invalid client ID"));
    // Naming a client over and over must not make the reply larger than that for all.
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    for (const int64_t id : ids) {
      if (std::shared_ptr<Client> client = context.server.clients.Find(id)) clients.push_back(std::move(client));
    }
  } else {
    if (args.remaining() == 2 && args.Take("type")) {
      SCORIA_ASSIGN(filter.type, ParseType(args.String()));
    }
    clients = context.server.clients.All();
  }
  SCORIA_TRY(args.Finish());
  context.session.RenewCard(SteadyMs());
  std::string text;
  for (const std::shared_ptr<Client>& client : clients) {
    if (filter.Matches(*client)) text.append(client->Describe()).push_back('\n');
  }
  reply.Verbatim(text);
  return Status::Ok();
}

Result<ClientFilter> ReadKillFilter(ArgCursor& args, bool& skips_self, const ServerState& server) {
  ClientFilter filter;
  while (args.remaining() >= 2) {
    if (args.Take("id")) {
      filter.id = args.IntegerIn(1, INT64_MAX, "client-id should be greater than 0");
    } else if (args.Take("maxage")) {
      filter.least_age_seconds = args.IntegerIn(INT64_MIN, INT64_MAX, "maxage is not an integer or out of range");
      if (filter.least_age_seconds <= 0) args.Fail(Status::Invalid("maxage should be greater than 0"));
    } else if (args.Take("type")) {
      SCORIA_ASSIGN(filter.type, ParseType(args.String()));
    } else if (args.Take("addr")) {
      filter.address = args.String();
    } else if (args.Take("laddr")) {
      filter.local_address = args.String();
    } else if (args.Take("user")) {
      const std::string_view name = filter.user.emplace(args.String());
      if (!server.users.Contains(name)) return Status::Invalid(fmt::format("No such user '{}'", name));
    } else if (args.Take("skipme")) {
      skips_self = args.Take("yes");
      if (!skips_self && !args.Take("no")) return Error::kSyntax;
    } else {
      break;
    }
  }
  SCORIA_TRY(args.Finish());
  return filter;
}

// CLIENT KILL address
// CLIENT KILL [ID id] [TYPE type] [USER name] [ADDR address] [LADDR address] [MAXAGE seconds] [SKIPME yes | no]
Status ClientKill(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const bool is_old_form = args.remaining() == 1;
  bool skips_self = !is_old_form;
  SCORIA_ASSIGN(const ClientFilter filter, is_old_form ? ClientFilter{.address = args.String()}
                                                       : ReadKillFilter(args, skips_self, context.server));
  context.session.RenewCard(SteadyMs());
  int64_t count = 0;
  for (const std::shared_ptr<Client>& client : context.server.clients.All()) {
    const bool is_self = client == context.session.client;
    if ((is_self && skips_self) || !filter.Matches(*client)) continue;
    ++count;
    if (is_self) {
      context.session.close_after_reply = true;
    } else {
      client->Kill();
    }
  }
  if (is_old_form && count == 0) return Status::Invalid("No such client");
  is_old_form ? reply.Ok() : reply.Integer(count);
  return Status::Ok();
}

// CLIENT UNBLOCK id [TIMEOUT | ERROR]
Status ClientUnblock(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  if (args.remaining() > 2) return UnknownSubcommandOrArity(args.words());
  const bool has_reason = args.remaining() == 2;
  const bool is_error = has_reason && IsKeyword(args.words().back(), "error");
  if (has_reason && !is_error && !IsKeyword(args.words().back(), "timeout"))
    return Status::Invalid("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  const std::shared_ptr<Client> client = context.server.clients.Find(args.Integer());
  SCORIA_TRY(args.status());
  reply.Integer(client && client->EndBlocking(is_error ? Unblock::kError : Unblock::kTimeout) ? 1 : 0);
  return Status::Ok();
}

// CLIENT PAUSE milliseconds [WRITE | ALL]
Status ClientPause(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  if (args.remaining() > 2) return UnknownSubcommandOrArity(args.words());
  const std::string_view timeout = args.String();
  const bool holds_all = args.done() || args.Take("all");
  if (!holds_all && !args.Take("write")) return Status::Invalid("CLIENT PAUSE mode must be WRITE or ALL");
  SCORIA_ASSIGN(const int64_t duration_ms, ParseTimeoutInMilliseconds(timeout, SystemClockMs()));
  context.server.pause.Start(duration_ms, holds_all);
  reply.Ok();
  return Status::Ok();
}

// CLIENT UNPAUSE
Status ClientUnpause(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  context.server.pause.End();
  reply.Ok();
  return Status::Ok();
}

constexpr uint32_t kClientListFlags = kNoScript | kLoading | kStale;

constexpr Command kClientListCommands[] = {
    {.name = "client|info",
     .arity = 2,
     .flags = kClientListFlags,
     .control = ClientInfo,
     .summary = "Describes this connection, as CLIENT LIST does.",
     .cost = "O(1)"},
    {.name = "client|list",
     .arity = -2,
     .flags = kClientListFlags | kAdmin,
     .control = ClientList,
     .summary = "Describes every connection, or those of a TYPE or with an ID given, on a line each.",
     .cost = "O(n) for n clients",
     .difference = "Each client comes once, in the order of ids."},
    {.name = "client|kill",
     .arity = -3,
     .flags = kClientListFlags | kAdmin,
     .control = ClientKill,
     .summary = "Closes the connections that match an address, or all of ID, TYPE, USER, ADDR, LADDR and MAXAGE.",
     .cost = "O(n) for n clients"},
    {.name = "client|unblock",
     .arity = -3,
     .flags = kClientListFlags | kAdmin,
     .control = ClientUnblock,
     .summary = "Ends another connection's blocking command, as by a TIMEOUT or with an ERROR.",
     .cost = "O(log n) for n clients"},
    {.name = "client|pause",
     .arity = -3,
     .flags = kClientListFlags | kAdmin,
     .control = ClientPause,
     .summary = "Holds back ALL commands, or those that WRITE, for some milliseconds.",
     .cost = "O(1)"},
    {.name = "client|unpause",
     .arity = 2,
     .flags = kClientListFlags | kAdmin,
     .control = ClientUnpause,
     .summary = "Ends a pause of writes.",
     .cost = "O(n) for n clients"},
};

}  // namespace

std::span<const Command> ClientListCommands() { return kClientListCommands; }

}  // namespace scoria
