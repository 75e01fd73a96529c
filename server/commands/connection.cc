#include <fmt/core.h>

#include <limits>
#include <optional>

#include "server/command/arg_cursor.h"
#include "server/command/permissions.h"
#include "server/commands/control_commands.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

// AUTH [username] password
Status Auth(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const bool names_user = args.remaining() > 1;
  const std::string_view user = names_user ? args.String() : kDefaultUser;
  const std::string_view guess = args.String();
  SCORIA_TRY(args.Finish());
  if (!names_user && context.server.users.default_needs_no_password()) {
    return Status::Invalid(
        "AUTH <password> called without any password configured for the default user. Are you sure your "
        "configuration is correct?");
  }
  SCORIA_TRY(LogIn(context.session, user, guess));
  reply.Ok();
  return Status::Ok();
}

struct HelloOptions {
  std::optional<int> protocol;
  std::optional<std::string_view> user;
  std::string_view password;
  std::optional<std::string_view> client_name;
};

Result<HelloOptions> ReadHelloOptions(ArgCursor& args) {
  HelloOptions options;
  if (args.done()) return options;
  const int64_t protocol = args.Integer();
  if (!args.status().ok()) return Status::Invalid("Protocol version is not an integer or out of range");
  if (protocol != 2 && protocol != 3) return Status(Error::kCoded, "NOPROTO unsupported protocol version");
  options.protocol = static_cast<int>(protocol);
  while (!args.done()) {
    if (args.remaining() >= 3 && args.Take("auth")) {
      options.user = args.String();
      options.password = args.String();
    } else if (args.remaining() >= 2 && args.Take("setname")) {
      options.client_name = args.String();
      SCORIA_TRY(CheckClientName(*options.client_name));
    } else {
      // After AUTH, it may be the rest of a password that lost its quotes.
      const std::string_view option = options.user ? "(redacted)" : args.String();
      return Status::Invalid(fmt::format("Syntax error in HELLO option '{}'", option));
    }
  }
  return options;
}

void DescribeServer(const Session& session, ReplyWriter& reply) {
  reply.Map(7);
  reply.Bulk("server");
  reply.Bulk("redis");
  reply.Bulk("version");
  reply.Bulk(kRedisVersion);
  reply.Bulk("proto");
  reply.Integer(session.protocol());
  reply.Bulk("id");
  reply.Integer(static_cast<int64_t>(session.id()));
  reply.Bulk("mode");
  reply.Bulk("standalone");
  reply.Bulk("role");
  reply.Bulk("master");
  reply.Bulk("modules");
  reply.Array(0);
}

// HELLO [protover [AUTH username password] [SETNAME clientname]]
Status Hello(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  SCORIA_ASSIGN(const HelloOptions options, ReadHelloOptions(args));
  if (options.user) SCORIA_TRY(LogIn(context.session, *options.user, options.password));
  Session& session = context.session;
  if (session.login.needs_password()) {
    return {Error::kCoded,
            "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH "
            "<user> <pass> option can be used to authenticate the client and select the RESP protocol version at the "
            "same time"};
  }
  if (options.client_name) session.name = *options.client_name;
  if (options.protocol) session.client->set_protocol(*options.protocol);
  reply.set_protocol(session.protocol());
  DescribeServer(session, reply);
  return Status::Ok();
}

// PING [message]
Status Ping(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  if (args.remaining() > 1) return Error::kWrongArity;
  if (!context.session.subscriptions.empty() && reply.protocol() == 2) {
    reply.Array(2);
    reply.Bulk("pong");
    reply.Bulk(args.done() ? "" : args.String());
  } else if (args.done()) {
    reply.Simple("PONG");
  } else {
    reply.Bulk(args.String());
  }
  return Status::Ok();
}

// ECHO message
Status Echo(ArgCursor& args, ControlContext& /*context*/, ReplyWriter& reply) {
  reply.Bulk(args.String());
  return Status::Ok();
}

// SELECT index
Status Select(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const int64_t index = args.IntegerIn(std::numeric_limits<int32_t>::min(), std::numeric_limits<int32_t>::max());
  SCORIA_TRY(args.Finish());
  if (index < 0 || index >= call.txn().database_count()) return Status::Invalid("DB index is out of range");
  call.txn().Select(static_cast<int>(index));
  reply.Ok();
  return Status::Ok();
}

// QUIT
Status Quit(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  context.session.close_after_reply = true;
  context.session.client->NoteQuit();
  reply.Ok();
  return Status::Ok();
}

// RESET
Status Reset(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  context.session.Reset();
  reply.Simple("RESET");
  return Status::Ok();
}

constexpr uint32_t kHandshake = kNoScript | kLoading | kStale | kFast | kNoAuth | kAllowBusy;

constexpr Command kConnectionCommands[] = {
    {.name = "auth",
     .arity = -2,
     .flags = kHandshake,
     .control = Auth,
     .summary = "Logs the connection in as a user, or as `default`, with a password.",
     .cost = "O(n) for n passwords"},
    {.name = "hello",
     .arity = -1,
     .flags = kHandshake,
     .control = Hello,
     .summary = "Picks the protocol version, can log in and name the connection, and describes the server.",
     .cost = "O(1)"},
    {.name = "ping",
     .arity = -1,
     .flags = kFast | kWhileSubscribed,
     .control = Ping,
     .summary = "Answers PONG, or the message if there is one.",
     .cost = "O(1)"},
    {.name = "echo",
     .arity = 2,
     .flags = kLoading | kStale | kFast,
     .control = Echo,
     .summary = "Sends the message back.",
     .cost = "O(1)"},
    {.name = "select",
     .arity = 2,
     .flags = kLoading | kStale | kFast,
     .call = Select,
     .summary = "Moves the connection to another database.",
     .cost = "O(1)"},
    {.name = "quit",
     .arity = -1,
     .flags = kHandshake | kNotQueued | kWhileSubscribed,
     .control = Quit,
     .summary = "Hangs up once all earlier replies are sent.",
     .cost = "O(1)"},
    {.name = "reset",
     .arity = 1,
     .flags = kHandshake | kNotQueued | kWhileSubscribed | kMailFirst,
     .control = Reset,
     .summary = "Makes the connection as good as new: RESP2, database 0, logged out, and no name, transaction or "
                "subscription.",
     .cost = "O(1)"},
};

}  // namespace

std::span<const Command> ConnectionCommands() { return kConnectionCommands; }

}  // namespace scoria
