#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "server/config/cgroup.h"
#include "server/config/config_reader.h"
#include "server/config/live_config.h"
#include "server/config/settings.h"

namespace scoria {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Arguments = std::vector<std::string_view>;

Config FromText(std::string_view text) {
  Config config;
  EXPECT_EQ(ApplyConfigText(text, "my.conf", config).message(), "");
  return config;
}

std::string TextError(std::string_view text) {
  Config config;
  return std::string(ApplyConfigText(text, "my.conf", config).message());
}

Config FromArguments(const Arguments& arguments) {
  const Result<Config> config = ReadConfig(arguments);
  EXPECT_EQ(config.status().message(), "");
  return config.ok() ? *config : Config();
}

std::string ArgumentError(const Arguments& arguments) { return std::string(ReadConfig(arguments).status().message()); }

class ConfigFilesTest : public testing::Test {
 protected:
  ~ConfigFilesTest() override { fs::remove_all(folder_); }

  std::string folder() const { return folder_; }
  std::string Write(const std::string& name, std::string_view contents) {
    const fs::path path = folder_ / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path) << contents;
    return path;
  }

 private:
  fs::path folder_ = fs::path(testing::TempDir()) / ("scoria-config-" + std::to_string(::getpid()));
};

TEST(ConfigTextTest, ReadsAFileHoweverItWasSaved) {
  for (const char* text : {
           "# It's a comment\nport 7000\nrequirepass \"a b\"\n",
           "# It's a comment\r\nport 7000\r\nrequirepass \"a b\"\r\n",
           "# It's a comment\rport 7000\rrequirepass \"a b\"\r",
           "\xef\xbb\xbfport 7000\nrequirepass 'a b'",
           "\n  PORT\t1 \n\n\t# Indented\nPort '7000'\nRequirePass \"a\\x20b\"\n\n",
       }) {
    const Config config = FromText(text);
    EXPECT_EQ(config.port, 7000) << text;
    EXPECT_EQ(config.requirepass, "a b") << text;
  }
}

TEST(ConfigTextTest, KnowsMemoryUnits) {
  EXPECT_EQ(FromText("cache-size 5").cache_bytes, 5U);
  EXPECT_EQ(FromText("cache-size 5k").cache_bytes, 5'000U);
  EXPECT_EQ(FromText("cache-size 5KB").cache_bytes, 5U << 10);
  EXPECT_EQ(FromText("maxmemory 100m").maxmemory_bytes, 100'000'000U);
  EXPECT_EQ(FromText("maxmemory 8Gb").maxmemory_bytes, size_t{8} << 30);
  for (const std::string value : {"1.5gb", "-1", "gb", "1tb", "\"\"", "17179869185gb", "99999999999999999999"}) {
    EXPECT_EQ(TextError("maxmemory " + value), "my.conf, line 1: maxmemory: argument must be a memory value") << value;
  }
}

TEST(ConfigTextTest, ZeroAsksForTheDefault) {
  const Config config = FromText("maxmemory 64mb\nmaxmemory 0\nio-threads 100\nio-threads 0");
  EXPECT_EQ(config.maxmemory_bytes, DefaultMaxMemory());
  EXPECT_EQ(config.io_threads, DefaultIoThreads());
}

TEST(ConfigTextTest, ErrorsNameTheLine) {
  EXPECT_EQ(TextError("# x\r\n\r\nprot 1"), "my.conf, line 3: unknown setting 'prot'");
  EXPECT_EQ(TextError("port 65536"), "my.conf, line 1: port: argument must be between 0 and 65535 inclusive");
  EXPECT_EQ(TextError("port"), "my.conf, line 1: port needs a value");
  EXPECT_EQ(TextError("bind ::1 # local"), "my.conf, line 1: a comment needs a line of its own");
  EXPECT_THAT(TextError("unixsocketperm 778"), HasSubstr("octal"));
  EXPECT_THAT(TextError(std::string("\xff\xfep\0o\0", 6)), HasSubstr("not UTF-8"));
}

TEST(ConfigTextTest, RefusesWhatItWillNotDoWithTheReason) {
  EXPECT_THAT(TextError("maxmemory 63mb"), HasSubstr("at least 64mb"));
  EXPECT_THAT(TextError("maxmemory-policy allkeys-lru"), HasSubstr("never evicted"));
  EXPECT_THAT(TextError("appendonly no"), HasSubstr("journal"));
  EXPECT_THAT(TextError("save 3600 1"), HasSubstr("no snapshots"));
  EXPECT_EQ(TextError("maxmemory-policy noeviction\nappendonly yes\nsave \"\""), "");
}

TEST(ConfigTextTest, ErrorsNeverShowAPassword) {
  for (const char* text : {"requirepass hunter2 x", "requirepass \"hunter2", "requirepas hunter2",
                           "requirepass=hunter2", "requirepass:hunter2 x", "hunter2"}) {
    EXPECT_THAT(TextError(text), StartsWith("my.conf, line 1: ")) << text;
    EXPECT_THAT(TextError(text), Not(HasSubstr("hunter2"))) << text;
  }
  EXPECT_EQ(ArgumentError({"--requirepas=hunter2"}), "argument 1: unknown setting 'requirepas'");
}

TEST(ConfigArgumentsTest, TakeEachValueAsItIs) {
  const Config config = FromArguments({"--bind", "*", "-::*", "--dir", "my \"data\"", "--port=0", "--requirepass",
                                       "--x", "--unixsocketperm", "770", "--appendfsync", "EverySec"});
  EXPECT_THAT(config.bind, ElementsAre("*", "-::*"));
  EXPECT_EQ(config.dir, "my \"data\"");
  EXPECT_EQ(config.port, 0);
  EXPECT_EQ(config.requirepass, "--x");
  EXPECT_EQ(config.unixsocketperm, 0770);
  EXPECT_EQ(config.appendfsync, SyncPolicy::kEverySecond);
  EXPECT_THAT(FromArguments({"--bind", "127.0.0.1 ::1"}).bind, ElementsAre("127.0.0.1", "::1"));
}

TEST(ConfigArgumentsTest, ErrorsNameTheArgument) {
  EXPECT_EQ(ArgumentError({"--port", "1", "--prot", "2"}), "argument 3: unknown setting 'prot'");
  EXPECT_EQ(ArgumentError({"--requirepass", "--port", "1"}), "argument 1: requirepass needs a value");
  EXPECT_EQ(ArgumentError({"-p", "1"}), "argument 1: expected --name value");
}

TEST(SettingsTest, EachReadsBackWhatItShows) {
  const Config defaults;
  for (const Setting& setting : AllSettings()) {
    Config config;
    EXPECT_EQ(setting.parse(setting.format(defaults), config).message(), "") << setting.name;
    EXPECT_EQ(setting.format(config), setting.format(defaults)) << setting.name;
  }
}

TEST_F(ConfigFilesTest, OptionsOverrideTheFile) {
  const std::string path = Write("my.conf", "port 1\ntimeout 2\n");
  const Config config = FromArguments({path, "--port", "3"});
  EXPECT_EQ(config.port, 3);
  EXPECT_EQ(config.timeout_seconds, 2);
  EXPECT_EQ(config.config_file, path);
}

TEST_F(ConfigFilesTest, UnreadableFileIsAnError) {
  const std::string missing = Write("my.conf", "") + ".missing";
  EXPECT_EQ(ArgumentError({missing}), "cannot read " + missing + ": No such file or directory");
  EXPECT_THAT(ArgumentError({folder()}), StartsWith("cannot read " + folder()));
}

TEST_F(ConfigFilesTest, FindsTheTightestCgroupV2Limit) {
  const std::string memberships = Write("cgroup", "0::/slice/service\n");
  Write("slice/service/memory.max", "max\n");
  EXPECT_EQ(CgroupMemoryLimit(memberships, folder()), std::nullopt);
  Write("slice/memory.max", "2000\n");
  Write("memory.max", "3000\n");
  EXPECT_EQ(CgroupMemoryLimit(memberships, folder()), 2000U);
}

TEST_F(ConfigFilesTest, FindsAContainersCgroupV1LimitAtTheRoot) {
  Write("memory/memory.limit_in_bytes", "5000\n");
  EXPECT_EQ(CgroupMemoryLimit(Write("cgroup", "5:cpu:/\n4:memory:/docker/abc\n0::/\n"), folder()), 5000U);
}

TEST(LiveConfigTest, FailedEditChangesNothing) {
  LiveConfig live(Config{.port = 1});
  const uint64_t version = live.version();
  EXPECT_FALSE(live.Update([](Config& config) {
                     config.port = 2;
                     return Status::Invalid("no");
                   })
                   .ok());
  EXPECT_EQ(live.Get()->port, 1);
  EXPECT_EQ(live.version(), version);
}

TEST(LiveConfigTest, RacingEditsAreAllKeptAndLeaveOldCopiesAlone) {
  LiveConfig live(Config{.port = 0});
  const std::shared_ptr<const Config> before = live.Get();
  const auto increment = [](Config& config) {
    ++config.port;
    return Status::Ok();
  };
  const auto edit_often = [&] {
    for (int i = 0; i < 1000; ++i) EXPECT_TRUE(live.Update(increment).ok());
  };
  std::thread other(edit_often);
  edit_often();
  other.join();
  EXPECT_EQ(live.Get()->port, 2000);
  EXPECT_EQ(live.version(), 2001U);
  EXPECT_EQ(before->port, 0);
}

}  // namespace
}  // namespace scoria
