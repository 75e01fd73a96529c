#include "server/config/live_config.h"

namespace scoria {

std::shared_ptr<const Config> LiveConfig::Get() const {
  const std::lock_guard lock(current_mutex_);
  return current_;
}

Status LiveConfig::Update(const std::function<Status(Config&)>& edit) {
  const std::lock_guard edit_lock(edit_mutex_);
  auto edited = std::make_shared<Config>(*Get());
  SCORIA_TRY(edit(*edited));
  const std::lock_guard lock(current_mutex_);
  current_ = std::move(edited);
  version_.fetch_add(1, std::memory_order_release);
  return Status::Ok();
}

}  // namespace scoria
