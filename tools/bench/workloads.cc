#include "tools/bench/workloads.h"

#include <iterator>
#include <random>

#include "tools/bench/failure.h"

namespace scoria::bench {
namespace {

void Ping(uint32_t /*key*/, Random& /*random*/, CommandQueue& queue) { queue.Command("PING", 0); }

// Strings

constexpr uint32_t kStringBytes = 200;

void SetString(uint32_t key, Random& random, CommandQueue& queue) {
  queue.Command("SET", 2).Add(Key{"string:", key}).AddRandomText(random, kStringBytes);
}

void GetString(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("GET", 1).Add(Key{"string:", key}).ExpectAtLeast(kStringBytes);
}

// Sessions

struct Field {
  std::string_view name;
  uint32_t value_bytes;
};

// No value exceeds 64 bytes, so Redis keeps its compact encoding.
constexpr Field kLastSeen = {"seen", 32};
constexpr Field kSessionFields[] = {{"user", 32},   {"token", 64}, {"csrf", 48},   {"agent", 64},
                                    {"origin", 64}, {"cart", 64},  {"locale", 32}, kLastSeen};
constexpr size_t kSessionStrings = 2 * std::size(kSessionFields);
constexpr std::string_view kSessionPrefix = "session:";
constexpr std::string_view kYearInSeconds = "31536000";

constexpr uint32_t SessionBytes() {
  uint32_t bytes = 0;
  for (const Field& field : kSessionFields) bytes += field.value_bytes;
  return bytes;
}

// Ignores the run's seed: a repeated run on kept data must create sessions, not overwrite those of the last one.
uint32_t UnusedTag() {
  static Random tags(std::random_device{}());
  return 1 + tags.Below(UINT32_MAX);
}

void RenewSession(const Key& key, CommandQueue& queue) {
  queue.Command("EXPIRE", 2).Add(key).Add(kYearInSeconds).ExpectAtLeast(1);
}

void CreateSession(const Key& key, Random& random, CommandQueue& queue) {
  queue.Command("HSET", 1 + kSessionStrings).Add(key);
  for (const Field& field : kSessionFields) queue.Add(field.name).AddRandomText(random, field.value_bytes);
  RenewSession(key, queue);
}

void LoadSession(uint32_t key, Random& random, CommandQueue& queue) {
  CreateSession({kSessionPrefix, key}, random, queue);
}

void ReadSession(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("HGETALL", 1).Add(Key{kSessionPrefix, key}).ExpectAtLeast(kSessionStrings);
}

void UseSession(uint32_t key, Random& random, CommandQueue& queue) {
  const uint32_t percentile = random.Below(100);
  if (percentile < 75) {
    ReadSession(key, random, queue);
  } else if (percentile < 95) {
    const Key session = {kSessionPrefix, key};
    queue.Command("HSET", 3).Add(session).Add(kLastSeen.name).AddRandomText(random, kLastSeen.value_bytes);
    RenewSession(session, queue);
  } else {
    CreateSession({kSessionPrefix, key, UnusedTag()}, random, queue);
  }
}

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

constexpr Workload kWorkloads[] = {
    {.name = "ping", .summary = "PING: the limit of the network and the client", .operate = Ping},
    {.name = "get",
     .summary = "GET of 200 B strings",
     .default_key_count = 500'000,
     .value_bytes_per_key = kStringBytes,
     .load = SetString,
     .read_whole = GetString,
     .operate = GetString},
    {.name = "set",
     .summary = "SET over existing 200 B strings",
     .default_key_count = 500'000,
     .value_bytes_per_key = kStringBytes,
     .load = SetString,
     .read_whole = GetString,
     .operate = SetString},
    {.name = "session",
     .summary = "Hashes of 400 B in 8 fields: HGETALL 75%, HSET and EXPIRE 20%, a new session 5%",
     .default_key_count = 100'000,
     .value_bytes_per_key = SessionBytes(),
     .load = LoadSession,
     .read_whole = ReadSession,
     .operate = UseSession},
    {.name = "feed",
     .summary = "Lists of 100 items of 100 B: LRANGE of 10 items 75%, LPUSH and LTRIM 25%",
     .default_key_count = 10'000,
     .value_bytes_per_key = kFeedItems * kFeedItemBytes,
     .load = LoadFeed,
     .read_whole = ReadWholeFeed,
     .operate = UseFeed},
};

}  // namespace

std::span<const Workload> AllWorkloads() { return kWorkloads; }

const Workload& FindWorkload(std::string_view name) {
  for (const Workload& workload : kWorkloads) {
    if (workload.name == name) return workload;
  }
  Fail("there is no workload named '{}'", name);
}

}  // namespace scoria::bench
