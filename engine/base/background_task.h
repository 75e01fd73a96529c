#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace scoria {

// A thread that calls one function at intervals, and sooner when woken.
class BackgroundTask {
 public:
  ~BackgroundTask() { Stop(); }

  // `name` has at most 15 characters.
  void Start(const char* name, std::chrono::milliseconds period, std::function<void()> step);
  // Cheap when a wake-up is already due.
  void Wake();
  // Waits for the current step, which should watch `stopping`.
  void Stop();
  bool stopping() const { return stopping_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> woken_{false};
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

}  // namespace scoria
