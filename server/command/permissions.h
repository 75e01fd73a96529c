#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"
#include "server/acl/denial_log.h"
#include "server/acl/rules.h"
#include "server/command/command.h"

// Access control, applied to requests and sessions. Where there are `words`, their number suits the command.
namespace scoria {

class CommandTable;
struct ServerState;
struct Session;

// Brings the stored users into effect, with what has changed in the configuration. Call it before any client connects.
Status LoadUsers(ServerState& server);
RuleContext RuleContextOf(const ServerState& server);

// Takes up changes to users. A session that has lost its user or a channel closes after its reply.
// Threading: the session's event loop.
void RefreshLogin(Session& session);
// A failure is logged, and leaves the session as it was.
Status LogIn(Session& session, std::string_view name, std::string_view password);

// Refuses a request that the session's user may not make, and logs that. Threading: the session's event loop.
Status CheckPermission(const Command& command, Args words, Session& session);

// The refusals inside one attempt, which are logged only if that attempt is the last.
struct NestedDenials {
  std::vector<DenialLog::Entry> entries;
};
// The same for a command inside EXEC or a script, by the rules with which that began.
Status CheckNestedPermission(const Command& command, Args words, const Session& session, bool is_in_script,
                             std::shared_ptr<NestedDenials>& denials);
void LogDenials(NestedDenials& denials, const Session& session);

// For redis.acl_check_cmd. It logs nothing.
bool IsPermitted(const Command& command, Args words, const Session& session);
// For ACL DRYRUN: why that user may not make the request, or nothing.
std::optional<std::string> ExplainDenial(const Command& command, Args words, const CommandTable& table,
                                         std::string_view name, const User& user);

}  // namespace scoria
