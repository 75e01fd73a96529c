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

// Locks

constexpr std::string_view kLockPrefix = "lock:";
constexpr char kRelease[] =
    "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";
constexpr std::string_view kReleaseSha = "6fbe84d1140fd2047394924af9d845b83c070bec";

// If another connection holds the lock, both commands change nothing.
void LockAndRelease(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  const Key token = {"token:", key, UnusedTag()};
  queue.Command("SET", 5).Add(Key{kLockPrefix, key}).Add(token).Add("NX").Add("PX").Add("30000");
  queue.Command("EVALSHA", 4).Add(kReleaseSha).Add("1").Add(Key{kLockPrefix, key}).Add(token);
}

void FreeLock(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("DEL", 1).Add(Key{kLockPrefix, key});
}

constexpr Dataset kLocks = {
    .name = "locks", .default_key_count = kKeyCount, .load = EachKey<FreeLock>, .read_whole = EachKey<FreeLock>};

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
    {.name = "lock",
     .summary = "Locks: SET NX PX, then EVALSHA to release",
     .data = &kLocks,
     .operate = LockAndRelease,
     .needs = "EVALSHA",
     .script = kRelease},
    {.name = "fanout", .summary = "PUBLISH of 100 B to 50 subscribers", .operate = Broadcast, .audience = kReaders},
};

}  // namespace

std::span<const Workload> CoordinationWorkloads() { return kCoordinationWorkloads; }

}  // namespace scoria::bench
