#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tools/bench/files.h"
#include "tools/bench/key_chooser.h"

namespace scoria::bench {

enum class Suite { kHot, kCold, kScale, kChurn };

// A list left empty, or a number left negative or 0, takes the suite's default.
struct CompareOptions {
  Suite suite = Suite::kHot;
  std::vector<std::string> workloads;
  std::vector<std::string> servers;
  std::vector<bool> fsync_modes;
  std::vector<size_t> depths;
  size_t connections = 50;
  Distribution distribution = Distribution::kZipf;
  uint32_t key_count = 0;
  uint64_t churn_rounds = 5'000'000;
  uint64_t seed = 1;

  size_t rounds = 3;
  double seconds = 0;
  double warm_up_seconds = -1;

  uint64_t ram_bytes = 256 * kMegabyte;
  uint64_t scoria_maxmemory_bytes = 0;
  std::filesystem::path work_directory;  // Keeps the data of the cold and scale suites for later runs.

  // By the server's name.
  std::map<std::string, std::string> programs;
  std::map<std::string, std::vector<std::string>> extra_settings;  // Each is NAME=VALUE.
};

// Runs the same cases on each server. Prints progress to stderr and a Markdown table to stdout; after a failure, the
// table has the cases that were finished.
void Compare(CompareOptions options);

}  // namespace scoria::bench
