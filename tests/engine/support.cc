#include "tests/engine/support.h"

#include <cstdlib>
#include <future>
#include <stdexcept>

#include "encoding/bytes/hash.h"
#include "encoding/rows/meta_rows.h"
#include "engine/base/log.h"
#include "engine/txn/core.h"

namespace scoria {

using encoding::Family;

Dice::Dice() {
  const char* seed = std::getenv("SCORIA_SEED");
  generator_.seed(encoding::Hash(testing::UnitTest::GetInstance()->current_test_info()->name(),
                                 seed != nullptr ? std::stoull(seed) : 1));
}

std::string Dice::Text(size_t size) {
  constexpr std::string_view kLetters("\0ab\xff", 4);
  std::string text;
  while (text.size() < std::min<size_t>(size, 23)) text += kLetters[Below(kLetters.size())];
  while (text.size() < size) text.append(text, 0, size - text.size());
  return text;
}

testing::AssertionResult IsOk(const Status& status) {
  if (status.ok()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "error " << static_cast<int>(status.error()) << ": " << status.message();
}

void Must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(IsOk(status).message());
}

EngineTest::EngineTest() {
  SetLogLevel(LogLevel::kWarning);
  options_.folder = folder_.Path("data");
  options_.sync = SyncPolicy::kNever;
  options_.journal_segment_bytes = 256 << 10;
  Must(Open());
}

Result<uint64_t> EngineTest::Try(const Body& body, Pace first_pace) {
  for (Pace pace = first_pace;; pace = Pace::kWorker) {
    txn_->Begin(0, pace);
    const Status status = body(*txn_);
    Result<uint64_t> outcome = status.ok() ? txn_->Commit() : txn_->Abandon(status);
    engine_->EndBatch();
    if (!outcome.status().is_retry()) return outcome;
    if (outcome.status().error() == Error::kKeyBusy || outcome.status().error() == Error::kKeyCold) {
      const auto freed = std::make_shared<std::promise<void>>();
      txn_->AwaitBusyKey([freed] { freed->set_value(); });
      freed->get_future().wait();
    }
  }
}

uint64_t EngineTest::Read(const std::string& name, const KeyBody& body) {
  return Commit([&](Transaction& txn) {
    SCORIA_ASSIGN(Key * key, txn.Open(name));
    return body(*key);
  });
}

uint64_t EngineTest::Write(const std::string& name, const KeyBody& body) {
  return Read(name, [&](Key& key) {
    if (!key.exists()) key.Reset(ValueType::kHash);
    return body(key);
  });
}

uint64_t EngineTest::Delete(const std::string& name) {
  return Read(name, [](Key& key) {
    key.Delete();
    return Status::Ok();
  });
}

uint64_t EngineTest::Flush(int database) {
  return Commit([&](Transaction& txn) {
    txn.FlushDatabase(database);
    return Status::Ok();
  });
}

void EngineTest::Abandon(const Body& body) {
  const Result<uint64_t> outcome = Try([&](Transaction& txn) -> Status {
    SCORIA_TRY(body(txn));
    return Error::kSyntax;
  });
  if (outcome.status().error() != Error::kSyntax) Must(outcome.status());
}

void EngineTest::Close() {
  txn_.reset();
  engine_.reset();
}

Status EngineTest::Open() {
  SCORIA_ASSIGN(engine_, Engine::Open(options_));
  txn_ = std::make_unique<Transaction>(engine_->core());
  return Status::Ok();
}

void EngineTest::Crash() {
  Close();
  Must(Open());
}

void EngineTest::Restart() {
  Must(engine_->Checkpoint());
  Crash();
}

size_t EngineTest::CountStored(Family family, const std::string& begin, const std::string& end) {
  const std::unique_ptr<RowCursor> rows = engine_->core().store->NewCursor(family, end);
  size_t count = 0;
  for (Must(rows->Seek(begin)); !rows->at_end(); Must(rows->Next())) ++count;
  return count;
}

size_t EngineTest::StoredRows(Family family) { return CountStored(family, encoding::IdPrefix(1), "\xff"); }

size_t EngineTest::StoredElements() {
  return StoredRows(Family::kMaps) + StoredRows(Family::kTrees) + StoredRows(Family::kBytes);
}

size_t EngineTest::StoredDeadIds() {
  return CountStored(Family::kMeta, std::string(encoding::kDeadIdsBegin), std::string(encoding::kDeadIdsEnd));
}

void EngineTest::ExpectNoRowsLeft() {
  Must(engine_->RunUpkeep());
  EXPECT_EQ(StoredRows(Family::kHeaders), 0);
  EXPECT_EQ(StoredRows(Family::kExpiry), 0);
  EXPECT_EQ(StoredElements(), 0);
  EXPECT_EQ(StoredDeadIds(), 0);
}

}  // namespace scoria
