#include <gmock/gmock.h>

#include "tests/commands/command_test.h"

namespace scoria {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class StatisticsTest : public CommandTest {
 protected:
  // Empty if INFO has no such field.
  std::string Field(const std::string& name) {
    const std::string info = Strings("INFO all").at(0);
    const size_t line = info.find("\n" + name + ":");
    if (line == std::string::npos) return "";
    const size_t start = line + name.size() + 2;
    return info.substr(start, info.find('\r', start) - start);
  }

  // Calls, rejected calls and failed calls.
  std::string Counts(const std::string& command) {
    const std::string line = Field("cmdstat_" + command);
    return line.empty() ? "" : line.substr(0, line.find(',')) + line.substr(line.find(",rejected"));
  }

  // The words of the request as the slow log has them.
  std::string Logged(const std::string& request) {
    Cli("CONFIG SET slowlog-log-slower-than 0");
    Cli(request);
    const std::vector<std::string> entry = Strings("SLOWLOG GET 1");
    std::string words;
    for (size_t next = 3; next + 2 < entry.size(); ++next) words += (next == 3 ? "" : " ") + entry[next];
    return words;
  }
};

TEST_F(StatisticsTest, TellsCallsFailuresAndRejectionsApart) {
  for (const char* line : {"SET k v", "GET k", "GET", "LPUSH k v", "NOSUCH", "CLIENT ID"}) Cli(line);
  EXPECT_EQ(Counts("get"), "calls=1,rejected_calls=1,failed_calls=0");
  EXPECT_EQ(Counts("lpush"), "calls=1,rejected_calls=0,failed_calls=1");
  EXPECT_EQ(Counts("client|id"), "calls=1,rejected_calls=0,failed_calls=0");
  EXPECT_EQ(Field("errorstat_ERR"), "count=2");
  EXPECT_EQ(Field("errorstat_WRONGTYPE"), "count=1");
  EXPECT_EQ(Field("total_error_replies"), "3");
}

TEST_F(StatisticsTest, QueuedCommandsCountOnceHoweverManyAttemptsExecTakes) {
  Cli("MULTI");
  for (int count = 0; count < 100; ++count) Cli("INCR n");
  // KEYS ends the first attempt.
  for (const char* line : {"LPUSH n v", "GET n", "KEYS *", "CLIENT SETNAME a"}) Cli(line);
  EXPECT_THAT(Strings("EXEC"), Contains("100"));
  EXPECT_EQ(Counts("incr"), "calls=100,rejected_calls=0,failed_calls=0");
  EXPECT_EQ(Counts("lpush"), "calls=1,rejected_calls=0,failed_calls=1");
  EXPECT_EQ(Counts("client|setname"), "calls=1,rejected_calls=0,failed_calls=0");
  EXPECT_EQ(Counts("exec"), "calls=1,rejected_calls=0,failed_calls=0");
  EXPECT_EQ(Field("errorstat_WRONGTYPE"), "count=1");
  EXPECT_EQ(Field("keyspace_hits"), "1");

  for (const char* line : {"MULTI", "DECR n", "DISCARD"}) Cli(line);
  EXPECT_EQ(Counts("decr"), "");
}

TEST_F(StatisticsTest, CountsLookupsChangesAndExpiry) {
  for (const char* line : {"MSET a 1 b 2", "MGET a b c", "DEL c", "HSET h f 1 g 2", "HPEXPIRE h 5 FIELDS 1 f"})
    Cli(line);
  EXPECT_EQ(Field("keyspace_hits"), "2");
  EXPECT_EQ(Field("keyspace_misses"), "1");
  EXPECT_EQ(Field("rdb_changes_since_last_save"), "3");
  AdvanceMs(10);
  EXPECT_EQ(Cli("HLEN h"), "(integer) 1");
  EXPECT_EQ(Field("expired_subkeys"), "1");
  Cli("WATCH a b");
  EXPECT_EQ(Field("total_watched_keys"), "2");
  Cli("FLUSHALL");
  EXPECT_EQ(Field("rdb_changes_since_last_save"), "5");
}

TEST_F(StatisticsTest, ResetStatStartsAgainFromZero) {
  for (const char* line : {"GET k", "GET k", "SET k v", "NOSUCH"}) Cli(line);
  EXPECT_EQ(Cli("CONFIG RESETSTAT"), "OK");
  Cli("GET k");
  EXPECT_EQ(Field("total_commands_processed"), "2");
  EXPECT_EQ(Counts("get"), "calls=1,rejected_calls=0,failed_calls=0");
  EXPECT_EQ(Counts("set"), "");
  EXPECT_EQ(Field("errorstat_ERR"), "");
  EXPECT_EQ(Field("keyspace_misses"), "0");
}

TEST_F(StatisticsTest, HistogramsHoldEveryCall) {
  for (int count = 0; count < 7; ++count) Cli("PING");
  Cli("CLIENT ID");
  const std::string histogram = Cli("LATENCY HISTOGRAM PING ping nosuch");
  EXPECT_THAT(histogram, StartsWith(R"(["ping", ["calls", (integer) 7, "histogram_usec", [)"));
  EXPECT_THAT(histogram, EndsWith(", (integer) 7]]]"));
  EXPECT_EQ(Strings("LATENCY HISTOGRAM client").at(0), "client|id");
  EXPECT_EQ(Cli("CONFIG SET latency-tracking-info-percentiles '0 99.5'"), "OK");
  EXPECT_THAT(Field("latency_percentiles_usec_ping"), testing::MatchesRegex("p0=[0-9.]+,p99.5=[0-9.]+"));
  EXPECT_EQ(Cli("CONFIG SET latency-tracking no"), "OK");
  EXPECT_EQ(Field("latency_percentiles_usec_ping"), "");
  EXPECT_EQ(Cli("LATENCY HISTOGRAM"), "[]");
}

TEST_F(StatisticsTest, TheSlowLogKeepsTheLatestEntries) {
  EXPECT_EQ(Cli("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 2"), "OK");
  for (const char* line : {"ECHO a", "MULTI", "ECHO b", "KEYS *", "EXEC"}) Cli(line);
  EXPECT_THAT(Cli("SLOWLOG GET -1"), testing::MatchesRegex(R"(.*\["KEYS", "\*"\].*\["ECHO", "b"\], "", ""\]\])"));
  EXPECT_EQ(Cli("SLOWLOG LEN"), "(integer) 2");
  EXPECT_EQ(Cli("CONFIG SET slowlog-log-slower-than -1"), "OK");
  EXPECT_EQ(Cli("SLOWLOG RESET"), "OK");
  EXPECT_EQ(Cli("SLOWLOG GET"), "[]");
}

TEST_F(StatisticsTest, TheSlowLogCutsLongRequestsShort) {
  EXPECT_EQ(Logged("ECHO " + std::string(130, 'x')), "ECHO " + std::string(128, 'x') + "... (2 more bytes)");
  std::string request = "DEL";
  for (int count = 0; count < 40; ++count) request += " k";
  EXPECT_EQ(Logged(request), request.substr(0, 63) + " ... (10 more arguments)");
}

TEST_F(StatisticsTest, PasswordsNeverReachTheSlowLog) {
  EXPECT_EQ(Logged("HELLO 2 AUTH me secret SETNAME n"), "HELLO 2 AUTH (redacted) (redacted) SETNAME n");
  EXPECT_EQ(Logged("CONFIG SET timeout 0 MasterAuth secret"), "CONFIG SET timeout 0 MasterAuth (redacted)");
  for (const char* line : {"AUTH secret", "AUTH me secret", "HELLO AUTH secret", "ACL SETUSER me >secret",
                           "CONFIG SET timeout requirepass secret", "CONFIG SET tls-key-file-pass secret",
                           "COMMAND GETKEYS MIGRATE h 1 k 0 0 AUTH secret", "ACL DRYRUN me AUTH secret",
                           "CONFIG SET requirepass secret"}) {
    EXPECT_THAT(Logged(line), testing::AllOf(HasSubstr("(redacted)"), Not(HasSubstr("secret")))) << line;
  }
}

TEST_F(StatisticsTest, ReportsOnMemoryAndLatencyInWords) {
  Cli("SET k v");
  EXPECT_THAT(Cli("MEMORY STATS"), HasSubstr(R"("keys.count", (integer) 1,)"));
  EXPECT_THAT(Cli("MEMORY DOCTOR"), HasSubstr("that maxmemory allows"));
  EXPECT_EQ(Cli("MEMORY PURGE"), "OK");
  EXPECT_THAT(Cli("MEMORY MALLOC-STATS"), HasSubstr(Field("mem_allocator") == "libc" ? "not supported" : "jemalloc"));
  EXPECT_THAT(Cli("LATENCY DOCTOR"), HasSubstr("disabled"));
  EXPECT_THAT(Cli("LOLWUT"), HasSubstr("Redis ver. 7.4"));
}

TEST_F(StatisticsTest, APausedReadFindsAnExpiredKeyAbsentAndLeavesIt) {
  std::string members = "SADD big";
  for (int member = 0; member < 1000; ++member) members += " m" + std::to_string(member);
  for (const std::string& line : {members, std::string("PEXPIRE big 5")}) Cli(line);
  EXPECT_EQ(Cli("CLIENT PAUSE 100000 WRITE"), "OK");
  AdvanceMs(10);
  EXPECT_EQ(Cli("SCARD big"), "(integer) 0");
  EXPECT_EQ(Cli("SMEMBERS big"), "[]");
  EXPECT_EQ(Field("expired_keys"), "0");
  EXPECT_EQ(Cli("CLIENT UNPAUSE"), "OK");
  EXPECT_EQ(Cli("SADD big one"), "(integer) 1");
  EXPECT_EQ(Field("expired_keys"), "1");
  Crash();
  EXPECT_EQ(Cli("SMEMBERS big"), R"(["one"])");
}

}  // namespace
}  // namespace scoria
