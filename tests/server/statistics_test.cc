#include "server/stats/statistics.h"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/file.h"
#include "server/config/config_reader.h"
#include "server/config/config_writer.h"
#include "server/config/live_config.h"
#include "tests/harness/files.h"

namespace scoria {
namespace {

TEST(DurationBucketTest, EachEndsWhereTheNextBegins) {
  for (size_t bucket = 0; bucket + 1 < kDurationBuckets; ++bucket) {
    EXPECT_EQ(DurationBucket(BucketEndNs(bucket) - 1), bucket);
    EXPECT_EQ(DurationBucket(BucketEndNs(bucket)), bucket + 1);
  }
  EXPECT_EQ(DurationBucket(INT64_MAX), kDurationBuckets - 1);
}

TEST(StatisticsTest, PercentilesAndRatesComeFromAllLoops) {
  constexpr std::string_view kName = "get";
  Statistics stats(2);
  stats.loop(0).CountCalls(kName, 99, DurationBucket(1000), 99'000);
  stats.loop(1).CountCalls(kName, 1, DurationBucket(1'000'000), 1'000'000);
  const CommandTotals totals = stats.Commands().at(kName);
  EXPECT_EQ(totals.PercentileNs(99), 1024);
  EXPECT_EQ(totals.PercentileNs(99.9), 1 << 20);
  for (const int loop : {0, 1}) stats.loop(loop).SampleRates(500);
  EXPECT_EQ(stats.Sum(&LoopCounters::commands_per_second), 200);
}

TEST(StatisticsTest, ErrorCodesAreFewAndPlain) {
  EXPECT_EQ(ErrorCodeOf("A:b,c=\x01 text"), "A_b_c__");
  EXPECT_EQ(ErrorCodeOf("nospace"), "ERR");
  Statistics stats(1);
  for (int code = 0; code < 200; ++code) stats.CountErrors(std::to_string(code));
  EXPECT_EQ(stats.Errors().size(), 129);
  EXPECT_EQ(stats.Errors().at("OTHER"), 72);
}

TEST(LatencySpikesTest, KeepsWhatReachesTheThreshold) {
  LatencySpikes spikes;
  spikes.set_threshold_ns(5'000'000);
  spikes.Add("command", 4'999'999);
  EXPECT_TRUE(spikes.All().empty());
  for (const int64_t ms : {9, 5}) spikes.Add("command", ms * 1'000'000);
  EXPECT_EQ(spikes.All().at("command").longest_ms, 9);
  EXPECT_TRUE(spikes.Forget("command"));
  EXPECT_FALSE(spikes.Forget("command"));
}

TEST(MonitorLineTest, QuotesRedactsAndCutsShort) {
  const auto line = [](const std::vector<std::string_view>& words) {
    const std::string whole = MonitorLine(words, 3, "lua");
    return whole.substr(whole.find('['));
  };
  EXPECT_EQ(line({"set", "a\r\n+\"\\", "\xff"}), R"([3 lua] "set" "a\r\n+\"\\" "\xff")"
                                                 "\r\n");
  EXPECT_EQ(line({"migrate", "k", "AUTH2", "u", "p", "KEYS"}),
            R"x([3 lua] "migrate" "k" "AUTH2" "(redacted)" "(redacted)" "KEYS")x"
            "\r\n");
  EXPECT_TRUE(line({"mset", std::string(1 << 20, 'x'), "v"}).ends_with("more bytes)\" \"... (1 more arguments)\"\r\n"));
}

TEST(ConfigRewriteTest, ChangesOnlyTheLinesThatDiffer) {
  const std::string text = "\xef\xbb\xbftimeout 1\r\n# It's mine.\r\n  MAXMEMORY 1gb\r\ntimeout 2\r\nio-threads 0";
  Config config;
  ASSERT_TRUE(ApplyConfigText(text, "file", config).ok());
  EXPECT_EQ(*RewriteConfigText(text, config), text);
  config.timeout_seconds = 3;
  config.bind = {"10.0.0.1", "::1"};
  config.latency_percentiles = {};
  EXPECT_EQ(*RewriteConfigText(text, config),
            "\xef\xbb\xbftimeout 3\r\n# It's mine.\r\n  MAXMEMORY 1gb\r\nio-threads 0\r\nbind 10.0.0.1 ::1\r\n"
            "latency-tracking-info-percentiles \"\"\r\n");
  EXPECT_FALSE(RewriteConfigText("no such thing", config).ok());
}

TEST(ConfigRewriteTest, AnyPasswordReadsBackTheSame) {
  Config config;
  config.requirepass = "\ndir /tmp #'";
  for (int byte = 0; byte < 256; ++byte) config.requirepass += static_cast<char>(byte);
  Config read;
  ASSERT_TRUE(ApplyConfigText(*RewriteConfigText("", config), "file", read).ok());
  EXPECT_EQ(read.requirepass, config.requirepass);
  EXPECT_EQ(read.dir, config.dir);
}

TEST(ConfigRewriteTest, KeepsTheModeAndALinkAndLeavesNoOtherFile) {
  const harness::TempDir folder;
  const std::string path = folder.Path("real.conf");
  harness::WriteFile(path, "# Mine.\n");
  Config config;
  config.config_file = folder.Path("link.conf");
  config.port = 1;
  ASSERT_EQ(::chmod(path.c_str(), 0640), 0);
  ASSERT_EQ(::symlink(path.c_str(), config.config_file.c_str()), 0);
  EXPECT_EQ(RewriteConfigFile(LiveConfig(config)).message(), "");
  EXPECT_EQ(harness::ReadFile(path), "# Mine.\nport 1\n");
  struct stat facts {};
  ASSERT_EQ(::stat(path.c_str(), &facts), 0);
  EXPECT_EQ(facts.st_mode & 0777, 0640);
  EXPECT_EQ(ListFolder(folder.Path(""))->size(), 2);
}

}  // namespace
}  // namespace scoria
