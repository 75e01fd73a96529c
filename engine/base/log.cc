#include "engine/base/log.h"

#include <absl/strings/escaping.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>

namespace scoria {
namespace {

std::atomic<LogLevel> lowest_level{LogLevel::kNotice};

}  // namespace

Status OpenLogFile(const std::string& path) {
  try {
    auto file = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path);
    spdlog::set_default_logger(std::make_shared<spdlog::logger>("", std::move(file)));
  } catch (const spdlog::spdlog_ex& error) {
    return {Error::kIo, error.what()};
  }
  return Status::Ok();
}

void SetLogLevel(LogLevel level) { lowest_level = level; }

bool IsLogged(LogLevel level) { return level >= lowest_level; }

void Log(LogLevel level, std::string_view message) {
  if (!IsLogged(level)) return;
  std::string line;
  for (const char& byte : message) {
    if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7f') {
      line += absl::CHexEscape({&byte, 1});
    } else {
      line += byte;
    }
  }
  spdlog::logger* logger = spdlog::default_logger_raw();
  logger->log(level == LogLevel::kWarning ? spdlog::level::warn : spdlog::level::info, spdlog::string_view_t(line));
  logger->flush();
}

}  // namespace scoria
