#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/base/status.h"
#include "server/config/config.h"

namespace scoria {

// One setting, as text. The configuration file, the command line, --help and CONFIG all read this entry.
struct Setting {
  std::string_view name;
  // An error says what is wrong with the value, and never repeats it.
  Status (*parse)(std::string_view value, Config& config) = nullptr;
  std::string (*format)(const Config& config) = nullptr;
  bool is_mutable = false;
  // It takes several words, which `parse` gets joined by spaces.
  bool is_list = false;
  std::string_view summary;
};

std::span<const Setting> AllSettings();
// Takes the name in any letter case. Null if there is no such setting.
const Setting* FindSetting(std::string_view name);

}  // namespace scoria
