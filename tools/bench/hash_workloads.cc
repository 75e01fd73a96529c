#include <iterator>

#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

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

constexpr Dataset kSessions = {.name = "sessions",
                               .default_key_count = 100'000,
                               .value_bytes_per_key = SessionBytes(),
                               .load = EachKey<LoadSession>,
                               .read_whole = EachKey<ReadSession>};

// Adds a field that lasts up to two seconds to a session, or reads the session.
void UseExpiringFields(uint32_t key, Random& random, CommandQueue& queue) {
  if (random.Below(2) == 0) return ReadSession(key, random, queue);
  const Key session = {kSessionPrefix, key};
  const Key field = Member(random.Below(8));
  queue.Command("HSET", 3).Add(session).Add(field).AddRandomText(random, 32);
  queue.Command("HPEXPIRE", 5).Add(session).AddNumber(1 + random.Below(2000)).Add("FIELDS").Add("1").Add(field);
}

// One large hash

constexpr std::string_view kBigHash = "big-hash";
constexpr uint32_t kBigHashValueBytes = 100;

void SetFields(KeyRange fields, Random& random, CommandQueue& queue) {
  queue.Command("HSET", 1 + 2 * fields.size()).Add(kBigHash);
  for (uint32_t field = fields.first; field < fields.end; ++field) {
    queue.Add(Member(field)).AddRandomText(random, kBigHashValueBytes);
  }
}

void ReadFields(KeyRange fields, Random& /*random*/, CommandQueue& queue) {
  CommandOnMembers("HMGET", kBigHash, fields, queue);
}

void UseBigHash(uint32_t field, Random& random, CommandQueue& queue) {
  if (random.Below(100) < 75) {
    queue.Command("HGET", 2).Add(kBigHash).Add(Member(field)).ExpectAtLeast(kBigHashValueBytes);
  } else {
    SetFields({.first = field, .end = field + 1}, random, queue);
  }
}

constexpr Dataset kOneHash = {.name = "hash",
                              .default_key_count = 300'000,
                              .value_bytes_per_key = kBigHashValueBytes,
                              .collection = kBigHash,
                              .load = SetFields,
                              .read_whole = ReadFields};

constexpr Workload kHashWorkloads[] = {
    {.name = "session",
     .summary = "Hashes of 400 B in 8 fields: HGETALL 75%, HSET and EXPIRE 20%, a new session 5%",
     .data = &kSessions,
     .operate = UseSession},
    {.name = "hexpire",
     .summary = "The same hashes: HGETALL 50%, HSET and HPEXPIRE of a short-lived field 50%",
     .data = &kSessions,
     .operate = UseExpiringFields,
     .needs = "HPEXPIRE"},
    {.name = "bighash",
     .summary = "One hash of --keys fields of 100 B: HGET 75%, HSET 25%",
     .data = &kOneHash,
     .operate = UseBigHash},
};

}  // namespace

std::span<const Workload> HashWorkloads() { return kHashWorkloads; }

}  // namespace scoria::bench
