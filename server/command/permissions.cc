#include "server/command/permissions.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/engine.h"
#include "engine/txn/transaction.h"
#include "server/acl/user_store.h"
#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/command/server_state.h"
#include "server/config/live_config.h"

namespace scoria {
namespace {

constexpr size_t kMaxNestedDenials = 128;

// One request, held against one user.
class Verdict {
 public:
  Verdict(const Command& command, Args words, const CommandTable& table, const User& user)
      : words_(words), user_(user), traits_(table.FindByName(command.name)->traits) {
    demand_.command = command.name;
    demand_.categories = traits_.categories;
    demand_.is_open_to_all = (command.flags & kNoAuth) != 0;
    if (words.size() > 1) demand_.first_argument = words[1];
    AddKeys(command);
    AddChannels();
    denial_ = user.Check(demand_);
  }

  bool is_denied() const { return denial_.has_value(); }
  Denial::Reason reason() const { return denial_.value_or(Denial()).reason; }

  std::string Explain(std::string_view name) const {
    if (reason() == Denial::kCommand)
      return fmt::format("User {} has no permissions to run the '{}' command", name, object());
    return fmt::format("User {} has no permissions to access the '{}' {}", name, object(), noun());
  }
  // The same without the name of the key or channel.
  std::string ExplainBriefly(std::string_view name) const {
    return reason() == Denial::kCommand ? Explain(name) : fmt::format("No permissions to access a {}", noun());
  }

  DenialLog::Entry LogEntry(std::string_view context) const {
    return {reason(), context, std::string(object().substr(0, DenialLog::kMaxTextBytes))};
  }

  // BY and GET of SORT lead to keys that the request does not name, so they need the right to read all.
  Status CheckPatterns() {
    if (!traits_.follows_patterns) return Status::Ok();
    demand_.reads_any_key = true;
    if (!user_.Check(demand_)) return Status::Ok();
    for (ArgCursor args(words_, 2); args.remaining() > 1;) {
      const bool is_get = args.Take("get");
      if (!is_get && !args.Take("by")) {
        args.Strings(IsKeyword(args.String(), "store") ? 1 : 0);
      } else if (is_get || args.String().find('*') != std::string_view::npos) {
        return Status::Invalid(
            fmt::format("{} option of SORT denied due to insufficient ACL permissions.", is_get ? "GET" : "BY"));
      }
    }
    return Status::Ok();
  }

 private:
  void AddKeys(const Command& command) {
    std::vector<std::string_view> names;
    AppendKeys(command, words_, names);
    demand_.keys.reserve(names.size());
    for (const std::string_view name : names) {
      const uint16_t use = KeyUseOf(command, traits_, words_, demand_.keys.size());
      const int reads = (use & kUseAccess) != 0 ? kMayRead : 0;
      const int writes = (use & (kUseUpdate | kUseInsert | kUseDelete)) != 0 ? kMayWrite : 0;
      demand_.keys.push_back({name, static_cast<uint8_t>(reads | writes)});
    }
  }

  void AddChannels() {
    using enum CommandTraits::ChannelUse;
    if (traits_.channels == kNone) return;
    demand_.channels = traits_.channels == kFirstArgument ? words_.subspan(1, 1) : words_.subspan(1);
    demand_.channels_are_patterns = traits_.channels == kAllArePatterns;
  }

  std::string_view noun() const { return reason() == Denial::kKey ? "key" : "channel"; }
  std::string_view object() const {
    if (!denial_ || denial_->reason == Denial::kCommand) return demand_.command;
    return denial_->reason == Denial::kKey ? demand_.keys[denial_->index].name : demand_.channels[denial_->index];
  }

  const Args words_;
  const User& user_;
  const CommandTraits& traits_;
  Demand demand_;
  std::optional<Denial> denial_;
};

std::string_view ContextOf(const Session& session) { return session.multi ? "multi" : "toplevel"; }

void LogDenial(DenialLog::Entry entry, std::string_view user, const Session& session) {
  entry.user = user;
  session.RenewCard(SteadyMs());
  entry.client = session.client->Describe().substr(0, DenialLog::kMaxTextBytes);
  session.server.users.denials().Add(std::move(entry));
}

bool MayKeepSubscriptions(const Session& session) {
  for (const ChannelKind kind : kChannelKinds) {
    for (const std::string& name : session.subscriptions.names(kind)) {
      if (!session.login.user().MayUseChannel(name, kind == ChannelKind::kPattern)) return false;
    }
  }
  return true;
}

Status RulesChangedError(Denial::Reason reason) {
  return {Error::kCoded,
          fmt::format("NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. "
                      "This command is no longer allowed for the following reason: no permission to {}",
                      reason == Denial::kCommand ? "execute the command or subcommand"
                      : reason == Denial::kKey   ? "touch the specified keys"
                                                 : "access one of the channels used as arguments")};
}

}  // namespace

Status LoadUsers(ServerState& server) {
  SCORIA_ASSIGN(const Descriptions configured, ReadConfiguredUsers(*server.config.Get(), RuleContextOf(server)));
  Transaction txn(server.engine.core());
  txn.Begin(0, Pace::kWorker);
  Result<UserStore> store = UserStore::Open(txn, server.users);
  const Status status = store.ok() ? store->Reconcile(configured) : store.status();
  if (!status.ok()) return txn.Abandon(status);
  SCORIA_TRY(txn.Commit());
  server.engine.EndBatch();
  return Status::Ok();
}

RuleContext RuleContextOf(const ServerState& server) {
  const auto kind_of = [&table = server.commands](std::string_view name) {
    const CommandTable::Entry* entry = table.FindByName(name);
    if (entry == nullptr) return CommandKind::kUnknown;
    if (IsSubcommand(*entry->command)) return CommandKind::kSubcommand;
    return entry->subcommands.empty() ? CommandKind::kPlain : CommandKind::kContainer;
  };
  return {kind_of, server.config.Get()->acl_all_channels};
}

void RefreshLogin(Session& session) {
  if (!session.login.Refresh()) return;
  if (!session.login.is_deleted() && MayKeepSubscriptions(session)) return;
  session.subscriptions.Clear();
  session.close_after_reply = true;
}

Status LogIn(Session& session, std::string_view name, std::string_view password) {
  if (session.login.LogIn(name, password)) return Status::Ok();
  // What is not a user's name may be a password in the wrong place.
  LogDenial({Denial::kLogin, ContextOf(session), "AUTH"}, session.server.users.Contains(name) ? name : "(unknown)",
            session);
  return {Error::kCoded, "WRONGPASS invalid username-password pair or user is disabled."};
}

Status CheckPermission(const Command& command, Args words, Session& session) {
  const Login& login = session.login;
  Verdict verdict(command, words, session.server.commands, login.user());
  if (!verdict.is_denied()) return session.multi ? Status::Ok() : verdict.CheckPatterns();
  LogDenial(verdict.LogEntry(ContextOf(session)), login.name(), session);
  return {Error::kCoded, "NOPERM " + verdict.ExplainBriefly(login.name())};
}

Status CheckNestedPermission(const Command& command, Args words, const Session& session, bool is_in_script,
                             std::shared_ptr<NestedDenials>& denials) {
  Verdict verdict(command, words, session.server.commands, session.login.user());
  if (!verdict.is_denied()) return verdict.CheckPatterns();
  if (!denials) denials = std::make_shared<NestedDenials>();
  if (denials->entries.size() < kMaxNestedDenials)
    denials->entries.push_back(verdict.LogEntry(is_in_script ? "lua" : "multi"));
  if (!is_in_script) return RulesChangedError(verdict.reason());
  return Status::Invalid("ACL failure in script: " + verdict.ExplainBriefly(session.login.name()));
}

void LogDenials(NestedDenials& denials, const Session& session) {
  for (DenialLog::Entry& entry : denials.entries) LogDenial(std::move(entry), session.login.name(), session);
}

bool IsPermitted(const Command& command, Args words, const Session& session) {
  return !Verdict(command, words, session.server.commands, session.login.user()).is_denied();
}

std::optional<std::string> ExplainDenial(const Command& command, Args words, const CommandTable& table,
                                         std::string_view name, const User& user) {
  const Verdict verdict(command, words, table, user);
  return verdict.is_denied() ? std::optional(verdict.Explain(name)) : std::nullopt;
}

}  // namespace scoria
