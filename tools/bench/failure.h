#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace scoria::bench {

// Any failure makes the figures worthless, so it ends the run. Unwinding stops the servers and removes scratch data.
template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

// Makes SIGINT, SIGTERM and SIGHUP fail the run at the next FailIfInterrupted, so that it cleans up after itself.
void CatchInterrupts();
void FailIfInterrupted();

}  // namespace scoria::bench
