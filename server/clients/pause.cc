#include "server/clients/pause.h"

#include <algorithm>

#include "engine/runtime/engine.h"
#include "server/clients/client.h"

namespace scoria {

void Pause::Start(int64_t duration_ms, bool holds_all) {
  const std::lock_guard lock(mutex_);
  holds_all_ = holds_all || (is_on() && holds_all_);
  const int64_t last_ms = std::max(countdown_.last_ms(), SteadyMs() + std::min(duration_ms, INT64_MAX / 4));
  countdown_.Set(last_ms);
  engine_.PauseWrites(last_ms);
}

void Pause::End() {
  const std::lock_guard lock(mutex_);
  if (!is_on()) return;
  engine_.PauseWrites(0);
  countdown_.Set(0);
  for (const std::shared_ptr<Client>& client : clients_.All()) client->Wake();
}

int64_t Pause::remaining_ms() const { return std::max<int64_t>(countdown_.last_ms() + 1 - SteadyMs(), 0); }

}  // namespace scoria
