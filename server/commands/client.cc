#include <fmt/core.h>

#include <algorithm>

#include "server/command/arg_cursor.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

constexpr size_t kMaxLabelBytes = 1024;

Status CheckLabel(std::string_view what, std::string_view label) {
  if (label.size() > kMaxLabelBytes)
    return Status::Invalid(fmt::format("{} cannot be longer than {} bytes.", what, kMaxLabelBytes));
  if (std::all_of(label.begin(), label.end(), [](char c) { return c > ' ' && c <= '~'; })) return Status::Ok();
  return Status::Invalid(fmt::format("{} cannot contain spaces, newlines or special characters.", what));
}

// CLIENT ID
Status ClientId(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  reply.Integer(static_cast<int64_t>(context.session.id()));
  return Status::Ok();
}

// CLIENT GETNAME
Status ClientGetName(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  if (context.session.name.empty()) {
    reply.Null();
  } else {
    reply.Bulk(context.session.name);
  }
  return Status::Ok();
}

// CLIENT SETNAME name
Status ClientSetName(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const std::string_view name = args.String();
  SCORIA_TRY(CheckClientName(name));
  context.session.name = name;
  reply.Ok();
  return Status::Ok();
}

// CLIENT SETINFO <LIB-NAME name | LIB-VER version>
Status ClientSetInfo(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const std::string_view attribute = args.String();
  const std::string_view value = args.String();
  const bool is_name = IsKeyword(attribute, "lib-name");
  if (!is_name && !IsKeyword(attribute, "lib-ver")) {
    return Status::Invalid(fmt::format("Unrecognized option '{}'", attribute));
  }
  SCORIA_TRY(CheckLabel(attribute, value));
  (is_name ? context.session.library_name : context.session.library_version) = value;
  reply.Ok();
  return Status::Ok();
}

// CLIENT REPLY <ON | OFF | SKIP>
// The connection drops the replies, this one included.
Status ClientReply(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  ReplyMode& mode = context.session.reply_mode;
  if (args.Take("on")) {
    mode = ReplyMode::kResuming;
  } else if (args.Take("off")) {
    mode = ReplyMode::kOff;
  } else if (!args.Take("skip")) {
    return Error::kSyntax;
  } else if (mode != ReplyMode::kOff) {
    mode = ReplyMode::kSkipNext;
  }
  reply.Ok();
  return Status::Ok();
}

// CLIENT <NO-EVICT | NO-TOUCH> <ON | OFF>
template <bool Session::*Flag>
Status SetFlag(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const bool is_on = args.Take("on");
  if (!is_on && !args.Take("off")) return Error::kSyntax;
  context.session.*Flag = is_on;
  reply.Ok();
  return Status::Ok();
}

constexpr uint32_t kClientFlags = kNoScript | kLoading | kStale;

constexpr Command kClientCommands[] = {
    {.name = "client",
     .arity = -2,
     .summary = "Groups the commands about connections.",
     .cost = "That of the subcommand"},
    {.name = "client|id",
     .arity = 2,
     .flags = kClientFlags,
     .control = ClientId,
     .summary = "Gives this connection's number, which no other has had since the server started.",
     .cost = "O(1)"},
    {.name = "client|getname",
     .arity = 2,
     .flags = kClientFlags,
     .control = ClientGetName,
     .summary = "Gives this connection's name, or nil.",
     .cost = "O(1)"},
    {.name = "client|setname",
     .arity = 3,
     .flags = kClientFlags,
     .control = ClientSetName,
     .summary = "Names this connection, or takes its name away if the new one is empty.",
     .cost = "O(1)",
     .difference = "A name has 1,024 bytes at most, and so has each value of SETINFO."},
    {.name = "client|setinfo",
     .arity = 4,
     .flags = kClientFlags,
     .control = ClientSetInfo,
     .summary = "Notes the client library's name after LIB-NAME, or its version after LIB-VER.",
     .cost = "O(1)"},
    {.name = "client|reply",
     .arity = 3,
     .flags = kClientFlags,
     .control = ClientReply,
     .summary = "Turns this connection's replies ON or OFF, or has it SKIP the next.",
     .cost = "O(1)"},
    {.name = "client|no-evict",
     .arity = 3,
     .flags = kClientFlags | kAdmin,
     .control = SetFlag<&Session::no_evict>,
     .summary = "Sets a flag that CLIENT LIST shows.",
     .cost = "O(1)",
     .difference = "It has no other effect: clients are never evicted."},
    {.name = "client|no-touch",
     .arity = 3,
     .flags = kClientFlags,
     .control = SetFlag<&Session::no_touch>,
     .summary = "Sets a flag that CLIENT LIST shows.",
     .cost = "O(1)",
     .difference = "It has no other effect: keys are never evicted."},
    HelpCommand("client|help"),
};

}  // namespace

Status CheckClientName(std::string_view name) { return CheckLabel("Client names", name); }

std::span<const Command> ClientCommands() { return kClientCommands; }

}  // namespace scoria
