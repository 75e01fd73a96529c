#include "engine/cache/cache.h"

#include "encoding/bytes/hash.h"
#include "tests/engine/support.h"

namespace scoria {
namespace {

constexpr encoding::PartId kPart{encoding::Family::kMaps, 0};

class CacheTest : public testing::Test {
 protected:
  static CacheKey KeyOf(std::string_view name) { return {0, encoding::Hash(name, 0), name}; }

  // Uses a key as a transaction would, and returns whether it was cached. A position makes it a write.
  bool Use(const std::string& name, uint64_t position = 0) {
    Entry* entry = cache_.TryLock(KeyOf(name), Holder::kLoop).entry;
    const bool was_cached = std::exchange(entry->is_loaded, true);
    if (!was_cached || position != 0) entry->header = {Blob::Allocate(100), position};
    cache_.Unlock(entry);
    if (cache_.is_over_budget()) cache_.Trim(1 << 20);
    return was_cached;
  }

  int CountCached(const std::string& prefix, int count) {
    int cached = 0;
    for (int number = 0; number < count; ++number) cached += Use(prefix + std::to_string(number)) ? 1 : 0;
    return cached;
  }

  void TrimHard() {
    for (int round = 0; round < 100 && cache_.is_over_budget(); ++round) cache_.Trim(8 << 20);
  }

  std::atomic<uint64_t> stored_position_{0};
  Cache cache_{stored_position_};
};

TEST_F(CacheTest, AScanDoesNotEvictTheHotSet) {
  cache_.set_budget_bytes(2 << 20);
  for (int pass = 0; pass < 3; ++pass) CountCached("hot", 2000);
  EXPECT_EQ(CountCached("scanned", 60'000), 0);
  EXPECT_LE(cache_.memory_bytes(), cache_.budget_bytes());
  EXPECT_GE(CountCached("hot", 2000), 1900);
}

TEST_F(CacheTest, DirtyEntriesStayUntilTheyAreStored) {
  cache_.set_budget_bytes(1 << 20);
  for (int number = 0; number < 100; ++number) Use("dirty" + std::to_string(number), /*position=*/7);
  cache_.set_budget_bytes(0);
  stored_position_ = 6;
  TrimHard();
  EXPECT_EQ(CountCached("dirty", 100), 100);
  stored_position_ = 7;
  TrimHard();
  EXPECT_EQ(cache_.memory_bytes(), 0);
}

TEST_F(CacheTest, ALockedEntryStaysAndItsWaitersAreWokenAtUnlock) {
  const Cache::Attempt holder = cache_.TryLock(KeyOf("key"), Holder::kWorker);
  ASSERT_TRUE(holder.acquired());
  for (int number = 0; number < 2000; ++number) Use(std::to_string(number));
  EXPECT_EQ(cache_.TryLock(KeyOf("key"), Holder::kLoop).other_holder, Holder::kWorker);
  int wakes = 0;
  cache_.WhenUnlocked(KeyOf("key"), Holder::kWorker, [&] { ++wakes; });
  EXPECT_EQ(wakes, 0);
  cache_.Unlock(holder.entry);
  EXPECT_EQ(wakes, 1);
  cache_.WhenUnlocked(KeyOf("key"), Holder::kWorker, [&] { ++wakes; });
  EXPECT_EQ(wakes, 2);
}

TEST_F(CacheTest, AHugeCollectionLosesItsCleanRowsOneByOne) {
  cache_.set_budget_bytes(1 << 20);
  Entry* entry = cache_.TryLock(KeyOf("huge"), Holder::kWorker).entry;
  const Ref<Collection> rows(new Collection(1));
  entry->rows = rows;
  for (uint64_t number = 0; number < 20'000; ++number) {
    rows->AddKnown(kPart, {number}, Blob::Allocate(100)).cell.position = number % 100 == 0 ? 7 : 0;
  }
  cache_.Unlock(entry);
  ASSERT_TRUE(cache_.is_over_budget());
  TrimHard();
  EXPECT_FALSE(cache_.is_over_budget());
  EXPECT_GT(rows->row_count(), 2000);
  EXPECT_EQ(rows->live_rows(kPart), rows->row_count());
  for (uint64_t number = 0; number < 20'000; number += 100) EXPECT_NE(rows->Find(kPart, {number}), nullptr);
}

}  // namespace
}  // namespace scoria
