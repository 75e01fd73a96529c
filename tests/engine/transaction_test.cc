#include <map>
#include <thread>

#include "engine/structures/bytes.h"
#include "engine/structures/map.h"
#include "engine/structures/tree.h"
#include "engine/txn/core.h"
#include "tests/engine/support.h"

namespace scoria {
namespace {

using encoding::Family;

// Well beyond the size at which a new value is committed in pieces.
constexpr int kManyElements = 3000;

Status Look(Key& /*key*/) { return Status::Ok(); }

std::string ElementAt(int rank) { return std::to_string(rank) + std::string(1000, '.'); }

Status FillTree(Key& key, int count) {
  key.Reset(ValueType::kList);
  for (int rank = 0; rank < count; ++rank) SCORIA_TRY(Tree(key).Insert(rank, ElementAt(rank)));
  return Status::Ok();
}

Status FillMap(Key& key) {
  for (int name = 0; name < 20; ++name) SCORIA_TRY(Map(key).Put(std::to_string(name), ElementAt(name)));
  return Status::Ok();
}

class TransactionTest : public EngineTest {
 protected:
  void ExpectTree(int database, const std::string& name, int count) {
    Commit([&](Transaction& txn) {
      SCORIA_ASSIGN(Key * key, txn.OpenIn(database, name));
      int matches = 0;
      SCORIA_TRY(Tree(*key).Visit(0, Tree(*key).size(), Direction::kForward, [&](std::string_view element) {
        matches += element == ElementAt(matches) ? 1 : 0;
        return Result<bool>(true);
      }));
      EXPECT_EQ(matches, count);
      EXPECT_EQ(Tree(*key).size(), count);
      return Status::Ok();
    });
  }
};

TEST_F(TransactionTest, AValueBuiltInPiecesSurvivesUpkeepAndACrash) {
  Commit([&](Transaction& txn) {
    Key& scratch = txn.Scratch();
    SCORIA_TRY(FillTree(scratch, kManyElements));
    SCORIA_TRY(engine_->RunUpkeep());
    EXPECT_GT(StoredElements(), 0);
    SCORIA_ASSIGN(Key * key, txn.Open("built"));
    scratch.MoveTo(*key);
    return Status::Ok();
  });
  Crash();
  Must(engine_->RunUpkeep());
  EXPECT_EQ(StoredDeadIds(), 0);
  Read("built", [](Key& key) {
    SCORIA_ASSIGN(Key * copy, key.txn().Open("copy"));
    return key.CopyTo(*copy);
  });
  Delete("built");
  Crash();
  Must(engine_->RunUpkeep());
  ExpectTree(0, "copy", kManyElements);
  Delete("copy");
  ExpectNoRowsLeft();
}

TEST_F(TransactionTest, AValueBuiltInPiecesMayExceedTheLimitOnATransaction) {
  engine_->core().max_transaction_bytes = 2 << 20;
  Write("built", [](Key& key) { return FillTree(key, kManyElements); });
  ExpectTree(0, "built", kManyElements);

  const Result<uint64_t> in_place = Try([](Transaction& txn) {
    SCORIA_ASSIGN(Key * key, txn.Open("built"));
    for (int rank = 0; rank < kManyElements; ++rank) SCORIA_TRY(Tree(*key).Insert(0, ElementAt(rank)));
    return Status::Ok();
  });
  EXPECT_EQ(in_place.status().error(), Error::kTooLarge);
  ExpectTree(0, "built", kManyElements);
}

TEST_F(TransactionTest, AbandonedPiecesAreReclaimed) {
  Write("key", [](Key& key) { return FillTree(key, 20); });
  Abandon([&](Transaction& txn) {
    SCORIA_ASSIGN(Key * key, txn.Open("key"));
    SCORIA_TRY(FillTree(*key, kManyElements));
    return engine_->Checkpoint();
  });
  EXPECT_GT(StoredElements(), 500);
  Must(engine_->RunUpkeep());
  ExpectTree(0, "key", 20);
  Delete("key");
  ExpectNoRowsLeft();
}

TEST_F(TransactionTest, PiecesThatACrashLeftAreReclaimed) {
  txn_->Begin(0, Pace::kWorker);
  Must(FillTree(txn_->Scratch(), kManyElements));
  Must(engine_->Checkpoint());
  EXPECT_GT(StoredElements(), 500);
  const uint64_t stored = engine_->core().stored_position;
  const uint64_t segment = Must(engine_->core().journal.SyncThrough(stored));
  const std::string path = SegmentPath(engine_->core().directory.journal_folder(), segment);
  const std::string before_closing = harness::ReadFile(path);
  // Closing abandons the transaction, of which a crash would leave no record.
  Close();
  harness::WriteFile(path, before_closing);
  Must(Open());
  ExpectNoRowsLeft();
}

TEST_F(TransactionTest, CopyingAMissingKeyDeletesTheTarget) {
  Write("target", FillMap);
  Read("missing", [](Key& key) {
    SCORIA_ASSIGN(Key * target, key.txn().Open("target"));
    return key.CopyTo(*target);
  });
  ExpectNoRowsLeft();
}

TEST_F(TransactionTest, AFlushedDatabaseLeavesNoRows) {
  for (int name = 0; name < 10; ++name) {
    Write(std::to_string(name), [&](Key& key) {
      key.SetDeadline(key.txn().now_ms() + 1'000'000);
      return name % 2 == 0 ? FillMap(key) : Bytes(key).Write(100'000, "x");
    });
    if (name == 5) Must(engine_->Checkpoint());
  }
  Flush(0);
  ExpectNoRowsLeft();
}

TEST_F(TransactionTest, AValueMovedOutOfADatabaseOutlivesItsFlush) {
  for (const std::string name : {"earlier", "together"}) Write(name, [](Key& key) { return FillTree(key, 50); });
  Must(engine_->Checkpoint());
  for (const std::string name : {"earlier", "together"}) {
    Read(name, [&](Key& key) {
      SCORIA_ASSIGN(Key * target, key.txn().OpenIn(1, name));
      key.MoveTo(*target);
      if (name == "together") key.txn().FlushDatabase(0);
      return Status::Ok();
    });
  }
  Must(engine_->RunUpkeep());
  Restart();
  ExpectTree(1, "earlier", 50);
  ExpectTree(1, "together", 50);
  Flush(1);
  ExpectNoRowsLeft();
}

TEST_F(TransactionTest, WhatDiesBetweenWriteBacksNeverReachesTheStore) {
  Write("queue", [](Key& key) { return FillTree(key, 100); });
  Write("queue", [](Key& key) { return Tree(key).Erase(0, 100); });
  Write("map", [](Key& key) {
    key.SetDeadline(key.txn().now_ms() + 1'000'000);
    return FillMap(key);
  });
  Delete("map");
  Delete("queue");
  Must(engine_->Checkpoint());
  for (const Family family : {Family::kHeaders, Family::kExpiry, Family::kMaps, Family::kTrees}) {
    EXPECT_EQ(engine_->core().store->StatsOf(family).rows, 0) << static_cast<int>(family);
  }
}

TEST_F(TransactionTest, AnExpiredKeyIsSweptThoughNobodyReadsIt) {
  const auto now_ms = std::make_shared<std::atomic<int64_t>>(1000);
  options_.clock_ms = [now_ms] { return now_ms->load(); };
  Crash();
  for (const int64_t deadline_ms : {2000, 9000}) {
    Write("session", [&](Key& key) {
      key.SetDeadline(deadline_ms);
      return FillMap(key);
    });
  }
  Restart();
  *now_ms = 9000;
  Must(engine_->RunUpkeep());
  EXPECT_EQ(StoredRows(Family::kHeaders), 1);
  *now_ms = 9001;
  ExpectNoRowsLeft();
}

TEST_F(TransactionTest, AReadersPositionCoversWhatItSaw) {
  const uint64_t created = Write("key", FillMap);
  EXPECT_GE(Read("key", Look), created);

  const uint64_t row_changed = Write("key", [](Key& key) { return Map(key).Put("1", "only a row").status(); });
  EXPECT_GT(row_changed, created);
  EXPECT_GE(Read("key", Look), row_changed);
  EXPECT_LT(Read("unrelated", Look), created);

  const uint64_t deleted = Delete("key");
  EXPECT_GT(deleted, row_changed);
  EXPECT_GE(Read("key", Look), deleted);
  EXPECT_GE(Commit([](Transaction& txn) { return *txn.KeyCount() == 0 ? Error::kNone : Error::kInvalid; }), deleted);

  const uint64_t flushed = Flush(0);
  EXPECT_GT(flushed, deleted);
  EXPECT_GE(Read("never written", Look), flushed);
}

TEST_F(TransactionTest, AFlushRestartsOnlyTransactionsOfItsDatabase) {
  Transaction other(engine_->core());
  for (const int database : {0, 1}) {
    other.Begin(database, Pace::kWorker);
    Must(other.Open("key"))->Reset(ValueType::kString);
    Flush(0);
    EXPECT_EQ(other.Commit().status().error(), database == 0 ? Error::kRestart : Error::kNone);
  }
}

TEST_F(TransactionTest, TransfersOnManyThreadsKeepTheirTotal) {
  constexpr int kKeys = 4;
  constexpr int kElements = 60;
  for (int name = 0; name < kKeys; ++name)
    Write(std::to_string(name), [](Key& key) { return FillTree(key, kElements); });
  engine_->SetCacheLimit(1);
  const auto transfer = [](Transaction& txn, uint64_t from, uint64_t to) {
    SCORIA_ASSIGN(Key * source, txn.Open(std::to_string(from)));
    SCORIA_ASSIGN(Key * target, txn.Open(std::to_string(to)));
    if (Tree(*source).size() == 0) return Status::Ok();
    SCORIA_ASSIGN(const std::string element, Tree(*source).At(0));
    SCORIA_TRY(Tree(*source).Erase(0, 1));
    return Tree(*target).Insert(Tree(*target).size() / 2, element);
  };
  std::atomic<bool> done = false;
  std::vector<std::thread> threads(3);
  for (std::thread& thread : threads) {
    dice_.Below(2);
    thread = std::thread([&, dice = dice_]() mutable {
      Transaction txn(engine_->core());
      while (!done) {
        txn.Begin(0, dice.OneIn(2) ? Pace::kLoop : Pace::kWorker);
        Status status = transfer(txn, dice.Below(kKeys), dice.Below(kKeys));
        status = status.ok() ? txn.Commit().status() : txn.Abandon(status);
        ASSERT_TRUE(status.ok() || status.is_retry()) << status.message();
        engine_->EndBatch();
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      }
    });
  }
  for (int round = 0; round < 10; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_TRUE(IsOk(engine_->Checkpoint()));
  }
  done = true;
  for (std::thread& thread : threads) thread.join();

  Crash();
  std::map<std::string, int> copies;
  for (int name = 0; name < kKeys; ++name) {
    Read(std::to_string(name), [&](Key& key) {
      return Tree(key).Visit(0, Tree(key).size(), Direction::kForward, [&](std::string_view element) {
        return Result<bool>(++copies[std::string(element)] > 0);
      });
    });
  }
  EXPECT_EQ(copies.size(), kElements);
  for (int rank = 0; rank < kElements; ++rank) EXPECT_EQ(copies[ElementAt(rank)], kKeys) << rank;
}

}  // namespace
}  // namespace scoria
