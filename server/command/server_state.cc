#include "server/command/server_state.h"

#include <fmt/core.h>

#include "engine/base/random.h"
#include "engine/runtime/engine.h"
#include "server/config/live_config.h"
#include "server/script/scripting.h"

namespace scoria {
namespace {

// 40 random hexadecimal digits.
std::string NewRunId() {
  return fmt::format("{:016x}{:016x}{:08x}", RandomSeed(), RandomSeed(), static_cast<uint32_t>(RandomSeed()));
}

}  // namespace

ServerState::ServerState(LiveConfig& live_config, Engine& open_engine, const CommandTable& table,
                         std::function<void()> shut_down)
    : config(live_config),
      engine(open_engine),
      commands(table),
      request_shutdown(std::move(shut_down)),
      loop_count(config.Get()->io_threads),
      run_id(NewRunId()),
      scripting(std::make_unique<Scripting>()),
      users(*config.Get(), channels) {
  Apply(*config.Get());
  engine.SetEventSink([this](const CommittedEvents& committed) {
    users.Follow(committed);
    notifications.Publish(committed);
    tracking.Follow(committed);
    WriteScriptLog(committed);
  });
}

ServerState::~ServerState() { engine.SetEventSink(nullptr); }

void ServerState::Apply(const Config& settings) {
  stats.Apply(settings);
  const OutputLimit& limit = settings.output_limits.back();
  clients.mail_limits().hard_bytes = limit.hard_bytes;
  clients.mail_limits().soft_bytes = limit.soft_bytes;
  clients.mail_limits().soft_seconds = limit.soft_seconds;
  clients.mail_limits().total_bytes = settings.maxmemory_bytes / 4;
  users.Apply(settings);
  notifications.Configure(settings.notify_keyspace_events);
  tracking.SetLimits(settings.tracking_table_max_keys, settings.maxmemory_bytes / 16);
  scripting->Apply(settings);
}

}  // namespace scoria
