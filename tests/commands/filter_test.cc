#include "encoding/values/filters.h"
#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::Each;
using testing::ElementsAre;

class FilterTest : public DataTest {
 protected:
  // For how many of the items `command`, which ends where they begin, answers 1.
  int CountOnes(const std::string& command, const Words& items) {
    std::string line = command;
    for (const std::string& item : items) line.append(" ").append(item);
    const Words answers = Strings(line);
    EXPECT_EQ(answers.size(), items.size());
    return static_cast<int>(std::count(answers.begin(), answers.end(), "1"));
  }

  // Pairs of an iterator and a chunk. `family` is BF or CF.
  std::vector<Words> Dump(const std::string& family, const std::string& key) {
    const std::string command = family + ".SCANDUMP " + key + " ";
    std::vector<Words> steps;
    for (Words step = Strings(command + "0"); step.at(0) != "0"; step = Strings(command + step[0]))
      steps.push_back(step);
    return steps;
  }

  std::string LoadChunk(const std::string& family, const Words& step) {
    return Cli({family + ".LOADCHUNK", "copy", step[0], step[1]});
  }

  void ExpectErrors(std::initializer_list<std::pair<std::string_view, std::string>> cases) {
    for (const auto& [line, error] : cases) EXPECT_EQ(Cli(line), "(error) " + error) << line;
  }
};

using BloomTest = FilterTest;
using CuckooTest = FilterTest;

TEST_F(BloomTest, RemembersWhatItWasShown) {
  EXPECT_EQ(Cli("BF.EXISTS f a"), Integer(0));
  EXPECT_EQ(Cli("BF.CARD f"), Integer(0));
  EXPECT_EQ(Cli("BF.ADD f a"), Integer(1));
  EXPECT_EQ(Cli("BF.ADD f a"), Integer(0));
  EXPECT_THAT(Strings("BF.MADD f a b b"), ElementsAre("0", "1", "0"));
  EXPECT_THAT(Strings("BF.INSERT f NOCREATE CAPACITY 5 ITEMS c items"), ElementsAre("1", "1"));
  Crash();
  EXPECT_THAT(Strings("BF.MEXISTS f a c d"), ElementsAre("1", "1", "0"));
  EXPECT_EQ(Cli("BF.CARD f"), Integer(4));
  EXPECT_EQ(Cli("TYPE f"), "MBbloom--");
  EXPECT_THAT(Strings("BF.INFO f"), ElementsAre("Capacity", "100", "Size", "532", "Number of filters", "1",
                                                "Number of items inserted", "4", "Expansion rate", "2"));
  EXPECT_EQ(Cli("BF.INFO f items"), "[(integer) 4]");
  Cli("HELLO 3");
  EXPECT_EQ(Cli("BF.INFO f items"), "{Number of items inserted: (integer) 4}");
  EXPECT_EQ(Cli("BF.MADD f a e"), "[f, t]");
  EXPECT_EQ(Cli("BF.EXISTS f e"), "t");
}

TEST_F(BloomTest, GrowsUnlessItIsToldNotTo) {
  EXPECT_THAT(Strings("BF.INSERT f CAPACITY 2 EXPANSION 3 ERROR 0.001 ITEMS a b c"), Each("1"));
  EXPECT_EQ(Cli("BF.INFO f capacity"), "[(integer) 8]");
  EXPECT_EQ(Cli("BF.INFO f filters"), "[(integer) 2]");
  EXPECT_EQ(Cli("BF.RESERVE fixed 0.001 2 NONSCALING"), "OK");
  EXPECT_THAT(Strings("BF.MADD fixed a b c a"), ElementsAre("1", "1", "ERR non scaling filter is full"));
  EXPECT_EQ(Cli("BF.ADD fixed c"), "(error) ERR non scaling filter is full");
  EXPECT_EQ(Cli("BF.ADD fixed a"), Integer(0));
  EXPECT_EQ(Cli("BF.INFO fixed expansion"), "[(nil)]");
}

TEST_F(BloomTest, StopsGrowingAtTheMostLayers) {
  EXPECT_EQ(Cli("BF.RESERVE f 1e-300 1 EXPANSION 1"), "OK");
  Load({"BF.MADD", "f"}, Numbered("in", 0, 1024));
  EXPECT_EQ(Cli("BF.ADD f more"), "(error) ERR problem inserting into filter");
  EXPECT_EQ(Cli("BF.CARD f"), Integer(1024));
}

TEST_F(BloomTest, FalsePositivesStayWithinTheRateAskedFor) {
  struct Case {
    double rate;
    std::string settings;
    int items;  // As many as fill its last layer.
    int strangers;
  };
  int seed = 0;
  for (const auto& [rate, settings, items, strangers] :
       {Case{0.25, "5000 NONSCALING", 5000, 5000}, Case{0.01, "390 NONSCALING", 390, 30000},
        Case{0.001, "5000 NONSCALING", 5000, 150000}, Case{0.01, "300", 9300, 30000},
        Case{0.05, "2000 EXPANSION 1", 16000, 10000}}) {
    const std::string key = "f" + std::to_string(++seed);
    SCOPED_TRACE(settings);
    Cli(std::string("BF.RESERVE ").append(key).append(" ").append(std::to_string(rate)).append(" ").append(settings));
    const Words members = Numbered(key + "+", 0, items);
    Load({"BF.MADD", key}, members);
    EXPECT_EQ(CountOnes("BF.MEXISTS " + key, members), items);
    const int false_positives = CountOnes("BF.MEXISTS " + key, Numbered(key + "-", 0, strangers));
    EXPECT_LT(false_positives, rate * strangers);
    EXPECT_GT(false_positives, rate * strangers / 4) << "the filter is larger than it need be";
  }
}

TEST_F(BloomTest, BadInputChangesNothing) {
  ExpectErrors({
      {"BF.RESERVE f nan 10", "ERR bad error rate"},
      {"BF.RESERVE f 1 10", "ERR error rate must be in the range (0.000000, 1.000000)"},
      {"BF.RESERVE f 0.1 x", "ERR bad capacity"},
      {"BF.RESERVE f 0.1 1073741825", "ERR capacity must be in the range [1, 1073741824]"},
      {"BF.RESERVE f 0.1 10 EXPANSION", "ERR no expansion"},
      {"BF.RESERVE f 0.1 10 EXPANSION x", "ERR bad expansion"},
      {"BF.RESERVE f 0.1 10 EXPANSION -1", "ERR expansion must be in the range [0, 32768]"},
      {"BF.RESERVE f 0.1 10 EXPANSION 2 NONSCALING", "Nonscaling filters cannot expand"},
      {"BF.RESERVE f 0.1 10 FAST", "ERR syntax error"},
      {"BF.INSERT f CAPACITY 0 ITEMS a", "Bad capacity"},
      {"BF.INSERT f ERROR 0 ITEMS a", "Bad error rate"},
      {"BF.INSERT f EXPANSION 32769 ITEMS a", "Bad expansion"},
      {"BF.INSERT f FAST ITEMS a", "Unknown argument received"},
      {"BF.INSERT f NOCREATE ERROR", "ERR wrong number of arguments for 'bf.insert' command"},
      {"BF.INSERT f NONSCALING ITEMS", "ERR wrong number of arguments for 'bf.insert' command"},
      {"BF.INSERT f NOCREATE ITEMS a", "ERR not found"},
      {"BF.INFO f", "ERR not found"},
      {"BF.SCANDUMP f 0", "ERR not found"},
      {"BF.LOADCHUNK f 2 x", "ERR not found"},
      {"BF.LOADCHUNK f x x", "ERR Second argument must be numeric"},
  });
  EXPECT_EQ(Cli("BF.RESERVE f 0.9 10"), "OK");
  ExpectErrors({{"BF.RESERVE f 0.1 10", "ERR item exists"},
                {"BF.INFO f colour", "Invalid information value"},
                {"BF.SCANDUMP f x", "Second argument must be numeric"}});
}

TEST_F(CuckooTest, CountsCopiesAndForgetsThem) {
  EXPECT_EQ(Cli("CF.COUNT f a"), Integer(0));
  EXPECT_EQ(Cli("CF.ADD f a"), Integer(1));
  EXPECT_EQ(Cli("CF.ADDNX f a"), Integer(0));
  EXPECT_THAT(Strings("CF.INSERT f ITEMS a a a a b"), Each("1"));
  EXPECT_THAT(Strings("CF.INSERTNX f NOCREATE ITEMS b c"), ElementsAre("0", "1"));
  EXPECT_EQ(Cli("CF.COUNT f a"), Integer(5));
  EXPECT_EQ(Cli("CF.DEL f b"), Integer(1));
  EXPECT_EQ(Cli("CF.DEL f b"), Integer(0));
  Crash();
  EXPECT_THAT(Strings("CF.MEXISTS f a b c"), ElementsAre("1", "0", "1"));
  EXPECT_EQ(Cli("TYPE f"), "MBbloomCF");
  EXPECT_THAT(Strings("CF.INFO f"), ElementsAre("Size", "2071", "Number of buckets", "512", "Number of filters", "2",
                                                "Number of items inserted", "6", "Number of items deleted", "1",
                                                "Bucket size", "2", "Expansion rate", "1", "Max iterations", "20"));
  Cli("HELLO 3");
  EXPECT_EQ(Cli("CF.INSERT f ITEMS d"), "[t]");
  EXPECT_EQ(Cli("CF.INSERTNX f ITEMS d"), "[(integer) 0]");
  EXPECT_EQ(Cli("CF.DEL f d"), "t");
  EXPECT_EQ(Cli("CF.EXISTS f d"), "f");
}

TEST_F(CuckooTest, AFullFilterRefusesUntilSomethingIsDeleted) {
  EXPECT_EQ(Cli("CF.RESERVE f 2 BUCKETSIZE 1 EXPANSION 0"), "OK");
  EXPECT_THAT(Strings("CF.INSERT f ITEMS a b c"), ElementsAre("1", "1", "-1"));
  EXPECT_EQ(Cli("CF.ADD f c"), "(error) Filter is full");
  EXPECT_EQ(Cli("CF.DEL f a"), Integer(1));
  EXPECT_EQ(Cli("CF.ADD f c"), Integer(1));
  EXPECT_EQ(CountOnes("CF.INSERT grown CAPACITY 4 ITEMS", Words(129, "a")), 128);
  EXPECT_EQ(Cli("CF.ADD grown b"), "(error) Maximum expansions reached");
}

TEST_F(CuckooTest, MovingFingerprintsFillsMostSlotsAndLosesNone) {
  EXPECT_EQ(Cli("CF.RESERVE f 32768 BUCKETSIZE 4 MAXITERATIONS 500 EXPANSION 0"), "OK");
  const Words members = Numbered("in", 0, 31000);
  EXPECT_EQ(CountOnes("CF.INSERT f ITEMS", members), 31000);
  Crash();
  EXPECT_EQ(CountOnes("CF.MEXISTS f", members), 31000);
  EXPECT_LT(CountOnes("CF.MEXISTS f", Numbered("out", 0, 51000)), 51000 * 8 / 255);
}

TEST_F(CuckooTest, DeletingSomeItemsKeepsTheOthersInEveryLayer) {
  EXPECT_EQ(Cli("CF.RESERVE f 24 BUCKETSIZE 3 EXPANSION 2"), "OK");
  const Words leaving = Numbered("leaves", 0, 1500);
  const Words staying = Numbered("stays", 0, 1500);
  for (size_t i = 0; i < leaving.size(); ++i) Cli({"CF.INSERT", "f", "ITEMS", leaving[i], staying[i]});
  for (const std::string& item : leaving) ASSERT_EQ(Cli({"CF.DEL", "f", item}), Integer(1));
  EXPECT_EQ(CountOnes("CF.MEXISTS f", staying), 1500);
  for (const std::string& item : staying) ASSERT_EQ(Cli({"CF.DEL", "f", item}), Integer(1));
  EXPECT_EQ(CountOnes("CF.MEXISTS f", staying), 0);
}

TEST_F(CuckooTest, BadInputChangesNothing) {
  ExpectErrors({
      {"CF.RESERVE f x", "Bad capacity"},
      {"CF.RESERVE f 7 BUCKETSIZE 4", "Capacity must be in the range [2 * BUCKETSIZE, 1073741824]"},
      {"CF.RESERVE f 100 BUCKETSIZE x", "Couldn't parse BUCKETSIZE"},
      {"CF.RESERVE f 100 BUCKETSIZE 256", "BUCKETSIZE: value must be in the range [1, 255]"},
      {"CF.RESERVE f 100 MAXITERATIONS 0", "MAXITERATIONS: value must be in the range [1, 65535]"},
      {"CF.RESERVE f 100 EXPANSION -1", "EXPANSION: value must be in the range [0, 32768]"},
      {"CF.RESERVE f 100 EXPANSION", "ERR wrong number of arguments for 'cf.reserve' command"},
      {"CF.RESERVE f 100 FAST 1", "ERR syntax error"},
      {"CF.INSERT f CAPACITY 3 ITEMS a", "Capacity must be in the range [cf-bucket-size * 2, 1073741824]"},
      {"CF.INSERTNX f NOCREATE ITEMS a", "ERR not found"},
      {"CF.DEL f a", "Not found"},
      {"CF.INFO f", "ERR not found"},
      {"CF.SCANDUMP f -1", "Invalid position"},
      {"CF.LOADCHUNK f 0 x", "Invalid position"},
      {"CF.LOADCHUNK f 2 x", "ERR not found"},
  });
  EXPECT_EQ(Cli("CF.RESERVE f 100"), "OK");
  EXPECT_EQ(Cli("CF.SCANDUMP f 0"), "[(integer) 0, (nil)]");
  ExpectErrors({{"CF.RESERVE f 100", "ERR item exists"}, {"CF.LOADCHUNK f 1 x", "ERR item exists"}});
}

TEST_F(FilterTest, OtherTypesAreRefusedOrReadAsEmpty) {
  EXPECT_EQ(Cli("BF.ADD b x"), Integer(1));
  EXPECT_EQ(Cli("CF.ADD c x"), Integer(1));
  for (const char* line : {"BF.RESERVE c 0.1 5", "BF.ADD c x", "BF.MADD c x", "BF.INSERT c ITEMS x", "BF.CARD c",
                           "BF.INFO c", "BF.SCANDUMP c 0", "BF.LOADCHUNK c 1 x", "CF.RESERVE b 9", "CF.ADDNX b x",
                           "CF.INSERT b ITEMS x", "CF.INFO b", "CF.SCANDUMP b 0", "CF.LOADCHUNK b 1 x", "GET b"}) {
    EXPECT_EQ(Cli(line), kWrongTypeReply) << line;
  }
  for (const char* line : {"BF.EXISTS c x", "CF.EXISTS b x", "CF.COUNT b x"}) EXPECT_EQ(Cli(line), Integer(0)) << line;
}

TEST_F(FilterTest, AHugeCapacityCostsNothingUntilItIsUsed) {
  EXPECT_EQ(Cli("BF.RESERVE b 0.0000001 1073741824"), "OK");
  EXPECT_EQ(Cli("CF.RESERVE c 1073741824"), "OK");
  EXPECT_LT(engine().Stats().journal_position, 256);
  EXPECT_LE(ColdReads("BF.ADD b x", Integer(1)), 2);
  EXPECT_LE(ColdReads("CF.ADD c x", Integer(1)), 2);
  EXPECT_LE(ColdReads("BF.EXISTS b x", Integer(1)), 2);
  EXPECT_LE(ColdReads("CF.COUNT c x", Integer(1)), 3);
  EXPECT_LT(engine().Stats().journal_position, 2048);
  EXPECT_EQ(Dump("BF", "b").size(), 2);
  EXPECT_EQ(Cli("COPY b copy"), Integer(1));
  EXPECT_EQ(Cli("BF.EXISTS copy x"), Integer(1));
}

TEST_F(FilterTest, ADumpRestoresTheFilter) {
  const Words items = Numbered("in", 0, 2500);
  for (const char* line : {"BF.RESERVE f 0.01 100", "BF.RESERVE f 0.01 10000000", "CF.RESERVE f 100 EXPANSION 2",
                           "CF.RESERVE f 10000000"}) {
    SCOPED_TRACE(line);
    const std::string family(line, 2);
    Cli("DEL f copy");
    EXPECT_EQ(Cli(line), "OK");
    Load({family + ".INSERT", "f", "ITEMS"}, items);
    const std::vector<Words> dump = Dump(family, "f");
    for (const Words& step : dump) {
      EXPECT_LT(step[1].size(), 300 << 10);
      EXPECT_EQ(LoadChunk(family, step), "OK");
    }
    EXPECT_EQ(CountOnes(family + ".MEXISTS copy", items), 2500);
    EXPECT_EQ(Cli(family + ".INFO copy"), Cli(family + ".INFO f"));
    EXPECT_TRUE(Dump(family, "copy") == dump);
  }
}

TEST_F(FilterTest, DamagedChunksAreRefused) {
  for (const std::string family : {"BF", "CF"}) {
    Cli("DEL f copy");
    EXPECT_EQ(Cli(family + ".ADD f x"), Integer(1));
    for (const Words& step : Dump(family, "f")) {
      const uint64_t before = engine().Stats().journal_position;
      for (size_t i = 0; i < step[1].size(); i += 1 + i / 16) {
        Words flipped = step;
        flipped[1][i] ^= 1;
        for (const Words& damaged : {flipped, {step[0], step[1].substr(0, i)}, {step[0] + "0", step[1]}}) {
          EXPECT_THAT(LoadChunk(family, damaged), testing::StartsWith("(error)"));
        }
      }
      EXPECT_EQ(engine().Stats().journal_position, before);
      EXPECT_EQ(LoadChunk(family, step), "OK");
    }
  }
}

TEST_F(FilterTest, ChunksThatMakeNoSenseAreRefusedDespiteTheirChecksums) {
  const auto load = [&](int64_t iterator, const std::string& contents) {
    return LoadChunk("BF", {std::to_string(iterator), encoding::SealDumpChunk(contents, ValueType::kBloom, iterator)});
  };
  const std::string refusal = "(error) ERR received bad data";
  EXPECT_EQ(load(1, encoding::BloomShape{0, 0.1, 2, {{10, 0, 3}}}.Encode()), refusal);
  EXPECT_EQ(load(1, encoding::BloomShape{0, 0.1, 2, {{10, 1, 3}}}.Encode()), "OK");
  for (const encoding::TableRun run : {encoding::TableRun{511, "ab"}, {UINT64_MAX, "ab"}, {0, ""}}) {
    std::string contents;
    encoding::PutTableRun(contents, {0, std::string(512, '\xff')});
    encoding::PutTableRun(contents, run);
    EXPECT_EQ(load(513, contents), refusal);
  }
  EXPECT_EQ(Cli("BF.EXISTS copy x"), Integer(0));
}

}  // namespace
}  // namespace scoria
