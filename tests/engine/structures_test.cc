#include <map>

#include "engine/structures/bytes.h"
#include "engine/structures/map.h"
#include "engine/structures/tree.h"
#include "tests/engine/support.h"

namespace scoria {
namespace {

using encoding::Family;

class StructuresTest : public EngineTest {
 protected:
  void Append(int count, size_t element_bytes, TreeShape shape = {}) {
    Write("tree", [&](Key& key) {
      Tree tree(key, TreeOrder::kPositional, 0, shape);
      for (int added = 0; added < count; ++added) {
        std::string element = std::to_string(tree.size());
        element.resize(element_bytes, '.');
        SCORIA_TRY(tree.Insert(tree.size(), element));
      }
      return Status::Ok();
    });
  }

  void FillMap(int count) {
    Write("map", [&](Key& key) {
      // A long value takes the map out of its header.
      for (int name = 0; name < count; ++name) {
        SCORIA_TRY(Map(key).Put(std::to_string(name), std::string(name == 0 ? 5000 : 1, 'v')));
      }
      return Status::Ok();
    });
  }

  uint64_t ColdReads(const std::string& name, const KeyBody& body) {
    Restart();
    Read(name, body);
    return engine_->Stats().store_reads;
  }

  // Picks come from a generator that has no seed, so the bound is one that chance all but never passes.
  void ExpectEvenPicks(int size, const std::function<Status(Map&, Map::Visitor)>& pick) {
    constexpr int kPicksOfEach = 40;
    std::map<std::string, int, std::less<>> picks;
    Read("map", [&](Key& key) {
      Map map(key);
      for (int total = 0; total < kPicksOfEach * size;) {
        SCORIA_TRY(pick(map, [&](std::string_view name, std::string_view /*value*/) {
          ++picks[std::string(name)];
          ++total;
          return Status::Ok();
        }));
      }
      return Status::Ok();
    });
    ASSERT_EQ(picks.size(), size);
    double chi_squared = 0;
    for (const auto& [name, count] : picks) chi_squared += (count - kPicksOfEach) * (count - kPicksOfEach);
    EXPECT_LT(chi_squared / kPicksOfEach, 1.6 * size + 60);
  }
};

TEST_F(StructuresTest, AColdRankCostsOneReadForEachLevel) {
  Append(20'000, 100);
  const uint64_t reads = ColdReads("tree", [](Key& key) {
    SCORIA_ASSIGN(const std::string element, Tree(key).At(12'345));
    EXPECT_EQ(element.substr(0, 6), "12345.");
    return Status::Ok();
  });
  EXPECT_EQ(reads, 3);  // The header, an inner page and a leaf.
}

TEST_F(StructuresTest, AColdCappedFeedCostsOneRead) {
  const KeyBody post = [](Key& key) {
    Tree feed(key);
    SCORIA_TRY(feed.Insert(0, std::string(100, 'p')));
    if (feed.size() > 100) SCORIA_TRY(feed.Erase(100, 1));
    return feed.Visit(0, 10, Direction::kForward, [](std::string_view /*element*/) { return Result<bool>(true); });
  };
  // Feeds of every age in the cycle of spilling a leaf at the front and dropping one at the back.
  constexpr int kFeeds = 42;
  for (int feed = 0; feed < kFeeds; ++feed) {
    for (int posts = 0; posts < 200 + feed; ++posts) Write(std::to_string(feed), post);
  }
  Restart();
  for (int feed = 0; feed < kFeeds; ++feed) Write(std::to_string(feed), post);
  EXPECT_EQ(engine_->Stats().store_reads, kFeeds);
  EXPECT_LE(StoredRows(Family::kTrees), 6 * kFeeds);
}

TEST_F(StructuresTest, AColdElementOfALargeMapCostsTwoReads) {
  FillMap(2000);
  EXPECT_EQ(ColdReads("map", [](Key& key) { return Map(key).Get("77").status(); }), 2);
}

TEST_F(StructuresTest, AThinnedTreeGivesUpItsPages) {
  constexpr TreeShape kShape{256, 8};
  Append(6000, 15, kShape);
  Must(engine_->Checkpoint());
  EXPECT_GE(StoredRows(Family::kTrees), 6000 * 16 / 320);
  Write("tree", [&](Key& key) {
    Tree tree(key, TreeOrder::kPositional, 0, kShape);
    while (tree.size() > 300) SCORIA_TRY(tree.Erase(dice_.Below(tree.size()), 1));
    return Status::Ok();
  });
  Must(engine_->Checkpoint());
  // Leaves are at least a quarter full, and outnumber inner pages.
  EXPECT_LE(StoredRows(Family::kTrees), 300 * 16 / 64 * 3 / 2);
  Write("tree", [&](Key& key) { return Tree(key, TreeOrder::kPositional, 0, kShape).Erase(0, 300); });
  Must(engine_->Checkpoint());
  EXPECT_EQ(StoredRows(Family::kTrees), 0);
}

TEST_F(StructuresTest, AHugeElementFitsInAnyPart) {
  const std::string huge(17 << 20, 'h');
  Abandon([&](Transaction& txn) {
    Key& key = txn.Scratch();
    key.Reset(ValueType::kList);
    SCORIA_TRY(Bytes(key).Fill("neighbour"));
    Part(key, Family::kTrees, 1).SplicePacked(0, 0, huge);
    EXPECT_EQ(Part(key, Family::kTrees, 1).packed().size(), huge.size());
    EXPECT_EQ(Bytes(key).size(), 9);
    return Status::Ok();
  });
}

TEST_F(StructuresTest, LongElementsThatStartAlikeLeaveTheTopSmall) {
  constexpr int kCount = 50;
  const auto element = [](int rank) { return std::string(10'000, 'x') + std::to_string(100 + rank); };
  Write("tree", [&](Key& key) {
    Tree tree(key, TreeOrder::kSorted);
    for (int i = 0; i < kCount; ++i) SCORIA_TRY(tree.InsertSorted(element(i * 7 % kCount)));
    EXPECT_LT(Part(key, Family::kTrees, 0).packed().size(), 100 * kCount);
    return Status::Ok();
  });
  for (const int rank : {0, 17, kCount - 1}) {
    const uint64_t reads = ColdReads("tree", [&](Key& key) {
      EXPECT_EQ(Must(Tree(key, TreeOrder::kSorted).LowerBound(element(rank))), rank);
      return Status::Ok();
    });
    EXPECT_LE(reads, 8);  // The header, and a bisection of the leaves.
  }
}

TEST_F(StructuresTest, AGapInBytesTakesNoRows) {
  Write("bytes", [](Key& key) { return Bytes(key).Write(500 << 20, "end"); });
  Must(engine_->Checkpoint());
  EXPECT_EQ(StoredRows(Family::kBytes), 1);
}

TEST_F(StructuresTest, AVisitorMayReadTheKeyThatItVisits) {
  FillMap(1000);
  Restart();
  Read("map", [](Key& key) {
    Map map(key);
    for (int name = 0; name < 1000; name += 10) SCORIA_TRY(map.Get(std::to_string(name)));
    return Status::Ok();
  });
  for (int pass = 0; pass < 2; ++pass) {
    Read("map", [](Key& key) {
      int visits = 0;
      SCORIA_TRY(Map(key).ForEach([&](std::string_view /*name*/, std::string_view /*value*/) {
        SCORIA_ASSIGN(const auto value, Map(key).Get(std::to_string(visits++)));
        return value ? Status::Ok() : Status::Invalid("an element is missing, or was visited twice");
      }));
      EXPECT_EQ(visits, 1000);
      return Status::Ok();
    });
  }
}

TEST_F(StructuresTest, PicksFromAMapAreEven) {
  for (const int size : {20, 30, 300}) {
    FillMap(size);
    ExpectEvenPicks(size, [](Map& map, Map::Visitor visit) { return map.VisitRandom(visit); });
    ExpectEvenPicks(size, [](Map& map, Map::Visitor visit) { return map.VisitSample(5, visit); });
  }
}

TEST_F(StructuresTest, PicksAmongDeletedAndColdRowsAreEven) {
  FillMap(400);
  for (const int size : {150, 40}) {
    Write("map", [&](Key& key) {
      for (int name = size; name < 400; ++name) SCORIA_TRY(Map(key).Erase(std::to_string(name)));
      return Status::Ok();
    });
    ExpectEvenPicks(size, [](Map& map, Map::Visitor visit) { return map.VisitRandom(visit); });
  }
  Restart();
  ExpectEvenPicks(40, [](Map& map, Map::Visitor visit) { return map.VisitRandom(visit); });
}

TEST_F(StructuresTest, PicksFromAPackedMapAreEven) {
  for (int name = 0; name < 50; ++name) {
    Write("map", [&](Key& key) { return Map(key).Put(std::to_string(name), "").status(); });
  }
  ExpectEvenPicks(50, [](Map& map, Map::Visitor visit) { return map.VisitRandom(visit); });
}

}  // namespace
}  // namespace scoria
