#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

constexpr uint32_t kEventBytes = 100;

// Completes an XADD whose ID has been queued.
void AddEvent(Random& random, CommandQueue& queue) { queue.Add("event").AddRandomText(random, kEventBytes); }

// Trimmed streams

constexpr uint32_t kLogEntries = 1000;
constexpr std::string_view kLogPrefix = "log:";

void AppendToLog(uint32_t key, Random& random, CommandQueue& queue) {
  AddEvent(random, queue.Command("XADD", 6).Add(Key{kLogPrefix, key}).Add("MAXLEN").AddNumber(kLogEntries).Add("*"));
}

void LoadLog(uint32_t key, Random& random, CommandQueue& queue) {
  queue.Command("DEL", 1).Add(Key{kLogPrefix, key});
  for (uint32_t entry = 0; entry < kLogEntries; ++entry) AppendToLog(key, random, queue);
}

void ReadWholeLog(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("XRANGE", 3).Add(Key{kLogPrefix, key}).Add("-").Add("+").ExpectAtLeast(kLogEntries);
}

constexpr Dataset kLogs = {.name = "logs",
                           .default_key_count = 100,
                           .value_bytes_per_key = kLogEntries * kEventBytes,
                           .load = EachKey<LoadLog>,
                           .read_whole = EachKey<ReadWholeLog>};

// Streams with a consumer group. Replies are only skimmed, so a connection knows what to acknowledge by having a
// stream to itself and choosing the IDs.

constexpr uint32_t kTopicEntries = 100;
constexpr std::string_view kTopicPrefix = "topic:";
constexpr std::string_view kGroup = "workers";

int64_t Publish(const Key& topic, Random& random, CommandQueue& queue) {
  const int64_t id = NextTimestamp();
  AddEvent(random, queue.Command("XADD", 6).Add(topic).Add("MAXLEN").AddNumber(kTopicEntries).AddNumber(id));
  return id;
}

void LoadTopic(uint32_t key, Random& random, CommandQueue& queue) {
  const Key topic = {kTopicPrefix, key};
  queue.Command("DEL", 1).Add(topic);
  for (uint32_t entry = 0; entry < kTopicEntries; ++entry) Publish(topic, random, queue);
  queue.Command("XGROUP", 4).Add("CREATE").Add(topic).Add(kGroup).Add("$");
}

void ReadWholeTopic(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("XRANGE", 3).Add(Key{kTopicPrefix, key}).Add("-").Add("+").ExpectAtLeast(kTopicEntries);
}

void PublishAndConsume(uint32_t key, Random& random, CommandQueue& queue) {
  const Key topic = {kTopicPrefix, key};
  const int64_t id = Publish(topic, random, queue);
  queue.Command("XREADGROUP", 8).Add("GROUP").Add(kGroup).Add("worker").Add("COUNT").Add("10");
  queue.Add("STREAMS").Add(topic).Add(">").ExpectAtLeast(1);
  queue.Command("XACK", 3).Add(topic).Add(kGroup).AddNumber(id).ExpectAtLeast(1);
}

constexpr Dataset kTopics = {.name = "topics",
                             .default_key_count = 1000,
                             .value_bytes_per_key = kTopicEntries * kEventBytes,
                             .load = EachKey<LoadTopic>,
                             .read_whole = EachKey<ReadWholeTopic>};

// One large stream, whose IDs count from 1

constexpr std::string_view kHistory = "history";
constexpr uint32_t kHistoryEventBytes = 32;

void AppendToHistory(uint32_t entry, Random& random, CommandQueue& queue) {
  queue.Command("XADD", 4).Add(kHistory).AddNumber(entry + 1).Add("event").AddRandomText(random, kHistoryEventBytes);
}

void ReadHistory(KeyRange entries, Random& /*random*/, CommandQueue& queue) {
  queue.Command("XRANGE", 3).Add(kHistory).AddNumber(entries.first + 1).AddNumber(entries.end);
  queue.ExpectAtLeast(entries.size());
}

void ReadFromEntry(uint32_t entry, Random& /*random*/, CommandQueue& queue) {
  queue.Command("XRANGE", 5).Add(kHistory).AddNumber(entry + 1).Add("+").Add("COUNT").Add("10").ExpectAtLeast(1);
}

constexpr Dataset kOneStream = {.name = "history",
                                .default_key_count = 300'000,
                                .value_bytes_per_key = kHistoryEventBytes,
                                .collection = kHistory,
                                .load = EachKey<AppendToHistory>,
                                .read_whole = ReadHistory};

constexpr Workload kStreamWorkloads[] = {
    {.name = "stream", .summary = "Streams of 100 B entries: XADD MAXLEN 1000", .data = &kLogs, .operate = AppendToLog},
    {.name = "group",
     .summary = "A stream and a consumer group for each connection: XADD MAXLEN 100, XREADGROUP, XACK",
     .data = &kTopics,
     .operate = PublishAndConsume,
     .needs = "XREADGROUP",
     .key_per_connection = true},
    {.name = "xrange",
     .summary = "One stream of --keys entries of 32 B: XRANGE of 10 from any ID",
     .data = &kOneStream,
     .operate = ReadFromEntry,
     .only_reads = true},
};

}  // namespace

std::span<const Workload> StreamWorkloads() { return kStreamWorkloads; }

}  // namespace scoria::bench
