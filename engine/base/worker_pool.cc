#include "engine/base/worker_pool.h"

#include <pthread.h>

namespace scoria {

WorkerPool::~WorkerPool() {
  Drain();
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  for (const auto& worker : workers_) {
    worker->wake.notify_one();
    worker->thread.join();
  }
}

void WorkerPool::Submit(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  Worker* called = CallWorker();
  lock.unlock();
  if (called != nullptr) called->wake.notify_one();
}

void WorkerPool::Drain() {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [this] { return idle_.size() == workers_.size(); });
}

// Returns the worker to notify, if any.
WorkerPool::Worker* WorkerPool::CallWorker() {
  if (worker_on_its_way_ || tasks_.empty()) return nullptr;
  if (!idle_.empty()) {
    Worker* worker = idle_.back();
    idle_.pop_back();
    worker_on_its_way_ = worker->called = true;
    return worker;
  }
  if (workers_.size() < max_threads_) {
    Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
    worker_on_its_way_ = true;
    worker.thread = std::thread([this, &worker] { Run(worker); });
  }
  return nullptr;
}

void WorkerPool::Run(Worker& worker) {
  pthread_setname_np(pthread_self(), "worker");
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    worker_on_its_way_ = worker.called = false;
    while (!tasks_.empty()) {
      {
        const std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        Worker* next = CallWorker();
        lock.unlock();
        if (next != nullptr) next->wake.notify_one();
        task();
      }
      lock.lock();
    }
    idle_.push_back(&worker);
    if (idle_.size() == workers_.size()) drained_.notify_all();
    worker.wake.wait(lock, [&] { return worker.called || stopping_; });
  }
}

}  // namespace scoria
