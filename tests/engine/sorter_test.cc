#include "engine/types/sorter.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tests/engine/support.h"

namespace scoria {
namespace {

using Record = std::pair<std::string, std::string>;

class SorterTest : public EngineTest {
 protected:
  std::vector<Record> Sort(const std::vector<Record>& input, Sorter::Order order, RankRange wanted, size_t memory) {
    std::vector<Record> output;
    Commit([&](Transaction& txn) -> Status {
      output.clear();
      Sorter sorter(txn, order, wanted, memory);
      for (const auto& [key, payload] : input) SCORIA_TRY(sorter.Add(key, payload));
      return sorter.Finish([&](std::string_view key, std::string_view payload) {
        output.emplace_back(key, payload);
        return Status::Ok();
      });
    });
    return output;
  }
};

// The smallest memory makes more runs than one merge takes.
TEST_F(SorterTest, AgreesWithAStableSortWhateverItsMemoryAndLeavesNothingBehind) {
  constexpr int kRecords = 4000;
  std::vector<Record> input;
  input.reserve(kRecords);
  for (int i = 0; i < kRecords; ++i)
    input.emplace_back(dice_.Text(dice_.Below(5)), std::to_string(i) + dice_.Text(300));
  for (const Sorter::Order order : {Sorter::Order::kAscending, Sorter::Order::kDescending}) {
    std::vector<Record> sorted = input;
    std::stable_sort(sorted.begin(), sorted.end(), [&](const Record& a, const Record& b) {
      return order == Sorter::Order::kAscending ? a.first < b.first : a.first > b.first;
    });
    for (const size_t memory : {size_t{8} << 10, size_t{256} << 10, Sorter::kDefaultMemoryBytes}) {
      for (const RankRange wanted : {RankRange{0, kRecords}, RankRange{3, 5}, RankRange{1500, 700}, RankRange{}}) {
        const std::vector<Record> expected(sorted.begin() + wanted.first, sorted.begin() + wanted.end());
        EXPECT_TRUE(Sort(input, order, wanted, memory) == expected) << memory << " bytes, from " << wanted.first;
      }
    }
  }
  ExpectNoRowsLeft();
}

}  // namespace
}  // namespace scoria
