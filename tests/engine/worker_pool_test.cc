#include "engine/base/worker_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <set>

#include "tests/harness/wait.h"

namespace scoria {
namespace {

TEST(WorkerPoolTest, DrainWaitsForTasksThatTasksSubmit) {
  std::atomic<int> finished = 0;
  WorkerPool pool(4);
  for (int round = 1; round <= 20; ++round) {
    for (int task = 0; task < 50; ++task) pool.Submit([&] { pool.Submit([&] { ++finished; }); });
    pool.Drain();
    ASSERT_EQ(finished, 50 * round);
  }
}

TEST(WorkerPoolTest, WaitingTasksGetAThreadEachUpToTheLimit) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::atomic<int> started = 0;
  {
    WorkerPool pool(6);
    for (int task = 0; task < 30; ++task) {
      pool.Submit([&] {
        ++started;
        EXPECT_TRUE(harness::Eventually([&] { return started >= 6; }));
        const std::lock_guard lock(mutex);
        threads.insert(std::this_thread::get_id());
      });
    }
  }
  EXPECT_EQ(started, 30);
  EXPECT_EQ(threads.size(), 6);
}

}  // namespace
}  // namespace scoria
