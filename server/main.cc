#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/log.h"
#include "server/config/config_reader.h"
#include "server/config/live_config.h"
#include "server/config/settings.h"
#include "server/net/server.h"

namespace scoria {
namespace {

constexpr std::string_view kUsage = R"(Usage: scoria-server [FILE] [--name value]...
       scoria-server --help | --version

Serves the Redis protocol from a data directory that may be far larger than RAM.
FILE has a setting on each line, as in redis.conf. Options override it.
A user is defined by a line or option "user NAME RULE...", which may be repeated.

Example: scoria-server --port 6380 --dir /var/lib/scoria --maxmemory 2gb

Settings, with their defaults here:
)";

void PrintHelp() {
  fmt::print("{}", kUsage);
  const Config defaults;
  for (const Setting& setting : AllSettings()) {
    const std::string value = setting.format(defaults);
    fmt::print("  --{:<22} {}{}\n", setting.name, setting.summary, value.empty() ? "" : " [" + value + "]");
  }
}

int ReportFailure(const Status& status) {
  fmt::print(stderr, "scoria-server: {}\n", status.message());
  return EXIT_FAILURE;
}

int Serve(const Config& config) {
  SetLogLevel(config.loglevel);
  if (!config.logfile.empty()) {
    if (const Status opened = OpenLogFile(config.logfile); !opened.ok()) return ReportFailure(opened);
  }
  LiveConfig live_config(config);
  const Status served = RunServer(live_config);
  if (served.ok()) return EXIT_SUCCESS;
  if (!config.logfile.empty()) Log(LogLevel::kWarning, served.message());
  return ReportFailure(served);
}

int Main(const std::vector<std::string_view>& arguments) {
  for (const std::string_view argument : arguments) {
    // Among other arguments, a word with one dash may be a value.
    const bool is_alone = arguments.size() == 1;
    if (argument == "--help" || (is_alone && argument == "-h")) {
      PrintHelp();
      return EXIT_SUCCESS;
    }
    if (argument == "--version" || (is_alone && argument == "-v")) {
      fmt::print("scoria-server {}\n", SCORIA_VERSION);
      return EXIT_SUCCESS;
    }
  }
  const Result<Config> config = ReadConfig(arguments);
  return config.ok() ? Serve(*config) : ReportFailure(config.status());
}

}  // namespace
}  // namespace scoria

int main(int argc, char** argv) { return scoria::Main({argv + 1, argv + argc}); }
