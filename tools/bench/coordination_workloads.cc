#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

constexpr uint32_t kKeyCount = 100'000;

// Rate limiters

constexpr std::string_view kLimiterPrefix = "limit:";

void CountRequest(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("MULTI", 0);
  queue.Command("INCR", 1).Add(Key{kLimiterPrefix, key});
  queue.Command("EXPIRE", 2).Add(Key{kLimiterPrefix, key}).Add("3600");
  queue.Command("EXEC", 0).ExpectAtLeast(2);
}

void ReadCount(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("GET", 1).Add(Key{kLimiterPrefix, key}).ExpectAtLeast(1);
}

constexpr Dataset kLimiters = {.name = "limiters",
                               .default_key_count = kKeyCount,
                               .load = EachKey<CountRequest>,
                               .read_whole = EachKey<ReadCount>};

// Fan-out

constexpr Audience kReaders = {.channel = "news", .subscribers = 50};

void Broadcast(uint32_t /*key*/, Random& random, CommandQueue& queue) {
  queue.Command("PUBLISH", 2).Add(kReaders.channel).AddRandomText(random, 100).ExpectAtLeast(kReaders.subscribers);
}

constexpr Workload kCoordinationWorkloads[] = {
    {.name = "limiter",
     .summary = "Rate limiters: MULTI, INCR, EXPIRE, EXEC",
     .data = &kLimiters,
     .operate = CountRequest},
    {.name = "fanout", .summary = "PUBLISH of 100 B to 50 subscribers", .operate = Broadcast, .audience = kReaders},
};

}  // namespace

std::span<const Workload> CoordinationWorkloads() { return kCoordinationWorkloads; }

}  // namespace scoria::bench
