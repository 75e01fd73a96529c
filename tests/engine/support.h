#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <string>

#include "encoding/rows/row_key.h"
#include "engine/runtime/engine.h"
#include "engine/txn/transaction.h"
#include "tests/harness/files.h"

namespace scoria {

// Seeded by SCORIA_SEED and the name of the running test. A copy gives the same numbers again.
class Dice {
 public:
  Dice();

  uint64_t Below(uint64_t bound) { return generator_() % bound; }
  bool OneIn(uint64_t chances) { return Below(chances) == 0; }
  // Of few letters, so that neighbours in sorted order share a start.
  std::string Text(size_t size);

 private:
  std::minstd_rand generator_;
};

testing::AssertionResult IsOk(const Status& status);
// Throws if there was an error, which ends the test.
void Must(const Status& status);
template <typename T>
T Must(Result<T> result) {
  Must(result.status());
  return std::move(*result);
}

// An engine on a fresh directory, driven as the dispatcher drives it.
class EngineTest : public testing::Test {
 protected:
  using Body = std::function<Status(Transaction&)>;
  using KeyBody = std::function<Status(Key&)>;

  EngineTest();

  // Runs `body` until it needs no retry, on a worker after the first time, and commits unless it fails.
  Result<uint64_t> Try(const Body& body, Pace first_pace = Pace::kWorker);
  // These return the position that the results wait for.
  uint64_t Commit(const Body& body) { return Must(Try(body)); }
  uint64_t Read(const std::string& name, const KeyBody& body);
  // Creates the key if need be.
  uint64_t Write(const std::string& name, const KeyBody& body);
  uint64_t Delete(const std::string& name);
  uint64_t Flush(int database);
  // Runs `body` to its end and then abandons it.
  void Abandon(const Body& body);

  void Close();
  Status Open();
  // Both leave the cache empty. The first has the journal replayed.
  void Crash();
  void Restart();

  // Of the store alone.
  size_t StoredRows(encoding::Family family);
  size_t StoredElements();
  size_t StoredDeadIds();
  // Once upkeep is done, the store holds nothing but its checkpoint.
  void ExpectNoRowsLeft();

  harness::TempDir folder_;
  EngineOptions options_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Transaction> txn_;
  Dice dice_;

 private:
  size_t CountStored(encoding::Family family, const std::string& begin, const std::string& end);
};

}  // namespace scoria
