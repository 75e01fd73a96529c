#include "server/config/monitoring_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/types/numbers.h"
#include "server/config/setting_values.h"
#include "server/resp/split_words.h"

namespace scoria {
namespace {

// In the order of Config::output_limits, and then another name for the second.
constexpr std::string_view kClientClasses[] = {"normal", "slave", "pubsub", "replica"};
constexpr size_t kMaxPercentiles = 32;

}  // namespace

Status SetOutputLimits(std::string_view value, Config& config) {
  const std::optional<std::vector<std::string>> words = SplitWords(value);
  if (!words || words->size() % 4 != 0)
    return Status::Invalid("Wrong number of arguments in buffer limit configuration.");
  for (auto word = words->begin(); word != words->end(); word += 4) {
    const Result<size_t> index = ParseChoice(word[0], kClientClasses);
    if (!index.ok()) return Status::Invalid("Invalid client class specified in buffer limit configuration.");
    const Result<size_t> hard = ParseMemorySize(word[1]);
    const Result<size_t> soft = ParseMemorySize(word[2]);
    const Result<int64_t> seconds = ParseIntegerValue(word[3], 0, INT32_MAX);
    if (!hard.ok() || !soft.ok() || !seconds.ok())
      return Status::Invalid("Error in hard, soft or soft_seconds setting in buffer limit configuration.");
    config.output_limits[*index < config.output_limits.size() ? *index : 1] = {*hard, *soft, *seconds};
  }
  return Status::Ok();
}

std::string ShowOutputLimits(const Config& config) {
  std::string text;
  for (size_t index = 0; index < config.output_limits.size(); ++index) {
    const auto& [hard, soft, seconds] = config.output_limits[index];
    text += fmt::format("{}{} {} {} {}", index == 0 ? "" : " ", kClientClasses[index], hard, soft, seconds);
  }
  return text;
}

Status SetPercentiles(std::string_view value, Config& config) {
  const std::optional<std::vector<std::string>> words = SplitWords(value);
  const auto is_number = [](const std::string& word) { return ParseDouble(word).has_value(); };
  if (!words || words->size() > kMaxPercentiles || !std::all_of(words->begin(), words->end(), is_number))
    return Status::Invalid("Invalid latency-tracking-info-percentiles parameters");
  config.latency_percentiles.clear();
  for (const std::string& word : *words) {
    const double percentile = config.latency_percentiles.emplace_back(ParseDouble(word).value_or(0));
    if (percentile < 0 || percentile > 100)
      return Status::Invalid("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
  }
  return Status::Ok();
}

std::string ShowPercentiles(const Config& config) {
  std::string text;
  for (const double percentile : config.latency_percentiles)
    text += fmt::format("{}{}", text.empty() ? "" : " ", percentile);
  return text;
}

}  // namespace scoria
