#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace scoria {

// Threads that may wait for the disk. They start as they are needed. One is woken at a time, and wakes the next only
// if tasks remain, so a batch of short tasks costs few switches while slow reads still fill the device's queue.
class WorkerPool {
 public:
  explicit WorkerPool(size_t max_threads) : max_threads_(max_threads) {}
  // Finishes all tasks first.
  ~WorkerPool();

  void Submit(std::function<void()> task);
  // Returns once no task is queued or running.
  void Drain();

 private:
  struct Worker {
    std::thread thread;
    std::condition_variable wake;
    bool called = true;
  };

  Worker* CallWorker();
  void Run(Worker& worker);

  const size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable drained_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Worker*> idle_;  // Last in, first out, which keeps few threads' memory warm.
  bool worker_on_its_way_ = false;
  bool stopping_ = false;
};

}  // namespace scoria
