#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "engine/base/log.h"
#include "engine/runtime/engine.h"
#include "server/command/arg_cursor.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/config/config_writer.h"
#include "server/config/glob.h"
#include "server/config/live_config.h"
#include "server/config/settings.h"
#include "server/dispatch/call.h"

namespace scoria {
namespace {

// A setting, with the text that goes with it: the name to answer under, or the value to set.
struct Choice {
  const Setting* setting;
  std::string_view text;
};

// False if the setting is there already.
bool AddOnce(std::vector<Choice>& choices, const Setting* setting, std::string_view text) {
  if (std::any_of(choices.begin(), choices.end(), [&](const Choice& choice) { return choice.setting == setting; })) {
    return false;
  }
  choices.push_back({setting, text});
  return true;
}

// CONFIG GET pattern [pattern ...]
Status ConfigGet(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  std::vector<Choice> matches;
  for (const std::string_view pattern : args.Rest()) {
    // A plain name comes back in the client's own letter case.
    if (const Setting* setting = FindSetting(pattern)) AddOnce(matches, setting, pattern);
    for (const Setting& setting : AllSettings()) {
      if (GlobMatch(pattern, setting.name, /*ignore_case=*/true)) AddOnce(matches, &setting, setting.name);
    }
  }
  const std::shared_ptr<const Config> config = context.server.config.Get();
  reply.Map(matches.size());
  for (const auto& [setting, name] : matches) {
    reply.Bulk(name);
    reply.Bulk(setting->format(*config));
  }
  return Status::Ok();
}

Status CannotSet(std::string_view name, std::string_view reason) {
  return Status::Invalid(fmt::format("CONFIG SET failed (possibly related to argument '{}') - {}", name, reason));
}

Result<std::vector<Choice>> ReadChanges(ArgCursor& args) {
  if (args.remaining() % 2 != 0) return Error::kSyntax;
  std::vector<Choice> changes;
  while (!args.done()) {
    const std::string_view name = args.String();
    const Setting* setting = FindSetting(name);
    if (setting == nullptr) {
      return Status::Invalid(fmt::format("Unknown option or number of arguments for CONFIG SET - '{}'", name));
    }
    if (!setting->is_mutable) return CannotSet(name, "can't set immutable config");
    if (!AddOnce(changes, setting, args.String())) return CannotSet(name, "duplicate parameter");
  }
  return changes;
}

// The event loops pick up the other settings themselves.
void PutIntoEffect(const Config& before, const Config& after, Engine& engine) {
  if (after.loglevel != before.loglevel) SetLogLevel(after.loglevel);
  if (after.appendfsync != before.appendfsync) engine.SetSyncPolicy(after.appendfsync);
  if (after.maxmemory_bytes != before.maxmemory_bytes) engine.SetMemoryLimit(after.maxmemory_bytes);
  if (after.cache_bytes != before.cache_bytes) engine.SetCacheLimit(after.cache_bytes);
}

// Even a setting that keeps its value does it, as its file may have changed.
Status ReloadTls(const std::vector<Choice>& changes, const Config& config, const ServerState& server) {
  const auto first = std::find_if(changes.begin(), changes.end(),
                                  [](const Choice& change) { return change.setting->name.starts_with("tls-"); });
  if (first == changes.end() || !server.reload_tls) return Status::Ok();
  const Status loaded = server.reload_tls(config);
  return loaded.ok() ? loaded : CannotSet(first->setting->name, loaded.message());
}

// CONFIG SET name value [name value ...]
Status ConfigSet(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  SCORIA_ASSIGN(const std::vector<Choice> changes, ReadChanges(args));
  SCORIA_TRY(context.server.config.Update([&](Config& config) {
    const Config before = config;
    for (const auto& [setting, value] : changes) {
      if (const Status parsed = setting->parse(value, config); !parsed.ok())
        return CannotSet(setting->name, parsed.message());
    }
    SCORIA_TRY(ReloadTls(changes, config, context.server));
    // Inside the edit, so that racing changes reach the engine in the order in which CONFIG GET shows them.
    PutIntoEffect(before, config, context.server.engine);
    context.server.Apply(config);
    return Status::Ok();
  }));
  reply.Ok();
  return Status::Ok();
}

// CONFIG RESETSTAT
Status ConfigResetStat(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  ResetStatistics(context.server);
  reply.Ok();
  return Status::Ok();
}

Status RewriteNow(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  if (const Status written = RewriteConfigFile(context.server.config); !written.ok()) {
    Log(LogLevel::kWarning, fmt::format("CONFIG REWRITE failed: {}", written.message()));
    return Status::Invalid(fmt::format("Rewriting config file: {}", written.message()));
  }
  reply.Ok();
  return Status::Ok();
}

// CONFIG REWRITE
Status ConfigRewrite(ArgCursor& args, Call& call, ReplyWriter& reply) {
  if (call.server().config.Get()->config_file.empty())
    return Status::Invalid("The server is running without a config file");
  // It must follow the transaction's CONFIG SET, which runs after the commit.
  static constexpr Command kRewriteLater = {.flags = kAdmin | kNoAuth, .control = RewriteNow};
  if (call.is_nested()) return call.Defer(kRewriteLater, args.words(), reply);
  SCORIA_TRY(call.txn().RequireWorker());
  ControlContext context{call.session(), call.server()};
  return RewriteNow(args, context, reply);
}

constexpr uint32_t kConfigFlags = kAdmin | kNoScript | kLoading | kStale;

constexpr Command kConfigCommands[] = {
    {.name = "config", .arity = -2, .summary = "Groups the commands about settings.", .cost = "That of the subcommand"},
    {.name = "config|get",
     .arity = -3,
     .flags = kConfigFlags,
     .control = ConfigGet,
     .summary = "Gives the settings whose names match any of the patterns.",
     .cost = "O(n) for n patterns",
     .difference = "Scoria has its own, shorter list of settings."},
    {.name = "config|set",
     .arity = -4,
     .flags = kConfigFlags,
     .control = ConfigSet,
     .summary = "Takes pairs of a name and a value, and changes all those settings or none.",
     .cost = "O(n) for n settings",
     .difference = "Scoria has its own, shorter list of settings."},
    {.name = "config|resetstat",
     .arity = 2,
     .flags = kConfigFlags,
     .control = ConfigResetStat,
     .summary = "Makes the counters of INFO and the histograms of LATENCY start again from 0.",
     .cost = "O(n) for n commands in use"},
    {.name = "config|rewrite",
     .arity = 2,
     .flags = kConfigFlags,
     .call = ConfigRewrite,
     .summary = "Writes the settings in effect to the configuration file, and keeps its comments.",
     .cost = "O(n) for n bytes in the file, and two fsyncs",
     .difference = "It refuses a file that has gone or no longer parses."},
    HelpCommand("config|help"),
};

}  // namespace

std::span<const Command> ConfigCommands() { return kConfigCommands; }

}  // namespace scoria
