#pragma once

#include <chrono>
#include <thread>

namespace scoria::harness {

// Polls `condition` until it holds. The limit is there to end a failing test, and says nothing of speed.
template <typename Condition>
[[nodiscard]] bool Eventually(const Condition& condition, std::chrono::seconds limit = std::chrono::seconds(60)) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace scoria::harness
