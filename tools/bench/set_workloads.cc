#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

// Pairs of tags, which share half of their items

constexpr uint32_t kTaggedItems = 100;
constexpr std::string_view kTagPrefix = "tag:";

void LoadTags(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  for (const uint32_t side : {0, 1}) {
    queue.Command("SADD", 1 + kTaggedItems).Add(Key{kTagPrefix, key, side});
    for (uint32_t item = 0; item < kTaggedItems; ++item) queue.Add(Member(side * kTaggedItems / 2 + item, key));
  }
}

void CombineTags(std::string_view command, uint32_t key, uint32_t result_size, CommandQueue& queue) {
  queue.Command(command, 2).Add(Key{kTagPrefix, key, 0}).Add(Key{kTagPrefix, key, 1}).ExpectAtLeast(result_size);
}

void UniteTags(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  CombineTags("SUNION", key, kTaggedItems * 3 / 2, queue);
}

void UseTags(uint32_t key, Random& random, CommandQueue& queue) {
  const uint32_t quarter = random.Below(4);
  if (quarter == 0) return UniteTags(key, random, queue);
  CombineTags(quarter == 1 ? "SDIFF" : "SINTER", key, kTaggedItems / 2, queue);
}

constexpr Dataset kTags = {.name = "tags",
                           .default_key_count = 5'000,
                           .value_bytes_per_key = 2 * kTaggedItems * sizeof(uint32_t),
                           .load = EachKey<LoadTags>,
                           .read_whole = EachKey<UniteTags>};

// One large set

constexpr std::string_view kEntrants = "entrants";

void AddMembers(KeyRange members, Random& /*random*/, CommandQueue& queue) {
  CommandOnMembers("SADD", kEntrants, members, queue).ExpectAtLeast(members.size());
}

// By member and by position, as a server may keep an index for each.
void ReadMembers(KeyRange members, Random& /*random*/, CommandQueue& queue) {
  CommandOnMembers("SMISMEMBER", kEntrants, members, queue);
  queue.Command("SRANDMEMBER", 2).Add(kEntrants).AddNumber(-int64_t{members.size()}).ExpectAtLeast(members.size());
}

void Draw(uint32_t /*member*/, Random& /*random*/, CommandQueue& queue) {
  queue.Command("SRANDMEMBER", 1).Add(kEntrants).ExpectAtLeast(1);  // Kvrocks answers with an array of one.
}

constexpr Dataset kOneSet = {.name = "set",
                             .default_key_count = 300'000,
                             .value_bytes_per_key = kMemberBytes,
                             .collection = kEntrants,
                             .load = AddMembers,
                             .read_whole = ReadMembers};

constexpr Workload kSetWorkloads[] = {
    {.name = "algebra",
     .summary = "Pairs of sets of 100: SINTER 50%, SUNION 25%, SDIFF 25%",
     .data = &kTags,
     .operate = UseTags,
     .only_reads = true},
    {.name = "srandmember",
     .summary = "One set of --keys members: SRANDMEMBER",
     .data = &kOneSet,
     .operate = Draw,
     .only_reads = true},
};

}  // namespace

std::span<const Workload> SetWorkloads() { return kSetWorkloads; }

}  // namespace scoria::bench
