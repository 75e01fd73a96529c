#include "server/clients/tracking_table.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace scoria {
namespace {

// With the spare room that their containers keep.
constexpr size_t kBytesForKey = 144;
constexpr size_t kBytesForReader = 16;

}  // namespace

void TrackingTable::SetLimits(size_t max_keys, size_t max_bytes) {
  max_keys_ = max_keys;
  max_bytes_ = max_bytes;
}

void TrackingTable::Add(std::string_view key, uint64_t reader) {
  Shard& shard = ShardOf(key);
  const std::lock_guard lock(shard.mutex);
  Contents& contents = shard.contents;
  std::list<Entry>& entries = contents.entries;
  if (const auto found = contents.by_key.find(key); found != contents.by_key.end()) {
    entries.splice(entries.end(), entries, found->second);
  } else {
    const auto entry = entries.insert(entries.end(), {std::string(key), {}});
    contents.by_key.emplace(entry->key, entry);
    contents.name_bytes += key.size();
    name_bytes_ += key.size();
    ++key_count_;
  }
  auto& readers = entries.back().readers;
  const auto* place = std::lower_bound(readers.begin(), readers.end(), reader);
  if (place != readers.end() && *place == reader) return;
  readers.insert(place, reader);
  ++contents.reader_count;
  ++reader_count_;
}

std::optional<TrackingTable::Entry> TrackingTable::Take(std::string_view key) {
  Shard& shard = ShardOf(key);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.contents.by_key.find(key);
  if (found == shard.contents.by_key.end()) return std::nullopt;
  return Remove(shard.contents, found->second);
}

std::optional<TrackingTable::Entry> TrackingTable::TakeExcess() {
  while (IsOverLimit()) {
    Shard& shard = shards_[next_to_shrink_++ % shards_.size()];
    const std::lock_guard lock(shard.mutex);
    if (!shard.contents.entries.empty()) return Remove(shard.contents, shard.contents.entries.begin());
  }
  return std::nullopt;
}

std::function<void()> TrackingTable::Clear() {
  auto old = std::make_shared<std::vector<Contents>>();
  old->reserve(shards_.size());
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    const Contents& contents = old->emplace_back(std::exchange(shard.contents, {}));
    key_count_ -= contents.entries.size();
    reader_count_ -= contents.reader_count;
    name_bytes_ -= contents.name_bytes;
  }
  return [old = std::move(old)] {};
}

TrackingTable::Shard& TrackingTable::ShardOf(std::string_view key) {
  return shards_[std::hash<std::string_view>()(key) % shards_.size()];
}

bool TrackingTable::IsOverLimit() const {
  const size_t keys = key_count_;
  const size_t max_keys = max_keys_;
  return (max_keys != 0 && keys > max_keys) ||
         keys * kBytesForKey + reader_count_ * kBytesForReader + name_bytes_ > max_bytes_;
}

TrackingTable::Entry TrackingTable::Remove(Contents& contents, std::list<Entry>::iterator entry) {
  contents.by_key.erase(entry->key);
  Entry removed = std::move(*entry);
  contents.entries.erase(entry);
  contents.reader_count -= removed.readers.size();
  contents.name_bytes -= removed.key.size();
  --key_count_;
  reader_count_ -= removed.readers.size();
  name_bytes_ -= removed.key.size();
  return removed;
}

}  // namespace scoria
