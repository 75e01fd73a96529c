#include <string>

#include "tools/bench/workload_tables.h"

namespace scoria::bench {
namespace {

// Timelines

constexpr uint32_t kTimelinePosts = 200;
constexpr uint32_t kPostBytes = 20;
constexpr std::string_view kTimelinePrefix = "timeline:";

void LoadTimeline(uint32_t key, Random& random, CommandQueue& queue) {
  const Key timeline = {kTimelinePrefix, key};
  queue.Command("DEL", 1).Add(timeline);
  queue.Command("ZADD", 1 + 2 * kTimelinePosts).Add(timeline);
  for (uint32_t post = 0; post < kTimelinePosts; ++post) {
    queue.AddNumber(NextTimestamp()).AddRandomText(random, kPostBytes);
  }
}

void ReadWholeTimeline(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("ZRANGE", 3).Add(Key{kTimelinePrefix, key}).Add("0").Add("-1").ExpectAtLeast(kTimelinePosts);
}

void UseTimeline(uint32_t key, Random& random, CommandQueue& queue) {
  const Key timeline = {kTimelinePrefix, key};
  queue.Command("ZADD", 3).Add(timeline).AddNumber(NextTimestamp()).AddRandomText(random, kPostBytes);
  queue.Command("ZREMRANGEBYRANK", 3).Add(timeline).Add("0").AddNumber(-int64_t{kTimelinePosts} - 1);
  queue.Command("ZREVRANGE", 3).Add(timeline).Add("0").Add("9").ExpectAtLeast(10);
}

constexpr Dataset kTimelines = {.name = "timelines",
                                .default_key_count = 5'000,
                                .value_bytes_per_key = kTimelinePosts * kPostBytes,
                                .load = EachKey<LoadTimeline>,
                                .read_whole = EachKey<ReadWholeTimeline>};

// A leaderboard, on which each member starts with its own number as its score

constexpr std::string_view kBoard = "board";

void AddPlayers(KeyRange players, Random& /*random*/, CommandQueue& queue) {
  queue.Command("ZADD", 1 + 2 * players.size()).Add(kBoard);
  for (uint32_t player = players.first; player < players.end; ++player) queue.AddNumber(player).Add(Member(player));
}

// By member and by score, as a server may keep an index for each.
void ReadPlayers(KeyRange players, Random& /*random*/, CommandQueue& queue) {
  CommandOnMembers("ZMSCORE", kBoard, players, queue);
  queue.Command("ZRANGEBYSCORE", 3).Add(kBoard).AddNumber(players.first).AddNumber(players.end - 1);
}

void AddPoints(uint32_t player, Random& random, CommandQueue& queue) {
  queue.Command("ZINCRBY", 3).Add(kBoard).AddNumber(1 + random.Below(1000)).Add(Member(player));
}

void ReadRank(uint32_t player, Random& /*random*/, CommandQueue& queue) {
  queue.Command("ZRANK", 2).Add(kBoard).Add(Member(player)).ExpectAtLeast(0);
}

void ReadRankFromTop(uint32_t player, Random& /*random*/, CommandQueue& queue) {
  queue.Command("ZREVRANK", 2).Add(kBoard).Add(Member(player)).ExpectAtLeast(0);
}

void ReadPage(uint32_t offset, Random& /*random*/, CommandQueue& queue) {
  queue.Command("ZRANGE", 3).Add(kBoard).AddNumber(offset).AddNumber(int64_t{offset} + 9).ExpectAtLeast(1);
}

void CountPlayers(uint32_t score, Random& random, CommandQueue& queue) {
  queue.Command("ZCOUNT", 3).Add(kBoard).AddNumber(random.Below(score + 1)).AddNumber(score).ExpectAtLeast(1);
}

constexpr Dataset kLeaderboard = {.name = "board",
                                  .default_key_count = 300'000,
                                  .value_bytes_per_key = kMemberBytes + sizeof(double),
                                  .collection = kBoard,
                                  .load = AddPlayers,
                                  .read_whole = ReadPlayers};

// Pairs of daily boards, which share half of their players

constexpr uint32_t kDailyPlayers = 100;
constexpr std::string_view kDayPrefix = "day:";

void LoadDays(uint32_t key, Random& random, CommandQueue& queue) {
  for (const uint32_t day : {0, 1}) {
    const Key board = {kDayPrefix, key, day};
    queue.Command("DEL", 1).Add(board);
    queue.Command("ZADD", 1 + 2 * kDailyPlayers).Add(board);
    for (uint32_t player = 0; player < kDailyPlayers; ++player) {
      queue.AddNumber(random.Below(UINT32_MAX)).Add(Member(day * kDailyPlayers / 2 + player, key));
    }
  }
}

void SumDays(uint32_t key, Random& /*random*/, CommandQueue& queue) {
  queue.Command("ZUNIONSTORE", 7)
      .Add(Key{"week:", key})
      .Add("2")
      .Add(Key{kDayPrefix, key, 0})
      .Add(Key{kDayPrefix, key, 1});
  queue.Add("WEIGHTS").Add("1").Add("2").ExpectAtLeast(kDailyPlayers * 3 / 2);
}

constexpr Dataset kDailyBoards = {.name = "days",
                                  .default_key_count = 2'000,
                                  .value_bytes_per_key = 2 * kDailyPlayers * 2 * sizeof(double),
                                  .load = EachKey<LoadDays>,
                                  .read_whole = EachKey<SumDays>};

// A queue

constexpr std::string_view kJobs = "jobs";

void AddJobs(KeyRange jobs, Random& /*random*/, CommandQueue& queue) {
  queue.Command("ZADD", 1 + 2 * jobs.size()).Add(kJobs);
  for (uint32_t job = jobs.first; job < jobs.end; ++job) {
    const int64_t now = NextTimestamp();
    queue.AddNumber(now).AddNumber(now);
  }
  queue.ExpectAtLeast(jobs.size());
}

void ReadAllJobs(KeyRange jobs, Random& /*random*/, CommandQueue& queue) {
  if (jobs.first == 0) queue.Command("ZRANGE", 3).Add(kJobs).Add("0").Add("-1").ExpectAtLeast(jobs.total);
}

void AddAndTakeJob(uint32_t /*job*/, Random& random, CommandQueue& queue) {
  AddJobs({.first = 0, .end = 1}, random, queue);
  queue.Command("ZPOPMIN", 1).Add(kJobs).ExpectAtLeast(2);
}

constexpr Dataset kJobQueue = {.name = "jobs",
                               .default_key_count = 10'000,
                               .value_bytes_per_key = 2 * sizeof(double),
                               .collection = kJobs,
                               .load = AddJobs,
                               .read_whole = ReadAllJobs};

// Places

constexpr std::string_view kPlaces = "places";

// In a square of one degree, where the default number of places puts about ten within 500 m of each.
void AddPlaces(KeyRange places, Random& random, CommandQueue& queue) {
  queue.Command("GEOADD", 1 + 3 * places.size()).Add(kPlaces);
  for (uint32_t place = places.first; place < places.end; ++place) {
    queue.Add(std::to_string(13 + random.Fraction()));
    queue.Add(std::to_string(52 + random.Fraction())).Add(Member(place));
  }
}

void SearchAround(uint32_t place, Random& /*random*/, CommandQueue& queue) {
  queue.Command("GEOSEARCH", 9).Add(kPlaces).Add("FROMMEMBER").Add(Member(place));
  queue.Add("BYRADIUS").Add("500").Add("m").Add("ASC").Add("COUNT").Add("10").ExpectAtLeast(1);
}

void ReadPlaces(KeyRange places, Random& /*random*/, CommandQueue& queue) {
  CommandOnMembers("GEOPOS", kPlaces, places, queue);
  if (places.first == 0) queue.Command("ZRANGE", 3).Add(kPlaces).Add("0").Add("-1").ExpectAtLeast(places.total);
}

constexpr Dataset kCity = {.name = "places",
                           .default_key_count = 100'000,
                           .value_bytes_per_key = kMemberBytes + sizeof(double),
                           .collection = kPlaces,
                           .load = AddPlaces,
                           .read_whole = ReadPlaces};

constexpr Workload kSortedSetWorkloads[] = {
    {.name = "timeline",
     .summary = "Sorted sets capped at 200: ZADD, ZREMRANGEBYRANK, ZREVRANGE of 10",
     .data = &kTimelines,
     .operate = UseTimeline},
    {.name = "zincrby",
     .summary = "One sorted set of --keys members: ZINCRBY",
     .data = &kLeaderboard,
     .operate = AddPoints},
    {.name = "zrank", .summary = "The same set: ZRANK", .data = &kLeaderboard, .operate = ReadRank, .only_reads = true},
    {.name = "zrevrank",
     .summary = "The same set: ZREVRANK",
     .data = &kLeaderboard,
     .operate = ReadRankFromTop,
     .only_reads = true},
    {.name = "zrange",
     .summary = "The same set: ZRANGE of 10 at any offset",
     .data = &kLeaderboard,
     .operate = ReadPage,
     .only_reads = true},
    {.name = "zcount",
     .summary = "The same set: ZCOUNT between any two scores",
     .data = &kLeaderboard,
     .operate = CountPlayers,
     .only_reads = true},
    {.name = "zunion",
     .summary = "Pairs of sorted sets of 100: ZUNIONSTORE with weights",
     .data = &kDailyBoards,
     .operate = SumDays},
    {.name = "queue",
     .summary = "One sorted set of --keys waiting jobs: ZADD, ZPOPMIN",
     .data = &kJobQueue,
     .operate = AddAndTakeJob},
    {.name = "geo",
     .summary = "One set of --keys places: GEOSEARCH for the nearest 10 within 500 m",
     .data = &kCity,
     .operate = SearchAround,
     .only_reads = true,
     .needs = "GEOSEARCH"},
};

}  // namespace

std::span<const Workload> SortedSetWorkloads() { return kSortedSetWorkloads; }

}  // namespace scoria::bench
