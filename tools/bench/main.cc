#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include "tools/bench/compare.h"
#include "tools/bench/failure.h"
#include "tools/bench/products.h"
#include "tools/bench/run.h"
#include "tools/bench/workloads.h"

namespace scoria::bench {
namespace {

constexpr double kLongestSeconds = 1e6;

CLI::Validator Positive() { return CLI::Range(uint32_t{1}, UINT32_MAX).description(""); }

CLI::Validator IsWorkload() {
  std::vector<std::string> names;
  for (const Workload& workload : AllWorkloads()) names.emplace_back(workload.name);
  return CLI::IsMember(names);
}

std::string WorkloadList() {
  std::string list = "Workloads:";
  for (const Workload& workload : AllWorkloads()) list += fmt::format("\n  {:<13}{}", workload.name, workload.summary);
  return list;
}

template <typename Options>
void AddMeasuringOptions(CLI::App& command, Options& options, size_t& connections) {
  command.add_option("-c,--connections", connections, "Connections")->check(Positive())->capture_default_str();
  command
      .add_option_function<std::string>(
          "--distribution",
          [&](const std::string& name) {
            options.distribution = name == "zipf" ? Distribution::kZipf : Distribution::kUniform;
          },
          "How keys are picked (default: zipf)")
      ->check(CLI::IsMember({"zipf", "uniform"}));
  command.add_option("--seed", options.seed, "Seed for keys and values")->capture_default_str();
  command.add_option("--seconds", options.seconds, "Length of a measurement")
      ->check(CLI::Range(0.01, kLongestSeconds).description(""));
  command.add_option("--warm-up", options.warm_up_seconds, "Seconds of load before measuring")
      ->check(CLI::Range(0.0, kLongestSeconds).description(""));
}

void AddTargetOptions(CLI::App& command, RunOptions& options) {
  command.add_option("workloads", options.workloads, "Workloads")->required()->delimiter(',')->check(IsWorkload());
  command.add_option("--host", options.endpoint.host, "The server's host")->capture_default_str();
  command.add_option("-p,--port", options.endpoint.port, "The server's port")->capture_default_str();
  command.add_option("--socket", options.endpoint.unix_socket, "A Unix socket, instead of the host and port");
  command.add_option("--password", options.endpoint.password, "The server's password");
  command.add_option("--keys", options.key_count, "Number of keys (default: the workload's own)")->check(Positive());
}

void AddLoadCommand(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand("load", "Write workloads' data to a running server");
  AddTargetOptions(command, options);
  command.callback([&] { LoadWorkloads(options); });
}

void AddRunCommand(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand("run", "Load and measure workloads on a running server");
  AddTargetOptions(command, options);
  AddMeasuringOptions(command, options, options.traffic.connections);
  command.get_option("--seconds")->capture_default_str();
  command.get_option("--warm-up")->capture_default_str();
  command.add_option("-d,--depth", options.traffic.depth, "Pipeline depth")->check(Positive())->capture_default_str();
  command.add_flag("--no-load", options.skip_load, "Use data that is already loaded");
  command.add_option("--pid", options.server_pid, "Read this process's CPU time instead of INFO's")->check(Positive());
  command.add_flag("--json", options.json, "Print a line of JSON for each workload");
  command.callback([&] { RunWorkloads(options); });
}

void AddCompareCommand(CLI::App& app, CompareOptions& options) {
  CLI::App& command = *app.add_subcommand("compare", "Start Scoria and its peers, and measure them side by side");
  command.footer(
      "Suites:\n"
      "  hot    The data fits in RAM. set, get, session, feed and ping on every server; fsync on; 2 s of warm-up;\n"
      "         rounds of 5 s.\n"
      "  cold   The data is ten times --ram. session and feed on Scoria and Kvrocks; fsync both; 20 s of warm-up;\n"
      "         rounds of 10 s. Needs the right to create memory cgroups.\n"
      "  scale  Reads of one collection of --keys elements (10 million) and of one a hundredth that size: cached,\n"
      "         at depth 16, and cold, one command at a time with Scoria's cache off (the page cache stays on). "
      "zrank,\n"
      "         zrange, zcount, lindex, srandmember and xrange on Scoria; uniform keys; rounds of 3 s.\n"
      "  churn  The first and last tenth of --churn-rounds. queue, timeline and stream on Scoria; fsync on; depth 16.\n"
      "         It gives up on a tenth after --seconds (180).");
  static const std::map<std::string, Suite> suites = {
      {"hot", Suite::kHot}, {"cold", Suite::kCold}, {"scale", Suite::kScale}, {"churn", Suite::kChurn}};
  command
      .add_option_function<std::string>(
          "suite",
          [&](const std::string& name) {
            options.suite = suites.at(name);
            if (options.suite == Suite::kScale && command.count("--distribution") == 0) {
              options.distribution = Distribution::kUniform;
            }
          },
          "Suite (default: hot)")
      ->check(CLI::IsMember(suites));
  const auto add_list = [&](const std::string& name, auto& values, const std::string& help) {
    return command.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  add_list("--workloads", options.workloads, "Workloads, with commas between")->check(IsWorkload());
  add_list("--servers", options.servers, "Any of scoria,kvrocks,redis; ratios are the first one's");
  add_list("--depths", options.depths, "Pipeline depths (default: 1,16)")->check(Positive());
  command
      .add_option_function<std::string>(
          "--fsync",
          [&](const std::string& mode) {
            if (mode != "off") options.fsync_modes.push_back(true);
            if (mode != "on") options.fsync_modes.push_back(false);
          },
          "Whether every server syncs before it acknowledges a write")
      ->check(CLI::IsMember({"on", "off", "both"}));
  AddMeasuringOptions(command, options, options.connections);
  command.add_option("--rounds", options.rounds, "Measurements of each case")->check(Positive())->capture_default_str();
  command.add_option("--keys", options.key_count, "Number of keys, instead of the suite's")->check(Positive());
  command.add_option("--churn-rounds", options.churn_rounds, "Churn: times that a workload's commands are repeated")
      ->check(CLI::Range(uint32_t{10}, UINT32_MAX).description(""))
      ->capture_default_str();
  command.add_option("--ram", options.ram_bytes, "Cold: each server's RAM and page cache (default: 256mb)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::Range(32 * kMegabyte, kMegabyte * kMegabyte).description(""));
  command
      .add_option("--maxmemory", options.scoria_maxmemory_bytes,
                  "Scoria's (default: 2gb; cold 85% of --ram; scale 4gb)")
      ->transform(CLI::AsSizeValue(false).description(""));
  command.add_option("--work-dir", options.work_directory, "Where data goes; cold and scale reuse it");
  for (const Product& product : AllProducts()) {
    const std::string name(product.name);
    command.add_option("--" + name, options.programs[name], fmt::format("{}'s program", product.title))->take_last();
    command
        .add_option(fmt::format("--{}-setting", name), options.extra_settings[name],
                    fmt::format("NAME=VALUE for {}; may be repeated", product.title))
        ->allow_extra_args(false);
  }
  command.callback([&] { Compare(options); });
}

int Main(int argc, char** argv) {
  CLI::App app("Benchmarks servers that speak the Redis protocol.", "scoria-bench");
  app.footer(WorkloadList());
  app.require_subcommand(1);
  RunOptions run_options;
  CompareOptions compare_options;
  AddLoadCommand(app, run_options);
  AddRunCommand(app, run_options);
  AddCompareCommand(app, compare_options);

  CatchInterrupts();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::exception& error) {
    fmt::print(stderr, "scoria-bench: {}\n", error.what());
    return 1;
  }
  return 0;
}

}  // namespace
}  // namespace scoria::bench

int main(int argc, char** argv) { return scoria::bench::Main(argc, argv); }
