#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>

#include "engine/base/file.h"
#include "server/acl/user_store.h"
#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/permissions.h"
#include "server/commands/command_description.h"
#include "server/commands/control_commands.h"
#include "server/config/live_config.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

constexpr size_t kWorkForByteOfRules = 64;

Result<UserStore> OpenUsers(Call& call) { return UserStore::Open(call.txn(), call.server().users); }

// These commands are not flagged as writes, as they touch no key of a client.
Result<UserStore> OpenUsersToWrite(Call& call) {
  SCORIA_TRY(call.txn().AdmitWrite());
  return OpenUsers(call);
}

// ACL SETUSER name [rule ...]
Status SetUser(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const Args rules = args.Rest();
  SCORIA_TRY(CheckUserName(name));
  for (const std::string_view rule : rules) SCORIA_TRY(call.txn().Spend((rule.size() + 1) * kWorkForByteOfRules));
  const RuleContext context = RuleContextOf(call.server());
  SCORIA_ASSIGN(UserStore store, OpenUsersToWrite(call));
  SCORIA_ASSIGN(const std::optional<User> before, store.Get(name));
  User user = before.value_or(NewUser(context));
  SCORIA_TRY(ApplyRules(rules, context, user));
  SCORIA_TRY(store.Put(name, user, call.server().config.Get()->maxmemory_bytes / 16));
  reply.Ok();
  return Status::Ok();
}

// ACL DELUSER name [name ...]
Status DeleteUsers(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const Args names = args.Rest();
  if (std::find(names.begin(), names.end(), kDefaultUser) != names.end())
    return Status::Invalid("The 'default' user cannot be removed");
  SCORIA_ASSIGN(UserStore store, OpenUsersToWrite(call));
  int64_t count = 0;
  for (const std::string_view name : names) {
    SCORIA_ASSIGN(const bool existed, store.Erase(name));
    count += existed ? 1 : 0;
  }
  reply.Integer(count);
  return Status::Ok();
}

Result<std::optional<User>> FindUser(Call& call, std::string_view name) {
  SCORIA_ASSIGN(UserStore store, OpenUsers(call));
  return store.Get(name);
}

void WriteText(std::string_view name, std::string_view text, ReplyWriter& reply) {
  reply.Bulk(name);
  reply.Bulk(text);
}

void WriteNumber(std::string_view name, int64_t number, ReplyWriter& reply) {
  reply.Bulk(name);
  reply.Integer(number);
}

void WriteSelector(const Selector& selector, ReplyWriter& reply) {
  WriteText("commands", DescribeCommands(selector), reply);
  WriteText("keys", DescribeKeys(selector), reply);
  WriteText("channels", DescribeChannels(selector), reply);
}

// ACL GETUSER name
Status GetUser(ArgCursor& args, Call& call, ReplyWriter& reply) {
  SCORIA_ASSIGN(const std::optional<User> user, FindUser(call, args.String()));
  if (!user) {
    reply.Null();
    return Status::Ok();
  }
  reply.Map(6);
  reply.Bulk("flags");
  const std::vector<std::string_view> flags = FlagsOf(*user);
  reply.Set(flags.size());
  for (const std::string_view flag : flags) reply.Bulk(flag);
  reply.Bulk("passwords");
  reply.Array(user->password_hashes.size());
  for (const std::string& hash : user->password_hashes) reply.Bulk(hash);
  WriteSelector(user->selectors.front(), reply);
  reply.Bulk("selectors");
  reply.Array(user->selectors.size() - 1);
  for (const Selector& selector : std::span(user->selectors).subspan(1)) {
    reply.Map(3);
    WriteSelector(selector, reply);
  }
  return Status::Ok();
}

// ACL LIST | USERS
template <bool WithRules>
Status ListUsers(ArgCursor& /*args*/, Call& call, ReplyWriter& reply) {
  SCORIA_ASSIGN(UserStore store, OpenUsers(call));
  SCORIA_ASSIGN(const Descriptions users, store.All());
  reply.Array(users.size());
  for (const auto& [name, description] : users) reply.Bulk(WithRules ? UserLine(name, description) : name);
  return Status::Ok();
}

// ACL DRYRUN name command [arg ...]
Status DryRun(ArgCursor& args, Call& call, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const Args words = args.Rest();
  const CommandTable& table = call.server().commands;
  SCORIA_ASSIGN(const std::optional<User> user, FindUser(call, name));
  if (!user) return Status::Invalid(fmt::format("User '{}' not found", name));
  if (table.Resolve(words) == nullptr) return Status::Invalid(fmt::format("Command '{}' not found", words.front()));
  SCORIA_ASSIGN(const Command* command, table.Find(words));
  const std::optional<std::string> denial = ExplainDenial(*command, words, table, name, *user);
  denial ? reply.Bulk(*denial) : reply.Ok();
  return Status::Ok();
}

Status CheckHasUserFile(Call& call) {
  if (!call.server().config.Get()->aclfile.empty()) return call.txn().RequireWorker();
  return Status::Invalid(
      "This Redis instance is not configured to use an ACL file. Scoria keeps users across restarts without one.");
}

// ACL LOAD
Status Load(ArgCursor& /*args*/, Call& call, ReplyWriter& reply) {
  SCORIA_TRY(CheckHasUserFile(call));
  SCORIA_ASSIGN(UserStore store, OpenUsersToWrite(call));
  SCORIA_ASSIGN(const Descriptions users,
                ReadConfiguredUsers(*call.server().config.Get(), RuleContextOf(call.server())));
  SCORIA_TRY(store.ReplaceAll(users));
  reply.Ok();
  return Status::Ok();
}

// ACL SAVE
Status Save(ArgCursor& /*args*/, Call& call, ReplyWriter& reply) {
  SCORIA_TRY(CheckHasUserFile(call));
  // The file could not be taken back with the transaction.
  if (call.is_nested()) return Status::Invalid("ACL SAVE is not allowed inside a transaction");
  SCORIA_ASSIGN(UserStore store, OpenUsersToWrite(call));
  SCORIA_ASSIGN(const Descriptions users, store.All());
  std::string text;
  for (const auto& [name, description] : users) text.append(UserLine(name, description)).push_back('\n');
  // What only CONFIG SET has given the default user is in the file from now on, and so must be stored too.
  SCORIA_ASSIGN(const User default_user, ReadDescription(users.at(std::string(kDefaultUser))));
  SCORIA_TRY(store.Put(kDefaultUser, default_user));
  SCORIA_TRY(store.SetConfigured(users));
  SCORIA_TRY(ReplaceFileDurably(call.server().config.Get()->aclfile, text));
  reply.Ok();
  return Status::Ok();
}

// ACL WHOAMI
Status WhoAmI(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  reply.Bulk(context.session.login.name());
  return Status::Ok();
}

// ACL CAT [category]
Status ListCategory(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  if (args.remaining() > 1) return UnknownSubcommandOrArity(args.words());
  if (args.done()) {
    reply.Array(kCategoryNames.size());
    for (const std::string_view name : kCategoryNames) reply.Bulk(name);
    return Status::Ok();
  }
  const std::string name(args.String().substr(0, 128));
  const Categories category = CategoryNamed(absl::AsciiStrToLower(name));
  if (category == 0) return Status::Invalid(fmt::format("Unknown category '{}'", name));
  WriteCommandNames(
      context.server.commands,
      [&](const CommandTable::Entry& entry) { return (entry.traits.categories & category) != 0; }, reply);
  return Status::Ok();
}

// ACL GENPASS [bits]
Status GeneratePassword(ArgCursor& args, ControlContext& /*context*/, ReplyWriter& reply) {
  constexpr int64_t kMaxBits = 4096;
  if (args.remaining() > 1) return UnknownSubcommandOrArity(args.words());
  const int64_t bits = args.done() ? 256 : args.Integer();
  SCORIA_TRY(args.Finish());
  if (bits <= 0 || bits > kMaxBits) {
    return Status::Invalid(fmt::format(
        "ACL GENPASS argument must be the number of bits for the output password, a positive number up to {}",
        kMaxBits));
  }
  std::array<unsigned char, kMaxBits / 8> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) return Status::Invalid("the system gave no random numbers");
  reply.Bulk(
      absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()}).substr(0, (bits + 3) / 4));
  return Status::Ok();
}

void WriteLogEntry(const DenialLog::Entry& entry, ReplyWriter& reply) {
  constexpr std::string_view kReasons[] = {"command", "key", "auth", "channel"};
  reply.Map(10);
  WriteNumber("count", entry.count, reply);
  WriteText("reason", kReasons[entry.reason], reply);
  WriteText("context", entry.context, reply);
  WriteText("object", entry.object, reply);
  WriteText("username", entry.user, reply);
  reply.Bulk("age-seconds");
  reply.Double(static_cast<double>(DenialLog::NowMs() - entry.updated_ms) / 1000);
  WriteText("client-info", entry.client, reply);
  WriteNumber("entry-id", entry.id, reply);
  WriteNumber("timestamp-created", entry.created_ms, reply);
  WriteNumber("timestamp-last-updated", entry.updated_ms, reply);
}

// ACL LOG [count | RESET]
Status ShowLog(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  if (args.remaining() > 1) return UnknownSubcommandOrArity(args.words());
  DenialLog& log = context.server.users.denials();
  if (args.Take("reset")) {
    log.Clear();
    reply.Ok();
    return Status::Ok();
  }
  const int64_t count = args.done() ? 10 : args.Integer();
  SCORIA_TRY(args.Finish());
  const std::vector<DenialLog::Entry> entries = log.Latest(std::max<int64_t>(count, 0));
  reply.Array(entries.size());
  for (const DenialLog::Entry& entry : entries) WriteLogEntry(entry, reply);
  return Status::Ok();
}

constexpr uint32_t kForAnyone = kNoScript | kLoading | kStale;
constexpr uint32_t kForAdmins = kForAnyone | kAdmin;
constexpr std::string_view kPerRule = "O(n) for n rules";
constexpr std::string_view kPerUser = "O(n) for n users";

constexpr Command kAclCommands[] = {
    {.name = "acl", .arity = -2, .summary = "Groups the commands about users.", .cost = "That of the subcommand"},
    {.name = "acl|setuser",
     .arity = -3,
     .flags = kForAdmins,
     .call = SetUser,
     .summary = "Creates a user or changes its rules.",
     .cost = kPerRule,
     .difference = "The change is durable. An error does not repeat a word that could be a password."},
    {.name = "acl|deluser",
     .arity = -3,
     .flags = kForAdmins,
     .call = DeleteUsers,
     .summary = "Deletes users, and closes their connections.",
     .cost = "O(n) for n users and connections",
     .difference = "The change is durable."},
    {.name = "acl|getuser",
     .arity = 3,
     .flags = kForAdmins,
     .call = GetUser,
     .summary = "Gives a user's flags, password hashes and permissions.",
     .cost = kPerRule},
    {.name = "acl|list",
     .arity = 2,
     .flags = kForAdmins,
     .call = ListUsers<true>,
     .summary = "Gives every user as a line of an ACL file.",
     .cost = kPerUser},
    {.name = "acl|users",
     .arity = 2,
     .flags = kForAdmins,
     .call = ListUsers<false>,
     .summary = "Names every user.",
     .cost = kPerUser},
    {.name = "acl|dryrun",
     .arity = -4,
     .flags = kForAdmins,
     .call = DryRun,
     .summary = "Tells whether a user may run the command that follows, without running it.",
     .cost = kPerRule},
    {.name = "acl|load",
     .arity = 2,
     .flags = kForAdmins,
     .call = Load,
     .summary = "Replaces all users with those of the ACL file.",
     .cost = kPerUser,
     .difference = "It reports only the first error. If the file leaves out the default user, `requirepass` applies."},
    {.name = "acl|save",
     .arity = 2,
     .flags = kForAdmins,
     .call = Save,
     .summary = "Writes all users to the ACL file.",
     .cost = kPerUser,
     .difference = "It is refused inside a transaction."},
    {.name = "acl|whoami",
     .arity = 2,
     .flags = kForAnyone,
     .control = WhoAmI,
     .summary = "Names the connection's user.",
     .cost = "O(1)"},
    {.name = "acl|cat",
     .arity = -2,
     .flags = kForAnyone,
     .control = ListCategory,
     .summary = "Names the categories, or the commands in one.",
     .cost = "O(n) for n commands",
     .difference = "It also has Redis 8's `bloom` and `cuckoo`."},
    {.name = "acl|genpass",
     .arity = -2,
     .flags = kForAnyone,
     .control = GeneratePassword,
     .summary = "Makes up a password of 256 random bits, or of as many as asked.",
     .cost = "O(1)"},
    {.name = "acl|log",
     .arity = -2,
     .flags = kForAdmins,
     .control = ShowLog,
     .summary = "Gives the latest refusals and failed logins, or forgets them with RESET.",
     .cost = "O(n) for n entries",
     .difference = "A failed login under a name that no user has is shown as `(unknown)`."},
    HelpCommand("acl|help"),
};

}  // namespace

std::span<const Command> AclCommands() { return kAclCommands; }

}  // namespace scoria
