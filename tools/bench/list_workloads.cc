#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

// Feeds

constexpr uint32_t kFeedItems = 100;
constexpr uint32_t kFeedItemBytes = 100;
constexpr std::string_view kFeedPrefix = "feed:";

void LoadFeed(uint32_t key, Random& random, CommandQueue& queue) {
  const Key feed = {kFeedPrefix, key};
  queue.Command("DEL", 1).Add(feed);
  queue.Command("RPUSH", 1 + kFeedItems).Add(feed);
  for (uint32_t item = 0; item < kFeedItems; ++item) queue.AddRandomText(random, kFeedItemBytes);
}

void ReadWholeFeed(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("LRANGE", 3).Add(Key{kFeedPrefix, key}).Add("0").Add("-1").ExpectAtLeast(kFeedItems);
}

void UseFeed(uint32_t key, Random& random, CommandQueue& queue) {
  const Key feed = {kFeedPrefix, key};
  if (random.Below(100) < 75) {
    queue.Command("LRANGE", 3).Add(feed).Add("0").Add("9").ExpectAtLeast(10);
  } else {
    queue.Command("LPUSH", 2).Add(feed).AddRandomText(random, kFeedItemBytes).ExpectAtLeast(kFeedItems + 1);
    queue.Command("LTRIM", 3).Add(feed).Add("0").Add("99");
  }
}

constexpr Dataset kFeeds = {.name = "feeds",
                            .default_key_count = 10'000,
                            .value_bytes_per_key = kFeedItems * kFeedItemBytes,
                            .load = EachKey<LoadFeed>,
                            .read_whole = EachKey<ReadWholeFeed>};

// Lists of numbers

constexpr uint32_t kNumbers = 100;
constexpr std::string_view kNumbersPrefix = "numbers:";

void LoadNumbers(uint32_t key, Random& random, CommandQueue& queue) {
  const Key list = {kNumbersPrefix, key};
  queue.Command("DEL", 1).Add(list);
  queue.Command("RPUSH", 1 + kNumbers).Add(list);
  for (uint32_t item = 0; item < kNumbers; ++item) queue.AddNumber(random.Below(UINT32_MAX));
}

void SortNumbers(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("SORT", 4).Add(Key{kNumbersPrefix, key}).Add("LIMIT").Add("0").Add("10").ExpectAtLeast(10);
}

constexpr Dataset kNumberLists = {.name = "numbers",
                                  .default_key_count = 10'000,
                                  .value_bytes_per_key = kNumbers * sizeof(uint32_t),
                                  .load = EachKey<LoadNumbers>,
                                  .read_whole = EachKey<SortNumbers>};

// One large list

constexpr std::string_view kBigList = "big-list";
constexpr uint32_t kBigListItemBytes = 32;

void PushItems(KeyRange items, Random& random, CommandQueue& queue) {
  queue.Command("RPUSH", 1 + items.size()).Add(kBigList);
  for (uint32_t item = items.first; item < items.end; ++item) queue.AddRandomText(random, kBigListItemBytes);
}

void ReadItems(KeyRange items, Random& /*random*/, CommandQueue& queue) {
  queue.Command("LRANGE", 3).Add(kBigList).AddNumber(items.first).AddNumber(items.end - 1).ExpectAtLeast(items.size());
}

void ReadItem(uint32_t item, Random& /*random*/, CommandQueue& queue) {
  queue.Command("LINDEX", 2).Add(kBigList).AddNumber(item).ExpectAtLeast(kBigListItemBytes);
}

constexpr Dataset kOneList = {.name = "list",
                              .default_key_count = 300'000,
                              .value_bytes_per_key = kBigListItemBytes,
                              .collection = kBigList,
                              .load = PushItems,
                              .read_whole = ReadItems};

constexpr Workload kListWorkloads[] = {
    {.name = "feed",
     .summary = "Lists of 100 items of 100 B: LRANGE of 10 items 75%, LPUSH and LTRIM 25%",
     .data = &kFeeds,
     .operate = UseFeed},
    {.name = "sort",
     .summary = "Lists of 100 numbers: SORT for the lowest 10",
     .data = &kNumberLists,
     .operate = SortNumbers,
     .only_reads = true,
     .needs = "SORT"},
    {.name = "lindex",
     .summary = "One list of --keys items of 32 B: LINDEX",
     .data = &kOneList,
     .operate = ReadItem,
     .only_reads = true},
};

}  // namespace

std::span<const Workload> ListWorkloads() { return kListWorkloads; }

}  // namespace scoria::bench
