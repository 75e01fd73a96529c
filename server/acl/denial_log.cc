#include "server/acl/denial_log.h"

#include <algorithm>
#include <chrono>

namespace scoria {
namespace {

constexpr ptrdiff_t kRecentEntries = 10;
constexpr int64_t kRecentMs = 60'000;

}  // namespace

int64_t DenialLog::NowMs() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

void DenialLog::Add(Entry entry) {
  ++totals_[entry.reason];
  entry.created_ms = entry.updated_ms = NowMs();
  const size_t capacity = capacity_;
  const std::lock_guard lock(mutex_);
  const auto end = entries_.begin() + std::min(kRecentEntries, std::ssize(entries_));
  const auto same = std::find_if(entries_.begin(), end, [&](const Entry& earlier) {
    return earlier.reason == entry.reason && earlier.context == entry.context && earlier.object == entry.object &&
           earlier.user == entry.user && entry.updated_ms - earlier.updated_ms <= kRecentMs;
  });
  if (same == end) {
    entry.id = next_id_++;
  } else {
    entry.count += same->count;
    entry.id = same->id;
    entry.created_ms = same->created_ms;
    entries_.erase(same);
  }
  entries_.push_front(std::move(entry));
  if (entries_.size() > capacity) entries_.resize(capacity);
}

std::vector<DenialLog::Entry> DenialLog::Latest(size_t count) const {
  const std::lock_guard lock(mutex_);
  return {entries_.begin(), entries_.begin() + static_cast<ptrdiff_t>(std::min(count, entries_.size()))};
}

void DenialLog::Clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

}  // namespace scoria
