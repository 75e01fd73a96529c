#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "engine/base/status.h"
#include "server/config/config.h"

namespace scoria {

// The settings of a running server. Threading: all methods are thread-safe.
class LiveConfig {
 public:
  explicit LiveConfig(Config config) : current_(std::make_shared<const Config>(std::move(config))) {}

  // The settings as they are now. Later changes do not touch this copy.
  std::shared_ptr<const Config> Get() const;
  // Starts at 1 and grows with each change. To cache the settings, read this first and then call Get.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // Has `edit` change a copy, which takes over unless `edit` fails. Edits run one at a time.
  Status Update(const std::function<Status(Config&)>& edit);

 private:
  std::mutex edit_mutex_;
  mutable std::mutex current_mutex_;
  std::shared_ptr<const Config> current_;
  std::atomic<uint64_t> version_ = 1;
};

}  // namespace scoria
