#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

// Plain strings

constexpr uint32_t kStringBytes = 200;

void SetString(uint32_t key, Random& random, CommandQueue& queue) {
  queue.Command("SET", 2).Add(Key{"string:", key}).AddRandomText(random, kStringBytes);
}

void GetString(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("GET", 1).Add(Key{"string:", key}).ExpectAtLeast(kStringBytes);
}

constexpr Dataset kStrings = {.name = "strings",
                              .default_key_count = 500'000,
                              .value_bytes_per_key = kStringBytes,
                              .load = EachKey<SetString>,
                              .read_whole = EachKey<GetString>};

// Bitmaps

constexpr uint32_t kBitmapBits = 1'000'000;
constexpr uint32_t kLoadedBits = 1000;
constexpr std::string_view kBitmapPrefix = "bits:";

void SetBit(uint32_t key, bool bit, Random& random, CommandQueue& queue) {
  queue.Command("SETBIT", 3).Add(Key{kBitmapPrefix, key}).AddNumber(random.Below(kBitmapBits)).Add(bit ? "1" : "0");
}

// Not with SET, after which Kvrocks would keep the bitmap as one string.
void LoadBitmap(uint32_t key, Random& random, CommandQueue& queue) {
  queue.Command("DEL", 1).Add(Key{kBitmapPrefix, key});
  for (uint32_t count = 0; count < kLoadedBits; ++count) SetBit(key, true, random, queue);
}

void CountBits(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("BITCOUNT", 1).Add(Key{kBitmapPrefix, key}).ExpectAtLeast(1);
}

void UseBitmap(uint32_t key, Random& random, CommandQueue& queue) {
  SetBit(key, random.Below(2) == 0, random, queue);
  queue.Command("GETBIT", 2).Add(Key{kBitmapPrefix, key}).AddNumber(random.Below(kBitmapBits));
}

constexpr Dataset kBitmaps = {.name = "bitmaps",
                              .default_key_count = 100,
                              .value_bytes_per_key = 2 * kLoadedBits,
                              .load = EachKey<LoadBitmap>,
                              .read_whole = EachKey<CountBits>};

// HyperLogLogs

constexpr uint32_t kLoadedVisitors = 5000;  // Enough for the dense encoding.
constexpr std::string_view kVisitorsPrefix = "visitors:";

void AddVisitors(uint32_t key, uint32_t count, Random& random, CommandQueue& queue) {
  queue.Command("PFADD", 1 + count).Add(Key{kVisitorsPrefix, key});
  for (uint32_t visitor = 0; visitor < count; ++visitor) queue.AddRandomText(random, 16);
}

void LoadVisitors(uint32_t key, Random& random, CommandQueue& queue) {
  queue.Command("DEL", 1).Add(Key{kVisitorsPrefix, key});
  AddVisitors(key, kLoadedVisitors, random, queue);
}

void CountVisitors(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("PFCOUNT", 1).Add(Key{kVisitorsPrefix, key}).ExpectAtLeast(kLoadedVisitors / 2);
}

void AddVisitor(uint32_t key, Random& random, CommandQueue& queue) { AddVisitors(key, 1, random, queue); }

constexpr Dataset kVisitors = {.name = "visitors",
                               .default_key_count = 500,
                               .value_bytes_per_key = kLoadedVisitors,
                               .load = EachKey<LoadVisitors>,
                               .read_whole = EachKey<CountVisitors>};

constexpr Workload kStringWorkloads[] = {
    {.name = "get", .summary = "GET of 200 B strings", .data = &kStrings, .operate = GetString, .only_reads = true},
    {.name = "set", .summary = "SET over existing 200 B strings", .data = &kStrings, .operate = SetString},
    {.name = "bits", .summary = "Bitmaps of a million bits: SETBIT, GETBIT", .data = &kBitmaps, .operate = UseBitmap},
    {.name = "hll",
     .summary = "Dense HyperLogLogs: PFADD of a new element",
     .data = &kVisitors,
     .operate = AddVisitor,
     .needs = "PFADD"},
};

}  // namespace

std::span<const Workload> StringWorkloads() { return kStringWorkloads; }

}  // namespace scoria::bench
