#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "engine/base/status.h"

namespace scoria {

// When a write may be acknowledged. Each policy survives the death of the process.
enum class SyncPolicy {
  kAlways,       // After fsync.
  kEverySecond,  // After write(2); an fsync follows within a second.
  kNever,        // After write(2); an fsync follows when a segment is full or before a write-back.
};

int64_t SystemClockMs();

struct EngineOptions {
  std::string folder;
  int databases = 16;
  SyncPolicy sync = SyncPolicy::kAlways;
  // The cap on the whole process. The engine's budgets are shares of it.
  size_t memory_bytes = size_t{1} << 30;
  // A bound on the hot cache besides the cap, or 0 for none.
  size_t cache_bytes = 0;
  size_t journal_segment_bytes = size_t{8} << 20;
  // Unix time in milliseconds. Any thread may call it.
  std::function<int64_t()> clock_ms = SystemClockMs;
  // Called, on any thread, when the journal can no longer be trusted. Nothing more is acknowledged, and the engine
  // must be closed and opened again.
  std::function<void(const Status&)> on_failure = [](const Status& /*cause*/) {};
  // Asks the allocator to give unused pages back to the system.
  std::function<void()> release_free_memory = [] {};
};

}  // namespace scoria
