#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>

#include "engine/cache/collection.h"

namespace scoria {
namespace {

using encoding::Family;
using encoding::PartId;

TEST(RowIndexTest, FindsRowsAndKeepsThemInOrderAsItGrowsAndShrinks) {
  const Ref<Collection> rows(new Collection(1));
  std::map<std::pair<uint64_t, std::string>, CachedRow*> model;
  std::mt19937_64 random(1);
  for (int round = 0; round < 4; ++round) {
    for (int added = 0; added < 3000; ++added) {
      const PartId part = {random() % 4 == 0 ? Family::kTrees : Family::kMaps, static_cast<uint8_t>(random() % 2)};
      const bool is_map = part.family == Family::kMaps;
      // Few enough numbers that some names share one.
      const uint64_t number = is_map ? (random() % 4096) << 36 : random() % 2000;
      const std::string name = is_map ? std::to_string(random() % 3) : "";
      CachedRow*& expected = model[{CachedRow::OrderOf(part, number), name}];
      ASSERT_EQ(rows->Find(part, {number, name}), expected);
      if (expected == nullptr) expected = &rows->AddKnown(part, {number, name}, Blob::Copy("value"));
    }
    std::erase_if(model, [&](const auto& entry) { return !(entry.second->was_used = random() % 40 == 0); });
    ASSERT_TRUE(rows->Evict(SIZE_MAX, 0));
    const CachedRow* row = rows->index().SeekOrder(0);
    for (const auto& [id, expected] : model) {
      ASSERT_EQ(row, expected);
      row = rows->index().After(*row);
    }
    ASSERT_EQ(row, nullptr);
  }
}

}  // namespace
}  // namespace scoria
