#include "server/net/server.h"

#include <sys/resource.h>
#include <uv.h>

#include <csignal>

#include "engine/base/log.h"
#include "engine/runtime/engine.h"
#include "server/command/permissions.h"
#include "server/commands/all_commands.h"
#include "server/config/live_config.h"
#include "server/net/event_loop.h"
#include "server/net/listeners.h"
#include "server/net/tls.h"
#include "server/script/scripting.h"
#include "server/stats/allocator.h"

namespace scoria {
namespace {

// The main thread's loop, which accepts connections and waits for a reason to stop.
class MainLoop {
 public:
  MainLoop() {
    uv_loop_init(&uv_);
    uv_.data = this;
    uv_async_init(&uv_, &interrupt_, [](uv_async_t* handle) { uv_stop(handle->loop); });
    for (size_t next = 0; next < kStopSignals.size(); ++next) {
      uv_signal_init(&uv_, &signals_[next]);
      uv_signal_start(
          &signals_[next],
          [](uv_signal_t* handle, int /*signal*/) { static_cast<MainLoop*>(handle->loop->data)->RequestStop(); },
          kStopSignals[next]);
    }
  }
  ~MainLoop() {
    uv_walk(
        &uv_, [](uv_handle_t* handle, void* /*argument*/) { uv_close(handle, nullptr); }, nullptr);
    uv_run(&uv_, UV_RUN_DEFAULT);
    uv_loop_close(&uv_);
  }

  uv_loop_t* uv() { return &uv_; }
  bool stop_requested() const { return stop_requested_; }

  // Any thread may call these two.
  void Interrupt() { uv_async_send(&interrupt_); }
  void RequestStop() {
    stop_requested_ = true;
    Interrupt();
  }

 private:
  static constexpr std::array kStopSignals = {SIGTERM, SIGINT};

  uv_loop_t uv_{};
  uv_async_t interrupt_{};
  std::array<uv_signal_t, kStopSignals.size()> signals_{};
  std::atomic<bool> stop_requested_{false};
};

Status Serve(MainLoop& main_loop, LiveConfig& live_config, Engine& engine, const std::atomic<bool>& has_failed) {
  const std::shared_ptr<const Config> config = live_config.Get();
  TlsContext tls;
  SCORIA_TRY(tls.Load(*config));
  ServerState server{live_config, engine, AllCommands(), [&] { main_loop.RequestStop(); }};
  server.reload_tls = [&tls](const Config& settings) { return tls.Load(settings); };
  SCORIA_TRY(LoadUsers(server));
  std::vector<std::unique_ptr<EventLoop>> loops;
  loops.reserve(server.loop_count);
  for (int index = 0; index < server.loop_count; ++index) loops.push_back(std::make_unique<EventLoop>(server, index));

  size_t accepted = 0;
  Listeners listeners(main_loop.uv(), server, tls,
                      [&](const Accepted& client) { loops[accepted++ % loops.size()]->Adopt(client); });
  Status status = listeners.Listen(*config);
  if (status.ok()) {
    Log(LogLevel::kNotice, "Ready to accept connections");
    while (!main_loop.stop_requested() && !has_failed) uv_run(main_loop.uv(), UV_RUN_DEFAULT);
  }
  listeners.Close();
  uv_run(main_loop.uv(), UV_RUN_NOWAIT);
  server.scripting->running().ShutDown();
  for (const auto& loop : loops) loop->Stop();
  loops.clear();
  return status;
}

void RaiseFileLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Status RunServer(LiveConfig& config) {
  std::signal(SIGPIPE, SIG_IGN);
  RaiseFileLimit();
  MainLoop main_loop;
  while (!main_loop.stop_requested()) {
    const std::shared_ptr<const Config> settings = config.Get();
    std::atomic<bool> has_failed{false};
    const auto on_failure = [&](const Status& cause) {
      Log(LogLevel::kWarning,
          "Storage failed, so connections close and recovery runs: " + std::string(cause.message()));
      has_failed = true;
      main_loop.Interrupt();
    };
    SCORIA_ASSIGN(const std::unique_ptr<Engine> engine, Engine::Open({.folder = settings->dir,
                                                                      .databases = settings->databases,
                                                                      .sync = settings->appendfsync,
                                                                      .memory_bytes = settings->maxmemory_bytes,
                                                                      .cache_bytes = settings->cache_bytes,
                                                                      .on_failure = on_failure,
                                                                      .release_free_memory = ReleaseFreeMemory}));
    SCORIA_TRY(Serve(main_loop, config, *engine, has_failed));
    if (!has_failed) SCORIA_TRY(engine->Checkpoint());
  }
  Log(LogLevel::kNotice, "Stopped");
  return Status::Ok();
}

}  // namespace scoria
