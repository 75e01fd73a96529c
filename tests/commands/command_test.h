#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace scoria {

class Engine;

// Runs commands on a real engine in this process, with a clock that only the test moves. Each takes the way that a
// server gives it: an attempt at an event loop's pace, and then the slow path.
class CommandTest : public testing::Test {
 protected:
  CommandTest();
  ~CommandTest() override;

  // The reply on one line: OK, "text", (integer) 1, (nil), (error) ERR ..., ["a", "b"] or {"k": "v"}.
  std::string Cli(std::string_view line);
  std::string Cli(const std::vector<std::string>& words);
  // All the scalars of the reply, in order and without quotes.
  std::vector<std::string> Strings(std::string_view line);

  void Reconnect();
  // Both empty the cache. After a crash, the journal is replayed.
  void Restart();
  void Crash();

  int64_t NowMs() const;
  void AdvanceMs(int64_t step_ms);
  Engine& engine();

 private:
  struct World;

  std::string Run(const std::vector<std::string>& words);

  const std::unique_ptr<World> world_;
};

}  // namespace scoria
