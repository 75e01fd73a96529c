#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

// Leaves room for what a run adds.
int64_t CapacityFor(KeyRange items) { return 4 * int64_t{items.total}; }

// Bloom

constexpr std::string_view kBloom = "bloom";

void LoadBloom(KeyRange items, Random& /*random*/, CommandQueue& queue) {
  if (items.first == 0) queue.Command("BF.RESERVE", 3).Add(kBloom).Add("0.01").AddNumber(CapacityFor(items));
  CommandOnMembers("BF.MADD", kBloom, items, queue);
}

void ReadBloom(KeyRange items, Random& /*random*/, CommandQueue& queue) {
  CommandOnMembers("BF.MEXISTS", kBloom, items, queue);
}

void UseBloom(uint32_t item, Random& random, CommandQueue& queue) {
  if (random.Below(100) < 75) {
    queue.Command("BF.EXISTS", 2).Add(kBloom).Add(Member(item)).ExpectAtLeast(1);
  } else {
    queue.Command("BF.ADD", 2).Add(kBloom).Add(Member(item, UnusedTag()));
  }
}

constexpr Dataset kBloomFilter = {.name = "bloom",
                                  .default_key_count = 1'000'000,
                                  .value_bytes_per_key = 4,
                                  .collection = kBloom,
                                  .load = LoadBloom,
                                  .read_whole = ReadBloom};

// Cuckoo

constexpr std::string_view kCuckoo = "cuckoo";

void LoadCuckoo(KeyRange items, Random& /*random*/, CommandQueue& queue) {
  if (items.first == 0) queue.Command("CF.RESERVE", 2).Add(kCuckoo).AddNumber(CapacityFor(items));
  queue.Command("CF.INSERT", 2 + items.size()).Add(kCuckoo).Add("ITEMS");
  for (uint32_t item = items.first; item < items.end; ++item) queue.Add(Member(item));
}

void ReadCuckoo(KeyRange items, Random& /*random*/, CommandQueue& queue) {
  CommandOnMembers("CF.MEXISTS", kCuckoo, items, queue);
}

void UseCuckoo(uint32_t item, Random& random, CommandQueue& queue) {
  if (random.Below(100) < 75) {
    queue.Command("CF.EXISTS", 2).Add(kCuckoo).Add(Member(item)).ExpectAtLeast(1);
  } else {
    const Key new_item = Member(item, UnusedTag());
    queue.Command("CF.ADD", 2).Add(kCuckoo).Add(new_item);
    queue.Command("CF.DEL", 2).Add(kCuckoo).Add(new_item).ExpectAtLeast(1);
  }
}

constexpr Dataset kCuckooFilter = {.name = "cuckoo",
                                   .default_key_count = 1'000'000,
                                   .value_bytes_per_key = 1,
                                   .collection = kCuckoo,
                                   .load = LoadCuckoo,
                                   .read_whole = ReadCuckoo};

constexpr Workload kFilterWorkloads[] = {
    {.name = "bloom",
     .summary = "One Bloom filter of --keys items: BF.EXISTS 75%, BF.ADD of a new item 25%",
     .data = &kBloomFilter,
     .operate = UseBloom,
     .needs = "BF.MADD"},
    {.name = "cuckoo",
     .summary = "One cuckoo filter of --keys items: CF.EXISTS 75%, CF.ADD and CF.DEL of a new item 25%",
     .data = &kCuckooFilter,
     .operate = UseCuckoo,
     .needs = "CF.INSERT"},
};

}  // namespace

std::span<const Workload> FilterWorkloads() { return kFilterWorkloads; }

}  // namespace scoria::bench
