#include "engine/base/background_task.h"

#include <pthread.h>

namespace scoria {

void BackgroundTask::Start(const char* name, std::chrono::milliseconds period, std::function<void()> step) {
  thread_ = std::thread([this, name, period, step = std::move(step)] {
    pthread_setname_np(pthread_self(), name);
    while (true) {
      {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, period, [this] { return woken_ || stopping_; });
        if (stopping_) return;
        woken_ = false;
      }
      step();
    }
  });
}

void BackgroundTask::Wake() {
  if (woken_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_one();
}

void BackgroundTask::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

}  // namespace scoria
